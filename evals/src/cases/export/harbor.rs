//! A case as a Harbor task. The check is the only text of a case that a shell runs.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::set::{Case, SECRET_MARK};

const IMAGE: &str = "buildpack-deps:bookworm";
const NO_CHECK: &str = "#!/bin/bash\necho 'This case has no check yet.' >&2\nexit 1\n";
const SOLVE: &str = "#!/bin/bash\ncd /app && git apply /solution/reference.diff\n";

/// The repository and the commit. Git would read a commit that starts with a dash as an option.
fn start(case: &Case) -> Option<(&str, &str)> {
    case.repository.as_deref().zip(case.commit.as_deref().filter(|commit| !commit.starts_with('-')))
}

pub(super) fn is_complete(case: &Case) -> bool {
    let is_usable = |text: Option<&str>| text.is_some_and(|text| !text.contains(SECRET_MARK));
    is_usable(start(case).map(|(repository, _)| repository)) && is_usable(case.check.as_deref())
}

pub(super) fn task(case: &Case, image: Option<&str>) -> Vec<(PathBuf, String)> {
    let mut files = vec![
        ("instruction.md", case.instruction() + "\n"),
        ("task.toml", settings(case)),
        ("environment/Dockerfile", dockerfile(case, image.unwrap_or(IMAGE))),
        ("tests/test.sh", test_script(case).unwrap_or_else(|| NO_CHECK.to_owned())),
    ];
    files.extend(case.check.as_ref().map(|check| ("tests/check.sh", format!("{check}\n"))));
    if let Some(diff) = &case.reference_diff {
        files.extend([("solution/solve.sh", SOLVE.to_owned()), ("solution/reference.diff", diff.clone())]);
    }
    files.into_iter().map(|(name, text)| (Path::new(&case.id).join(name), text)).collect()
}

/// A case from a merged commit is checked with that commit's tests, whatever the agent made of them.
fn test_script(case: &Case) -> Option<String> {
    case.check.as_ref()?;
    let restore = match case.source.commit.as_ref().filter(|_| !case.tests.is_empty()) {
        Some(commit) => {
            let source = format!("--source={commit}");
            let words = ["git", "--literal-pathspecs", "restore", &source, "--"];
            shlex::try_join(words.into_iter().chain(case.tests.iter().map(String::as_str))).ok()? + " && "
        }
        None => String::new(),
    };
    Some(format!(
        "#!/bin/bash\nmkdir -p /logs/verifier\n\
         if cd /app && {restore}bash /tests/check.sh; then reward=1; else reward=0; fi\n\
         echo $reward > /logs/verifier/reward.txt\n"
    ))
}

/// With no `[task]` table Harbor names a task after its folder, so a trial's case is the case's id.
fn settings(case: &Case) -> String {
    let labels = [
        ("case_id", Some(case.id.clone())),
        ("split", Some(case.split.to_string())),
        ("difficulty", case.difficulty.map(|level| level.to_string())),
        ("category", case.task_type.clone()),
        ("cause", case.cause.map(|cause| cause.to_string())),
    ];
    let metadata: toml::Table =
        labels.into_iter().filter_map(|(name, text)| Some((name.into(), text?.into()))).collect();
    format!("[metadata]\n{metadata}\n[agent]\ntimeout_sec = 1800.0\n\n[verifier]\ntimeout_sec = 900.0\n")
}

/// `RUN` with a JSON list starts no shell.
fn dockerfile(case: &Case, image: &str) -> String {
    let checkout = start(case).map(|(repository, commit)| {
        // A build has no SSH key.
        let over_ssh = repository.strip_prefix("git@").and_then(|rest| rest.split_once(':'));
        let address = over_ssh.map_or_else(|| repository.to_owned(), |(host, path)| format!("https://{host}/{path}"));
        let clone = json!(["git", "clone", "--", address, "."]);
        format!("RUN {clone}\nRUN {}\n", json!(["git", "checkout", "--detach", commit]))
    });
    format!("FROM {image}\nWORKDIR /app\n{}", checkout.unwrap_or_default())
}
