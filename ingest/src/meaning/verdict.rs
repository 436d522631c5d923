//! How a call ended: its intent held against its reply.

use tracewheel_store::{CheckResult, ErrorClass, Kind, Status};

use super::shell::output::Complaint;
use super::shell::{Check, Command};
use super::{Fault, Intent, Signals};
use crate::evidence::{Ending, Reply};

const EXIT_TIMED_OUT: i64 = 124;
const EXIT_NOT_RUN: [i64; 2] = [126, 127];
/// The exit codes after Ctrl+C. Windows' code is logged with or without a sign.
const EXIT_INTERRUPTED: [i64; 3] = [130, 3_221_225_786, -1_073_741_510];
/// The exit codes that can be an answer. `gh pr checks` gives 8 while some checks are pending.
const EXIT_ANSWERS: [i64; 2] = [1, 8];
/// A check that could not start prints no more lines than this, with its runner's.
const NOT_STARTED_LINES: i64 = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Judgement {
    pub(crate) status: Status,
    pub(crate) error_class: Option<ErrorClass>,
    pub(crate) check_result: Option<CheckResult>,
    /// A compound command can change a file and fail afterwards.
    pub(crate) has_edited: bool,
}

impl Judgement {
    fn ok(check_result: Option<CheckResult>) -> Self {
        Self { status: Status::Ok, error_class: None, check_result, has_edited: true }
    }

    fn failed(class: ErrorClass) -> Self {
        Self { status: Status::Failed, error_class: Some(class), ..Self::default() }
    }
}

impl From<Fault> for Judgement {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Denied => Self { status: Status::Denied, ..Self::default() },
            Fault::Cancelled => Self { status: Status::Cancelled, ..Self::default() },
            Fault::Failed(class) => Self::failed(class),
        }
    }
}

pub(crate) fn judge(intent: &Intent, reply: Option<&Reply>) -> Judgement {
    let Some(reply) = reply else { return Judgement::default() };
    let no_signals = Signals::default();
    let signals = reply.signals.as_ref().unwrap_or(&no_signals);
    let has_failed = reply.ending == Ending::Error || reply.exit_code.is_some_and(|code| code != 0);
    let check = intent.command.as_ref().and_then(|command| command.check);
    match (reply.ending, signals.fault, &intent.command) {
        (Ending::Fault(fault), ..) | (_, Some(fault), _) => fault.into(),
        // Status comes only from an ending, or checks would be the only calls known in such a log.
        (Ending::Unknown, ..) => {
            Judgement { check_result: check.map(|_| CheckResult::Unknown), ..Judgement::default() }
        }
        (Ending::Background, ..) => Judgement::ok(check.map(|_| CheckResult::Unknown)),
        (.., Some(command)) if has_failed => failed_command(intent.kind, command, reply.exit_code, signals),
        // A hook can swap a command for one that prints its refusal. A file can hold such a line too.
        _ if intent.kind == Kind::Shell && signals.likely_fault == Some(Fault::Denied) => Fault::Denied.into(),
        (.., Some(command)) if has_failed_behind_pipe(command, signals) => {
            failed_command(intent.kind, command, None, signals)
        }
        (.., Some(command)) => Judgement::ok(check_of_success(command, reply, signals)),
        // Many servers, and a sub-agent whose model is out of reach, give an error as their answer.
        _ if !has_failed => match (intent.kind, signals.likely_fault) {
            (Kind::Mcp | Kind::Subagent, Some(fault)) if reply.is_native_error.is_some() => fault.into(),
            _ => Judgement::ok(None),
        },
        _ => signals.likely_fault.map_or_else(
            || match intent.kind {
                // A server words its errors as it likes.
                Kind::Mcp | Kind::Web => Judgement::failed(ErrorClass::ServiceError),
                _ if reply.exit_code.is_some() => Judgement::failed(ErrorClass::NonzeroExit),
                _ => Judgement::failed(ErrorClass::Other),
            },
            Judgement::from,
        ),
    }
}

/// For a call whose format does not say how it ended. Its status stays unknown, but its edits are taken as made.
pub(crate) fn judge_unlogged(intent: &Intent, reply: Option<&Reply>) -> Judgement {
    let silence = Reply::default();
    let found = judge(intent, Some(reply.unwrap_or(&silence)));
    Judgement { has_edited: found.has_edited || found.status == Status::Unknown, ..found }
}

/// Whether the output is nothing but the error of one of the command's programs, and so no text that it shows.
fn has_only_erred(command: &Command, signals: &Signals) -> bool {
    let Some(failed) = signals.failed_program else { return false };
    let names = command.programs.iter().filter_map(|outline| outline.split(' ').next());
    let mut names = names.map(|name| if name.starts_with("python") { "python" } else { name }).chain([""]);
    match command.check {
        Some(_) => signals.summary.is_none(),
        // A filter is not among the programs, and can refuse its options too.
        None => signals.complaint == Some(Complaint::Syntax) || names.any(|name| crate::hash(name) == failed),
    }
}

