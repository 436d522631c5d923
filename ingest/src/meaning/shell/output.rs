//! What shells and common programs say when something goes wrong.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::meaning::paths::file_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Complaint {
    TimedOut,
    Syntax,
    MissingFolder,
    /// A path that a test runner, an interpreter or git was given.
    MissingTests,
    PatchMismatch,
    PatchMalformed,
    /// A git hook spoke.
    Hook,
    MissingFile,
    /// A program or a task is not there, or refused to start.
    MissingProgram,
}

impl Complaint {
    pub(crate) fn stops_a_check(self) -> bool {
        matches!(self, Self::Syntax | Self::MissingFolder | Self::MissingTests | Self::MissingProgram)
    }
}

/// The first that matches decides.
const COMPLAINTS: &[(Complaint, &str)] = &[
    (
        Complaint::TimedOut,
        r"^[Cc]ommand timed out after|^Command was automatically cancelled because it exceeded|terminated command after exceeding timeout",
    ),
    (
        Complaint::Syntax,
        r"^(?:\S*/)?(?:bash|zsh|sh|dash|\(eval\)):.*(?:[Ss]yntax error|parse error|unexpected EOF|unmatched|bad substitution|bad pattern|unknown file attribute)|^(?:rg: )?regex parse error|^sed: (?:-e expression|\d+: )",
    ),
    (
        Complaint::Syntax,
        r"\A(?:(?:\S*/)?(?:cat|sed|head|tail|e?grep|find|ls): (?:illegal|invalid|unrecognized) option|rg: unrecognized flag|fatal: unrecognized argument|jq: error: syntax error|failed to parse jq expression)",
    ),
    (
        Complaint::Syntax,
        r"\Ae?grep: (?:(?:parentheses|braces|brackets \(\[ \]\)) not balanced|Unmatched |repetition-operator|[Tt]railing backslash|[Ii]nvalid (?:regular expression|character range|range end))",
    ),
    (Complaint::MissingFolder, r"\bcd:.*(?:[Nn]o such file or directory|can't cd)"),
    (
        Complaint::MissingTests,
        r"^ERROR: (?:file or directory )?not found: |^No test files found|^stat \S+: directory not found|can't open file .*No such file|E902 No such file",
    ),
    (
        Complaint::MissingTests,
        r"^No tests found, exiting with code 1|did not match any test files|^no packages to test|^error: could not find `Cargo\.toml`|^fatal: path(?:spec)? '.*' (?:does not exist|did not match)",
    ),
    (Complaint::PatchMismatch, r"Failed to find (?:expected lines|context)|patch does not apply|^Hunk #\d+ FAILED"),
    (Complaint::PatchMalformed, r"corrupt patch at line|malformed patch|^Invalid patch|No valid patches in input"),
    (
        Complaint::Hook,
        r"^(?:[^\[\n].*)?[Pp]re-(?:commit|push) (?:hook|validation|script|check)|^- hook id: |^husky - |Running tasks for staged files|lint-staged (?:failed|prevented)|lefthook +v\d|\.{10}(?:Passed|Failed)$",
    ),
    (
        Complaint::MissingFile,
        r"^(?:cat|sed|head|tail|nl|e?grep|rg|bat|perl|tee): .*(?:No such file or directory|Is a directory)|^(?:\S*sh|\(eval\)):\d+: no such file or directory: |^Get-Content ?: Cannot find path",
    ),
    (
        Complaint::MissingProgram,
        r#"command not found|^\S*sh: \d+: \S+: not found|Missing script|ERR_PNPM_NO_SCRIPT|Command "[^"\n]+" not found|No rule to make target|^error: no such command|: No module named \w+$|Failed to spawn|no task \S+ found"#,
    ),
    (
        Complaint::MissingProgram,
        r#"ERR_PNPM_\w+_NO_SCRIPT|^error: Script not found|no tasks defined in|Could not locate executable|is not recognized as (?:the name of a|a name of a|an internal)|^Task '.*' not found in|^\*\* \(Mix\) The task .* could not be found|^Don't know how to build task|^error: Justfile does not contain recipe|^task: Task ".*" does not exist|Cannot find configuration for task|Could not find task `|^Could not find .* in locally installed gems"#,
    ),
    (
        Complaint::MissingProgram,
        r"\A(?:[Ee]rror: (?:unknown (?:flag|option|command)|unexpected argument|unrecognized subcommand|invalid value '|can't load config)|flag provided but not defined)|^\S*pytest\S*: error: unrecognized arguments",
    ),
];

/// Git's own reasons for making no commit or push, which are no hook's findings.
const GIT_FAILURES: &[&str] = &[
    r"^fatal: |^(?:nothing|no changes) (?:added )?to commit|^The following paths are ignored",
    r"^error: (?:failed to push|gpg failed|pathspec|Your local changes|could not apply|cannot (?:rebase|pull))",
];

