//! Changes to the file. A new case is a new last line, a label replaces the bytes of one value, and
//! a removed case takes its line with it, which can be put back.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Case, EvalSet, json_of, parse};
use crate::Result;

/// A removed case as the file had it, so that a person's own fields and its verdict come back with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RemovedLine {
    /// Its place in the file, from 1.
    pub number: usize,
    pub line: String,
}

impl EvalSet {
    /// Reads the set, and writes it back if `edit` succeeds and changes it. Changes to one set take turns.
    pub fn change<T>(path: &Path, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Through a link, it is the target that must be replaced.
        let target = fs::canonicalize(path).unwrap_or_else(|_| Path::new(".").join(path));
        // The file is replaced, so the lock is on its folder. Not every system can lock one.
        let _lock = target.parent().and_then(|folder| File::open(folder).ok()).filter(|folder| folder.lock().is_ok());
        let mut set = Self::read(path)?;
        let before = set.lines.concat();
        let result = edit(&mut set)?;
        let after = set.lines.concat();
        if after != before {
            replace(&target, &after).map_err(|error| set.failure(error))?;
        }
        Ok(result)
    }

    pub(crate) fn push(&mut self, case: &Case) -> Result<()> {
        let end = self.line_end();
        if let Some(last) = self.lines.last_mut().filter(|last| !last.is_empty() && !last.ends_with('\n')) {
            last.push_str(end);
        }
        let case = Case { expected_calls_for: case.calls_stamp(), ..case.clone() };
        let line = serde_json::to_string(&case).map_err(|error| self.failure(error))?;
        self.push_line(&(line + end)).map_err(|reason| self.failure(reason))
    }

    /// Makes the case with this one's id like it, and returns it without what the change made stale.
    /// The values that are the same stay as a person wrote them.
    pub(crate) fn update(&mut self, case: Case) -> Result<Case> {
        let place = self.place_of(&case.id)?;
        let mut line = self.lines[place].clone();
        let written = parse(&line).map_err(|reason| self.failure(reason))?;
        let (before, after) = (json!(written), json!(case.after(&written.clone().settled())));
        for field in [&after, &before].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys()) {
            // `masked` only repeats what the texts show, so a case can do without it.
            if before[field] != after[field] && (field != "masked" || written.may_write(field).is_ok()) {
                written.may_write(field).map_err(|reason| self.failure(reason))?;
                line = spliced(&line, field, &after[field]).map_err(|error| self.failure(error))?;
            }
        }
        let changed = parse(&line).map_err(|reason| self.failure(reason))?.settled();
        self.lines[place] = line;
        if let Some(old) = self.cases.iter_mut().find(|old| old.id == changed.id) {
            old.clone_from(&changed);
        }
        Ok(changed)
    }

    /// Takes a case's line out.
    pub(crate) fn remove(&mut self, id: &str) -> Result<RemovedLine> {
        let place = self.place_of(id)?;
        self.places.remove(id);
        self.cases.retain(|case| case.id != id);
        Ok(RemovedLine { number: place + 1, line: std::mem::take(&mut self.lines[place]) })
    }

    /// Puts a line where it was, or last if the file has become shorter. Doing so twice changes nothing more.
    pub(crate) fn put_back(&mut self, RemovedLine { number, line }: &RemovedLine) -> Result<Case, String> {
        if line.strip_suffix('\n').unwrap_or(line).contains('\n') {
            return Err("it is more than one line".to_owned());
        }
        let case = parse(line)?.settled();
        match self.places.get(&case.id) {
            Some(place) if json_of(&self.lines[*place]) == json_of(line) => return Ok(case),
            Some(_) => return Err(format!("another case now has the id `{}`; remove that one first", case.id)),
            None => {}
        }
        let (end, last) = (self.line_end(), self.lines.len());
        let mut lines = std::mem::take(&mut self.lines);
        lines.insert(number.saturating_sub(1).min(last), line.clone());
        self.cases.clear();
        self.places.clear();
        for (index, mut line) in lines.into_iter().enumerate() {
            if index < last && !line.is_empty() && !line.ends_with('\n') {
                line.push_str(end);
            }
            self.push_line(&line)?;
        }
        Ok(case)
    }

    fn line_end(&self) -> &'static str {
        if self.lines.iter().any(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
    }

    fn place_of(&self, id: &str) -> Result<usize> {
        self.places.get(id).copied().ok_or_else(|| self.failure(format!("no case has the id `{id}`")))
    }
}

fn spliced(line: &str, field: &str, value: &Value) -> serde_json::Result<String> {
    let json = json_of(line);
    let offset = |part: &str| part.as_ptr().addr() - line.as_ptr().addr();
    let fields: HashMap<String, &RawValue> = serde_json::from_str(json)?;
    let (start, length, text) = match fields.get(field).map(|old| old.get()) {
        Some(old) => (offset(old), old.len(), value.to_string()),
        None => (offset(json) + json.len() - "}".len(), 0, format!(",{}:{value}", Value::from(field))),
    };
    Ok([&line[..start], &text, &line[start + length..]].concat())
}

/// A crash leaves the old file or the new one.
fn replace(target: &Path, text: &str) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut staged = builder.prefix(".staged-").tempfile_in(target.parent().unwrap_or(target))?;
    if let Ok(old) = fs::metadata(target) {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    staged.persist(target)?;
    Ok(())
}
