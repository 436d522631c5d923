//! The rows of a family's tool calls, and of the files that they changed.

use tracewheel_store::tables::{FileEdit, ToolCall};
use tracewheel_store::{ErrorClass, EventKind, Kind, Operation, Status};

use super::derived::Derived;
use super::line_hashes::line_hashes;
use super::own_lines::OwnLines;
use super::spot::Id;
use super::timeline::{Entry, Family};
use super::tries::Tries;
use super::waste::{Step, Walk};
use crate::evidence::{Body, Call, Reply};
use crate::meaning::garbled::short_name;
use crate::meaning::{
    Change, Edit, Judgement, Shown, Signals, is_windows, judge, judge_unlogged, mcp_server, relative,
};
use crate::{HashMap, HashSet};

/// A session's id, and a key within it.
type Key<'a> = (&'a str, &'a str);

pub(super) struct CallRows<'a> {
    family: &'a Family<'a>,
    replies: HashMap<Key<'a>, (&'a Entry<'a>, &'a Reply)>,
    /// The key of the response that each batch of calls belongs to.
    responses: HashMap<Key<'a>, &'a str>,
    call_turns: HashMap<Key<'a>, Option<Id>>,
    /// The sub-agents that name the call that spawned them.
    spawned: HashMap<&'a str, &'a str>,
    /// By session: the calls so far, and the number of each batch.
    numbers: HashMap<&'a str, (i64, HashMap<&'a str, i64>)>,
    /// The files that have been read or written, and so exist.
    existing: HashSet<&'a str>,
    /// The first spelling of each path on Windows, by its lower case.
    spellings: HashMap<String, &'a str>,
    /// The lines of each file that the agent wrote in each turn.
    own_lines: HashMap<(Option<Id>, &'a str), OwnLines>,
    waste: Walk<'a>,
    tries: Tries<'a>,
}

