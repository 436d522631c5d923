//! What `cursor-agent --output-format stream-json` prints. A resumed session has one such run for each prompt.

use serde_json::Value;
use tracewheel_store::{Channel, ErrorClass, EventKind, MessageRole, Time};

use super::calls::{self, edit_between, edit_of_diff, mcp_tool, own_arguments};
use crate::HashMap;
use crate::evidence::{Call, Covers, Ending, LOCAL_KEY, Mark, PromptKind, Reply, Response, Usage};
use crate::formats::holds::{Holds, Times, Tokens};
use crate::formats::loose::{count, filled, list, text_of, time};
use crate::formats::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::meaning::Fault;
use crate::read::{Collector, Thread};

pub(super) static STREAM: Format = Format {
    name: "Cursor stream-json",
    channel: Channel::Stdout,
    shows: Shows::CALLS,
    holds: Holds {
        tokens: Tokens::Totals,
        times: Times::Partly,
        ..Holds::real("What a sub-agent did. Failures were tried on samples only")
    },
    // Its other lines are just like Claude Code's.
    recognises: |shape, _| {
        let is_start = shape.is("subtype", &["init"]) && shape.has("apiKeySource") && !shape.has("tools");
        let is_call = shape.is("type", &["tool_call"]) && shape.has("call_id") && shape.has("tool_call");
        let is_thought = shape.is("type", &["thinking"]) && shape.has("subtype") && shape.has("timestamp_ms");
        shape.has("session_id") && (is_start || is_call || is_thought)
    },
    adapter: Adapter::Lines(|_| Box::<Run>::default()),
};

const EDIT: &str = "edit";
const SHELL: &str = "shell";
const IGNORED_TYPES: [&str; 4] = ["system", "connection", "retry", "interaction_query"];
/// A result has one of these fields.
const ENDINGS: [(&str, Ending); 12] = [
    ("success", Ending::Done),
    ("failure", Ending::Error),
    ("error", Ending::Error),
    ("rejected", Ending::Fault(Fault::Denied)),
    ("permissionDenied", Ending::Fault(Fault::Denied)),
    ("readPermissionDenied", Ending::Fault(Fault::Denied)),
    ("writePermissionDenied", Ending::Fault(Fault::Denied)),
    ("fileNotFound", Ending::Fault(Fault::Failed(ErrorClass::NotFound))),
    ("notFile", Ending::Fault(Fault::Failed(ErrorClass::NotFound))),
    ("timeout", Ending::Fault(Fault::Failed(ErrorClass::Timeout))),
    ("spawnError", Ending::Fault(Fault::Failed(ErrorClass::ServiceError))),
    ("fileBusy", Ending::Fault(Fault::Failed(ErrorClass::ServiceError))),
];

#[derive(Default)]
struct Run {
    model: Option<String>,
    cwd: Option<String>,
    /// The prompt has no time, so it waits for that of the first output.
    prompt: Option<String>,
    /// The prompt's key, from which the others are made, and its time.
    key: String,
    began: Option<Time>,
    records: u32,
    thought: String,
    /// The key of the latest response, and whether no result has followed it.
    response: Option<(String, bool)>,
    /// By id: the key, the response's key and the mark of each call that has no result yet.
    started: HashMap<String, (String, String, Mark)>,
}

impl LineAdapter for Run {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let row: Value = serde_json::from_str(line)?;
        let kind = row["type"].as_str().unwrap_or_default();
        let id = filled(&row["session_id"]).ok_or_else(|| Unreadable::missing("session_id"))?;
        let (thread, at) = (out.thread(calls::head(id, None)), time(&row["timestamp_ms"]));
        let text =
            || list(&row["message"]["content"]).iter().filter_map(|part| part["text"].as_str()).collect::<String>();
        if matches!(kind, "thinking" | "assistant" | "tool_call" | "result") {
            self.begin(thread, at, out);
        }
        match kind {
            "system" if row["subtype"] == "init" => {
                // The model is named as its menu shows it.
                let model = filled(&row["model"]).map(|shown| shown.to_lowercase().replace(' ', "-"));
                *self = Self { model, cwd: filled(&row["cwd"]).map(str::to_owned), ..Self::default() };
                let head = out.head(thread);
                head.cwd = head.cwd.take().or_else(|| self.cwd.clone());
            }
            "user" => self.prompt = Some(text()),
            "thinking" => self.thought.push_str(row["text"].as_str().unwrap_or_default()),
            // With `--stream-partial-output`, these are the pieces of a message that then comes whole.
            "assistant" if at.is_some() && row["model_call_id"].is_null() => {}
            "assistant" => {
                self.respond(thread, &row, out);
                let (mark, key) = (out.mark(at), self.next_key());
                out.message(thread, mark, key, MessageRole::Assistant, &text());
            }
            "tool_call" => self.call(thread, &row, out)?,
            "result" => self.result(thread, &row, out),
            _ if IGNORED_TYPES.contains(&kind) => {}
            _ => return Err(Unreadable::UnknownType(kind.to_owned())),
        }
        Ok(())
    }
}

impl Run {
    fn begin(&mut self, thread: Thread, at: Option<Time>, out: &mut Collector) {
        let prompt = self.prompt.take();
        if prompt.is_none() && !self.key.is_empty() {
            return;
        }
        let hash = crate::hash(prompt.as_deref().unwrap_or_default());
        self.key = format!("{LOCAL_KEY}{hash:016x}:{}", at.unwrap_or_default().0);
        (self.began, self.records, self.response) = (at, 0, None);
        let mark = out.mark(at);
        out.prompt(thread, mark, self.key.clone(), PromptKind::Typed, prompt.as_deref());
    }

