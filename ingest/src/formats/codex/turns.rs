//! What starts a turn in a rollout, and what only looks like it.

use tracewheel_store::MessageRole;

use super::session::Session;
use super::wire::{Goal, Payload};
use crate::evidence::{Mark, PromptKind};
use crate::formats::injected::is_from_harness;
use crate::formats::json::{Parts, between, parse};
use crate::read::{Collector, Reason};

/// Starts the id of a turn that Codex copied from another agent's log.
const IMPORTED_TURN: &str = "external-import-turn-";
/// Starts of the `user` items that Codex itself writes.
const INJECTED: [&str; 3] = ["<", "# AGENTS.md instructions", "Warning: "];

pub(crate) fn is_injected(text: &str) -> bool {
    INJECTED.iter().any(|start| text.starts_with(start))
}

impl Session {
    pub(super) fn prompt(&mut self, text: &str, mark: Mark, out: &mut Collector) {
        // The IDE extension puts the open files first.
        let typed = text.split_once("## My request for Codex:").map_or(text, |(_, typed)| typed).trim();
        let key = self.key("prompt", typed);
        if !self.is_main {
            return out.message(self.thread, mark, key, MessageRole::User, typed);
        }
        if is_from_harness(typed) {
            return out.message(self.thread, mark, key, MessageRole::System, typed);
        }
        let kind = if self.task == Some(true) { PromptKind::MidTurn } else { PromptKind::Typed };
        self.task = self.task.map(|_| true);
        self.responses.end();
        out.prompt(self.thread, mark, key, kind, Some(typed));
    }

    /// A goal sets the model working with no typed message. The event also reports progress, and
    /// has a turn where the model set the goal itself.
    pub(super) fn set_goal(&mut self, event: &Payload, mark: Mark, out: &mut Collector) {
        let Some(goal) = parse::<Goal>(event.goal) else { return };
        if self.goal.as_ref() != Some(&goal.objective) && goal.status == "active" && event.turn_id.is_none() {
            self.prompt(&goal.objective, mark, out);
        }
        self.goal = Some(goal.objective);
    }

    pub(super) fn start_task(&mut self, turn_id: Option<&str>, out: &mut Collector) {
        self.turn_id = turn_id.map(str::to_owned);
        self.responses.turn = turn_id.map(crate::hash);
        self.task = Some(false);
        self.is_imported = turn_id.is_some_and(|id| id.starts_with(IMPORTED_TURN));
        if self.is_imported {
            out.skip(Reason::TooLossy, "the turn was imported from another agent; ingest that agent's own log");
        }
    }

    /// Typed text is also written as an event, which is the one that counts, except in the first generation.
    pub(super) fn user_item(&mut self, content: &Parts, is_bare: bool, mark: Mark, out: &mut Collector) {
        out.drop_images(content.images());
        let text = content.text();
        if let Some(name) = text.strip_prefix("<skill>").and_then(|skill| between(skill, "<name>", "</name>")) {
            out.skill_load(self.thread, mark, self.key("skill", name), name, &text);
        } else if let Some(instructions) = between(&text, "<INSTRUCTIONS>", "</INSTRUCTIONS>")
            .or_else(|| between(&text, "<user_instructions>", "</user_instructions>"))
        {
            out.head(self.thread).instructions_hash.get_or_insert(crate::hash(instructions));
        } else if is_bare && !is_injected(&text) {
            self.prompt(&text, mark, out);
        } else if self.cwd.is_none() {
            let cwd = between(&text, "<cwd>", "</cwd>").or_else(|| between(&text, "Current working directory: ", "\n"));
            self.cwd = cwd.map(str::to_owned);
            out.head(self.thread).cwd.clone_from(&self.cwd);
        }
    }
}
