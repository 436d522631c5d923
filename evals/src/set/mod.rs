//! The eval set: a file of JSON lines, one case each, that lives in the user's repository.

mod admit;
mod assertion;
mod case;
mod edit;
mod likeness;
mod stale;
mod taken;
#[cfg(test)]
mod tests;
mod words;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tracewheel_analytics::Record;

pub(crate) use admit::Admission;
pub use assertion::Assertion;
pub use case::{Case, ExpectedCall, Source};
pub(crate) use case::{MAIL_MARK, SECRET_MARK};
pub use edit::RemovedLine;
pub(crate) use likeness::Words;
pub(crate) use stale::stamp;
pub use words::{Cause, Difficulty, Expect, Split, Subject, Verified};

use crate::{Error, Result};

pub const DEFAULT_PATH: &str = "evalset.jsonl";
const LONGEST_ID: usize = 100;

#[derive(Clone, Debug)]
pub struct EvalSet {
    path: PathBuf,
    /// The file as it was read, line ends and blank lines included, so that a write changes only what it must.
    lines: Vec<String>,
    cases: Vec<Case>,
    /// Each case's index in `lines`.
    places: HashMap<String, usize>,
}

impl EvalSet {
    /// A file that does not exist is an empty set. One malformed line refuses the whole file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let mut set = Self { path, lines: Vec::new(), cases: Vec::new(), places: HashMap::new() };
        let bytes = match fs::read(&set.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| set.failure(error))?,
        };
        for (index, line) in bytes.split_inclusive(|byte| *byte == b'\n').enumerate() {
            let line = str::from_utf8(line).map_err(|_| "it is not UTF-8; save the file as UTF-8".to_owned());
            let pushed = line.and_then(|line| set.push_line(line));
            pushed.map_err(|reason| set.failure(format!("line {}: {reason}", index + 1)))?;
        }
        Ok(set)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// In the file's order.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    pub fn get(&self, id: &str) -> Option<&Case> {
        self.cases.iter().find(|case| case.id == id)
    }

    /// The cases with these ids, in the file's order. With none, all.
    pub(crate) fn chosen(&self, ids: &[String]) -> Result<Vec<&Case>> {
        match ids.iter().find(|id| self.get(id).is_none()) {
            Some(id) => Err(Error::Refused(format!("{} has no case `{id}`", self.path.display()))),
            None => Ok(self.cases.iter().filter(|case| ids.is_empty() || ids.contains(&case.id)).collect()),
        }
    }

    fn failure(&self, reason: impl ToString) -> Error {
        Error::Set { place: self.path.display().to_string(), reason: reason.to_string() }
    }

    fn push_line(&mut self, line: &str) -> Result<(), String> {
        if !json_of(line).is_empty() {
            let case = parse(line)?;
            if let Some(first) = self.places.insert(case.id.clone(), self.lines.len()) {
                return Err(format!("the id `{}` is already on line {}", case.id, first + 1));
            }
            self.cases.push(case.settled());
        }
        self.lines.push(line.to_owned());
        Ok(())
    }
}

/// Some editors start a file with a byte-order mark.
fn json_of(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}

/// The case as it is written, stale parts included.
fn parse(line: &str) -> Result<Case, String> {
    // The parser sees one line, so its own line number would mislead.
    let reason = |error: serde_json::Error| error.to_string().replace(" at line 1 column ", " at column ");
    let case: Case = serde_json::from_str(json_of(line)).map_err(reason)?;
    let written: Record = serde_json::from_str(json_of(line)).map_err(reason)?;
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    let starts_well = case.id.starts_with(|letter: char| letter.is_ascii_alphanumeric());
    if !starts_well || !case.id.chars().all(is_plain) || case.id.contains("..") || case.id.len() > LONGEST_ID {
        return Err(format!(
            "an id names a folder, so it is a letter or digit, then letters, digits, `-`, `_` or single dots, \
             {LONGEST_ID} at most"
        ));
    }
    if case.assertions.iter().any(|assertion| assertion.pattern.trim().is_empty()) {
        return Err("an assertion has a blank pattern".to_owned());
    }
    Ok(case.with_taken_fields(&written))
}
