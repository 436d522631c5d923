//! mini-swe-agent's `.traj.json`. Its one tool is a shell: in version 1 a command is the reply's one
//! fenced block and the next message is its result, and version 2 lists both in `extra`.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tracewheel_store::{Channel, ErrorClass, MessageRole, Time};

use super::swe_bench::instance_head;
use crate::evidence::{Call, Ending, Head, LOCAL_KEY, Mark, PromptKind, Reply, Response, Usage};
use crate::formats::holds::{Holds, Times};
use crate::formats::json::{Count, Parts, Shape, Str, between, count};
use crate::formats::loose::owned;
use crate::formats::paths::{folder, name, stem};
use crate::formats::{Adapter, Format, Shows, Unreadable};
use crate::meaning::Fault;
use crate::read::{Collector, Thread};

const AGENT: &str = "mini-swe-agent";

pub(crate) static MINI_SWE_AGENT: Format = Format {
    name: "mini-swe-agent trajectory",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds { times: Times::Partly, ..Holds::real("The outcome, which is in the SWE-bench report") },
    recognises: |shape, _| {
        !shape.is_array && shape.get::<Str>("trajectory_format").is_some_and(|format| format.starts_with(AGENT))
    },
    adapter: Adapter::Document(read),
};

const FORMAT_ERROR: &str = "Please always provide EXACTLY ONE action";
const TIMEOUT: &str = "The last command <command>";
const MALFORMED: Ending = Ending::Fault(Fault::Failed(ErrorClass::BadArguments));

#[derive(Deserialize)]
struct Trajectory<'a> {
    instance_id: Option<String>,
    #[serde(default)]
    info: Value,
    #[serde(borrow)]
    messages: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Option<Str<'a>>,
    content: Parts<'a>,
    tool_call_id: Option<Str<'a>>,
    extra: Option<Shape<'a>>,
}

#[derive(Deserialize)]
struct Action {
    command: Option<String>,
    tool_call_id: Option<String>,
}

struct Conversation<'a> {
    thread: Thread,
    info: &'a Value,
    has_task: bool,
    /// The key and the log's id of each call that has no result yet.
    pending: VecDeque<(String, Option<String>)>,
}

fn read(text: &str, path: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let Trajectory { instance_id, info, messages } = serde_json::from_str(text)?;
    let named = stem(path).strip_suffix(".traj").filter(|stem| *stem == name(folder(path))).map(str::to_owned);
    let head = match instance_id.or(named) {
        Some(instance) => instance_head(&instance, path),
        // A run by hand has no id. Its task and first response tell it from others.
        None => Head::new(AGENT, &format!("{:016x}", crate::hash_all(messages.iter().take(3).map(|raw| raw.get())))),
    };
    let thread = out.thread(Head {
        agent: Some(AGENT.to_owned()),
        agent_version: owned(&info["mini_version"]),
        model: owned(&info["config"]["model"]["model_name"]),
        cwd: owned(&info["config"]["environment"]["cwd"]),
        ..head
    });
    let mut conversation = Conversation { thread, info: &info, has_task: false, pending: VecDeque::new() };
    for (index, message) in messages.iter().enumerate() {
        match serde_json::from_str(message.get()) {
            Ok(message) => conversation.message(&message, index, index + 1 == messages.len(), out),
            Err(error) => out.skip_unreadable(&error.into()),
        }
    }
    Ok(())
}

