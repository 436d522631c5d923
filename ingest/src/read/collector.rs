//! What an adapter writes to. Each statement is given its meaning and masked as it arrives, so
//! that no adapter can forget to, and no raw text is held for long.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;

use tracewheel_store::tables::Source;
use tracewheel_store::{Channel, EventKind, MessageRole, Time};

use super::reader::{FileRead, READER_VERSION, Reader, TextMode};
use super::skips::{Reason, Skips, explain};
use crate::evidence::{
    Author, Body, Call, Covers, Event, Head, Log, Mark, NAME_BYTES, PossibleTimes, PromptKind, Record, Reply, Response,
    Spool, Usage, revision,
};
use crate::formats::Unreadable;
use crate::mask::{mask, mask_in_place};
use crate::meaning::{self, Intent, Signals};
use crate::{HashMap, Logs};

/// One of the sessions that a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Thread(usize);

/// What the sessions of a file keep of its format.
#[derive(Clone, Copy)]
pub(crate) struct FormatLabel {
    pub(crate) name: &'static str,
    pub(crate) channel: Channel,
    pub(crate) has_results: bool,
    pub(crate) has_tokens: bool,
    pub(crate) has_model: bool,
}

pub(crate) struct Collector<'a> {
    reader: &'a Reader,
    possible_times: PossibleTimes,
    spool: Spool,
    so_far: Collected,
}

/// What has come of a file's lines so far.
#[derive(Clone, Default)]
pub(super) struct Collected {
    format: Option<FormatLabel>,
    logs: Vec<Log>,
    threads: HashMap<String, Thread>,
    /// Whether each call is known to be no check, so that its output need not be searched for a test summary.
    plain_calls: HashMap<(Thread, u64), bool>,
    author: Arc<Author>,
    last: Mark,
    line: u64,
    /// The line and the value of the last impossible time, which all records of that line share.
    last_impossible: Option<(u64, Time)>,
    extent: Option<u64>,
    /// The log turned out to be of a version that the adapter does not know.
    is_refused: bool,
    skips: Skips,
    source: Source,
}

