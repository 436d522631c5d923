//! The set in other tools' formats. Text from logs stays text, and each case keeps its id.

mod harbor;
mod lines;

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::json;
use tracewheel_analytics::{Answer, Error as QueryError, record};

use super::Reading;
use super::secrets::without_secrets;
use crate::error::usage;
use crate::set::{Case, EvalSet};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Target {
    Harbor,
    Inspect,
    Promptfoo,
    Langfuse,
    Csv,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ExportOptions<'a> {
    pub with_blind: bool,
    /// Whether Harbor gets the tasks that cannot be set up or graded yet.
    pub with_incomplete: bool,
    /// What Harbor's containers are built on.
    pub image: Option<&'a str>,
}

enum Content {
    File(String),
    Folder(Vec<(PathBuf, String)>),
}

pub struct Export {
    content: Content,
    set: PathBuf,
    /// A row for each case that it holds.
    pub answer: Answer,
}

/// Secrets are masked here too, since people write cases by hand.
pub fn export(set: &EvalSet, target: Target, options: ExportOptions, reading: &dyn Reading) -> Result<Export> {
    if set.cases().is_empty() {
        return Err(QueryError::NotFound(format!("{} holds no cases", set.path().display())).into());
    }
    let all = set.cases().iter().map(|case| without_secrets(case.clone(), reading)).collect_vec();
    let mut cases = all.iter().filter(|case| options.with_blind || !case.is_blind()).collect_vec();
    let blind = set.cases().len() - cases.len();
    let mut warnings = Vec::from_iter((blind > 0).then(|| format!("Blind cases left out: {blind}.")));
    warnings.extend(set.taken_warning());
    let mut warn_of = |test: fn(&Case) -> bool, what: &str| {
        let ids = cases.iter().filter(|case| test(case)).map(|case| &case.id).join(", ");
        warnings.extend((!ids.is_empty()).then(|| format!("{what}: {ids}.")));
    };
    warn_of(|case| !case.masked.is_empty(), "Text is masked in these, which may change the task");
    let dataset = set.path().file_stem().unwrap_or_default().to_string_lossy();
    let each = |line: &dyn Fn(&Case) -> serde_json::Value| {
        Content::File(cases.iter().map(|case| format!("{}\n", line(case))).collect())
    };
    let content = match target {
        Target::Inspect => each(&lines::inspect),
        Target::Langfuse => each(&|case| lines::langfuse(case, &dataset)),
        Target::Promptfoo => {
            warn_of(lines::is_altered_for_promptfoo, "Spaces were put into text that promptfoo would run or load");
            warn_of(|case| lines::expectation(case).is_none(), "With no `expected` or `rubric`, these assert nothing");
            each(&lines::promptfoo)
        }
        Target::Csv => Content::File(lines::csv(&cases).map_err(|error| failure(set.path(), error))?),
        Target::Harbor => {
            let fate = if options.with_incomplete { "cannot pass" } else { "were left out" };
            warn_of(
                |case| !harbor::is_complete(case),
                &format!("These lack a usable repository, commit or check, and {fate}"),
            );
            cases.retain(|case| options.with_incomplete || harbor::is_complete(case));
            Content::Folder(cases.iter().flat_map(|case| harbor::task(case, options.image)).collect())
        }
    };
    let verified = cases.iter().filter(|case| case.is_verified()).count();
    if verified < cases.len() {
        warnings.push(format!("Verified cases: {verified} of {}. `cases verify` tries their checks.", cases.len()));
    }
    let rows = cases.iter().map(|case| vec![json!(case.id), json!(case.split), json!(case.verified)]);
    let summary =
        record! {"to": target.to_string(), "exported": cases.len(), "verified": verified, "blind_left_out": blind};
    let answer = Answer { summary, warnings, ..Answer::table(["case_id", "split", "verified"], rows) };
    Ok(Export { content, set: set.path().to_owned(), answer })
}

fn failure(place: &Path, reason: impl ToString) -> Error {
    Error::Export { place: place.display().to_string(), reason: reason.to_string() }
}

impl Export {
    /// The text of a format that is one file.
    pub fn text(&self) -> Result<&str> {
        match &self.content {
            Content::File(text) => Ok(text),
            Content::Folder(_) => {
                Err(usage("Harbor's tasks are folders; write them with `cases export --to harbor --out DIR`"))
            }
        }
    }

    /// A folder must be empty, or tasks from an earlier export, blind ones perhaps, would run with these.
    pub fn write(&self, out: &Path) -> Result<()> {
        let write = |path: &Path, text: &str| {
            let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
            written.map_err(|error| failure(path, error))
        };
        match &self.content {
            Content::File(_) if out.exists() && out.canonicalize().ok() == self.set.canonicalize().ok() => {
                Err(failure(out, "it is the eval set itself"))
            }
            Content::File(text) => write(out, text),
            Content::Folder(_) if fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_some()) => {
                Err(failure(out, "the folder is not empty"))
            }
            Content::Folder(files) => files.iter().try_for_each(|(path, text)| write(&out.join(path), text)),
        }
    }
}
