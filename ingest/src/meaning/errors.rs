//! The fragments by which an error's text is classed.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use strum::VariantNames;
use tracewheel_store::ErrorClass::{self, *};

use self::Fault::{Cancelled, Denied, Failed};
use super::agent_words::{CANCELLATIONS, DENIALS, FAILURES};
use super::shell::output::pattern;

/// Why a call did not succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub(crate) enum Fault {
    Denied,
    Cancelled,
    Failed(ErrorClass),
}

impl From<Fault> for &'static str {
    fn from(fault: Fault) -> Self {
        match fault {
            Denied => "denied",
            Cancelled => "cancelled",
            Failed(class) => class.into(),
        }
    }
}

impl TryFrom<String> for Fault {
    type Error = String;
    fn try_from(name: String) -> Result<Self, String> {
        let unknown = |_| {
            format!(
                "unknown error class `{name}`, expected one of denied, cancelled, {}",
                ErrorClass::VARIANTS.join(", ")
            )
        };
        match &*name {
            "denied" => Ok(Denied),
            "cancelled" => Ok(Cancelled),
            class => class.parse().map(Failed).map_err(unknown),
        }
    }
}

/// Common words, which are only trusted from a tool that is not a shell: a command may print anything.
const COMMON_WORDS: &[(Fault, &[&str])] = &[
    (
        Failed(BadArguments),
        &[
            "Invalid params",
            "-32602",
            "MCP error -32602",
            "MCP error: -32602",
            "invalid argument",
            "invalid input",
            "invalid parameter",
            "validation error",
            "ValidationError",
            "InvalidToolInput",
            "invalid json",
            "missing required",
            "required positional argument",
            "unexpected keyword argument",
            "missing field",
            "is required",
            "Field required",
            "SyntaxError",
            "ReferenceError",
            "regex parse error",
            "invalid regular expression",
        ],
    ),
    (
        Failed(UnknownTool),
        &["unknown tool", "NoSuchTool", "is not a valid tool", "unavailable tool", "Tool not found", "-32601"],
    ),
    (Failed(EditMismatch), &["old text not found", "text not found", "old_string", "old_str"]),
    (
        Failed(NotFound),
        &[
            "No such file",
            "File not found",
            "FileNotFound",
            "ENOENT",
            "EISDIR",
            "ENOTDIR",
            "is a directory",
            "not a directory",
            "unable to locate image",
            "Task not found",
            "Entity not found",
        ],
    ),
    (Failed(TooLarge), &["too large", "exceeds the maximum", "maxContentLength"]),
    (Failed(Timeout), &["timed out", "TimeoutError", "ETIMEDOUT", "deadline exceeded"]),
    (
        Failed(ServiceError),
        &[
            "Request failed with status",
            "status code",
            "ECONNREFUSED",
            "ECONNRESET",
            "ENOTFOUND",
            "fetch failed",
            "Unable to fetch",
            "API Error",
            "rate limit",
            "overloaded",
            "connection refused",
            "service unavailable",
            "internal server error",
            "MCP error",
            "HTTP error",
            "unable to connect",
            "not connected",
            "authentication is required",
            "authentication failed",
            "authorization header",
            "unauthorized",
            "API key",
            "EACCES",
            "EPERM:",
            "EROFS",
            // An agent forgets a job that has ended, although it gave the model its id.
            "No task found",
            "No shell found",
            "is not running",
            "Unknown process id",
        ],
    ),
    (Failed(NonzeroExit), &["Bash command failed"]),
];

/// The agent could not start a program of its own, or the machine ran out of something. The line can also
/// hold words such as `no such file`, which are not about any path that the model gave.
const MACHINE_FAULT: &str = r"\A.*(?:posix_spawn|uv_spawn|\bspawn \S+ E[A-Z]+\b|\bE(?:MFILE|NFILE|NOSPC|NOMEM)\b)";
/// One line in which a hook names itself, says that it stopped the call, and tells the model what to do.
const REFUSAL: &str =
    r"\A\[?[\w.@-]+[:\]] [^\n.]*\b(?:blocked|redirected)\b[^\n.]*\. .*(?:\bmcp__|Do NOT|MUST|\binstead\b).*\z";
/// How a tool that runs the model's script starts to say that the script failed.
const SCRIPT_EXITS: [&str; 3] = ["Exit code", "Command failed with exit code", "Process exited with code"];

struct Matcher {
    fragments: AhoCorasick,
    faults: Vec<Fault>,
}

impl Matcher {
    fn new(table: &[(Fault, &[&str])], ignores_case: bool) -> Self {
        let entries =
            || table.iter().flat_map(|(fault, fragments)| fragments.iter().map(|fragment| (*fault, *fragment)));
        let fragments = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .ascii_case_insensitive(ignores_case)
            .build(entries().map(|(_, fragment)| fragment))
            .expect("the fragments are constants");
        Self { fragments, faults: entries().map(|(fault, _)| fault).collect() }
    }

    /// The earliest fragment decides, because an error goes on to quote the model's own text.
    fn find(&self, text: &str) -> Option<Fault> {
        self.fragments.find(text).map(|found| self.faults[found.pattern()])
    }
}

pub(super) fn by_agent_words(text: &str) -> Option<Fault> {
    static MATCHER: LazyLock<Matcher> = LazyLock::new(|| {
        let mut table = vec![(Denied, DENIALS), (Cancelled, CANCELLATIONS)];
        table.extend(FAILURES.iter().map(|(class, fragments)| (Failed(*class), *fragments)));
        Matcher::new(&table, false)
    });
    static MACHINE: LazyLock<Regex> = LazyLock::new(|| pattern(MACHINE_FAULT));
    // Codex's whole output for a call that was cut short.
    if text == "aborted" {
        return Some(Cancelled);
    }
    if text.starts_with("Blocked: ") || is_refusal(text) {
        return Some(Denied);
    }
    MATCHER.find(text).or_else(|| MACHINE.is_match(text.as_bytes()).then_some(Failed(ServiceError)))
}

pub(super) fn is_refusal(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(REFUSAL));
    PATTERN.is_match(text.as_bytes())
}

pub(super) fn by_common_words(text: &str) -> Option<Fault> {
    static MATCHER: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(COMMON_WORDS, true));
    // What follows such an opening is the script's own text.
    let has_exited = SCRIPT_EXITS.iter().any(|opening| text.starts_with(opening));
    if has_exited { Some(Failed(NonzeroExit)) } else { MATCHER.find(text) }
}
