//! A transcript: what was said and which calls were asked for, with no ids, results, model or tokens.

use std::path::Path;

use chrono::NaiveDateTime;
use serde::Deserialize;
use serde_json::Value;
use tracewheel_store::{Channel, EventKind, MessageRole, Time};

use super::calls::{head, mcp_tool};
use crate::HashMap;
use crate::evidence::{Call, LOCAL_KEY, Mark, PromptKind, Response};
use crate::formats::holds::{Holds, Times, Tokens};
use crate::formats::ids::is_uuid;
use crate::formats::injected::typed_words;
use crate::formats::json::{Content, Shape, between, time_of};
use crate::formats::loose::text_of;
use crate::formats::paths::name_at;
use crate::formats::{Adapter, Format, LineAdapter, Shows, Unreadable, mcp};
use crate::read::{Collector, Thread};

pub(super) static TRANSCRIPT: Format = Format {
    name: "Cursor transcript",
    channel: Channel::Transcript,
    // Some builds log no calls, so a turn without a skill may have used one.
    shows: Shows::NOTHING,
    holds: Holds {
        results: false,
        tokens: Tokens::Never,
        model: false,
        times: Times::Partly,
        ..Holds::real("In older builds, any time, and in some the calls; which turn started a sub-agent")
    },
    recognises: |shape, _| {
        let has_content = || shape.get::<Shape>("message").is_some_and(|message| message.has("content"));
        let is_bare = !shape.has("type") && !shape.has("content") && !shape.has("id");
        (shape.is("role", &["user", "assistant"]) && is_bare && has_content())
            || (shape.is("type", &[TURN_ENDED]) && shape.has("status") && !shape.has("id"))
    },
    adapter: Adapter::Lines(|path| Box::new(Log::new(path))),
};

const TURN_ENDED: &str = "turn_ended";
/// What stands in the place of reasoning.
const HIDDEN: &str = "[REDACTED]";
const PATHS: [&str; 3] = ["path", "target_directory", "working_directory"];
const DEEPEST_PROJECT: usize = 32;

#[derive(Deserialize)]
struct Row<'a> {
    role: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    status: Option<String>,
    #[serde(default, borrow)]
    message: Message<'a>,
}

#[derive(Default, Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Content<'a, Value>,
}

#[derive(Clone, Default)]
struct Log {
    name: String,
    parent: Option<String>,
    /// The name of the project's folder, which is its path with dashes.
    project: String,
    thread: Option<Thread>,
    /// How often each message of the user's has come. A rewind rewrites the file, so a line's number is no key.
    seen: HashMap<u64, u32>,
    has_tagged_prompt: bool,
    /// The key of the user's latest message, and the number of responses since.
    turn: (String, u32),
    last: Mark,
}

impl Log {
    /// The path is `<project>/agent-transcripts/<id>/<id>.jsonl`, or `…/<id>/subagents/<id>.jsonl`.
    fn new(path: &Path) -> Self {
        let project = (1..=3).find(|levels| name_at(path, *levels) == "agent-transcripts");
        Self {
            name: name_at(path, 0),
            parent: (name_at(path, 1) == "subagents").then(|| name_at(path, 2)),
            project: project.map(|levels| name_at(path, levels + 1)).unwrap_or_default(),
            turn: (LOCAL_KEY.to_string(), 0),
            ..Self::default()
        }
    }

    /// Copies of different sessions can be given one name, so a name that is no UUID gets a hash of the first text.
    fn thread(&mut self, text: &str, out: &mut Collector) -> Thread {
        let (name, parent) = (&self.name, self.parent.as_deref());
        *self.thread.get_or_insert_with(|| {
            let id = if is_uuid(name) { name.clone() } else { format!("{name}-{:016x}", crate::hash(text)) };
            out.thread(head(&id, parent))
        })
    }

    fn user(&mut self, thread: Thread, text: &str, out: &mut Collector) {
        let hash = crate::hash(text);
        let seen = self.seen.entry(hash).or_default();
        *seen += 1;
        let key = format!("{LOCAL_KEY}{hash:016x}:{seen}");
        self.turn = (key.clone(), 0);
        let tagged = text.split_once("<user_query>").and_then(|(_, rest)| rest.rsplit_once("</user_query>"));
        self.has_tagged_prompt |= tagged.is_some();
        let is_plain = !self.has_tagged_prompt && !text.trim_start().starts_with('<');
        let typed = tagged.map(|(words, _)| words).or(is_plain.then_some(text)).and_then(typed_words);
        self.last = out.mark(between(text, "<timestamp>", "</timestamp>").and_then(local_time));
        match typed {
            Some(typed) if self.parent.is_some() => out.message(thread, self.last, key, MessageRole::User, typed),
            Some(_) => out.prompt(thread, self.last, key, PromptKind::Typed, typed),
            None => out.message(thread, self.last, key, MessageRole::System, text),
        }
    }