impl Conversation<'_> {
    fn message(&mut self, message: &Message, index: usize, is_last: bool, out: &mut Collector) {
        let no_extra = Shape::default();
        let (extra, text) = (message.extra.as_ref().unwrap_or(&no_extra), message.content.text());
        let key = format!("{LOCAL_KEY}{index}");
        out.drop_images(message.content.images());
        if message.role.as_deref() == Some("assistant") || extra.has("actions") {
            return self.response(&text, extra, key, out);
        }
        let mark = out.mark(extra.get("timestamp").and_then(time));
        let id = message.tool_call_id.as_deref();
        let answered = self.pending.iter().position(|(_, known)| id.is_none() || known.as_deref() == id);
        if let Some((call, _)) = answered.and_then(|position| self.pending.remove(position)) {
            let printed = extra.get::<Str>("raw_output");
            let (reply, output) = self.result(&text, extra, is_last);
            return out.reply(self.thread, mark, call, reply, Some(printed.as_deref().unwrap_or(output)));
        }
        if extra.is("interrupt_type", &["FormatError"]) {
            // Version 2 drops the reply that it could not use, and keeps only its complaint.
            self.call(key.clone(), Call { batch: key.clone(), ..Call::default() }, None, mark, out);
            out.reply(self.thread, mark, key, Reply::ended(MALFORMED), Some(&text));
        } else if message.role.as_deref() == Some("user") && !std::mem::replace(&mut self.has_task, true) {
            let task = between(&text, "<pr_description>", "</pr_description>").unwrap_or(&text);
            let task = task.trim().trim_start_matches("Consider the following PR description:").trim_start();
            out.prompt(self.thread, mark, key, PromptKind::Typed, Some(task));
        } else {
            out.message(self.thread, mark, key, MessageRole::System, &text);
        }
    }

    fn response(&mut self, text: &str, extra: &Shape, key: String, out: &mut Collector) {
        let response = extra.get::<Shape>("response").unwrap_or_default();
        let mark = out.mark(extra.get("timestamp").or_else(|| response.get("created")).and_then(time));
        let author = out.author(response.get::<Str>("model").as_deref(), None, self.info["mini_version"].as_str());
        let usage = response.get::<Shape>("usage").map(|logged| usage(&logged)).unwrap_or_default();
        out.response(self.thread, mark, key.clone(), Response::new(usage, author.clone()));
        out.message(self.thread, mark, key.clone(), MessageRole::Assistant, text);

        self.pending.clear();
        let actions =
            extra.get("actions").unwrap_or_else(|| vec![Action { command: fenced(text), tool_call_id: None }]);
        for (number, Action { command, tool_call_id }) in actions.into_iter().enumerate() {
            let call =
                Call { batch: key.clone(), author: author.clone(), native_id: tool_call_id.clone(), ..Call::default() };
            let key = format!("{key}.{number}");
            self.call(key.clone(), call, command, out.mark(mark.at), out);
            self.pending.push_back((key, tool_call_id));
        }
    }

    fn call(&self, key: String, call: Call, command: Option<String>, mark: Mark, out: &mut Collector) {
        let call = Call { tool: "bash".to_owned(), cwd: out.head(self.thread).cwd.clone(), ..call };
        let arguments = command.map(|command| json!({ "command": command }).to_string());
        out.call(self.thread, mark, key, call, arguments.as_deref());
    }

    fn result<'t>(&self, text: &'t str, extra: &Shape, is_last: bool) -> (Reply, &'t str) {
        let template = self.info["config"]["agent"]["format_error_template"].as_str();
        let complaint =
            template.and_then(|template| template.split('{').next()).filter(|words| !words.trim().is_empty());
        let exception = extra.get::<Str>("exception_info").unwrap_or_default();
        let ending = match extra.get("returncode").map(|code| (code, text)).or_else(|| returned(text)) {
            _ if exception.contains("timed out") => Ending::Fault(Fault::Failed(ErrorClass::Timeout)),
            _ if exception.contains("was not executed") => Ending::Fault(Fault::Cancelled),
            Some((code, output)) => return (Reply::exited(code), output),
            None if text.starts_with(complaint.unwrap_or(FORMAT_ERROR).trim_end()) => MALFORMED,
            None if text.starts_with(TIMEOUT) => Ending::Error,
            // The command that submits ends the run before its exit code is written.
            None if is_last && self.info["exit_status"] == "Submitted" => Ending::Done,
            None => Ending::Unknown,
        };
        (Reply::ended(ending), text)
    }
}

/// The command of a reply, which must have exactly one.
fn fenced(text: &str) -> Option<String> {
    static BLOCK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)```bash[ \t\r\n]*\n(.*?)\n```").expect("the pattern is a constant"));
    let only = itertools::Itertools::exactly_one(BLOCK.captures_iter(text)).ok()?;
    Some(only[1].trim().to_owned())
}

/// The exit code and the output in a result's text. A long output keeps the notes on what was cut.
pub(super) fn returned(text: &str) -> Option<(i64, &str)> {
    let (code, rest) = text.strip_prefix("<returncode>")?.split_once("</returncode>")?;
    let whole = rest.trim().strip_prefix("<output>\n").and_then(|rest| rest.strip_suffix("</output>"));
    Some((code.parse().ok()?, whole.unwrap_or(rest)))
}

fn time(seconds: f64) -> Option<Time> {
    (1e9..1e10).contains(&seconds).then_some(Time((seconds * 1000.0) as i64))
}

fn usage(logged: &Shape) -> Usage {
    let detail = |group: &str, field: &str| count(logged.get::<Shape>(group)?.get::<Count>(field));
    let output = count(logged.get("completion_tokens"));
    Usage {
        output,
        input: count(logged.get("prompt_tokens")),
        cache_read: detail("prompt_tokens_details", "cached_tokens"),
        cache_write: count(logged.get("cache_creation_input_tokens")),
        cache_write_1h: None,
        // Some gateways report more reasoning than output, of which it is a part.
        reasoning: detail("completion_tokens_details", "reasoning_tokens").filter(|part| Some(*part) <= output),
    }
}
