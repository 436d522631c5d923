//! Commands that only look, and that people are still asked to approve.
//!
//! An entry names one exact command wherever the agent has a way to. A wildcard would also cover
//! `git log --output=FILE`, and in some agents and versions `ls > FILE`.

use itertools::Itertools;
use tracewheel_store::Status;

use super::part::Thread;
use super::pattern::{Hit, Hits, Kind, Need, Pattern, Proposal, Target, append, hit_count, note};
use super::phrase::Phrase;
use super::text::excerpt;

const LEAST_WAITS: usize = 3;
const LONGEST_COMMAND: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// No option or operand can make it write or run anything.
    Whole,
    /// Some of its other options can.
    Options,
    /// So can an operand, as in `git branch NAME`.
    Bare,
}

const HISTORY: &str =
    "--all --cached --decorate --graph --name-only --name-status --no-merges --numstat --oneline --staged --stat -n -p";
/// Each command, and the options with which it only looks.
const LOOKERS: [(&str, Reach, &str); 22] = [
    ("ls", Reach::Whole, "-1 -a -al -l -la -lah -lh -lt -R"),
    ("pwd", Reach::Whole, ""),
    ("wc", Reach::Whole, "-c -l -w"),
    ("git status", Reach::Whole, "--branch --porcelain --short -b -s -sb -uall -uno"),
    ("git rev-parse", Reach::Whole, "--abbrev-ref --short --show-toplevel"),
    ("git merge-base", Reach::Whole, ""),
    ("git ls-files", Reach::Whole, "--exclude-standard --modified --others"),
    ("git diff", Reach::Options, HISTORY),
    ("git log", Reach::Options, HISTORY),
    ("git show", Reach::Options, HISTORY),
    ("git branch", Reach::Bare, "--all --list --show-current -a -r -v -vv"),
    ("git remote", Reach::Bare, "-v"),
    ("git stash list", Reach::Bare, ""),
    ("git worktree list", Reach::Bare, ""),
    ("gh pr checks", Reach::Options, ""),
    ("gh pr diff", Reach::Options, "--name-only"),
    ("gh pr list", Reach::Options, "--json --limit --state"),
    ("gh pr status", Reach::Options, ""),
    ("gh pr view", Reach::Options, "--comments --json"),
    ("gh issue list", Reach::Options, "--json --limit --state"),
    ("gh run list", Reach::Options, "--json --limit"),
    ("docker ps", Reach::Bare, "--all -a"),
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    /// The agent, and the command that its entry names.
    Entry(String, String),
    /// `git -C` with the working folder, which no entry for the plain command covers.
    OwnFolder,
}

#[derive(Clone, Default)]
pub(super) struct Permissions(Hits<Key>);

/// The row of [`LOOKERS`] that vouches for every word of a command.
fn looker(line: &str) -> Option<(&'static str, Reach)> {
    let is_plain = line.len() <= LONGEST_COMMAND
        && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" ,-./_".contains(&byte));
    LOOKERS.into_iter().filter(|_| is_plain).find_map(|(name, reach, options)| {
        let rest = line.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(' '))?;
        let is_harmless = |word: &str| match word.strip_prefix('-') {
            Some(count) if options == HISTORY && count.parse::<u16>().is_ok() => true,
            Some(_) => options.split(' ').any(|option| option == word),
            None => reach != Reach::Bare && !word.starts_with('/') && !word.starts_with(".."),
        };
        rest.split_whitespace().all(is_harmless).then_some((name, reach))
    })
}

/// What an agent's entry would name, to cover a command. Codex has only prefixes, and none covers a redirection.
fn covering<'a>(agent: &str, line: &'a str) -> Option<&'a str> {
    let (name, reach) = looker(line)?;
    if agent == "codex" { (reach == Reach::Whole).then_some(name) } else { Some(line) }
}

/// The entry, and where it goes.
fn entry(agent: &str, command: &str) -> Option<(String, &'static str)> {
    Some(match agent {
        "claude-code" => (format!("Bash({command})"), "`permissions.allow` in `.claude/settings.json`"),
        "codex" => {
            let words = command.split(' ').map(|word| format!("\"{word}\"")).join(", ");
            (format!("prefix_rule(pattern=[{words}], decision=\"allow\")"), "`~/.codex/rules/default.rules`")
        }
        // The pattern is held against the arguments as JSON, so the quote ends the command.
        "gemini-cli" => {
            let pattern = command.replace('.', "[.]");
            let rule = format!(
                "toolName = \"run_shell_command\", commandRegex = '{pattern}\"', decision = \"allow\", priority = 100"
            );
            (format!("{{ {rule} }}"), "the list `rule` of a file in `~/.gemini/policies`")
        }
        "opencode" => (format!("\"{command}\": \"allow\""), "`permission.bash` in `opencode.json`"),
        _ => return None,
    })
}