/// What adapters call.
impl Collector<'_> {
    /// The session with this head's id, which is opened if it is new.
    pub(crate) fn thread(&mut self, head: Head) -> Thread {
        *self.so_far.threads.entry(head.id.clone()).or_insert_with(|| {
            self.so_far.logs.push(Log { head, records: Vec::new() });
            Thread(self.so_far.logs.len() - 1)
        })
    }

    pub(crate) fn head(&mut self, thread: Thread) -> &mut Head {
        &mut self.so_far.logs[thread.0].head
    }

    /// The heads of all the sessions so far, for a log that another agent's adapter has read.
    pub(crate) fn heads(&mut self) -> impl Iterator<Item = &mut Head> {
        self.so_far.logs.iter_mut().map(|log| &mut log.head)
    }

    /// The place of the next record. Records are ordered by their marks, not by when they are stated.
    pub(crate) fn mark(&mut self, at: Option<Time>) -> Mark {
        self.so_far.last = Mark { clock: self.so_far.last.clock.max(at), position: self.so_far.last.position + 1, at };
        self.so_far.last
    }

    /// Starts the marks afresh, for a file that holds sessions one after another in no order of
    /// time. `part` orders the untimed pieces of one session that come from different places.
    pub(crate) fn restart_marks(&mut self, part: u32) {
        self.so_far.last = Mark { position: u64::from(part) << 32, ..Mark::default() };
    }

    /// An author to share between records.
    pub(crate) fn author(
        &mut self,
        model: Option<&str>,
        effort: Option<&str>,
        agent_version: Option<&str>,
    ) -> Arc<Author> {
        let model = model.filter(|_| self.so_far.format.is_none_or(|format| format.has_model));
        let known = &self.so_far.author;
        if (known.model.as_deref(), known.effort.as_deref(), known.agent_version.as_deref())
            != (model, effort, agent_version)
        {
            let keep = |text: Option<&str>| text.filter(|text| !text.is_empty()).map(|text| mask(text).into_owned());
            self.so_far.author =
                Arc::new(Author { model: keep(model), effort: keep(effort), agent_version: keep(agent_version) });
        }
        Arc::clone(&self.so_far.author)
    }

    /// What a person asked. `text` is None where the log does not have it.
    pub(crate) fn prompt(&mut self, thread: Thread, mark: Mark, key: String, kind: PromptKind, text: Option<&str>) {
        self.push(thread, mark, key, Body::Prompt(meaning::prompt(kind, text)), text);
    }

    /// A response can be stated several times under one key. The largest usage wins.
    pub(crate) fn response(&mut self, thread: Thread, mark: Mark, key: String, mut response: Response) {
        // Such a format can have fields for counts, and leave them at zero.
        if self.so_far.format.is_some_and(|format| !format.has_tokens) {
            (response.usage, response.is_output_final) = (Usage::default(), false);
        }
        self.push(thread, mark, key, Body::Response(Box::new(response)), None);
    }

    /// Tokens that the log gives only as a sum, for one model. `usage` leaves out what the responses themselves
    /// state, so a count that they all have is zero here. A count that is None stays unknown for them all.
    pub(crate) fn total(
        &mut self,
        thread: Thread,
        mark: Mark,
        key: String,
        covers: Covers,
        usage: Usage,
        author: Arc<Author>,
    ) {
        let is_output_final = usage.output.is_some();
        let total = Response { usage, is_output_final, author, covers: Some(covers), ..Response::default() };
        self.response(thread, mark, key, total);
    }

    pub(crate) fn message(&mut self, thread: Thread, mark: Mark, key: String, role: MessageRole, text: &str) {
        if !text.trim().is_empty() {
            self.push(thread, mark, key, Body::Message(role), Some(text));
        }
    }

    /// Reasoning that the log holds only in encrypted form, and that had about this size.
    pub(crate) fn hidden_reasoning(&mut self, thread: Thread, mark: Mark, key: String, bytes: usize) {
        let (body, written_bytes) = (Body::Message(MessageRole::Reasoning), bytes.try_into().ok());
        self.so_far.logs[thread.0].records.push(Record { key, mark, revision: 0, body, written_bytes, text: None });
    }

    pub(crate) fn notice(&mut self, thread: Thread, mark: Mark, key: String, text: &str) {
        self.push(thread, mark, key, Body::Notice, Some(text));
    }

    /// `arguments` is a JSON object's text, or free text such as a patch; None where the log does not have them.
    pub(crate) fn call(&mut self, thread: Thread, mark: Mark, key: String, mut call: Call, arguments: Option<&str>) {
        call.omits_result |= self.so_far.format.is_some_and(|format| !format.has_results);
        let rules = &self.reader.rules;
        call.intent = Intent::of(&call.tool, arguments, call.cwd.as_deref(), rules);
        // A command is cut into names, and a piece of a secret no longer looks like one.
        if let Some(Cow::Owned(masked)) = arguments.filter(|_| call.intent.command.is_some()).map(mask) {
            let clean = Intent::of(&call.tool, Some(&masked), call.cwd.as_deref(), rules);
            call.intent.targets = clean.targets;
            if let Some(command) = &mut call.intent.command {
                command.programs = clean.command.map(|clean| clean.programs).unwrap_or_default();
            }
        }
        mask_in_place([&mut call.tool].into_iter().chain(&mut call.cwd));
        let is_plain = !call.intent.may_check() && !call.opens_pull_request();
        self.so_far.plain_calls.insert((thread, crate::hash(&key)), is_plain);
        self.push(thread, mark, key, Body::Call(Box::new(call)), arguments);
    }

    /// The result of the call with this key. `output` is what the tool printed, without the agent's
    /// wrapping; None where the log does not have it.
    pub(crate) fn reply(&mut self, thread: Thread, mark: Mark, key: String, mut reply: Reply, output: Option<&str>) {
        let may_check = self.so_far.plain_calls.get(&(thread, crate::hash(&key))) != Some(&true);
        reply.signals =
            output.map(|text| Signals::of(text, reply.ending, reply.exit_code, may_check, &self.reader.rules));
        self.push(thread, mark, key, Body::Reply(Box::new(reply)), output);
    }

    pub(crate) fn event(&mut self, thread: Thread, mark: Mark, key: String, kind: EventKind, detail: Option<&str>) {
        let detail = detail.map(|detail| mask(detail).into_owned());
        self.push(thread, mark, key, Body::Event(Event { kind, detail, bytes: None }), None);
    }

    /// A skill whose text the agent put into the context.
    pub(crate) fn skill_load(&mut self, thread: Thread, mark: Mark, key: String, name: &str, text: &str) {
        let detail = Some(mask(name).into_owned());
        let event = Event { kind: EventKind::SkillLoad, detail, bytes: Some(text.len() as i64) };
        self.push(thread, mark, key, Body::Event(event), None);
    }

    pub(crate) fn drop_images(&mut self, count: usize) {
        self.so_far.source.dropped_images += count as i64;
    }

    /// Accounts for a record that is left out, at the current line. `detail` must not quote the log's text.
    pub(crate) fn skip(&mut self, reason: Reason, detail: impl Display) {
        self.so_far.skips.add(reason, &detail.to_string(), Some(self.so_far.line));
    }

    pub(crate) fn skip_unreadable(&mut self, unreadable: &Unreadable) {
        let (reason, detail) = explain(unreadable);
        self.so_far.is_refused |= matches!(unreadable, Unreadable::Newer(..));
        self.skip(reason, detail);
    }

    /// For a log that changes in place: a number below 2^48 that grows with every change, such as
    /// the time of the last one. Without it, the file with more records wins.
    pub(crate) fn set_extent(&mut self, extent: u64) {
        self.so_far.extent = self.so_far.extent.max(Some(extent));
    }

    fn push(&mut self, thread: Thread, mark: Mark, key: String, body: Body, text: Option<&str>) {
        if let Some(at) = mark.at.filter(|at| self.possible_times.excludes(*at)) {
            self.so_far.source.impossible_times +=
                i64::from(self.so_far.last_impossible.replace((self.so_far.line, at)) != Some((self.so_far.line, at)));
        }
        let written_bytes = text.filter(|_| body.is_written_by_model()).and_then(|text| text.len().try_into().ok());
        let mut record = Record { key, mark, revision: 0, body, written_bytes, text: None };
        record.cut_garbled();
        match self.reader.text {
            TextMode::Full => record.text = text.map(|text| self.spool.keep(text)),
            TextMode::None => record.drop_text(),
        }
        self.so_far.logs[thread.0].records.push(record);
    }
}

