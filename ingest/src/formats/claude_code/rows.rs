//! Finds the session that each row belongs to, and gives the row to the reader of its type.

use std::path::Path;

use tracewheel_store::{EventKind, Time};

use super::git;
use super::heads::{AGENT, subagent_of};
use super::place::Place;
use super::transcript::Transcript;
use super::user_text::{UserText, classify};
use super::wire::{Attachment, Detail, IGNORED_TYPES, READ_TYPES, Row, Typed};
use crate::evidence::{Head, PromptKind, session_id};
use crate::formats::json::{Str, parse, rfc3339};
use crate::formats::{LineAdapter, Unreadable, paths};
use crate::meaning::mcp_server;
use crate::read::{Collector, Thread};

const MODES_WITHOUT_APPROVAL: [&str; 2] = ["bypassPermissions", "dontAsk"];

impl LineAdapter for Transcript {
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        Some(Box::new(self.clone()))
    }

    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let row = match serde_json::from_str::<Row>(line) {
            Ok(row) => row,
            // Other types are free to use the same field names for other things.
            Err(error) => match serde_json::from_str::<Typed>(line) {
                Ok(Typed { kind }) if !READ_TYPES.contains(&&*kind) => Row { kind, ..Row::default() },
                _ => return Err(error.into()),
            },
        };
        if let Some(mode) = parse::<Str>(row.permission_mode) {
            self.skips_approval = MODES_WITHOUT_APPROVAL.contains(&&*mode);
        }
        match &*row.kind {
            kind if READ_TYPES.contains(&kind) => self.row(&row, out),
            kind if IGNORED_TYPES.contains(&kind) => Ok(()),
            "" => Err(Unreadable::missing("type")),
            kind => Err(Unreadable::UnknownType(kind.to_owned())),
        }
    }
}

impl Transcript {
    pub(super) fn new(path: &Path, is_stream: bool) -> Self {
        let name = paths::name(path);
        let file_agent = name.strip_prefix("agent-").and_then(|rest| rest.split('.').next()).map(str::to_owned);
        Self { is_stream, file_agent, ..Self::default() }
    }

    fn row(&mut self, row: &Row, out: &mut Collector) -> Result<(), Unreadable> {
        let agent = self.agent_of(row);
        let echo = row.data.as_ref().filter(|data| matches!(&*data.kind, "agent_progress" | "skill_progress"));
        if &*row.kind == "progress" && echo.is_none() {
            self.progress(row);
            return Ok(());
        }
        self.follow(row, out);
        if let Some(echo) = echo {
            // A sub-agent's rows, repeated in its parent's file. They may be all that is left of it.
            let Some(inner) = echo.message else { return Ok(()) };
            let inner: Row = serde_json::from_str(inner.get())?;
            let agent = echo.agent_id.as_deref().or(row.parent_tool_use_id.as_deref());
            let thread = self.thread(agent, out)?;
            first(&mut out.head(thread).spawned_by, row.parent_tool_use_id.as_deref());
            return self.content(&inner, thread, out);
        }

        let thread = self.thread(agent.as_deref(), out)?;
        let head = out.head(thread);
        first(&mut head.cwd, row.cwd.as_deref());
        first(&mut head.branch, row.git_branch.as_deref());
        git::note(row, head)?;
        if self.is_stream {
            first(&mut head.spawned_by, row.parent_tool_use_id.as_deref());
        }
        let forked_from = parse::<Detail>(row.forked_from).and_then(|fork| fork.session_id);
        for original in forked_from.iter().chain(&row.request_session_id) {
            if Some(&**original) != self.session.as_deref() {
                head.copies_from.insert(session_id(AGENT, original));
            }
        }
        self.content(row, thread, out)
    }

    /// The first progress record of a call shows when it began to run.
    fn progress(&mut self, row: &Row) -> Option<()> {
        let data = row.data.as_ref()?;
        let seconds = match &*data.kind {
            "bash_progress" | "powershell_progress" => parse::<u32>(data.elapsed_time_seconds)?,
            "mcp_progress" => 0,
            _ => return None,
        };
        let call = self.running.get_mut(row.parent_tool_use_id.as_deref()?).filter(|call| call.since.is_none())?;
        call.since = Some(Time(rfc3339(row.timestamp.as_deref()?)?.0 - 1000 * i64::from(seconds)));
        Some(())
    }

