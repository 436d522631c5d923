//! The `assistant` and `user` rows.

use tracewheel_store::{ErrorClass, EventKind, MessageRole, SessionRole};

use super::user_text::{UserText, classify};
use super::wire::{self, Block, Detail, Message, Row};
use super::{Transcript, subagent_id};
use crate::evidence::{Call, Ending, LOCAL_KEY, Mark, Reply, Response, Usage};
use crate::formats::json::{Content, Str, count, parse};
use crate::meaning::Fault;
use crate::read::{Collector, Reason, Thread};

const SHELLS: [&str; 2] = ["Bash", "PowerShell"];

/// Where a row's records go.
pub(super) struct Place {
    pub(super) thread: Thread,
    pub(super) mark: Mark,
    pub(super) key: String,
}

impl Place {
    pub(super) fn new(row: &Row, thread: Thread, mark: Mark, out: &mut Collector) -> Self {
        let made_up = || format!("{LOCAL_KEY}{}:{}", out.head(thread).id, mark.position);
        Self { thread, mark, key: row.uuid.as_deref().map_or_else(made_up, str::to_owned) }
    }

    pub(super) fn event(&self, kind: EventKind, detail: Option<&str>, out: &mut Collector) {
        out.event(self.thread, self.mark, self.key.clone(), kind, detail);
    }

    pub(super) fn api_error(&self, row: &Row, out: &mut Collector) {
        let status = row.api_error_status.or_else(|| parse::<Detail>(row.error)?.status);
        self.event(EventKind::ApiError, parse::<u16>(status).map(|status| status.to_string()).as_deref(), out);
    }

    /// The mark and key of one block. A row's blocks keep their order.
    fn block(&self, index: usize, out: &mut Collector) -> (Mark, String) {
        (out.mark(self.mark.at), format!("{}:{index}", self.key))
    }
}

impl Transcript {
    /// One response is written as one row per block, and each row repeats the usage so far.
    pub(super) fn assistant(&mut self, row: &Row, message: &Message, place: &Place, out: &mut Collector) {
        let is_synthetic = message.model.as_deref() == Some("<synthetic>");
        if is_synthetic {
            if row.is_api_error_message != Some(true) && row.error.is_none() {
                return;
            }
            // No model gave it, but the user sees it as the answer, so its text is kept and makes a turn.
            place.api_error(row, out);
        }
        let thread = place.thread;
        let effort = parse::<Str>(row.effort);
        let author = out.author(message.model.as_deref(), effort.as_deref(), self.version.as_deref());
        let batch = message.id.as_deref().or(row.request_id.as_deref()).unwrap_or(&place.key);
        let response = Response {
            usage: message.usage.as_ref().map(usage).unwrap_or_default(),
            // Without a stop reason, the count is often the one from the start of the stream.
            is_output_final: message.stop_reason.is_some() && message.usage.is_some() && !self.is_stream,
            author: author.clone(),
            batch: None,
        };
        if !is_synthetic {
            out.response(thread, place.mark, batch.to_owned(), response);
        }

        let blocks = match &message.content {
            Content::Text(text) => {
                return out.message(thread, place.mark, place.key.clone(), MessageRole::Assistant, text);
            }
            Content::Blocks(blocks) => blocks,
        };
        for (index, block) in blocks.iter().enumerate() {
            let (mark, key) = place.block(index, out);
            let text = block.text.as_deref().unwrap_or_default();
            match &*block.kind {
                "text" => out.message(thread, mark, key, MessageRole::Assistant, text),
                "thinking" => out.message(thread, mark, key, MessageRole::Reasoning, text),
                "tool_use" => {
                    let key = block.id.as_deref().map_or(key, str::to_owned);
                    let tool = block.name.as_deref().unwrap_or_default().to_owned();
                    self.tools.insert(key.clone(), tool.clone());
                    let call = Call {
                        tool,
                        batch: batch.to_owned(),
                        author: author.clone(),
                        cwd: self.cwd.clone(),
                        ..Call::default()
                    };
                    out.call(thread, mark, key, call, block.input.map(|input| input.get()));
                }
                _ => {}
            }
        }
    }

    pub(super) fn user(&mut self, row: &Row, message: &Message, place: &Place, out: &mut Collector) {
        let blocks = match &message.content {
            Content::Text(text) => return user_text(row, text, false, place, out),
            Content::Blocks(blocks) => blocks,
        };
        let results = blocks.iter().filter(|block| &*block.kind == "tool_result");
        let is_only_result = results.clone().count() == 1;
        let mut has_result = false;
        for block in results {
            self.result(is_only_result.then_some(row), block, place, out);
            has_result = true;
        }
        let images = blocks.iter().filter(|block| matches!(&*block.kind, "image" | "document")).count();
        out.drop_images(images);
        let mut texts: Vec<&str> = blocks.iter().filter_map(|block| block.text.as_deref()).collect();
        if texts.is_empty() && images > 0 {
            texts.push("[image]");
        }
        if !texts.is_empty() {
            user_text(
                row,
                &texts.join("\n"),
                has_result,
                &Place { mark: out.mark(place.mark.at), key: place.key.clone(), ..*place },
                out,
            );
        }
    }

