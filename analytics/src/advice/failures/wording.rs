//! The title and the line for each sort of failure.

use itertools::Itertools;

use super::fault::Sort;
use super::lint::demand;
use crate::advice::pattern::{Hit, Proposal, Remedy, by_sessions, session_count};
use crate::advice::text::code;

const NAMED: usize = 3;
/// One session's way out can be its own. So many make it the project's.
const AGREEING_SESSIONS: usize = 2;
/// An error with nothing to say but that it happens must be seen in so many.
const UNEXPLAINED_SESSIONS: usize = 3;
/// Rules whose names are ordinary words, which instructions use for other things.
const PLAIN_NAMES: [&str; 3] = ["unused", "exhaustive", "complexity"];
/// How instructions say that a thing is not there. A bare "not" is on many lines that only mention the thing.
const ABSENT: &[&str] =
    &["there is no", "not exist", "doesn't exist", "not available", "not installed", "not on the path", "not count on"];
/// How they say to give a variable its value, and do not only list it.
const SETTING: &[&str] = &["load", "loads", "export", "set", "source", "without"];

pub(super) fn cause(sort: Sort) -> &'static str {
    match sort {
        Sort::Path | Sort::Script | Sort::Repository => "retrieval_miss",
        Sort::Tool | Sort::Unread | Sort::Program => "wrong_tool",
        Sort::Flag | Sort::Glob | Sort::Folder | Sort::TooLarge | Sort::Error => "bad_arguments",
        Sort::Lint | Sort::Module | Sort::Variable | Sort::Worktree | Sort::Hook => "missing_constraint",
    }
}