    fn assistant(&mut self, thread: Thread, text: &str, blocks: &[Value], out: &mut Collector) {
        self.turn.1 += 1;
        let key = format!("{}:{}", self.turn.0, self.turn.1);
        self.last = out.mark(None);
        out.response(thread, self.last, key.clone(), Response::default());
        out.message(thread, self.last, key.clone(), MessageRole::Assistant, text.trim_end_matches(HIDDEN).trim_end());
        for (index, block) in blocks.iter().filter(|block| block["type"] == "tool_use").enumerate() {
            let (name, input) = (block["name"].as_str().unwrap_or_default(), &block["input"]);
            let (tool, input) = match mcp_tool(&input["server"], &input["toolName"]).filter(|_| name == "CallMcpTool") {
                Some(tool) => (tool, &input["arguments"]),
                None => (mcp::from_prefixed(name), input),
            };
            let head = out.head(thread);
            let named = || PATHS.iter().find_map(|field| project_in(input[*field].as_str()?, &self.project));
            head.cwd = head.cwd.take().or_else(|| named().map(str::to_owned));
            let call = Call { tool, batch: key.clone(), cwd: head.cwd.clone(), ..Call::default() };
            self.last = out.mark(None);
            out.call(thread, self.last, format!("{key}:{index}"), call, text_of(input).as_deref());
        }
    }
}

impl LineAdapter for Log {
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        Some(Box::new(self.clone()))
    }

    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let row: Row = serde_json::from_str(line)?;
        let (text, blocks) = match &row.message.content {
            Content::Text(text) => (text.to_string(), &[][..]),
            Content::Blocks(blocks) => {
                (blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n"), &blocks[..])
            }
        };
        match row.role.as_deref().or(row.kind.as_deref()) {
            Some("user") => {
                let thread = self.thread(&text, out);
                self.user(thread, &text, out);
            }
            Some("assistant") => {
                let thread = self.thread(&text, out);
                self.assistant(thread, &text, blocks, out);
            }
            // The line can be dropped when the next turn begins, so it takes no place of its own.
            Some(TURN_ENDED) => {
                let kind = match row.status.as_deref() {
                    Some("aborted") => Some(EventKind::Interrupt),
                    Some("error") => Some(EventKind::ApiError),
                    _ => None,
                };
                if let Some((thread, kind)) = self.thread.zip(kind) {
                    out.event(thread, self.last, self.turn.0.clone(), kind, None);
                }
            }
            Some("metadata") => {}
            other => return Err(Unreadable::UnknownType(other.unwrap_or_default().to_owned())),
        }
        Ok(())
    }
}

/// The start of the path that the project's folder is named after, if it is in the project.
fn project_in<'a>(path: &'a str, project: &str) -> Option<&'a str> {
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.map(str::to_ascii_lowercase).collect()
    };
    let project = Some(words(project)).filter(|words| !words.is_empty())?;
    let ends = path.match_indices(['/', '\\']).map(|(end, _)| end).chain([path.len()]);
    ends.take(DEEPEST_PROJECT).map(|end| &path[..end]).find(|start| words(start) == project)
}

/// `Sunday, May 24, 2026, 2:18 PM (UTC+5:30)`.
fn local_time(text: &str) -> Option<Time> {
    let (local, zone) = text.trim().strip_suffix(')')?.split_once(" (UTC")?;
    let local = NaiveDateTime::parse_from_str(local.split_once(", ")?.1, "%B %d, %Y, %I:%M %p").ok()?;
    let offset = zone.trim_start_matches(['+', '-']);
    let (hours, minutes) = if offset.is_empty() { ("0", "0") } else { offset.split_once(':').unwrap_or((offset, "0")) };
    let minutes = i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    let ahead = if zone.starts_with('-') { -minutes } else { minutes };
    time_of(local.and_utc().timestamp_millis() - ahead * 60_000)
}
