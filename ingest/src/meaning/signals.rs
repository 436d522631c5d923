//! What a call's output shows, whatever the call was.

use memchr::memmem;
use serde::{Deserialize, Serialize};
use tracewheel_store::{CheckResult, Operation};

use super::errors::{self, Fault};
use super::garbled::short_name;
use super::listing::{Listing, numbered};
use super::shell::output::{self, Complaint};
use super::shell::{remote, summary};
use super::{pull_requests, unflagged};
use crate::Rules;
use crate::evidence::{Ending, is_default};
use crate::mask::mask_in_place;

/// An agent's error says what it is in its first words.
const ERROR_BYTES: usize = 600;
/// How much of each end of a command's output is searched.
const END_BYTES: usize = 4 << 10;

const NOTHING_FOUND: [&str; 4] = ["No matches found", "No files found", "No matches.", "Found 0 "];
const UNCHANGED: [&str; 2] = ["File unchanged since last read", "Wasted call"];
const INTERRUPTED: &str = "[Request interrupted by user";
const CUT: [&str; 3] = [" truncated", "[... omitted ", "<persisted-output>"];
const WROTE: [(&str, Operation); 4] = [
    ("File created successfully", Operation::Create),
    ("Successfully created", Operation::Create),
    ("Successfully overwrote", Operation::Update),
    ("The file ", Operation::Update),
];

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Signals {
    pub(crate) hash: u64,
    pub(crate) bytes: i64,
    pub(crate) lines: i64,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_empty: bool,
    /// The agent showed only a part of it.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_cut: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_unchanged: bool,
    /// A person refused the call and said why.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_refused_with_reason: bool,
    /// The first and last line number of a listing with no gaps.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) numbered: Option<(i64, i64)>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) listing: Listing,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) wrote: Option<Operation>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) commit: Option<String>,
    /// By the team's rules, or the agent's own words.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) fault: Option<Fault>,
    /// By common words, or by how a result that has no error flag reads.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) likely_fault: Option<Fault>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) complaint: Option<Complaint>,
    /// What a test runner, compiler or linter says of itself.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) summary: Option<CheckResult>,
    /// The hash of the name in Python's `KeyError`, which a hand-written loop raises for a tool that it lacks.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) missing_key: Option<u64>,
    /// The hash of the name of the program whose error is all of it, or of no name for the shell.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) failed_program: Option<u64>,
    /// Git gave a reason of its own for failing.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) has_git_failure: bool,
    /// It holds only a task runner's echo of its script.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_only_echo: bool,
    /// What its last line means, if that is an exit code.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) echoed_exit: Option<CheckResult>,
    /// The name of a repository whose address it holds.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) remote: Option<String>,
    /// The name of a pull request whose address it holds.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) pull_request: Option<String>,
}

impl Signals {
    pub(crate) fn of(text: &str, ending: Ending, exit_code: Option<i64>, may_check: bool, rules: &Rules) -> Self {
        let text = text.trim_end();
        let start = &text[..text.floor_char_boundary(ERROR_BYTES)];
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() as i64 + i64::from(!text.is_empty());
        let mut signals = Self {
            hash: crate::hash(text),
            bytes: text.len() as i64,
            lines,
            is_empty: text.is_empty() || NOTHING_FOUND.iter().any(|words| text.starts_with(words)),
            is_cut: text.len() > END_BYTES
                && CUT.iter().any(|words| memmem::find(text.as_bytes(), words.as_bytes()).is_some()),
            is_unchanged: UNCHANGED.iter().any(|words| text.starts_with(words)),
            is_refused_with_reason: super::refusal_reason(text).is_some(),
            numbered: numbered(text, lines),
            listing: Listing::of(text),
            wrote: WROTE.iter().find(|(words, _)| text.starts_with(words)).map(|(_, operation)| *operation),
            ..Self::default()
        };
        let has_failed = ending == Ending::Error || exit_code.is_some_and(|code| code != 0);
        signals.failed_program = output::failed_program(text).map(crate::hash);
        if !has_failed && text.len() <= ERROR_BYTES {
            signals.likely_fault = unflagged::fault(text);
        }
        if !has_failed && !may_check && signals.failed_program.is_none() {
            return signals;
        }
        let ends = output::plain_ends(text, END_BYTES);
        signals.complaint = output::complaint(&ends);
        if may_check {
            signals.has_git_failure = output::has_git_failure(&ends);
            let has_other_cause = signals.has_git_failure || signals.complaint.is_some_and(Complaint::stops_a_check);
            signals.summary = summary::summary(&ends, has_other_cause);
            signals.is_only_echo = summary::is_only_echo(&ends);
            signals.echoed_exit = summary::echoed_exit(&ends);
            signals.remote = remote::name_in(&ends);
            signals.pull_request = pull_requests::name_in(&ends);
            mask_in_place(signals.remote.iter_mut().chain(&mut signals.pull_request));
            signals.commit = output::commit(&ends);
        }
        if has_failed {
            let own =
                rules.errors.iter().find(|(fragment, _)| ends.contains(fragment.as_str())).map(|(_, fault)| *fault);
            let by_agent = errors::by_agent_words(start);
            // With an exit code, the text is the command's, unless the agent says first that it killed it.
            signals.fault = own.or(by_agent.filter(|_| exit_code.is_none() || text.starts_with(INTERRUPTED)));
            signals.likely_fault = by_agent.or_else(|| errors::by_common_words(start));
            let key = start.split_once("KeyError: '").and_then(|(_, rest)| rest.split_once('\''));
            signals.missing_key = key.map(|(name, _)| crate::hash(&short_name(name)));
        }
        signals
    }
}