impl Permissions {
    pub(super) fn add(&mut self, thread: &Thread) {
        let own_folder = thread.cwd.as_ref().map(|cwd| format!("git -C {cwd} "));
        for step in thread.steps.iter().filter(|step| step.call.status == Status::Ok) {
            let Some(wait_ms) = step.call.approval_wait_ms.filter(|ms| *ms > 0) else { continue };
            // Without text a command's operands are unknown, and only this one seldom has any.
            let line = match (&step.command, step.call.commands.as_slice()) {
                (Some(line), _) => line.trim(),
                (None, [outline]) if !thread.root.has_text && outline.starts_with("git status") => outline.as_str(),
                _ => continue,
            };
            let agent = &thread.root.agent;
            let key = match own_folder.as_deref().and_then(|start| line.strip_prefix(start)) {
                Some(rest) => looker(&format!("git {rest}")).map(|_| Key::OwnFolder),
                None => covering(agent, line).map(|command| Key::Entry(agent.clone(), command.to_owned())),
            };
            if let Some(key) = key {
                note(&mut self.0, key, Hit { wait_ms, detail: excerpt(line), ..thread.hit(&step.call) });
            }
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        append(&mut self.0, later.0);
    }

    /// How many things it holds.
    pub(super) fn size(&self) -> usize {
        hit_count(&self.0)
    }

    pub(super) fn patterns(self) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for ((project, key), hits) in self.0 {
            let (sort, name, proposal) = match key {
                Key::Entry(agent, command) => {
                    let proposal = entry(&agent, &command).map(|(entry, place)| {
                        let title = Phrase::of("{} waits for approval", &[&Phrase::name(&command)]);
                        // The command is all that the entry has from a log.
                        let text = Phrase { words: format!("Add `{entry}` to {place}."), ..Phrase::name(&command) };
                        Proposal::line(title, text, &[]).to(Target::AllowList)
                    });
                    ("allow", format!("{agent} {command}"), proposal)
                }
                Key::OwnFolder => {
                    let text =
                        "Run git without `-C` in the working folder; with it, even `git status` waits for approval.";
                    let proposal =
                        Proposal::line("`git -C` makes harmless commands wait for approval", text, &[&["git -C"]]);
                    ("own_folder", String::new(), Some(proposal))
                }
            };
            let proposal = proposal.filter(|_| hits.len() >= LEAST_WAITS);
            let need = if sort == "allow" { Need::Calls } else { Need::CommandText };
            patterns.push(Pattern { need, proposal, ..Pattern::new(Kind::Permission, sort, project, &name, hits) });
        }
        patterns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_can_write_delete_or_run_is_covered() {
        let lines = "find . -delete; git branch -D main; git branch new; git remote remove origin; git stash; sed -i s/a/b/ f; \
            ls > f; ls $(rm f); ls && rm f; ls *; lsof; git diff --output f; git diff --out f; git log --ext-diff; \
            git -c core.pager=sh log; gh pr view --web; gh pr checkout 1; npm test; ls\nrm f";
        for line in lines.split("; ") {
            assert!(["claude-code", "codex"].iter().all(|agent| covering(agent, line).is_none()), "{line}");
        }
    }

    #[test]
    fn an_entry_is_exact_or_a_prefix_that_no_option_can_abuse() {
        let of = |agent: &str, line: &str| Some(entry(agent, covering(agent, line)?)?.0);
        assert_eq!(of("claude-code", "git log --oneline -5").as_deref(), Some("Bash(git log --oneline -5)"));
        assert_eq!(of("opencode", "git status").as_deref(), Some("\"git status\": \"allow\""));
        assert_eq!(
            of("codex", "git status -s").as_deref(),
            Some("prefix_rule(pattern=[\"git\", \"status\"], decision=\"allow\")")
        );
        assert_eq!(of("codex", "git log --oneline -5"), None);
        assert_eq!(of("own-agent", "git status"), None);
    }
}
