//! States a thread's messages. Each is keyed by its number, which with its time is how a fork's copy is known.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value;
use tracewheel_store::{EventKind, Time};
use url::Url;

use super::wire::{Counts, Document, Message};
use crate::HashMap;
use crate::evidence::{Ending, Head, LOCAL_KEY, PromptKind, Reply, session_id};
use crate::formats::Unreadable;
use crate::formats::json::{parse, rfc3339, time_of};
use crate::formats::loose::{list, owned};
use crate::formats::message_blocks::{Asked, Talk, each};
use crate::meaning::Fault;
use crate::read::Collector;

pub(super) const AGENT: &str = "amp";
/// Each of these runs a model of its own.
pub(super) const SUBAGENTS: [&str; 5] = ["Task", "oracle", "librarian", "finder", "codebase_search_agent"];

fn head_of(document: &Document) -> Head {
    let (tree, platform) = (&document.env["initial"]["trees"][0], &document.env["initial"]["platform"]);
    Head {
        cwd: tree["uri"].as_str().and_then(folder_of),
        repository: owned(&tree["repository"]["url"]),
        branch: tree["repository"]["ref"].as_str().and_then(|name| name.strip_prefix("refs/heads/")).map(str::to_owned),
        commit: owned(&tree["repository"]["sha"]),
        agent_version: owned(&platform["clientVersion"]),
        started_at: document.created.and_then(time_of),
        ..Head::new(AGENT, &document.id)
    }
}

/// The path is decoded as a query would be, since `Url::to_file_path` gives another answer on each system.
fn folder_of(uri: &str) -> Option<String> {
    let query = Url::parse(uri).ok()?.path().replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    url::form_urlencoded::parse(query.as_bytes()).next().map(|(path, _)| path.into_owned())
}

pub(super) fn read(text: &str, _: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let document: Document = serde_json::from_str(text)?;
    let mut talk = Talk::new(head_of(&document), out);
    out.set_extent(document.v.unwrap_or(document.messages.len() as u64));
    // The ledger repeats the usage. It is read only for the model and time that early threads have nowhere else.
    let events =
        list(&document.usage_ledger["events"]).iter().filter(|event| event["operationType"] != "title-generation");
    let ledger: HashMap<u64, &Value> =
        events.filter_map(|event| Some((event["toMessageId"].as_u64()?, event))).collect();
    let tools_ended: HashMap<u64, Time> = list(&document.meta["traces"])
        .iter()
        .filter(|trace| trace["name"] == "tools")
        .filter_map(|trace| Some((trace["context"]["messageId"].as_u64()?, rfc3339(trace["endTime"].as_str()?)?)))
        .collect();

    let mut results_at = None;
    for (index, message) in each::<Message>("messages", document.messages, out).into_iter().enumerate() {
        let Some(message) = message else { continue };
        let number = message.message_id.as_u64().unwrap_or(index as u64);
        match &*message.role {
            // Its time and usage are not yet final.
            "assistant" if message.state["type"] == "streaming" => {}
            "assistant" => {
                response(&mut talk, &message, number, ledger.get(&number).copied(), out);
                results_at = tools_ended.get(&number).copied();
            }
            "user" => user(&talk, &message, number, results_at, out),
            "info" => {
                let key = format!("{LOCAL_KEY}{number}");
                if message.content.has("summary") {
                    let mark = out.mark(None);
                    out.event(talk.thread, mark, key.clone(), EventKind::Compaction, None);
                }
                talk.user(None, &key, None, &message.content, out);
            }
            role => out.skip_unreadable(&Unreadable::UnknownType(role.to_owned())),
        }
    }
    Ok(())
}

fn response(talk: &mut Talk, message: &Message, number: u64, event: Option<&Value>, out: &mut Collector) {
    let (counts, key) = (message.usage.as_ref(), number.to_string());
    let in_ledger = |name: &str| event.and_then(|event| event[name].as_str());
    let at = counts.and_then(|counts| counts.timestamp.as_deref()).or(in_ledger("timestamp")).and_then(rfc3339);
    // A response that was cut short has no usage, and so names no model.
    let model = counts.and_then(|counts| counts.model.as_deref()).or(in_ledger("model"));
    talk.author = out.author(model.or(talk.author.model.as_deref()), None, None);
    talk.response(at, &key, counts.map(Counts::usage).unwrap_or_default(), out);
    talk.assistant(at, &key, &message.content, str::to_owned, out);
    let kind = match message.state["type"].as_str() {
        Some("cancelled") => EventKind::Interrupt,
        Some("error") => EventKind::ApiError,
        _ => return,
    };
    let mark = out.mark(at);
    out.event(talk.thread, mark, key, kind, None);
}

fn user(talk: &Talk, message: &Message, number: u64, results_at: Option<Time>, out: &mut Collector) {
    let (session, mut is_stopped) = (out.head(talk.thread).id.clone(), false);
    for block in message.content.of_kind("tool_result") {
        let run: Value = parse(block.content).unwrap_or_default();
        is_stopped |= run["status"] == "cancelled";
        talk.result(results_at, block.tool_use_id.as_deref(), out, |asked| ending(&session, asked, &run));
    }
    if is_stopped {
        // It has the key of the response's own interrupt, so that one stop counts once.
        let mark = out.mark(None);
        out.event(talk.thread, mark, talk.batch.clone(), EventKind::Interrupt, None);
    }
    let words = message.content.typed();
    // A script can begin several threads in one millisecond, and each with the number 0.
    let key = format!("{number}-{:x}", crate::hash(words.unwrap_or_default()));
    let at = message.meta["sentAt"].as_i64().and_then(time_of);
    talk.user(at, &key, words.map(|words| (PromptKind::Typed, words)), &message.content, out);
}

/// None for a call that is still running, or waits for approval.
fn ending(session: &str, asked: &Asked, run: &Value) -> Option<(Reply, String)> {
    let (result, error) = (&run["result"], &run["error"]);
    let (mut reply, output) = match run["status"].as_str()? {
        "done" => (Reply { exit_code: result["exitCode"].as_i64(), ..Reply::flagged(false) }, output(result)),
        "error" => (Reply::flagged(true), output(error.get("message").unwrap_or(error))),
        "cancelled" => (Reply::ended(Ending::Fault(Fault::Cancelled)), String::new()),
        "rejected-by-user" => return Some((Reply::ended(Ending::Fault(Fault::Denied)), output(&run["reason"]))),
        _ => return None,
    };
    if SUBAGENTS.contains(&&*asked.tool) {
        reply.spawned = Some(session_id(session, &asked.key));
    }
    Some((reply, output))
}

pub(super) fn output(result: &Value) -> String {
    let inner = ["output", "content", "diff"].iter().find_map(|name| result.get(name));
    match inner.unwrap_or(result) {
        _ if result["isImage"] == true => "[image]".to_owned(),
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(lines) if lines.iter().all(Value::is_string) => lines.iter().filter_map(Value::as_str).join("\n"),
        other => other.to_string(),
    }
}