/// What the reader calls.
impl<'a> Collector<'a> {
    pub(crate) fn new(reader: &'a Reader) -> Self {
        Self::resume(reader, Collected::default())
    }

    pub(super) fn resume(reader: &'a Reader, so_far: Collected) -> Self {
        Self { reader, possible_times: PossibleTimes::now(), spool: Spool::default(), so_far }
    }

    /// Says how much of the log is to come. Call it before the first record.
    pub(super) fn expecting(self, bytes: u64) -> Self {
        Self { spool: Spool::for_log(bytes), ..self }
    }

    /// All that a later reading needs to go on from here. It has none of the records.
    pub(super) fn pause(&mut self) -> Collected {
        let logs = std::mem::take(&mut self.so_far.logs);
        let heads = logs.iter().map(|log| Log { head: log.head.clone(), records: Vec::new() }).collect();
        let paused = Collected { logs: heads, ..self.so_far.clone() };
        self.so_far.logs = logs;
        paused
    }

    /// Forgets all that was stated, since the file changed while it was read.
    pub(super) fn discard(&mut self) {
        self.so_far = Collected::default();
    }

    pub(super) fn is_refused(&self) -> bool {
        self.so_far.is_refused
    }

    pub(crate) fn start(&mut self, format: impl Into<FormatLabel>) {
        self.so_far.format = Some(format.into());
    }

    pub(crate) fn next_line(&mut self, number: u64, is_repaired: bool) {
        self.so_far.line = number;
        self.so_far.source.records += 1;
        self.so_far.source.repaired_records += i64::from(is_repaired);
    }

    pub(super) fn skip_file(&mut self, reason: Reason, detail: impl Display) {
        self.so_far.skips.add(reason, &detail.to_string(), None);
    }

    pub(super) fn skip_document(&mut self, unreadable: &Unreadable) {
        let (reason, detail) = explain(unreadable);
        let line = if let Unreadable::Json(error) = unreadable { Some(error.line() as u64) } else { None };
        self.so_far.skips.add(reason, &detail, line);
    }

    pub(crate) fn finish(self, path: &str) -> FileRead {
        let format = self.so_far.format.map(|format| format.name.to_owned());
        let extent = self.so_far.extent.unwrap_or(self.so_far.source.records as u64);
        let mut source = Source { path: path.to_owned(), format: format.clone(), ..self.so_far.source };
        let mut logs = Logs::default();
        for mut log in self.so_far.logs {
            let head = &mut log.head;
            head.format = head.format.take().or_else(|| format.clone());
            head.channel = self.so_far.format.map_or(head.channel, |format| format.channel);
            head.omits_results |= self.so_far.format.is_some_and(|format| !format.has_results);
            // Without results, the calls that were refused cannot be told from the others.
            head.hides_invalid_calls |= head.omits_results;
            head.labels = self.reader.labels.clone();
            head.cwd = head.cwd.as_deref().filter(|cwd| !cwd.is_empty()).map(|cwd| meaning::resolve(None, cwd));
            if head.repository.is_none() && head.parent.is_none() {
                head.local_repository = head.cwd.as_deref().and_then(|cwd| self.reader.repositories.of(cwd));
            }
            // A sender's folders are on another machine.
            if let Some(cwd) = head.cwd.as_deref().filter(|_| head.parent.is_none() && head.channel != Channel::Otlp) {
                head.standings = self.reader.repositories.standings(cwd, &log.records);
            }
            head.mask();
            if self.reader.text == TextMode::None {
                head.cut_names();
            }
            head.names_mut().for_each(|name| name.truncate(name.floor_char_boundary(NAME_BYTES)));
            source.agent = source.agent.or_else(|| head.agent.clone());
            source.agent_version = self.so_far.author.agent_version.clone().or_else(|| head.agent_version.clone());
            for record in &mut log.records {
                record.revision = revision(READER_VERSION, extent);
            }
            log.settle();
            logs.insert(log);
        }
        source.session_ids = logs.by_session.values().map(|log| log.head.id.clone()).collect();
        FileRead { logs, source, skips: self.so_far.skips.of_file(path) }
    }
}