fn has_failed_behind_pipe(command: &Command, signals: &Signals) -> bool {
    let has_not_started = command.check.is_some_and(|check| check != Check::SetsExit)
        && signals.summary.is_none()
        && signals.lines <= NOT_STARTED_LINES
        && signals.complaint.is_some_and(Complaint::stops_a_check);
    command.pipes_failure && (has_not_started || has_only_erred(command, signals))
}

/// What the output says, where the exit code is not the check's.
fn shown_result(command: &Command, signals: &Signals) -> Option<CheckResult> {
    // Blank lines at an output's ends are not counted, so one that is nearly full may have been cut.
    let is_cut = command.head_lines.map(i64::from).is_some_and(|most| signals.lines >= most - (most / 10).min(3));
    // Compilers and linters say nothing when all is well.
    let is_silent = command.check == Some(Check::Trimmed) && (signals.is_empty || signals.is_only_echo);
    let said = signals.summary.or(is_silent.then_some(CheckResult::Passed));
    let echoed = signals.echoed_exit.filter(|_| command.echoes_exit);
    echoed.or(said.filter(|result| !is_cut || *result == CheckResult::Failed))
}

fn check_of_success(command: &Command, reply: &Reply, signals: &Signals) -> Option<CheckResult> {
    let has_hook_spoken = command.runs_hooks() && signals.complaint == Some(Complaint::Hook);
    match command.check {
        // A hook that fails stops the commit.
        None if has_hook_spoken && !command.pushes && signals.commit.is_some() => Some(CheckResult::Passed),
        None => signals.summary.or(signals.commit.as_ref().map(|_| CheckResult::Passed)).filter(|_| has_hook_spoken),
        Some(Check::SetsExit) if reply.exit_code.is_some() => Some(CheckResult::Passed),
        Some(_) if signals.summary.is_none() && signals.complaint.is_some_and(Complaint::stops_a_check) => None,
        Some(_) => shown_result(command, signals).or(Some(CheckResult::Unknown)),
    }
}

fn failed_command(kind: Kind, command: &Command, exit_code: Option<i64>, signals: &Signals) -> Judgement {
    let exited = |codes: &[i64]| exit_code.is_some_and(|code| codes.contains(&code));
    let has_checked = (command.check.is_some() || command.runs_hooks()) && signals.summary.is_some();
    let complaint = signals.complaint;
    let later_failure = Judgement { has_edited: command.edits_first, ..Judgement::failed(ErrorClass::NonzeroExit) };
    if exited(&EXIT_INTERRUPTED) {
        return Fault::Cancelled.into();
    }
    if exited(&[EXIT_TIMED_OUT]) || complaint == Some(Complaint::TimedOut) {
        return Judgement { error_class: Some(ErrorClass::Timeout), ..later_failure };
    }
    if exited(&EXIT_NOT_RUN) && complaint != Some(Complaint::MissingFolder) {
        return later_failure;
    }
    match complaint.filter(|_| !has_checked) {
        Some(Complaint::Syntax) => return Judgement::failed(ErrorClass::BadArguments),
        Some(Complaint::MissingFolder) => return Judgement::failed(ErrorClass::NotFound),
        Some(Complaint::MissingFile) if command.check.is_none() && command.opens_files => {
            return Judgement::failed(ErrorClass::NotFound);
        }
        Some(Complaint::MissingTests) => return Judgement { error_class: Some(ErrorClass::NotFound), ..later_failure },
        Some(Complaint::MissingProgram) => return later_failure,
        Some(Complaint::PatchMismatch) if kind == Kind::Edit => return Judgement::failed(ErrorClass::EditMismatch),
        Some(Complaint::PatchMalformed) if kind == Kind::Edit => return Judgement::failed(ErrorClass::BadArguments),
        _ if has_only_erred(command, signals) => return later_failure,
        _ => {}
    }
    // Without a code, silence is the only sign that it was 1.
    let is_answer = command.answers_by_exit
        && (exited(&EXIT_ANSWERS) || (exit_code.is_none() && signals.bytes <= "Error".len() as i64));
    let (has_hook_spoken, has_findings) =
        (complaint == Some(Complaint::Hook), signals.summary == Some(CheckResult::Failed));
    let is_commit_stopped = signals.commit.is_none() && (has_findings || has_hook_spoken && !signals.has_git_failure);
    // Git says that the push failed, whether a hook or the server stopped it.
    let is_push_stopped = has_findings && (has_hook_spoken || signals.has_git_failure);
    let is_hook_failure = command.commits && is_commit_stopped || command.pushes && is_push_stopped;
    let shown = signals.summary.and(shown_result(command, signals)).or(Some(CheckResult::Unknown));
    match (command.check, signals.summary) {
        (None, _) if is_hook_failure => Judgement::ok(Some(CheckResult::Failed)),
        (None, _) if is_answer => Judgement::ok(None),
        (None, _) => later_failure,
        (Some(_), Some(CheckResult::Failed)) => Judgement::ok(Some(CheckResult::Failed)),
        (Some(Check::SetsExit), _) if !command.continues_after_check => Judgement::ok(Some(CheckResult::Failed)),
        (Some(_), _) if is_answer => Judgement::ok(shown),
        // Nothing shows that the check is what failed.
        (Some(_), _) => Judgement { check_result: shown, ..later_failure },
    }
}
