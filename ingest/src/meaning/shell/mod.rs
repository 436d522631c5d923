//! What a shell command does, as a whole.

mod checks;
mod cmdlets;
mod command;
mod exits;
pub(super) mod gist;
mod options;
pub(super) mod output;
mod part;
mod plain;
mod powershell;
mod programs;
pub(super) mod remote;
mod rerun;
mod roles;
mod runners;
mod step;
pub(super) mod summary;
mod syntax;

use itertools::Itertools;
use tracewheel_store::Kind;

pub(super) use self::command::{Check, Command};
use self::exits::Run;
use self::part::Part;
use self::programs::Invocation;
pub(super) use self::rerun::check_in;
use self::roles::Role;
use self::step::{Joint, Step};
pub(super) use self::syntax::{parse, parse_words};
use super::{Intent, Shown, edits, pull_requests, resolve};
use crate::Rules;

const MOST_PROGRAMS: usize = 32;
/// Programs for which exit code 1 is an answer, and not a failure.
const ANSWERERS: &[&str] =
    &["grep", "egrep", "fgrep", "rg", "ag", "ack", "diff", "cmp", "test", "[", "which", "command", "pgrep", "lsof"];

pub(super) fn intent(steps: &[Step], cwd: Option<&str>, rules: &Rules) -> Intent {
    let (start, mut has_moved) = (cwd, false);
    let mut cwd = cwd.map(str::to_owned);
    let mut parts: Vec<Part> = Vec::new();
    for step in steps {
        let Some(call) = Invocation::of(&step.words) else { continue };
        let piped = parts
            .last()
            .filter(|_| step.joint == Joint::Pipe)
            .and_then(|before| roles::printed(before.step, &before.call));
        let role = Role::of(step, &call, piped.as_deref(), cwd.as_deref(), rules);
        if let ("cd" | "pushd" | "Set-Location", [folder, ..]) = (call.program, &call.operands(&[])[..]) {
            cwd = Some(resolve(cwd.as_deref(), folder));
            has_moved |= cwd.as_deref() != start;
        }
        parts.push(Part { step, call, role });
    }

    let command = Command { shows_remote: !has_moved && remote::is_shown_by(&parts), ..command(&parts) };
    let mut intent = Intent { kind: Kind::Shell, command: Some(command), ..Intent::default() };
    let deciding = parts.iter().map(|part| part.role.rank()).min();
    let is_alone = parts
        .iter()
        .all(|part| matches!(part.role, Role::Read(..)) || part.call.program == "cd" || part.step.joint == Joint::Pipe)
        && parts.iter().filter(|part| matches!(part.role, Role::Read(..))).count() == 1;
    let is_filtered = parts.iter().any(|part| part.step.joint == Joint::Pipe && part.call.program != "head");
    for part in parts.into_iter().filter(|part| Some(part.role.rank()) == deciding) {
        let (kind, targets) = match part.role {
            Role::Edit(made) => {
                made.into_iter().for_each(|edit| edits::add(&mut intent.edits, edit));
                (Kind::Edit, Vec::new())
            }
            Role::Nothing if part.call.program == "cd" => continue,
            Role::Check | Role::Run | Role::Nothing => (Kind::Shell, vec![part.call.target()]),
            Role::Search(pattern) => (Kind::Search, pattern.into_iter().collect()),
            Role::Read(files, shown) => {
                if is_alone && (shown == Shown::Numbered || !is_filtered) {
                    intent.shown = shown;
                }
                (Kind::Read, files)
            }
            Role::List(folder) => (Kind::List, vec![folder]),
        };
        intent.kind = kind;
        intent.targets.extend(targets);
    }
    intent.targets = std::mem::take(&mut intent.targets).into_iter().unique().collect();
    intent
}

/// A command line's first command, as `tool_calls.commands` spells it.
pub fn command_outline(line: &str) -> Option<String> {
    Some(Invocation::of(&parse(line).first()?.words)?.outline())
}

fn command(parts: &[Part]) -> Command {
    let is_work = |part: &Part| !matches!(part.role, Role::Nothing);
    let runs = exits::runs(parts);
    let runs_git = |name: &str| parts.iter().any(|part| part.call.program == "git" && part.call.subject() == [name]);
    // `grep x f && echo found` exits as grep did; `grep x f | head` does not.
    let last = parts.iter().rfind(|part| is_work(part) || part.step.joint != Joint::And);
    let answers = |part: &Part| {
        let is_git_query = part.call.program == "git"
            && (matches!(part.call.subject()[..], ["grep" | "check-ignore" | "merge-base"])
                || part.call.has(&["--exit-code", "--quiet", "--check", "--no-index"])
                    && part.call.subject() == ["diff"]);
        let asks_ci = part.call.program == "gh" && part.call.subject() == ["pr", "checks"];
        is_git_query || asks_ci || ANSWERERS.contains(&part.call.program)
    };
    let last_edit = parts.iter().rposition(|part| matches!(part.role, Role::Edit(_)));
    let first_run =
        parts.iter().position(|part| matches!(part.role, Role::Check | Role::Run) && part.call.program != "mkdir");
    // Other runners change nothing that a guardrail would ask about.
    let as_root = parts.iter().any(|part| part.step.words.first().is_some_and(|word| word == "sudo"));
    Command {
        programs: parts
            .iter()
            .filter(|part| is_work(part))
            .map(|part| part.call.outline())
            .chain(as_root.then(|| "sudo".to_owned()))
            .unique()
            .take(MOST_PROGRAMS)
            .collect(),
        check: runs.iter().map(Run::visibility).max(),
        continues_after_check: runs.last().is_some_and(Run::is_followed_by_work),
        answers_by_exit: last.is_some_and(answers),
        commits: runs_git("commit"),
        sleeps: parts.iter().any(|part| matches!(part.call.program, "sleep" | "Start-Sleep")),
        opens_files: parts.iter().any(|part| matches!(part.role, Role::Edit(_) | Role::Search(_) | Role::Read(..))),
        edits_first: last_edit.zip(first_run).is_some_and(|(edit, run)| edit < run),
        pushes: runs_git("push"),
        opens_pull_request: parts
            .iter()
            .any(|Part { call, .. }| pull_requests::is_opened_by(call.program, &call.operands(&["-R", "--repo"]))),
        pipes_failure: exits::pipes_failure(parts),
        echoes_exit: !runs.is_empty() && runs.iter().all(Run::has_exit_echoed),
        head_lines: runs.last().and_then(Run::head_lines),
        ..Command::default()
    }
}
