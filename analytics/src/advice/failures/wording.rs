//! The title and the line for each sort of failure.

use super::fault::Sort;
use super::lint::demand;
use crate::advice::pattern::{Hit, Proposal, Remedy, by_sessions, session_count};
use crate::advice::phrase::Phrase;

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
    let (it, is_common) = (Phrase::name(name), session_count(hits) >= UNEXPLAINED_SESSIONS);
    Some(match (sort, remedy) {
        (Sort::Lint, _) => lint(name, detail),
        (Sort::Path, Some(Remedy::Instead(path))) => Proposal::line(
            Phrase::of("{} is looked for, and does not exist", &[&it]),
            Phrase::of("Use {}; there is no {}.", &[&Phrase::name(path), &it]),
            &[&[path.as_str()]],
        ),
        (Sort::Path, _) if is_common => Proposal::line(
            Phrase::of("{} is looked for, and does not exist", &[&it]),
            Phrase::of("Do not look for {}; it does not exist.", &[&it]),
            &[&[name], ABSENT],
        ),
        (Sort::Program, _) => program(name, remedy),
        (Sort::Script, _) => {
            let instead = match remedy {
                Some(Remedy::Instead(command)) => Phrase::of("Run {}", &[&Phrase::name(command)]),
                _ => Phrase::from("Look up a script's name before you run it"),
            };
            let title = Phrase::of("The script {} is run where there is none", &[&it]);
            let text = Phrase::of("{}; do not count on a script {}.", &[&instead, &it]);
            Proposal::line(title, text, &[&[name], &["script", "task", "target"], ABSENT])
        }
        (Sort::Module, Some(Remedy::First(command))) => Proposal::line(
            "Modules are missing when checks first run",
            Phrase::of("In a fresh checkout, run {} before any test or build.", &[&Phrase::name(command)]),
            &[&[command.as_str()], &["first", "before"]],
        ),
        (Sort::Module, Some(Remedy::Instead(command))) => Proposal::line(
            "Commands run without the project's modules",
            Phrase::of("Use {}, which finds the project's modules.", &[&Phrase::name(command)]),
            &[&[command.as_str()]],
        ),
        (Sort::Variable, _) => {
            let text = match remedy {
                Some(Remedy::Instead(command)) => {
                    Phrase::of("Some commands fail without {}; run {} instead.", &[&it, &Phrase::name(command)])
                }
                _ => Phrase::of(
                    "Load {} into the environment before you run the tests or commands that need it.",
                    &[&it],
                ),
            };
            Proposal::line(Phrase::of("Commands fail because {} is not set", &[&it]), text, &[&[name], SETTING])
        }
        (Sort::Flag, _) => {
            let (program, option) = name.rsplit_once(' ')?;
            let parts = [&Phrase::name(option), &Phrase::name(program)];
            let text = Phrase::of("Do not pass {} to {}; it has no such option here.", &parts);
            Proposal::line(Phrase::of("{} is refused", &[&it]), text, &[&[program], &[option]])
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
            Phrase::of("{} is checked out while another worktree has it", &[&it]),
            Phrase::of(
                "Do not check out {}, which another worktree has; fetch, and use {}.",
                &[&it, &Phrase::name(&format!("origin/{name}"))],
            ),
            &[&["worktree", "worktrees"], &[name]],
        ),
        (Sort::Hook, _) => {
            let opening = detail.split(". ").next().unwrap_or_default().trim_end_matches('.');
            Proposal::line(
                Phrase::of("A hook stops calls: “{}”", &[&Phrase::quote(opening)]),
                Phrase::of("Do from the start what a hook demands: “{}”", &[&Phrase::quote(detail)]),
                &[&[opening]],
            )
        }
        (Sort::Tool, _) => {
            let what = Phrase::from(if detail == "skill" { "skill" } else { "tool" });
            Proposal::line(
                Phrase::of("The {} {} is called, and is not there", &[&what, &it]),
                Phrase::of("Do not call the {} {}; it is not available here.", &[&what, &it]),
                &[&[name], &[detail], ABSENT],
            )
        }
        (Sort::Unread, _) => Proposal::line(
            "Edits are refused because the file was not read",
            "Open a file with the read tool before you edit or overwrite it; a search or a sub-agent's read does not count.",
            &[&["read"], &["before"], &["edit", "editing"]],
        ),
        (Sort::TooLarge, _) => {
            let repeated = details.iter().filter(|(_, sessions)| *sessions >= AGREEING_SESSIONS).take(NAMED);
            let files = Phrase::names(repeated.map(|(file, _)| *file));
            let comma = Phrase::from(if files.names.is_empty() { "" } else { ", " });
            let text = Phrase::of(
                "Search {}{}logs and saved outputs, or read them by offset and limit; whole, they are too large.",
                &[&files, &comma],
            );
            Proposal::line("Reads are refused because the file is too large", text, &[&["offset"], &["limit"]])
        }
        (Sort::Error, Some(remedy)) if is_common => {
            let (program, message) = name.split_once('\n')?;
            let (Remedy::First(command) | Remedy::Instead(command)) = remedy;
            let (failing, working, message) = (Phrase::name(program), Phrase::name(command), Phrase::quote(message));
            let text = match remedy {
                Remedy::First(_) => Phrase::of("Run {} before {}", &[&working, &failing]),
                Remedy::Instead(_) => Phrase::of("In place of {}, use {}", &[&failing, &working]),
            };
            Proposal::line(
                Phrase::of("{} fails with “{}”", &[&failing, &message]),
                Phrase::of("{}; otherwise it fails with “{}”.", &[&text, &message]),
                &[&[command.as_str()]],
            )
        }
        (Sort::Path | Sort::Module | Sort::Error, _) => return None,
    })
}

fn lint(rule: &str, message: &str) -> Proposal {
    let it = Phrase::name(rule);
    let text = match demand(rule) {
        Some(demand) => Phrase::of("{} (lint rule {}).", &[&Phrase::from(demand), &it]),
        None if message.is_empty() => Phrase::of("Write code that passes the lint rule {}.", &[&it]),
        None => {
            Phrase::of("Write code that passes the lint rule {}, which reports: “{}”.", &[&it, &Phrase::quote(message)])
        }
    };
    let term = if PLAIN_NAMES.contains(&rule) { it.words.as_str() } else { rule };
    Proposal::line(Phrase::of("The lint rule {} keeps failing", &[&it]), text, &[&[term]])
}

fn program(name: &str, remedy: Option<&Remedy>) -> Proposal {
    let it = Phrase::name(name);
    let title = Phrase::of("{} is run, and is not found", &[&it]);
    match remedy {
        Some(Remedy::First(command)) => {
            let text = Phrase::of(
                "In a fresh checkout, run {} first; until then {} is missing.",
                &[&Phrase::name(command), &it],
            );
            Proposal::line(title, text, &[&[command.as_str()], &["first", "before"]])
        }
        Some(Remedy::Instead(command)) => Proposal::line(
            title,
            Phrase::of("Run {}; {} by itself is not found.", &[&Phrase::name(command), &it]),
            &[&[command.as_str()]],
        ),
        None => Proposal::line(
            title,
            Phrase::of("Do not count on {}; it is not on the path here.", &[&it]),
            &[&[name], ABSENT],
        ),
    }
}
