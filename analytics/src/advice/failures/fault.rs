//! What went wrong in one call, apart from its paths, numbers and ids.

use std::sync::LazyLock;

use itertools::Itertools;
use tracewheel_store::{CheckResult, ErrorClass, Kind, Status};

use super::lint::broken_rules;
use crate::LogText;
use crate::advice::part::{Step, Thread};
use crate::advice::text::{Rule, excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Sort {
    Lint,
    Path,
    Program,
    Script,
    Module,
    Variable,
    Flag,
    Glob,
    Folder,
    Repository,
    Worktree,
    Hook,
    Tool,
    Unread,
    TooLarge,
    /// Any other error of a command.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Fault {
    pub(super) sort: Sort,
    /// What tells it from others of its sort.
    pub(super) name: String,
    pub(super) detail: String,
}

/// The first that matches decides. Only the sorts of [`Sort::stops_checks`] are looked for in a check that ran.
const SIGNS: [(Sort, &str); 14] = [
    (Sort::Glob, r"^(?:\(eval\)|zsh):\d*:? no matches found: "),
    (Sort::Program, r"command not found: (?P<name>[\w.+-]+) *$"),
    (Sort::Program, r"(?:^|: )(?P<name>[\w.+-]+): (?:command not found *$|not found *$)"),
    (
        Sort::Program,
        r"(?:Could not locate executable|Command) [`\x22'](?P<name>[\w.+-]+)[`\x22'] (?:in your|not found)",
    ),
    (Sort::Program, r"'(?P<name>[\w.+-]+)' is not recognized as"),
    (
        Sort::Script,
        r"(?:Script not found|Missing script:|packages has an?|No rule to make target|not contain recipe) [`\x22'](?P<name>[\w:.-]+)[`\x22']",
    ),
    (Sort::Script, r"\bno task (?P<name>[\w:.-]+) found"),
    (
        Sort::Module,
        r"(?:Cannot find (?:module|package)|No module named|cannot load such file --) [\x22']?(?P<name>[@\w][\w@/.-]*)",
    ),
    (
        Sort::Variable,
        r"(?i:error)\b[^\n(|]*?(?:[Mm]issing|environment variable) [^\n(|]*?\b(?P<name>[A-Z][A-Z0-9]*_[A-Z0-9_]+)\b",
    ),
    (Sort::Variable, r"^[^\n(|]*?\b(?P<name>[A-Z][A-Z0-9]*_[A-Z0-9_]+)\W? (?:is not set|must be set|is required)"),
    (
        Sort::Flag,
        r"(?i:unknown|unrecognized|unexpected|invalid|illegal|no such) (?:option|flag|argument)s?:? (?:-- )?[`\x22']?-{0,2}(?P<name>[A-Za-z][\w-]*)",
    ),
    (
        Sort::Folder,
        r"could not find `Cargo\.toml`|go\.mod file not found|did not match any (?:test )?files|cd:(?:\d+:)? .*[Nn]o such file",
    ),
    (Sort::Repository, r"Could not resolve to a Repository with the name"),
    (Sort::Worktree, r"fatal: '(?P<name>[\w./-]+)' is already (?:used by worktree|checked out) at"),
];
const MISSING_PATHS: [&str; 2] = [
    r"(?:Path|Directory) does not exist: (?P<name>\S+?)\.?(?:\s|<|$)",
    r"^(?:ls|cat|grep|rg|find|sed|head|tail|wc|nl): (?:cannot access |can't read )?'?(?P<name>[^\s:']+)'?: No such file",
];
const FOLDER_AS_FILE: &str = r"EISDIR|(?i:is a directory)";
const COLOUR: &str = r"\x1b\[[0-9;?]*[A-Za-z]|\r";
const COMPLAINT: &str =
    r"(?i)\b(?:error|fatal|failed|cannot|could not|unable|invalid|denied|not found|must|required)\b";
/// Conflicts and a script's own crashes are ordinary work.
const EXPECTED: &str = r"CONFLICT|could not apply|Traceback|index\.lock";

impl Sort {
    fn stops_checks(self) -> bool {
        matches!(self, Self::Glob | Self::Program | Self::Script | Self::Module | Self::Variable)
    }
}

impl Fault {
    fn new(sort: Sort, name: &str, detail: &str) -> Self {
        Self { sort, name: name.to_owned(), detail: excerpt(detail) }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.sort, &self.name) == (other.sort, &other.name)
    }
}