/// Lines by which a program says that it could not do its work. A group holds its name, unless it is the shell.
const ERROR_LINES: &[&str] = &[
    r"(?:\S*sh|\(eval\)):(?:\d+:)? command not found: (\S+)$",
    r"\S*sh: (?:(?:line )?\d+: )?(\S+): (?:(?:command )?not found|No such file or directory)$",
    r"(?:zsh|\(eval\)):(?:cd:)?\d+: |\S*sh: (?:-c|eval|(?:line \d+: )?cd): ",
    r"(\S+): (?:.*No such file or directory|(?:illegal|invalid|unrecognized) (?:option|flag)|regex parse error|-e expression)",
    r"(gh): .*\(HTTP \d+\)$",
    // A hook can swap the program for one that does not know its options, so the name would tell nothing.
    r"error: (?:unexpected argument|unrecognized subcommand|invalid value) '",
];
/// The line by which git says that it could not do its work. A commit's subject or a log can start with `fatal:` too.
const GIT_ERROR_LINE: &str = r"\A(?:fatal|error): (?:path '|pathspec '|ambiguous argument|not a git repository|bad (?:revision|object)|invalid object name|Not a valid object name|unrecognized argument|unknown (?:option|switch) `|no such path|couldn't find remote ref)";
/// What may follow an error's line.
const ADVICE: &str =
    r"\A(?:[Uu]sage|hint: |error: |Use '|Try '|For more information|'git |Shell cwd was reset|\s+[^\d\s]|\s*$)";
const ONLY_ERROR_BYTES: usize = 1000;
const TRACEBACK: &str = "Traceback (most recent call last):";

pub(super) fn any_of(sources: &[&str]) -> String {
    format!("(?:{})", sources.join("|"))
}

pub(crate) fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).multi_line(true).crlf(true).build().expect("the pattern is a constant")
}

/// The start and the end of an output, without terminal colours.
pub(crate) fn plain_ends(text: &str, bytes: usize) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;?]*[A-Za-z]"));
    let ends: Cow<str> = match text.len().checked_sub(2 * bytes) {
        Some(left_out) => {
            [&text[..text.floor_char_boundary(bytes)], &text[text.ceil_char_boundary(bytes + left_out)..]]
                .join("\n")
                .into()
        }
        None => text.into(),
    };
    if !ends.contains('\x1b') {
        return ends;
    }
    String::from_utf8_lossy(&COLOUR.replace_all(ends.as_bytes(), &b""[..])).into_owned().into()
}

pub(crate) fn complaint(text: &str) -> Option<Complaint> {
    static PATTERNS: LazyLock<regex::bytes::RegexSet> = LazyLock::new(|| {
        let sources = COMPLAINTS.iter().map(|(_, source)| format!("(?mR-u){source}"));
        regex::bytes::RegexSet::new(sources).expect("the patterns are constants")
    });
    PATTERNS.matches(text.as_bytes()).iter().next().map(|index| COMPLAINTS[index].0)
}

pub(crate) fn has_git_failure(text: &str) -> bool {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| pattern(&any_of(GIT_FAILURES)));
    FAILURE.is_match(text.as_bytes())
}

/// The program whose error is all of the output. The name is empty for the shell itself.
pub(crate) fn failed_program(text: &str) -> Option<&str> {
    static PATTERNS: LazyLock<[Regex; 3]> =
        LazyLock::new(|| [pattern(&format!(r"\A{}", any_of(ERROR_LINES))), pattern(GIT_ERROR_LINE), pattern(ADVICE)]);
    let [error, git_error, _] = &*PATTERNS;
    if let Some(frames) = text.strip_prefix(TRACEBACK) {
        let unindented = frames.lines().filter(|line| !line.is_empty() && !line.starts_with(' '));
        return (unindented.take(2).count() == 1).then_some("python");
    }
    // A program that ran to its end has more to say.
    if text.len() > ONLY_ERROR_BYTES {
        return None;
    }
    let mut lines = text.lines();
    let first = lines.next()?;
    let name = if git_error.is_match(first.as_bytes()) {
        "git"
    } else if error.is_match(first.as_bytes()) {
        let group = error.captures(first.as_bytes())?.iter().skip(1).flatten().next();
        group.and_then(|group| first.get(group.range())).map_or("", file_name)
    } else {
        return None;
    };
    lines.all(|line| PATTERNS.iter().any(|pattern| pattern.is_match(line.as_bytes()))).then_some(name)
}

/// The hash in git's `[main 1a2b3c4] Subject`.
pub(crate) fn commit(text: &str) -> Option<String> {
    static COMMIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[[^\]\n]+ ([0-9a-f]{7,40})\] "));
    COMMIT.captures(text.as_bytes()).map(|found| String::from_utf8_lossy(&found[1]).into_owned())
}