    fn next_key(&mut self) -> String {
        self.records += 1;
        format!("{}:{}", self.key, self.records)
    }

    /// Returns the key of the row's response. The last answer has no id, and in older builds none has.
    fn respond(&mut self, thread: Thread, row: &Value, out: &mut Collector) -> String {
        let named = filled(&row["model_call_id"]);
        let latest = self.response.clone().filter(|(key, is_open)| named.map_or(*is_open, |named| named == key));
        if let Some((key, _)) = latest {
            return key;
        }
        let key = named.map_or_else(|| self.next_key(), str::to_owned);
        let (mark, author) = (out.mark(time(&row["timestamp_ms"])), out.author(self.model.as_deref(), None, None));
        out.response(thread, mark, key.clone(), Response { author, ..Response::default() });
        out.message(thread, mark, key.clone(), MessageRole::Reasoning, &std::mem::take(&mut self.thought));
        self.response = Some((key.clone(), true));
        key
    }

    fn call(&mut self, thread: Thread, row: &Value, out: &mut Collector) -> Result<(), Unreadable> {
        let fields = row["tool_call"].as_object().into_iter().flatten();
        let mut bodies = fields.filter_map(|(field, body)| match field.as_str() {
            "function" => Some((filled(&body["name"])?, body)),
            field => Some((field.strip_suffix("ToolCall")?, body)),
        });
        let (name, body) = bodies.next().ok_or_else(|| Unreadable::Bad("the call names no tool".into()))?;
        let (id, is_completed) = (row["call_id"].as_str().unwrap_or_default(), row["subtype"] == "completed");
        let (at, known) = (time(&row["timestamp_ms"]), self.started.remove(id));
        let is_new = known.is_none();
        let (key, batch, mark) = known.unwrap_or_else(|| {
            let batch = self.respond(thread, row, out);
            (self.next_key(), batch, out.mark(at))
        });

        // An edit's lines come with its result, and a call with arguments takes the place of one without.
        if is_new || (is_completed && name == EDIT) {
            let args = &body["args"];
            let (tool, given) = match mcp_tool(&args["providerIdentifier"], &args["toolName"]) {
                Some(tool) => (tool, text_of(&args["args"]).map(String::from)),
                None if name == EDIT && !is_completed => (name.to_owned(), None),
                None => {
                    let given = edit(&body["result"]["success"], &args["path"]).or_else(|| own_arguments(args));
                    (name.to_owned(), given.or_else(|| text_of(&body["arguments"]).map(String::from)))
                }
            };
            let (author, native_id) = (out.author(self.model.as_deref(), None, None), Some(id.to_owned()));
            let call = Call { tool, batch: batch.clone(), author, cwd: self.cwd.clone(), native_id, ..Call::default() };
            out.call(thread, mark, key.clone(), call, given.as_deref());
        }
        if is_completed {
            self.response.iter_mut().for_each(|(_, is_open)| *is_open = false);
            let ((reply, output), mark) = (reply(name, &body["result"]), out.mark(at));
            out.reply(thread, mark, key, reply, output.as_deref());
        } else {
            self.started.insert(id.to_owned(), (key, batch, mark));
        }
        Ok(())
    }

    fn result(&mut self, thread: Thread, row: &Value, out: &mut Collector) {
        // The prompt's time is late, so this one is too. It gives the run's length, and leaves the order as it is.
        let end = self.began.zip(count(&row["duration_ms"])).map(|(began, elapsed)| Time(began.0 + elapsed));
        let mark = Mark { at: end, ..out.mark(None) };
        if row["is_error"] == true {
            out.event(thread, mark, self.key.clone(), EventKind::ApiError, None);
        }
        let [input, output, cache_read, cache_write] =
            ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"]
                .map(|field| count(&row["usage"][field]));
        let usage = Usage { input, output, cache_read, cache_write, ..Usage::default() }.with_cache_in_input();
        if usage.input > Some(0) {
            let author = out.author(self.model.as_deref(), None, None);
            out.total(thread, mark, format!("{}:total", self.key), Covers::Turn, usage, author);
        }
    }
}

/// An edit's arguments hold only the text that was streamed, which may be all of the file or a part.
fn edit(done: &Value, path: &Value) -> Option<String> {
    let path = filled(path)?;
    if let Some((before, after)) = done["beforeFullFileContent"].as_str().zip(done["afterFullFileContent"].as_str()) {
        return Some(edit_between(path, before, after));
    }
    let diff = filled(&done["diffString"])?;
    let hunks = if diff.starts_with("--- ") { diff.find("\n@@").map_or(diff, |start| &diff[start..]) } else { diff };
    Some(edit_of_diff(path, hunks.lines().filter_map(|line| Some((line.chars().next()?, line.get(1..)?)))))
}

fn reply(tool: &str, result: &Value) -> (Reply, Option<String>) {
    let Some((ending, about)) = ENDINGS.iter().find_map(|(field, ending)| Some((*ending, result.get(*field)?))) else {
        return (Reply::default(), calls::output(result, false));
    };
    let is_error = ending != Ending::Done || about["isError"] == true;
    let mut reply = Reply { spawned: filled(&about["agentId"]).map(calls::store_id), ..Reply::flagged(is_error) };
    match ending {
        Ending::Fault(_) => reply.ending = ending,
        _ if about["aborted"] == true => reply.ending = Ending::Fault(Fault::Cancelled),
        _ if !is_error && result["isBackground"] == true => reply.ending = Ending::Background,
        _ if tool == SHELL => reply.exit_code = about["exitCode"].as_i64(),
        _ => {}
    }
    (reply, calls::output(about, tool == SHELL))
}
