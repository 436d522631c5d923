//! Tries a check before and after the reference, and looks for the part of it that tells the two apart.
//!
//! A narrowed check is tried like any other. So a command that was misread can cost the narrowing, and never gives a
//! wrong verdict.

use itertools::Itertools;

use super::command::{Check, Part, Tree};
use crate::Result;
use crate::scratch::{Bench, Ending, Side};
use crate::set::Verified;

const KEPT_LINES: usize = 200;
/// With more test files than this, trying each would take longer than the whole check.
const MOST_FILES: usize = 20;
/// More names than this make a command that nobody can read.
const MOST_NAMES: usize = 100;

pub(super) struct Finding {
    pub(super) verified: Verified,
    pub(super) note: String,
    /// The end of the output that shows it.
    pub(super) output: String,
    pub(super) narrowed: Option<String>,
}

/// A command's endings, and what they amount to.
struct Tried {
    finding: Finding,
    before: Vec<Ending>,
    after: Vec<Ending>,
}

impl Finding {
    /// The reason's first line is the note.
    pub(super) fn cannot_run(reason: &str) -> Self {
        let (note, output) = reason.split_once('\n').unwrap_or((reason, ""));
        Self { verified: Verified::CannotRun, note: note.to_owned(), output: output.to_owned(), narrowed: None }
    }
}

/// Each side's two tries follow each other, so that a check that alternates cannot pass for a steady one.
fn try_twice(bench: &Bench, command: &str) -> Result<Tried> {
    let before = vec![bench.check_at(command, Side::Start)?, bench.check_at(command, Side::Start)?];
    let mut after = Vec::new();
    let has_no_result = |ending: &Ending| ending.lacks_program() || ending.is_out_of_time();
    if !before.iter().any(Ending::is_success) && bench.reference()?.is_some() {
        after.push(bench.check_at(command, Side::Reference)?);
        if !has_no_result(&after[0]) {
            after.push(bench.check_at(command, Side::Reference)?);
        }
    }
    let passes = |endings: &[Ending]| endings.iter().filter(|ending| ending.is_success()).count();
    let shown = after.iter().chain(&before).find(|ending| !ending.is_success()).unwrap_or(&before[0]);
    let how = shown.how();
    let (verified, note) = match (passes(&before), passes(&after), after.len()) {
        (2, ..) => (Verified::PassesBefore, "the check passes at the start".to_owned()),
        (1, ..) => (Verified::Flaky, format!("at the start, the check passed once and {how} once")),
        (_, 2, _) => (Verified::Yes, format!("the check {how} at the start, and passes on the reference")),
        (_, 1, _) => (Verified::Flaky, format!("on the reference, the check passed once and {how} once")),
        (_, _, 2) => (Verified::FailsAfter, format!("the check {how} on the reference")),
        _ if shown.lacks_program() => (Verified::CannotRun, format!("the check could not start: it {how}")),
        (_, _, 1) => (Verified::CannotRun, format!("the check {how} on the reference")),
        _ => (Verified::CannotRun, format!("the check {how} at the start, and the case has no reference")),
    };
    let finding = Finding { verified, note, output: shown.last_lines(KEPT_LINES).to_owned(), narrowed: None };
    Ok(Tried { finding, before, after })
}

/// For a part that fails on the reference too: its command for the tests that fail only at the start, and its finding.
fn try_by_name(bench: &Bench, check: &Check, part: &Part, tried: &Tried) -> Result<Option<(String, Finding)>> {
    let failures = |endings: &[Ending]| endings.iter().map(|ending| part.runner.failures(&ending.output)).collect_vec();
    let (before, after) = (failures(&tried.before), failures(&tried.after));
    let is_changed =
        |name: &&String| before.iter().all(|all| all.contains(*name)) && !after.iter().any(|all| all.contains(*name));
    let names = before.iter().flatten().filter(is_changed).unique().cloned().collect_vec();
    if tried.finding.verified != Verified::FailsAfter || names.is_empty() || names.len() > MOST_NAMES {
        return Ok(None);
    }
    let command = part.command(&names);
    let finding = try_twice(bench, &check.with(&command))?.finding;
    Ok(Some((command, finding)))
}

pub(super) fn examine(bench: &Bench) -> Result<Finding> {
    let (case, versions) = (&bench.job.case, &bench.versions);
    let whole = case.check.as_deref().unwrap_or_default();
    let mut check = None;
    if let Some(reference) = bench.reference()? {
        let tree = Tree { files: &versions.files(reference)?, text: &|path: &str| versions.text(reference, path) };
        check = Check::read(whole, &case.tests, &tree);
    }
    let Some(check) = check else { return Ok(try_twice(bench, whole)?.finding) };
    let narrowed = |command: &str, finding: Finding| Finding {
        narrowed: Some(check.with(command)).filter(|narrowed| finding.verified == Verified::Yes && narrowed != whole),
        ..finding
    };

    // A file stays whole where it can, so that its other tests still catch what an agent breaks.
    let (mut sound, mut flaky) = (Vec::new(), None);
    for part in check.files.iter().filter(|_| check.files.len() <= MOST_FILES) {
        let command = part.command(&[]);
        let tried = try_twice(bench, &check.with(&command))?;
        let (command, finding) = try_by_name(bench, &check, part, &tried)?.unwrap_or((command, tried.finding));
        match finding.verified {
            Verified::Yes => sound.push((command, finding)),
            Verified::Flaky => flaky = Some(finding),
            _ => {}
        }
    }
    if sound.len() > 1 {
        let command = sound.iter().map(|(command, _)| command).join(" && ");
        return Ok(narrowed(&command, try_twice(bench, &check.with(&command))?.finding));
    }
    if let Some(finding) = sound.pop().map(|(command, finding)| narrowed(&command, finding)).or(flaky) {
        return Ok(finding);
    }

    let tried = try_twice(bench, whole)?;
    let by_name = check.whole.as_ref().map(|part| try_by_name(bench, &check, part, &tried)).transpose()?.flatten();
    let by_name = by_name.filter(|(_, finding)| [Verified::Yes, Verified::Flaky].contains(&finding.verified));
    Ok(by_name.map_or(tried.finding, |(command, finding)| narrowed(&command, finding)))
}