impl<'a> CallRows<'a> {
    pub(super) fn new(timeline: &'a [Entry<'a>], family: &'a Family<'a>) -> Self {
        let mut rows = Self {
            family,
            replies: HashMap::default(),
            responses: HashMap::default(),
            call_turns: HashMap::default(),
            spawned: HashMap::default(),
            numbers: HashMap::default(),
            existing: HashSet::default(),
            spellings: HashMap::default(),
            own_lines: HashMap::default(),
            waste: Walk::new(timeline),
            tries: Tries::default(),
        };
        for entry in timeline {
            let (session, key) = (&*entry.head.id, &*entry.record.key);
            match &entry.record.body {
                Body::Reply(reply) => _ = rows.replies.insert((session, key), (entry, reply)),
                Body::Response(response) => {
                    rows.responses.insert((session, response.batch.as_deref().unwrap_or(key)), key);
                }
                Body::Call(_) => _ = rows.call_turns.insert((session, key), entry.turn),
                _ => {}
            }
            rows.spawned.extend(entry.head.spawned_by.as_deref().map(|call| (call, session)));
        }
        rows
    }

    /// The call that a reply answers, and its turn: a long command can end in a later one.
    pub(super) fn answered_by(&self, reply: &Entry) -> Option<(Id, Option<Id>)> {
        let turn = self.call_turns.get(&(&*reply.head.id, &*reply.record.key))?;
        Some((Id::of(reply.head, "call", &reply.record.key), *turn))
    }

    pub(super) fn add(&mut self, entry: &'a Entry<'a>, call: &'a Call, rows: &mut Derived) -> Id {
        let (head, record, intent) = (entry.head, entry.record, &call.intent);
        let id = Id::of(head, "call", &record.key);
        let (replied, reply) = self.replies.get(&(&*head.id, &*record.key)).copied().unzip();
        let signals = reply.and_then(|reply| reply.signals.as_ref());
        let judgement = if call.omits_result { judge_unlogged(intent, reply) } else { judge(intent, reply) };

        let (calls, batches) = self.numbers.entry(&head.id).or_default();
        *calls += 1;
        let next_batch = batches.len() as i64 + 1;
        let (call_number, response_number) = (*calls, *batches.entry(&call.batch).or_insert(next_batch));
        let are_paths = matches!(intent.kind, Kind::Read | Kind::List | Kind::Edit | Kind::Write);
        let named: Vec<&str> =
            intent.targets.iter().map(|target| if are_paths { self.spelled(target) } else { target }).collect();
        // Those who may read no transcript see this name, and that of a tool that does not exist can be any text.
        let is_unknown = judgement.error_class == Some(ErrorClass::UnknownTool);
        let tool = if is_unknown { short_name(&call.tool) } else { call.tool.clone() };
        let targets =
            if named.is_empty() { vec![tool.clone()] } else { named.iter().map(|&name| name.into()).collect() };
        let waited = || {
            Some(replied?.record.mark.at?.0 - record.mark.at?.0)
                .filter(|waited| *waited >= 0 && judgement.status != Status::Unknown)
        };
        let shown = signals
            .filter(|_| judgement.status == Status::Ok && intent.kind == Kind::Read)
            .and_then(|signals| lines_shown(intent.shown, signals));
        let mut row = ToolCall {
            call_id: id.text(),
            native_call_id: call.native_id.as_deref().or(record.native_id()).map(str::to_owned),
            model_call_id: self
                .responses
                .get(&(&*head.id, &*call.batch))
                .map(|key| Id::of(head, "response", key).text()),
            session_id: head.id.clone(),
            root_session_id: self.family.root.to_owned(),
            turn_id: entry.turn.map(Id::text),
            seq: entry.seq,
            call_number,
            response_number,
            started_at: record.time(),
            duration_ms: reply.and_then(|reply| reply.duration_ms).or_else(waited),
            model: self.family.model(head, &call.author),
            effort: call.author.effort.clone(),
            agent_version: self.family.version(&call.author),
            mcp_server: mcp_server(&tool).map(str::to_owned),
            tool,
            kind: intent.kind,
            target: targets[0].clone(),
            targets,
            commands: intent.command.as_ref().map(|command| command.programs.clone()).unwrap_or_default(),
            has_sleep: intent.command.as_ref().is_some_and(|command| command.sleeps),
            status: judgement.status,
            omits_result: call.omits_result && judgement.status == Status::Unknown,
            error_class: judgement.error_class,
            exit_code: reply.and_then(|reply| reply.exit_code),
            check_result: judgement.check_result,
            is_native_error: reply.and_then(|reply| reply.is_native_error),
            arguments_hash: intent.arguments_hash,
            result_hash: signals.map(|signals| signals.hash),
            result_bytes: signals.map(|signals| signals.bytes),
            result_lines: signals.map(|signals| signals.lines),
            is_empty_result: signals.map(|signals| signals.is_empty),
            is_unchanged_read: intent.kind == Kind::Read && signals.is_some_and(|signals| signals.is_unchanged),
            first_line: shown.map(|(first, _)| first),
            last_line: shown.map(|(_, last)| last),
            waste: None,
            next_try_number: None,
            spawned_session_id: reply
                .and_then(|reply| reply.spawned.as_deref())
                .or(self.spawned.get(&*record.key).copied())
                .map(str::to_owned),
            ..ToolCall::default()
        };

        let first_edit = rows.file_edits.len();
        for edit in intent.edits.iter().filter(|_| judgement.has_edited) {
            rows.file_edits.push(self.file_edit(entry, &row, edit, signals.and_then(|signals| signals.wrote)));
        }
        let edited = rows.file_edits[first_edit..].iter().zip(&intent.edits);
        rows.line_hashes.extend(edited.map(|(file, edit)| line_hashes(file, edit, row.started_at)));
        if row.kind == Kind::Write && wrote_over(&rows.file_edits[first_edit..], judgement) {
            row.kind = Kind::Edit;
        }
        if judgement.status == Status::Ok || row.omits_result {
            self.existing.extend(named.into_iter().filter(|_| intent.kind == Kind::Read));
            let bytes = row.result_bytes;
            rows.events.extend(
                intent.skill.clone().map(|skill| self.family.event(entry, EventKind::SkillLoad, Some(skill), bytes)),
            );
        }
        if intent.command.as_ref().is_some_and(|command| command.commits) {
            let commit = signals.and_then(|signals| signals.commit.clone());
            rows.events.extend(commit.map(|commit| self.family.event(entry, EventKind::Commit, Some(commit), None)));
        }
        let step = Step { call: &row, intent, signals, has_edited: judgement.has_edited && !row.omits_result };
        row.waste = self.waste.judge(&head.id, step, &mut rows.tool_calls);
        self.tries.add(&head.id, &row, intent, &mut rows.tool_calls);
        rows.tool_calls.push(row);
        id
    }

    fn spelled(&mut self, path: &'a str) -> &'a str {
        if is_windows(path) { self.spellings.entry(path.to_lowercase()).or_insert(path) } else { path }
    }

    fn file_edit(&mut self, entry: &Entry, call: &ToolCall, edit: &'a Edit, wrote: Option<Operation>) -> FileEdit {
        let path = self.spelled(&edit.path);
        let did_exist = !self.existing.insert(path);
        let operation = match edit.change {
            Change::Update => Operation::Update,
            Change::Delete => Operation::Delete,
            Change::Create | Change::Overwrite => {
                wrote.unwrap_or(if did_exist { Operation::Update } else { Operation::Create })
            }
        };
        if operation == Operation::Delete {
            self.existing.remove(path);
        }

        let own = self.own_lines.entry((entry.turn, path)).or_default().apply(edit, operation, call.response_number);
        let cwd = entry.head.cwd.as_deref().or(self.family.main.cwd.as_deref());
        let is_replaced = edit.change != Change::Update && operation == Operation::Update;
        FileEdit {
            call_id: call.call_id.clone(),
            session_id: call.session_id.clone(),
            root_session_id: call.root_session_id.clone(),
            turn_id: call.turn_id.clone(),
            seq: call.seq,
            path: path.to_owned(),
            relative_path: relative(cwd, path).map(str::to_owned),
            operation,
            lines_added: edit.added.as_ref().map(|lines| lines.count),
            lines_removed: match operation {
                Operation::Create => Some(0),
                _ => edit.removed.as_ref().filter(|_| !is_replaced).map(|lines| lines.count),
            },
            own_lines_removed: own.map(|own| own.lines),
            passage_rewrites: own.map(|own| own.rewrites),
            is_expectation_changed: edit.changes_expectation,
        }
    }
}

/// Writing over an existing file is an edit, and only an existing file can be unread or stale.
fn wrote_over(edits: &[FileEdit], judgement: Judgement) -> bool {
    matches!(judgement.error_class, Some(ErrorClass::NotRead | ErrorClass::StaleFile))
        || edits.iter().any(|edit| edit.operation == Operation::Update)
}

fn lines_shown(shown: Shown, signals: &Signals) -> Option<(i64, i64)> {
    match shown {
        Shown::Numbered => signals.numbered,
        Shown::From(first) if !signals.is_cut && signals.lines > 0 => Some((first, first + signals.lines - 1)),
        _ => None,
    }
}