pub(super) fn faults(step: &Step, thread: &Thread, log_text: LogText) -> Vec<Fault> {
    static COLOURS: LazyLock<Rule> = LazyLock::new(|| Rule::new(COLOUR));
    let call = &step.call;
    if call.status == Status::Denied {
        let message = step.result.as_deref().and_then(log_text.hook_message);
        return message.map(refusal).into_iter().collect();
    }
    if call.status != Status::Failed && call.check_result != Some(CheckResult::Failed) {
        return Vec::new();
    }
    let output = step.result.as_deref().map(|text| COLOURS.removed_from(text));
    let file = thread.relative(&call.target).unwrap_or_default();
    match (call.error_class, call.kind) {
        (Some(ErrorClass::NotRead), _) => return vec![Fault::new(Sort::Unread, "", file)],
        (Some(ErrorClass::TooLarge), Kind::Read) => return vec![Fault::new(Sort::TooLarge, "", file)],
        (Some(ErrorClass::UnknownTool), Kind::Subagent) => return Vec::new(),
        (Some(ErrorClass::UnknownTool), Kind::Skill) => return vec![Fault::new(Sort::Tool, &call.target, "skill")],
        (Some(ErrorClass::UnknownTool), _) => return vec![Fault::new(Sort::Tool, &call.tool, "tool")],
        _ => {}
    }
    if let Some(path) = missing_path(step, output.as_deref()) {
        return thread.relative(path).map(|path| Fault::new(Sort::Path, path, path)).into_iter().collect();
    }
    let Some(output) = output.filter(|_| !call.commands.is_empty()) else { return Vec::new() };
    let broken = broken_rules(&output);
    if broken.is_empty() {
        return of_command(step, &output).into_iter().collect();
    }
    broken.iter().map(|(rule, message)| Fault::new(Sort::Lint, rule, message)).collect()
}

/// A hook's first two sentences say what it stopped, and what it wants.
fn refusal(message: &str) -> Fault {
    let line = message.trim().lines().next().unwrap_or_default();
    let first = line.split(". ").next().unwrap_or_default();
    Fault::new(Sort::Hook, &general(first), &line.split_inclusive(". ").take(2).collect::<String>())
}

fn missing_path<'a>(step: &'a Step, output: Option<&'a str>) -> Option<&'a str> {
    static NAMED: LazyLock<[Rule; 2]> = LazyLock::new(|| MISSING_PATHS.map(Rule::new));
    static FOLDER: LazyLock<Rule> = LazyLock::new(|| Rule::new(FOLDER_AS_FILE));
    let call = &step.call;
    if !matches!(call.kind, Kind::Read | Kind::Search | Kind::List | Kind::Edit) {
        return None;
    }
    // After `cd`, a path in an error is relative to some other folder.
    let has_moved = step.command.as_deref().is_some_and(|line| line.contains("cd "));
    let named =
        output.filter(|_| !has_moved).and_then(|text| NAMED.iter().find_map(|rule| rule.first(text)?.group("name")));
    // A folder that was read as a file has the same class. Without the text, only an ending tells them apart.
    let is_file = match output {
        Some(text) => !FOLDER.is_in(text),
        None => call.target.rsplit('/').next().is_some_and(|name| name.contains('.')),
    };
    let is_target = call.error_class == Some(ErrorClass::NotFound) && matches!(call.kind, Kind::Read | Kind::Edit);
    named.or((is_target && is_file && call.targets.len() == 1).then_some(call.target.as_str()))
}

fn of_command(step: &Step, output: &str) -> Option<Fault> {
    static RULES: LazyLock<[(Sort, Rule); 14]> = LazyLock::new(|| SIGNS.map(|(sort, sign)| (sort, Rule::new(sign))));
    static WORDS: LazyLock<[Rule; 2]> = LazyLock::new(|| [COMPLAINT, EXPECTED].map(Rule::new));
    let call = &step.call;
    let has_run = call.check_result == Some(CheckResult::Failed);
    let mut rules = RULES.iter().filter(|(sort, _)| !has_run || sort.stops_checks());
    if let Some((sort, found)) = rules.find_map(|(sort, rule)| Some((*sort, rule.first(output)?))) {
        let name = found.group("name").unwrap_or_default();
        return match sort {
            // Whichever module is missing, the same step was left out.
            Sort::Module => Some(Fault::new(sort, "", name)),
            Sort::Flag => Some(Fault::new(sort, &with_program(name, &call.commands)?, found.line())),
            _ => Some(Fault::new(sort, name, found.line())),
        };
    }
    let [complaint, expected] = &*WORDS;
    if call.check_result.is_some() || call.kind != Kind::Shell || expected.is_in(output) {
        return None;
    }
    let lines = || output.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("Exit code"));
    let line = lines().find(|line| complaint.is_in(line)).or_else(|| lines().next())?;
    Some(Fault::new(Sort::Error, &format!("{}\n{}", general_program(&call.target), general(line)), line))
}

/// Such as `git show --no-stat`: the option as it was typed, behind the program that was given it.
fn with_program(option: &str, outlines: &[String]) -> Option<String> {
    outlines.iter().find_map(|outline| {
        let typed = outline.split(' ').find(|word| word.starts_with('-') && word.trim_start_matches('-') == option)?;
        Some(format!("{} {typed}", general_program(outline.split(" -").next()?)))
    })
}

/// A program with its subcommand, but without an address.
fn general_program(target: &str) -> String {
    let mut words = target.split(' ');
    words.next().into_iter().chain(words.take_while(|word| !word.contains(|c: char| c.is_ascii_digit()))).join(" ")
}

/// A message without the paths, numbers, ids and names that differ from one time to the next.
fn general(line: &str) -> String {
    let varies = |word: &str| {
        word.starts_with(['\'', '"', '`']) || word.contains(|c: char| c.is_ascii_digit() || c == '/' || c == '\\')
    };
    excerpt(&line.split_whitespace().map(|word| if varies(word) { "…" } else { word }).dedup().join(" "))
}
