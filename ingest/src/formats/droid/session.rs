//! States the records of one session. Each has an id, which a fork's copy keeps.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tracewheel_store::{EventKind, Time};

use super::wire::{Header, Message, Row, Settings};
use crate::evidence::{Covers, Head, LOCAL_KEY, Mark, PromptKind, Reply, Usage, session_id};
use crate::formats::json::{Shape, rfc3339};
use crate::formats::message_blocks::{Block, Talk};
use crate::formats::{LineAdapter, Unreadable, mcp};
use crate::read::{Collector, read_partner};

const AGENT: &str = "droid";
const VERSION: u64 = 2;
const IGNORED_TYPES: [&str; 2] = ["todo_state", "session_end"];
/// Droid writes these in the person's name.
const STOPS: [&str; 2] = ["Request cancelled by user", "Request interrupted by user"];
const COMMAND_FAILED: &str = "Error: Command failed (exit code: ";
const EXITED: &str = "[Process exited with code ";

pub(super) fn settings_of(log: &Path) -> PathBuf {
    log.with_extension("settings.json")
}

pub(super) struct Log {
    settings_path: PathBuf,
    settings: Settings,
    talk: Option<Talk>,
    /// Where the total stands: before the first message, since it grows as the session does.
    start: Option<Mark>,
    /// The models that the responses name.
    models: BTreeSet<String>,
}

impl LineAdapter for Log {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let row: Row = serde_json::from_str(line)?;
        let at = row.timestamp.as_deref().and_then(rfc3339);
        let id = row.id.as_deref().or(row.turn_id.as_deref());
        let key = id.map_or_else(|| format!("{LOCAL_KEY}{:x}", crate::hash(line)), str::to_owned);
        let (kind, detail) = match (&*row.kind, row.reason.as_deref()) {
            ("session_start", _) => return self.open(&serde_json::from_str(line)?, out),
            ("message", _) => {
                let message = row.message.as_ref().ok_or_else(|| Unreadable::missing("message"))?;
                return self.message(at, &key, message, out);
            }
            ("compaction_state", _) => (EventKind::Compaction, None),
            ("agent_turn_outcome", Some("cancelled")) => (EventKind::Interrupt, None),
            ("agent_turn_outcome", Some("permission_rejected")) => (EventKind::Interrupt, Some("refusal")),
            ("agent_turn_outcome", Some(reason)) if reason.starts_with("model_") => (EventKind::ApiError, None),
            ("agent_turn_outcome", _) => return Ok(()),
            (kind, _) if IGNORED_TYPES.contains(&kind) => return Ok(()),
            (kind, _) => return Err(Unreadable::UnknownType(kind.to_owned())),
        };
        let (thread, mark) = (self.talk.as_ref().ok_or_else(no_header)?.thread, out.mark(at));
        out.event(thread, mark, key, kind, detail);
        Ok(())
    }

    fn finish(self: Box<Self>, out: &mut Collector) {
        let (Some(talk), Some(start), Some(usage)) = (&self.talk, self.start, self.settings.token_usage.usage()) else {
            return;
        };
        // The settings name only the latest model, and nothing says which of several used the tokens.
        let model = self.models.first().or(self.settings.model.as_ref()).filter(|_| self.models.len() < 2);
        let author = out.author(model.map(String::as_str), self.settings.reasoning_effort.as_deref(), None);
        // A fork has a total of its own, which under the same key would be taken for a copy.
        let key = format!("{LOCAL_KEY}total:{}", out.head(talk.thread).id);
        out.total(talk.thread, start, key, Covers::Session, usage, author);
    }
}

fn no_header() -> Unreadable {
    Unreadable::Bad("no `session_start` record comes before it".into())
}

impl Log {
    pub(super) fn new(path: &Path) -> Self {
        let (settings, models) = (Settings::default(), BTreeSet::new());
        Self { settings_path: settings_of(path), settings, talk: None, start: None, models }
    }

    /// Broken settings cost only the model and the tokens.
    fn open(&mut self, header: &Header, out: &mut Collector) -> Result<(), Unreadable> {
        Unreadable::if_newer(header.version, VERSION)?;
        let parent = header.calling_session_id.as_deref().map(|parent| session_id(AGENT, parent));
        let head = Head {
            cwd: header.cwd.clone(),
            copies_from: header.parent.iter().map(|original| session_id(AGENT, original)).collect(),
            spawned_by: header.calling_tool_use_id.clone(),
            ..Head::new(AGENT, &header.id).with_parent(parent)
        };
        self.talk.get_or_insert_with(|| Talk::new(head, out));
        let settings = read_partner(&self.settings_path, |text| Ok(serde_json::from_str::<Settings>(text)?))?;
        self.settings = settings.unwrap_or_default();
        Ok(())
    }

    fn message(
        &mut self,
        at: Option<Time>,
        key: &str,
        message: &Message,
        out: &mut Collector,
    ) -> Result<(), Unreadable> {
        let talk = self.talk.as_mut().ok_or_else(no_header)?;
        self.start.get_or_insert_with(|| out.mark(at));
        let visibility = message.visibility.as_deref();
        if &*message.role == "assistant" {
            // One that the model is not sent is Droid's own, and can hold the calls that a script made.
            if visibility != Some("user_only") {
                let named = message.model_id.as_deref();
                self.models.extend(named.map(str::to_owned));
                let effort = self.settings.reasoning_effort.as_deref();
                talk.author = out.author(named.or(self.settings.model.as_deref()), effort, None);
                talk.response(at, key, Usage::default(), out);
            }
            talk.assistant(at, key, &message.content, |name| mcp::from_separated(name, "___"), out);
            return Ok(());
        }
        for block in message.content.of_kind("tool_result") {
            talk.result(at, block.tool_use_id.as_deref(), out, |asked| Some(ending(&asked.tool, block)));
        }
        let is_persons = &*message.role == "user" && !matches!(visibility, Some("llm_only" | "user_only"));
        let words = message.content.typed().filter(|words| is_persons && !STOPS.contains(words));
        talk.user(at, key, words.map(|words| (PromptKind::Typed, words)), &message.content, out);
        Ok(())
    }
}

/// Older versions have no error flag.
fn ending(tool: &str, block: &Block) -> (Reply, String) {
    let text = block.output();
    let (first, rest) = text.split_once('\n').unwrap_or((text.as_str(), ""));
    if tool == "Execute" {
        let failed = first.strip_prefix(COMMAND_FAILED).and_then(|code| code.strip_suffix(')')?.parse::<i64>().ok());
        let printed = if failed.is_some() { rest } else { text.as_str() };
        let ended = printed.trim_end().strip_suffix(']').and_then(|rest| rest.rsplit_once(EXITED));
        if let Some(code) = failed.or_else(|| ended?.1.parse().ok()) {
            let reply = Reply { is_native_error: block.is_error, ..Reply::exited(code) };
            return (reply, ended.map_or(printed, |(output, _)| output).to_owned());
        }
    }
    let is_undone =
        || tool != "Read" && Shape::of(&text).and_then(|report| report.get::<bool>("success")) == Some(false);
    let is_error = block.is_error.unwrap_or(first.starts_with("Error: ")) || is_undone();
    (Reply::flagged(is_error), text)
}
