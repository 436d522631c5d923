//! What `amp --stream-json` prints. It imitates Claude Code's stream, but has no ids, times or model, so a record is
//! keyed by a hash of its line.

use std::mem;

use serde_json::Value;
use tracewheel_store::SessionRole;

use super::conversation::{AGENT, SUBAGENTS, output};
use super::wire::{Counts, Message, Row};
use crate::HashMap;
use crate::evidence::{Head, LOCAL_KEY, PromptKind, Reply, session_id};
use crate::formats::message_blocks::{Block, Talk};
use crate::formats::{LineAdapter, Unreadable};
use crate::read::Collector;

#[derive(Default)]
pub(super) struct Stream {
    cwd: Option<String>,
    /// By the session's id in the store.
    talks: HashMap<String, Talk>,
    /// Two runs of a thread can have the same prompt, so each waits for its response, whose usage tells them apart.
    prompts: Vec<(PromptKind, String)>,
    /// The main agent's latest response made calls, so its turn goes on.
    is_working: bool,
    has_responded: bool,
}

impl LineAdapter for Stream {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let row: Row = serde_json::from_str(line)?;
        match (&*row.kind, &row.message) {
            ("assistant", Some(message)) => self.response(&row, message, crate::hash(line), out),
            ("user", Some(message)) => self.user(&row, message, crate::hash(line), out),
            ("assistant" | "user", None) => return Err(Unreadable::missing("message")),
            ("system", _) if row.subtype.as_deref() == Some("init") => {
                self.cwd.clone_from(&row.cwd);
                self.prompts.clear();
                self.is_working = false;
            }
            ("system" | "result", _) => {}
            (kind, _) => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }
}

impl Stream {
    fn talk(&mut self, row: &Row, out: &mut Collector) -> &mut Talk {
        let head = match row.parent_tool_use_id.as_deref() {
            None => Head::new(AGENT, &row.session_id),
            Some(call) => Head {
                id: subagent_id(row, call),
                role: SessionRole::Subagent,
                parent: Some(session_id(AGENT, &row.session_id)),
                ..Head::new(AGENT, call)
            },
        };
        let head = Head { cwd: self.cwd.clone(), ..head };
        self.talks.entry(head.id.clone()).or_insert_with(|| Talk::new(head, out))
    }

    fn response(&mut self, row: &Row, message: &Message, hash: u64, out: &mut Collector) {
        if !mem::replace(&mut self.has_responded, true) {
            // The runs of one thread are separate files, and nothing orders them. This keeps each in one piece.
            out.restart_marks((hash >> 33) as u32);
        }
        let mut prompts = Vec::new();
        if row.parent_tool_use_id.is_none() {
            prompts = mem::take(&mut self.prompts);
            self.is_working = message.content.has("tool_use");
        }
        let (key, talk) = (format!("{LOCAL_KEY}{hash:016x}"), self.talk(row, out));
        for (index, (kind, words)) in prompts.into_iter().enumerate() {
            let mark = out.mark(None);
            out.prompt(talk.thread, mark, format!("{key}:prompt:{index}"), kind, Some(words.as_str()));
        }
        talk.response(None, &key, message.usage.as_ref().map(Counts::usage).unwrap_or_default(), out);
        talk.assistant(None, &key, &message.content, str::to_owned, out);
    }

    fn user(&mut self, row: &Row, message: &Message, hash: u64, out: &mut Collector) {
        let words = message.content.typed();
        let talk = self.talk(row, out);
        for block in message.content.of_kind("tool_result") {
            let call = block.tool_use_id.as_deref();
            talk.result(None, call, out, |asked| {
                let spawned = call.filter(|_| SUBAGENTS.contains(&&*asked.tool)).map(|call| subagent_id(row, call));
                let (reply, text) = ending(block);
                Some((Reply { spawned, ..reply }, text))
            });
        }
        let Some(words) = words else { return };
        if row.parent_tool_use_id.is_some() {
            let key = format!("{LOCAL_KEY}{hash:016x}");
            talk.user(None, &key, Some((PromptKind::Typed, words)), &message.content, out);
        } else {
            let kind = if self.is_working { PromptKind::MidTurn } else { PromptKind::Typed };
            self.prompts.push((kind, words.to_owned()));
        }
    }
}

fn subagent_id(row: &Row, call: &str) -> String {
    session_id(&session_id(AGENT, &row.session_id), call)
}

/// A result is the JSON text of the one in the thread's file. A command that failed has no error flag.
fn ending(block: &Block) -> (Reply, String) {
    let (text, reply) = (block.output(), Reply::flagged(block.is_error == Some(true)));
    match serde_json::from_str::<Value>(&text) {
        Ok(result) if result.is_object() || result.is_array() => {
            (Reply { exit_code: result["exitCode"].as_i64(), ..reply }, output(&result))
        }
        _ => (reply, text),
    }
}
