//! What worked after a failure, in the same turn.

use std::sync::LazyLock;

use tracewheel_store::{CheckResult, Kind, Status};

use super::fault::{Fault, Sort};
use super::harmless::{adds_options, is_plain, is_script, sets_up, way_to};
use crate::advice::part::{Step, Thread};
use crate::advice::pattern::Remedy;
use crate::advice::text::Rule;

const LONGEST_COMMAND: usize = 90;
/// What only moves to a folder, or trims the output.
const WRAPPING: &str = r"\Acd \S+ && | *2>(?:&1|/dev/null)| *\| *(?:head|tail|grep)\b.*\z";
/// The words for each job. A command that does one is no stand-in for a command that does not.
const JOBS: [&[&str]; 5] = [&["lint"], &["build"], &["test"], &["fmt", "format"], &["typecheck", "tsc"]];

/// A later step of the turn, with its own faults.
pub(super) type Later<'a> = (&'a Step, &'a [Fault]);

/// A command without its wrapping, if that is short enough to stand in instructions.
fn short(step: &Step) -> Option<String> {
    static WRAPPINGS: LazyLock<Rule> = LazyLock::new(|| Rule::new(WRAPPING));
    let line = WRAPPINGS.removed_from(step.command.as_deref()?.trim());
    (!line.is_empty() && line.len() <= LONGEST_COMMAND).then_some(line)
}

/// A check that ran and failed has no `next_try_number`, and is tried again when the same program runs.
pub(super) fn is_retry(failed: &Step, later: &Step) -> bool {
    let (failed, later) = (&failed.call, &later.call);
    let are_checks = failed.check_result.is_some() && later.check_result.is_some();
    failed.next_try_number == Some(later.call_number)
        || (are_checks && failed.targets.iter().any(|target| later.targets.contains(target)))
}

/// Whether the next try shows that the command was run in the wrong folder, and not given a wrong name.
pub(super) fn was_misplaced(failed: &Step, later: &[Later]) -> bool {
    let moves =
        |step: &Step| step.command.as_deref().is_some_and(|line| line.starts_with("cd ") || line.contains(" -C "));
    later
        .iter()
        .take(3)
        .any(|(step, _)| step.call.status == Status::Ok && moves(step) && step.command != failed.command)
}

pub(super) fn remedy(fault: &Fault, failed: &Step, later: &[Later], thread: &Thread) -> Option<Remedy> {
    match fault.sort {
        Sort::Path => right_path(&fault.name, failed, later, thread),
        Sort::Program | Sort::Script | Sort::Module | Sort::Variable | Sort::Error => by_command(fault, failed, later),
        _ => None,
    }
}

/// That of the next try, or one in the folder that the file has become.
fn right_path(missing: &str, failed: &Step, later: &[Later], thread: &Thread) -> Option<Remedy> {
    let folder = missing.rsplit_once('.').map(|(stem, _)| format!("{stem}/"));
    later.iter().find_map(|&(step, _)| {
        let call = &step.call;
        let is_found = call.status == Status::Ok && call.kind == failed.call.kind && call.kind != Kind::Search;
        let path = thread.relative(&call.target).filter(|path| is_found && *path != missing)?;
        let has_moved = folder.as_deref().is_some_and(|folder| path.starts_with(folder));
        (has_moved || is_retry(failed, step)).then(|| Remedy::Instead(path.to_owned()))
    })
}

fn does(line: &str, job: &[&str]) -> bool {
    job.iter().any(|word| line.contains(word))
}

fn by_command(fault: &Fault, failed: &Step, later: &[Later]) -> Option<Remedy> {
    let tried = failed.command.as_deref()?;
    let may_lack_setup = matches!(fault.sort, Sort::Program | Sort::Module | Sort::Error);
    let mut setup = None;
    for &(step, faults) in later.iter().filter(|(step, _)| step.call.status == Status::Ok) {
        let Some(whole) = step.command.as_deref() else { continue };
        let (line, has_failed) = (short(step), step.call.check_result == Some(CheckResult::Failed));
        let is_setup = line.as_deref().is_some_and(sets_up);
        if may_lack_setup && is_setup && !has_failed && step.call.target != failed.call.target {
            setup = setup.or(line);
            continue;
        }
        let is_other_check = fault.sort != Sort::Error && step.call.check_result.is_some();
        let is_again = whole == tried || is_retry(failed, step) || is_other_check;
        if !is_again || faults.iter().any(|other| other.is_like(fault)) {
            continue;
        }
        if let Some(setup) = setup.take() {
            return Some(Remedy::First(setup));
        }
        let is_same_job = JOBS.iter().all(|job| does(tried, job) || !does(whole, job));
        if let Some(line) = line.filter(|line| !has_failed && is_same_job && Some(line) != short(failed).as_ref()) {
            return stand_in(fault, failed, step, &line).map(Remedy::Instead);
        }
    }
    None
}

/// What can be advised of a line that worked in a failed one's place.
fn stand_in(fault: &Fault, failed: &Step, step: &Step, line: &str) -> Option<String> {
    // The same script was found in another folder, which the line does not show.
    if fault.sort == Sort::Script && step.call.target == failed.call.target {
        return None;
    }
    let tried = short(failed).unwrap_or_default();
    let program = if fault.sort == Sort::Program { fault.name.as_str() } else { tried.split(' ').next()? };
    // A commit has a check's result too, from its hooks.
    let is_check =
        step.call.check_result.is_some() && !line.starts_with("git ") && JOBS.iter().any(|job| does(line, job));
    let has_form = is_check || (fault.sort == Sort::Script && is_script(line)) || adds_options(&tried, line);
    way_to(program, line).or_else(|| (has_form && is_plain(line)).then(|| line.to_owned()))
}
