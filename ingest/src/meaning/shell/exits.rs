//! How the result of each check in a command reaches the log.

use super::command::Check;
use super::part::Part;
use super::roles::Role;
use super::step::Joint;

/// They show the start or the end of what is piped into them, or all of it.
const TRIMMERS: &[&str] = &["head", "tail", "tee", "cat", "Select-Object", "Out-String"];
/// What `head` shows unless told.
const HEAD_LINES: u32 = 10;

/// A check, with what follows it.
pub(super) struct Run<'a> {
    check: &'a Part<'a>,
    /// What its output is piped through.
    filters: &'a [Part<'a>],
    later: &'a [Part<'a>],
    has_pipefail: bool,
}

pub(super) fn runs<'a>(parts: &'a [Part<'a>]) -> Vec<Run<'a>> {
    let has_pipefail = parts.iter().any(|part| part.call.program == "set" && part.call.has(&["pipefail"]));
    let checks = parts.iter().enumerate().filter(|(_, part)| matches!(part.role, Role::Check));
    checks
        .map(|(index, check)| {
            let after = &parts[index + 1..];
            let (filters, later) =
                after.split_at(after.iter().take_while(|part| part.step.joint == Joint::Pipe).count());
            Run { check, filters, later, has_pipefail }
        })
        .collect()
}

impl Run<'_> {
    pub(super) fn visibility(&self) -> Check {
        let step = self.check.step;
        let shows_all = self.filters.iter().all(|part| TRIMMERS.contains(&part.call.program))
            && self.filters.iter().chain([self.check]).all(|part| part.step.output.is_none());
        let may_be_killed = step.words.first().is_some_and(|word| word.ends_with("timeout"));
        // This runner prints a digest of the tests, and can exit with 0 although they failed.
        let is_digested = matches!(&step.words[..], [runner, mode, ..] if runner == "rtk" && mode == "test");
        if is_digested || step.is_in_background || step.joint == Joint::Or {
            Check::Hidden
        } else if self.stops(self.later) {
            Check::SetsExit
        } else if shows_all && !step.hides_errors && !may_be_killed && !self.check.call.runs_tests() {
            Check::Trimmed
        } else {
            Check::Hidden
        }
    }

    /// Whether its failure skips these later steps, and leaves its exit code.
    fn stops(&self, later: &[Part]) -> bool {
        (self.filters.is_empty() || self.has_pipefail)
            && later.iter().all(|part| matches!(part.step.joint, Joint::And | Joint::Pipe))
    }

    pub(super) fn is_followed_by_work(&self) -> bool {
        self.later.iter().any(|part| !matches!(part.role, Role::Nothing))
    }

    /// Whether the command ends by printing this check's exit code.
    pub(super) fn has_exit_echoed(&self) -> bool {
        let Some((last, between)) = self.later.split_last() else { return false };
        let prints = |name: &str| last.call.arguments.iter().any(|word| word.contains(name));
        let keeps_code = between.iter().all(|part| matches!(part.role, Role::Check)) && self.stops(between);
        last.call.program == "echo"
            && last.step.joint == Joint::Then
            && (prints("$?") && keeps_code || prints("PIPESTATUS[0]") && between.is_empty())
    }

    /// How many lines a `head` lets through, where the runner's last word may be cut off.
    pub(super) fn head_lines(&self) -> Option<u32> {
        self.filters.iter().find_map(|part| match part.call.program {
            "head" if !part.call.has(&["-c"]) => {
                let count = |word: &String| word.trim_start_matches(['-', 'n']).parse::<u32>().ok();
                Some(part.call.arguments.iter().find_map(count).unwrap_or(HEAD_LINES))
            }
            "Select-Object" => part.call.value_of(&["-First"])?.parse().ok(),
            _ => None,
        })
    }
}

/// Whether a pipe can hide that a program failed, where the command does not expect it to.
pub(super) fn pipes_failure(parts: &[Part]) -> bool {
    let has = |joint: Joint| parts.iter().any(|part| part.step.joint == joint);
    has(Joint::Pipe) && !has(Joint::Or) && !parts.iter().any(|part| part.step.hides_errors)
}
