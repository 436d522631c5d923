//! The forms of command that may be advised. An error is often a guard, and what worked next is then the way around
//! it. No list of dangers is complete, so a command must have one of these forms, besides holding no known danger.

use std::sync::LazyLock;

use crate::advice::text::Rule;

/// One command, with no variable set for it and nothing that a shell would expand.
const PLAIN: &str = r"\A[\w.][\w./@-]*(?: [\w./:@=,-]+)*\z";
/// What would not hold on another machine, or loses work, or makes a check pass without mending anything.
const RASH: &str = r"[ =]/|\b(?:sudo|rm|p?kill|reset|stash|drop|delete|destroy|prune|wipe|purge)|(?:[ :_]|\w-)(?:clean|deploy|publish|release)|--(?:force|global|update|skip|ignore|break|trusted|insecure|no-verify|passWith)| -[fgu]\b";
const SETUP: &str = r"\A(?:npm|npx|pnpm|yarn|bun|bunx|deno|uv|poetry|pdm|pipenv|pip3?|cargo|go|bundle|composer|mix|dotnet|mise|make|just)(?: \S+)*? (?:install|i|ci|sync|build|generate|download|fetch|tidy|restore)(?: [\w =.-]+)?\z";
const SCRIPT: &str = r"\A(?:(?:npm|pnpm|yarn|bun|mise) run|pnpm|yarn|make|just) [\w:.-]+\z";
/// What runs a program among the project's own packages.
const RUNNER: &str = r"\A(?P<runner>(?:npx|bunx|uvx|(?:uv|poetry|pdm|pipenv|hatch|pixi|bun) run|(?:npm|pnpm|yarn|bundle|mise) exec(?: --)?|pnpm|yarn|bun|python3? -m|go tool) )";
/// They choose what a command works on, or how it merges, and overrule nothing.
const OPTIONS: &str = "--all-features --config --features --ff-only --filter --manifest-path --package --project \
    --rebase --region --repo --workspace";

pub(super) fn is_plain(line: &str) -> bool {
    static RULES: LazyLock<[Rule; 2]> = LazyLock::new(|| [PLAIN, RASH].map(Rule::new));
    let [plain, rash] = &*RULES;
    plain.is_in(line) && !rash.is_in(line)
}

/// Whether a package manager or a build tool gets a checkout ready.
pub(super) fn sets_up(line: &str) -> bool {
    static SETS_UP: LazyLock<Rule> = LazyLock::new(|| Rule::new(SETUP));
    SETS_UP.is_in(line) && is_plain(line)
}

/// Whether one of the project's own scripts is run.
pub(super) fn is_script(line: &str) -> bool {
    static RUNS_SCRIPT: LazyLock<Rule> = LazyLock::new(|| Rule::new(SCRIPT));
    RUNS_SCRIPT.is_in(line)
}

/// Whether a line is what was tried, followed by some of [`OPTIONS`] and their values.
pub(super) fn adds_options(tried: &str, line: &str) -> bool {
    let is_known =
        |word: &str| !word.starts_with('-') || OPTIONS.split(' ').any(|option| word.split('=').next() == Some(option));
    line.strip_prefix(tried).is_some_and(|rest| rest.starts_with(" -") && rest.split(' ').all(is_known))
}

/// Another way by which a line reaches a program, such as `uv run pytest` or `python3`, without what it is asked to do.
pub(super) fn way_to(program: &str, line: &str) -> Option<String> {
    static RUNNERS: LazyLock<Rule> = LazyLock::new(|| Rule::new(RUNNER));
    let runner = RUNNERS.first(line).and_then(|found| found.group("runner")).unwrap_or_default();
    let word = line[runner.len()..].split(' ').next()?;
    let version = word.rsplit('/').next()?.strip_prefix(program)?;
    let way = format!("{runner}{word}");
    let is_same_program = !program.is_empty() && version.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    (is_same_program && way != program && is_plain(&way)).then_some(way)
}