    /// Keeps what later rows may leave unsaid.
    fn follow(&mut self, row: &Row, out: &mut Collector) {
        let session = row.session_id.as_deref().or(row.stream_session_id.as_deref());
        if session.is_some() && session != self.session.as_deref() {
            if self.is_stream && self.session.is_none() {
                // The runs of one session are separate files, with few times to order them by.
                out.restart_marks(crate::hash(row.uuid.as_deref().unwrap_or_default()) as u32 >> 1);
            }
            self.session = session.map(str::to_owned);
            self.current = None;
        }
        let version = row.version.as_deref().or(row.stream_version.as_deref());
        for (known, seen) in [(&mut self.version, version), (&mut self.cwd, row.cwd.as_deref())] {
            if seen.is_some() && seen != known.as_deref() {
                *known = seen.map(str::to_owned);
            }
        }
    }

    fn agent_of(&mut self, row: &Row) -> Option<String> {
        if self.is_stream {
            return row.parent_tool_use_id.as_deref().map(str::to_owned);
        }
        if row.is_sidechain != Some(true) {
            return row.agent_id.as_deref().filter(|_| row.is_sidechain.is_none()).map(str::to_owned);
        }
        if let Some(agent) = row.agent_id.as_deref().or(self.file_agent.as_deref()) {
            return Some(agent.to_owned());
        }
        let uuid = row.uuid.as_deref().unwrap_or("sidechain");
        let inherited = row.parent_uuid.as_deref().and_then(|parent| self.nameless_agents.get(parent));
        let agent = inherited.map_or(uuid, String::as_str).to_owned();
        self.nameless_agents.insert(uuid.to_owned(), agent.clone());
        Some(agent)
    }

    fn thread(&mut self, agent: Option<&str>, out: &mut Collector) -> Result<Thread, Unreadable> {
        if let Some((known, thread)) = &self.current
            && known.as_deref() == agent
        {
            return Ok(*thread);
        }
        let session = self.session.as_deref().ok_or_else(|| Unreadable::missing("sessionId"))?;
        let main = Head::new(AGENT, session);
        let thread = out.thread(match agent {
            None => main,
            Some(agent) => subagent_of(&main, agent),
        });
        self.current = Some((agent.map(str::to_owned), thread));
        Ok(thread)
    }

    fn content(&mut self, row: &Row, thread: Thread, out: &mut Collector) -> Result<(), Unreadable> {
        let place =
            |out: &mut Collector| Place::new(row, thread, out.mark(row.timestamp.as_deref().and_then(rfc3339)), out);
        match (&*row.kind, row.subtype.as_deref(), &row.message) {
            ("assistant", _, Some(message)) => self.assistant(row, message, &place(out), out),
            ("user", _, Some(message)) => self.user(row, message, &place(out), out),
            ("assistant" | "user", _, None) => return Err(Unreadable::missing("message")),
            ("system", Some("compact_boundary"), _) => {
                let trigger = parse::<Detail>(row.compact_metadata).and_then(|detail| detail.trigger);
                place(out).event(EventKind::Compaction, trigger.as_deref(), out);
            }
            ("system", Some("api_error" | "api_retry"), _) => place(out).api_error(row, out),
            ("system", Some("turn_duration"), _) => self.responses.end_work(parse(row.duration_ms), out),
            ("system", Some("local_command"), _) => {
                let text = parse::<Str>(row.content).unwrap_or_default();
                if matches!(classify(&text), UserText::Notice) {
                    let place = place(out);
                    out.notice(thread, place.mark, place.key, &text);
                }
            }
            // The stream has no prompts. Each run starts with this record.
            ("system", Some("init"), _) => {
                let place = place(out);
                out.prompt(thread, place.mark, place.key, PromptKind::Command, None);
            }
            ("attachment", ..) => match parse::<Attachment>(row.attachment) {
                Some(queued)
                    if &*queued.kind == "queued_command" && queued.command_mode.as_deref() == Some("prompt") =>
                {
                    let place = place(out);
                    out.prompt(thread, place.mark, place.key, PromptKind::MidTurn, Some(&queued.prompt.text()));
                }
                Some(tools) if &*tools.kind == "deferred_tools_delta" => {
                    let servers = tools.added_names.iter().filter_map(|tool| mcp_server(tool));
                    out.head(thread).mcp_servers.extend(servers.map(str::to_owned));
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }
}

fn first(field: &mut Option<String>, seen: Option<&str>) {
    if field.is_none() {
        *field = seen.filter(|text| !text.is_empty()).map(str::to_owned);
    }
}