    /// `row` is None where it holds several results, so that its fields cannot be told to one.
    fn result(&mut self, row: Option<&Row>, block: &Block, place: &Place, out: &mut Collector) {
        let Some(key) = block.id.as_deref() else {
            return out.skip(Reason::BadRecord, "a tool result has no `tool_use_id`");
        };
        let tool = self.tools.remove(key).unwrap_or_default();
        // These are the only results whose details are needed. Others repeat whole files.
        let has_detail = SHELLS.contains(&&*tool) || matches!(&*tool, "Task" | "Agent");
        let detail =
            row.filter(|_| has_detail).and_then(|row| parse::<Detail>(row.tool_use_result)).unwrap_or_default();

        let text = block.content.text();
        let (mut reply, output) = read_result(&tool, &text, block.is_error == Some(true), row, &detail);
        let head = out.head(place.thread);
        reply.spawned = detail.agent_id.map(|agent| subagent_id(head.parent.as_ref().unwrap_or(&head.id), &agent));

        let images = block.content.images();
        out.drop_images(images);
        // All images would otherwise look like the same empty result.
        let output = Some(output).filter(|output| images == 0 || !output.is_empty());
        out.reply(place.thread, place.mark, key.to_owned(), reply, output);
    }
}

/// How a call ended, and its output without the agent's wrapping.
fn read_result<'a>(tool: &str, text: &'a str, is_error: bool, row: Option<&Row>, detail: &Detail) -> (Reply, &'a str) {
    let is_shell = SHELLS.contains(&tool);
    let text = text.strip_prefix("<tool_use_error>").map_or(text, |rest| rest.trim_end_matches("</tool_use_error>"));
    let mut reply = Reply::flagged(is_error);
    let is_silent = matches!(text, "(Bash completed with no output)" | "(PowerShell completed with no output)");
    let mut output = if is_silent { "" } else { text };
    if reply.ending == Ending::Error {
        if let Some((code, rest)) = exit_code(text) {
            (reply.exit_code, output) = (Some(code), rest);
        } else if row.is_some_and(|row| row.tool_denial_kind.is_some()) {
            reply.ending = Ending::Fault(Fault::Denied);
        } else if row.is_some_and(|row| row.tool_input_invalid == Some(true)) {
            reply.ending = Ending::Fault(Fault::Failed(ErrorClass::BadArguments));
        }
    } else if detail.interrupted == Some(true) {
        reply.ending = Ending::Fault(Fault::Cancelled);
    } else if detail.background_task_id.is_some() || (is_shell && text.starts_with("Command running in background")) {
        reply.ending = Ending::Background;
    } else if is_shell && detail.return_code_interpretation.is_none() {
        reply.exit_code = Some(0);
    }
    (reply, output)
}

/// The same for a result that another format has kept, with the JSON of its `toolUseResult`.
pub(crate) fn converted_result<'a>(
    tool: &str,
    text: &'a str,
    is_error: bool,
    detail: Option<&str>,
) -> (Reply, &'a str) {
    let detail = detail.filter(|_| SHELLS.contains(&tool)).and_then(|detail| serde_json::from_str(detail).ok());
    read_result(tool, text, is_error, None, &detail.unwrap_or_default())
}

fn usage(logged: &wire::Usage) -> Usage {
    let (cache_read, cache_write) = (count(logged.cache_read_input_tokens), count(logged.cache_creation_input_tokens));
    Usage {
        input: count(logged.input_tokens).map(|uncached| uncached + cache_read.unwrap_or(0) + cache_write.unwrap_or(0)),
        cache_read,
        cache_write,
        cache_write_1h: logged.cache_creation.as_ref().and_then(|detail| count(detail.ephemeral_1h_input_tokens)),
        output: count(logged.output_tokens),
        reasoning: logged.output_tokens_details.as_ref().and_then(|detail| count(detail.thinking_tokens)),
    }
}

/// The code and the output of a failed command. Versions before 2.0 give no code.
pub(crate) fn exit_code(text: &str) -> Option<(i64, &str)> {
    let rest = text.strip_prefix("Error: ").unwrap_or(text).strip_prefix("Exit code ")?;
    let (code, output) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((code.trim().parse().ok()?, output))
}

fn user_text(row: &Row, text: &str, has_result: bool, place: &Place, out: &mut Collector) {
    let (thread, mark, key) = (place.thread, place.mark, place.key.clone());
    let is_main = out.head(thread).parent.is_none();
    let origin = parse::<Detail>(row.origin).and_then(|origin| origin.kind);
    let is_injected = [row.is_meta, row.is_compact_summary, row.is_synthetic].contains(&Some(true))
        || parse::<Str>(row.prompt_source).as_deref() == Some("system")
        || origin.is_some_and(|kind| &*kind != "human");
    match classify(text) {
        UserText::Interrupt { is_refusal } if is_main => {
            place.event(EventKind::Interrupt, is_refusal.then_some("refusal"), out)
        }
        UserText::Skill(name) => {
            out.skill_load(thread, mark, key.clone(), name, text);
            out.message(thread, mark, key, MessageRole::System, text);
        }
        UserText::Notice => out.notice(thread, mark, key, text),
        UserText::Prompt(kind, typed) if is_main && !is_injected && !has_result => {
            out.prompt(thread, mark, key, kind, Some(&typed))
        }
        _ if !is_main && text == "Warmup" => out.head(thread).role = SessionRole::Warmup,
        UserText::Prompt(..) if !is_injected => out.message(thread, mark, key, MessageRole::User, text),
        _ => out.message(thread, mark, key, MessageRole::System, text),
    }
}
