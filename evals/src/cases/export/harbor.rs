//! A case as a Harbor task. Of a case's text a shell runs only the setup and the check; the rest is quoted.
//!
//! The image holds the start and no later commit. The reference comes with `tests` and `solution`, which Harbor
//! copies in only when it needs them.

use std::path::{Path, PathBuf};

use crate::set::{Case, MAIL_MARK, SECRET_MARK};

const IMAGE: &str = "buildpack-deps:bookworm";
const NO_CHECK: &str = "#!/bin/bash\necho 'This case has no check yet.' >&2\nexit 1\n";
const START: &str = include_str!("harbor/start.sh");
const REFERENCE: &str = include_str!("harbor/reference.sh");
const TEST: &str = include_str!("harbor/test.sh");
const SOLVE: &str = include_str!("harbor/solve.sh");

type Files = Vec<(String, String)>;

pub(super) fn is_complete(case: &Case) -> bool {
    let is_usable = |text: &String| !text.contains(SECRET_MARK);
    case.commit.is_some()
        && case.repository.as_ref().is_some_and(is_usable)
        && case.check.is_some()
        && [&case.check, &case.narrowed_check, &case.setup].into_iter().flatten().all(is_usable)
}

pub(super) fn task(case: &Case, image: Option<&str>) -> Vec<(PathBuf, String)> {
    let mut files: Files = Vec::new();
    let mut add = |name: &str, text: &str| {
        files.push((name.to_owned(), if text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") }));
    };
    add("instruction.md", &case.instruction());
    add("task.toml", &settings(case));
    add("environment/Dockerfile", &dockerfile(case, image.unwrap_or(IMAGE)));
    if has_start(case) {
        let (address, commit) = (address(case), case.commit.as_deref().unwrap_or_default());
        add("environment/case/start.sh", &script(START, &[("address", quoted(&address)), ("commit", quoted(commit))]));
        case.setup.iter().for_each(|setup| add("environment/case/setup.sh", setup));
        case.start_patch.iter().for_each(|patch| add("environment/case/start.diff", patch));
    }
    match case.check_to_run() {
        Some(check) => {
            let tests: Vec<String> = case.tests.iter().map(|path| quoted(path)).collect();
            add("tests/test.sh", &script(TEST, &[("tests", format!("({})", tests.join(" ")))]));
            add("tests/check.sh", check);
        }
        None => add("tests/test.sh", NO_CHECK),
    }
    let (patch, commit) = reference(case);
    if has_start(case) && (patch.is_some() || commit.is_some()) {
        let values = [("address", quoted(&address(case))), ("commit", quoted(commit.unwrap_or_default()))];
        add("solution/solve.sh", SOLVE);
        for folder in ["solution", "tests"] {
            add(&format!("{folder}/reference.sh"), &script(REFERENCE, &values));
            patch.iter().for_each(|patch| add(&format!("{folder}/reference.diff"), patch));
        }
    }
    files.into_iter().map(|(name, text)| (Path::new(&case.id).join(name), text)).collect()
}

fn has_start(case: &Case) -> bool {
    case.repository.is_some() && case.commit.is_some()
}

/// A patch, and a commit to fetch if there is none or it does not apply. A masked diff would give other tests.
fn reference(case: &Case) -> (Option<&str>, Option<&str>) {
    let commit = case.source.commit.as_deref();
    let is_best = |diff: &&str| commit.is_none() || !(diff.contains(SECRET_MARK) || diff.contains(MAIL_MARK));
    match &case.reference_patch {
        Some(patch) => (Some(patch.as_str()), None),
        None => (case.reference_diff.as_deref().filter(is_best), commit),
    }
}

/// A build has no SSH key.
fn address(case: &Case) -> String {
    let repository = case.repository.as_deref().unwrap_or_default();
    let over_ssh = repository.strip_prefix("git@").and_then(|rest| rest.split_once(':'));
    over_ssh.map_or_else(|| repository.to_owned(), |(host, path)| format!("https://{host}/{path}"))
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A script that first sets these variables, whose values are already quoted.
fn script(body: &str, values: &[(&str, String)]) -> String {
    let lines: Vec<String> = values.iter().map(|(name, value)| format!("{name}={value}")).collect();
    format!("#!/bin/bash\n{}\n\n{body}", lines.join("\n"))
}

/// With no `[task]` table Harbor names a task after its folder, so a trial's case is the case's id.
fn settings(case: &Case) -> String {
    let labels = [
        ("case_id", Some(case.id.clone())),
        ("split", Some(case.split.to_string())),
        ("difficulty", case.difficulty.map(|level| level.to_string())),
        ("category", case.task_type.clone()),
        ("cause", case.cause.map(|cause| cause.to_string())),
        ("verified", case.verified.map(|verified| verified.to_string())),
    ];
    let metadata: toml::Table =
        labels.into_iter().filter_map(|(name, text)| Some((name.into(), text?.into()))).collect();
    format!("[metadata]\n{metadata}\n[agent]\ntimeout_sec = 1800.0\n\n[verifier]\ntimeout_sec = 900.0\n")
}

/// The full clone is made and removed in one step, so that no layer holds it.
fn dockerfile(case: &Case, image: &str) -> String {
    let start = if has_start(case) { "COPY case /case\nRUN bash /case/start.sh && rm -r /case\n" } else { "" };
    format!("FROM {image}\nWORKDIR /app\n{start}")
}
