//! The sessions of Cline's CLI, and of its extension since version 4: one document of messages for the session,
//! and one for each sub-agent. A fork's copies keep their ids and times.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tracewheel_store::{Channel, SessionRole};

use super::names::CLINE;
use crate::evidence::{Covers, Ending, Head, LOCAL_KEY, PromptKind, Reply, Usage, session_id};
use crate::formats::holds::Holds;
use crate::formats::injected::typed_words;
use crate::formats::json::{Str, rfc3339, time_of};
use crate::formats::loose::owned;
use crate::formats::message_blocks::{Block, Blocks, Talk, each};
use crate::formats::reported::Reported;
use crate::formats::{Adapter, Format, Shows, Unreadable, mcp, paths};
use crate::read::{Collector, read_partner};

pub(super) const ENDING: &str = ".messages.json";
const VERSION: u64 = 1;
/// It follows the copy of an older task that is resumed. The copy has no times, and the task's total as its usage.
const END_OF_TASK: &str = "Warning: this is a legacy conversation";
const PLAN_APPROVED: &str = "The user approved switching to act mode.";
const EXITED: &str = "Command exited with code ";
const LEFT_RUNNING: [&str; 2] = ["The user chose to proceed while", "The command was still starting or running"];

pub(super) static SESSION: Format = Format {
    name: "Cline session",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds::real(
        "Interrupts, compactions and API errors; which of a call's several commands or files failed. Early versions \
        give tokens as a turn's total",
    ),
    recognises: |shape, _| {
        shape.is("agent", &["lead", "subagent", "teammate"]) && shape.has("sessionId") && shape.has("messages")
    },
    adapter: Adapter::Document(read),
};

#[derive(Deserialize)]
struct Versioned {
    version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    agent: String,
    session_id: String,
    #[serde(rename = "updated_at")]
    updated_at: Option<String>,
    #[serde(default)]
    origin: Value,
    #[serde(borrow)]
    messages: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
struct Message<'a> {
    id: Option<String>,
    role: Str<'a>,
    content: Blocks<'a>,
    ts: Option<i64>,
    metrics: Option<Metrics>,
    #[serde(default)]
    model_info: Value,
    #[serde(default)]
    metadata: Value,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metrics {
    input_tokens: Reported,
    output_tokens: Reported,
    cache_read_tokens: Reported,
    cache_write_tokens: Reported,
}

impl Metrics {
    /// The input includes the cache. All are zero where the provider gave no counts.
    fn usage(self) -> Usage {
        let (input, output) = (self.input_tokens.count(), self.output_tokens.count());
        let (cache_read, cache_write) = (self.cache_read_tokens.count(), self.cache_write_tokens.count());
        let usage = Usage { input, output, cache_read, cache_write, ..Usage::default() };
        if input == Some(0) { Usage::default() } else { usage }
    }
}

/// The file with the session's working folder and origin. Its sub-agents share it.
pub(super) fn manifest_of(messages: &Path) -> Option<PathBuf> {
    Some(messages.with_file_name(format!("{}.json", messages.parent()?.file_name()?.to_str()?)))
}

fn head_of(document: &Document, path: &Path) -> Result<Head, Unreadable> {
    let manifest = match manifest_of(path).filter(|_| path.to_string_lossy().ends_with(ENDING)) {
        Some(manifest) => read_partner(&manifest, |text| Ok(serde_json::from_str::<Value>(text)?))?,
        None => None,
    };
    let (manifest, id) = (manifest.unwrap_or_default(), document.session_id.as_str());
    let cwd = owned(&manifest["cwd"]);
    if document.agent == "lead" {
        let original = manifest["metadata"]["fork"]["forkedFromSessionId"].as_str();
        let copies_from = original.into_iter().map(|original| session_id(CLINE, original)).collect();
        return Ok(Head { cwd, copies_from, ..Head::new(CLINE, id) });
    }
    // Earlier versions give the root's id here, and the sub-agent's own only as the file's name.
    let name = paths::name(path);
    let (root, own) = id.split_once("__").unwrap_or((id, name.trim_end_matches(ENDING)));
    let parent = Some(session_id(CLINE, root));
    Ok(Head { cwd, parent, role: SessionRole::Subagent, ..Head::new(CLINE, &format!("{root}__{own}")) })
}

fn read(text: &str, path: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    Unreadable::if_newer(serde_json::from_str::<Versioned>(text)?.version, VERSION)?;
    let document: Document = serde_json::from_str(text)?;
    let mut talk = Talk::new(head_of(&document, path)?, out);
    if let Some(updated) = document.updated_at.as_deref().and_then(rfc3339) {
        out.set_extent(updated.0.unsigned_abs());
    }
    let messages: Vec<Message> = each::<Message>("messages", document.messages, out).into_iter().flatten().collect();
    let ends_task = |message: &Message| message.content.texts().iter().any(|text| text.starts_with(END_OF_TASK));
    let start = messages.iter().position(ends_task).map_or(0, |end| end + 1);

    // Whether this turn has had responses, and any of them its tokens.
    let (mut has_responses, mut has_tokens) = (false, false);
    for (index, message) in messages.iter().enumerate().skip(start) {
        let at = message.ts.and_then(time_of);
        let key = message.id.clone().unwrap_or_else(|| format!("{LOCAL_KEY}{}:{index}", document.session_id));
        if &*message.role == "assistant" {
            talk.author = out.author(message.model_info["id"].as_str(), None, document.origin["version"].as_str());
            let usage = message.metrics.map(Metrics::usage).unwrap_or_default();
            let is_total =
                has_responses && !has_tokens && message.metrics.is_some() && !message.content.has("tool_use");
            talk.response(at, &key, if is_total { Usage::default() } else { usage }, out);
            talk.assistant(at, &key, &message.content, |name| mcp::from_separated(name, "__"), out);
            if is_total {
                let mark = out.mark(at);
                out.total(talk.thread, mark, format!("{key}:total"), Covers::Turn, usage, talk.author.clone());
            }
            (has_responses, has_tokens) = (true, has_tokens || message.metrics.is_some());
            continue;
        }
        for block in message.content.of_kind("tool_result") {
            talk.result(at, block.tool_use_id.as_deref(), out, |asked| Some(ending(&asked.tool, block)));
        }
        let words = typed(message);
        if words.is_some() {
            (has_responses, has_tokens) = (false, false);
        }
        talk.user(at, &key, words.map(|words| (PromptKind::Typed, words)), &message.content, out);
    }
    Ok(())
}

/// Cline marks its own notices and summaries with a kind, or as standing for no prompt.
fn typed<'a>(message: &'a Message) -> Option<&'a str> {
    let is_persons = message.metadata["kind"].is_null() && message.metadata["userRunSpan"] != 0;
    let words = message.content.typed().filter(|_| is_persons)?;
    let after_notice = words.strip_prefix("<mode_notice>").and_then(|rest| rest.split_once("</mode_notice>"));
    after_notice.map_or(Some(words), |(_, rest)| typed_words(rest)).filter(|words| !words.starts_with(PLAN_APPROVED))
}