/// None where the logs show too little to advise anything.
pub(super) fn proposal(sort: Sort, name: &str, hits: &[Hit]) -> Option<Proposal> {
    let remedies = by_sessions(hits, |hit| hit.remedy.as_ref());
    // A missing script has a stand-in or has none, so one session that found it is enough.
    let least = if sort == Sort::Script { 1 } else { AGREEING_SESSIONS };
    let remedy = remedies.first().filter(|(_, sessions)| *sessions >= least).map(|(remedy, _)| *remedy);
    let details = by_sessions(hits, |hit| Some(hit.detail.as_str()).filter(|detail| !detail.is_empty()));
    let detail = details.first().map_or("", |(detail, _)| *detail);
    let (it, is_common) = (code(name), session_count(hits) >= UNEXPLAINED_SESSIONS);
    Some(match (sort, remedy) {
        (Sort::Lint, _) => lint(name, detail),
        (Sort::Path, Some(Remedy::Instead(path))) => Proposal::line(
            format!("{it} is looked for, and does not exist"),
            format!("Use {}; there is no {it}.", code(path)),
            &[&[path.as_str()]],
        ),
        (Sort::Path, _) if is_common => Proposal::line(
            format!("{it} is looked for, and does not exist"),
            format!("Do not look for {it}; it does not exist."),
            &[&[name], ABSENT],
        ),
        (Sort::Program, _) => program(name, remedy),
        (Sort::Script, _) => {
            let instead = match remedy {
                Some(Remedy::Instead(command)) => format!("Run {}", code(command)),
                _ => "Look up a script's name before you run it".to_owned(),
            };
            let title = format!("The script {it} is run where there is none");
            let text = format!("{instead}; do not count on a script {it}.");
            Proposal::line(title, text, &[&[name], &["script", "task", "target"], ABSENT])
        }
        (Sort::Module, Some(Remedy::First(command))) => Proposal::line(
            "Modules are missing when checks first run",
            format!("In a fresh checkout, run {} before any test or build.", code(command)),
            &[&[command.as_str()], &["first", "before"]],
        ),
        (Sort::Module, Some(Remedy::Instead(command))) => Proposal::line(
            "Commands run without the project's modules",
            format!("Use {}, which finds the project's modules.", code(command)),
            &[&[command.as_str()]],
        ),
        (Sort::Variable, _) => {
            let text = match remedy {
                Some(Remedy::Instead(command)) => {
                    format!("Some commands fail without {it}; run {} instead.", code(command))
                }
                _ => format!("Load {it} into the environment before you run the tests or commands that need it."),
            };
            Proposal::line(format!("Commands fail because {it} is not set"), text, &[&[name], SETTING])
        }
        (Sort::Flag, _) => {
            let (program, option) = name.rsplit_once(' ')?;
            let text = format!("Do not pass {} to {}; it has no such option here.", code(option), code(program));
            Proposal::line(format!("{it} is refused"), text, &[&[program], &[option]])
        }
        (Sort::Glob, _) => Proposal::line(
            "zsh stops commands whose pattern matches no file",
            "The shell is zsh: quote arguments that hold `*`, `?` or `[`, and use `find` for files that may not exist.",
            &[&["zsh"], &["quote", "glob", "globs"]],
        ),
        (Sort::Folder, _) => Proposal::line(
            "Commands run in the wrong folder",
            "Begin a command that depends on its folder with `cd` to the full path; an earlier command may have moved the shell.",
            &[&["cd"], &["absolute", "full path"]],
        ),
        (Sort::Repository, _) => Proposal::line(
            "The repository's owner or name is guessed",
            "Take the repository's owner and name from `gh repo view --json nameWithOwner`; never guess them.",
            &[&["gh repo view"]],
        ),
        (Sort::Worktree, _) => Proposal::line(
            format!("{it} is checked out while another worktree has it"),
            format!(
                "Do not check out {it}, which another worktree has; fetch, and use {}.",
                code(&format!("origin/{name}"))
            ),
            &[&["worktree", "worktrees"], &[name]],
        ),
        (Sort::Hook, _) => {
            let opening = detail.split(". ").next().unwrap_or_default().trim_end_matches('.');
            Proposal::line(
                format!("A hook stops calls: “{opening}”"),
                format!("Do from the start what a hook demands: “{detail}”"),
                &[&[opening]],
            )
        }
        (Sort::Tool, _) => Proposal::line(
            format!("The {detail} {it} is called, and is not there"),
            format!("Do not call the {detail} {it}; it is not available here."),
            &[&[name], &[detail], ABSENT],
        ),
        (Sort::Unread, _) => Proposal::line(
            "Edits are refused because the file was not read",
            "Open a file with the read tool before you edit or overwrite it; a search or a sub-agent's read does not count.",
            &[&["read"], &["before"], &["edit", "editing"]],
        ),
        (Sort::TooLarge, _) => {
            let repeated = details.iter().filter(|(_, sessions)| *sessions >= AGREEING_SESSIONS).take(NAMED);
            let files = repeated.map(|(file, _)| format!("{}, ", code(file))).join("");
            let text = format!(
                "Search {files}logs and saved outputs, or read them by offset and limit; whole, they are too large."
            );
            Proposal::line("Reads are refused because the file is too large", text, &[&["offset"], &["limit"]])
        }
        (Sort::Error, Some(remedy)) if is_common => {
            let (program, message) = name.split_once('\n')?;
            let (text, command) = match remedy {
                Remedy::First(command) => (format!("Run {} before {}", code(command), code(program)), command),
                Remedy::Instead(command) => (format!("In place of {}, use {}", code(program), code(command)), command),
            };
            let title = format!("{} fails with “{message}”", code(program));
            Proposal::line(title, format!("{text}; otherwise it fails with “{message}”."), &[&[command.as_str()]])
        }
        (Sort::Path | Sort::Module | Sort::Error, _) => return None,
    })
}

fn lint(rule: &str, message: &str) -> Proposal {
    let it = code(rule);
    let text = match demand(rule) {
        Some(demand) => format!("{demand} (lint rule {it})."),
        None if message.is_empty() => format!("Write code that passes the lint rule {it}."),
        None => format!("Write code that passes the lint rule {it}, which reports: “{message}”."),
    };
    let term = if PLAIN_NAMES.contains(&rule) { it.as_str() } else { rule };
    Proposal::line(format!("The lint rule {it} keeps failing"), text, &[&[term]])
}

fn program(name: &str, remedy: Option<&Remedy>) -> Proposal {
    let (it, title) = (code(name), format!("{} is run, and is not found", code(name)));
    match remedy {
        Some(Remedy::First(command)) => {
            let text = format!("In a fresh checkout, run {} first; until then {it} is missing.", code(command));
            Proposal::line(title, text, &[&[command.as_str()], &["first", "before"]])
        }
        Some(Remedy::Instead(command)) => Proposal::line(
            title,
            format!("Run {}; {it} by itself is not found.", code(command)),
            &[&[command.as_str()]],
        ),
        None => Proposal::line(title, format!("Do not count on {it}; it is not on the path here."), &[&[name], ABSENT]),
    }
}