/// A built-in tool reports on each of its commands or files. The call has failed if one has, and that one is told.
fn ending(tool: &str, block: &Block) -> (Reply, String) {
    let (text, is_error) = (block.output(), block.is_error.unwrap_or(false));
    let reports = match serde_json::from_str::<Value>(&text).unwrap_or_default() {
        Value::Array(reports) => reports,
        report => vec![report],
    };
    let is_report = |report: &Value| report["success"].is_boolean() && report["query"].is_string();
    if reports.is_empty() || !reports.iter().all(is_report) {
        let error = reports.first().and_then(|report| report["error"].as_str()).filter(|_| is_error);
        return (Reply::flagged(is_error), error.map_or(text, str::to_owned));
    }
    let Some(failed) = reports.iter().find(|report| report["success"] == false) else {
        let output = reports.iter().filter_map(|report| report["result"].as_str()).join("\n");
        let reply = match tool {
            "run_commands" if LEFT_RUNNING.iter().any(|words| output.starts_with(words)) => {
                Reply::ended(Ending::Background)
            }
            "run_commands" => Reply::exited(0),
            _ => Reply::flagged(is_error),
        };
        return (reply, output);
    };
    let [error, output] = ["error", "result"].map(|name| failed[name].as_str().unwrap_or_default());
    match error.strip_prefix(EXITED).and_then(|code| code.parse::<i64>().ok()) {
        Some(code) => {
            let output = output.strip_prefix(&format!("[{error}]")).unwrap_or(output);
            (Reply { exit_code: Some(code), ..Reply::flagged(true) }, output.trim_start().to_owned())
        }
        None => (Reply::flagged(true), error.to_owned()),
    }
}
