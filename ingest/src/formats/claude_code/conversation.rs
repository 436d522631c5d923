//! The `assistant` and `user` rows.

use tracewheel_store::{ErrorClass, EventKind, MessageRole, SessionRole};

use super::handover;
use super::heads::subagent_of;
use super::place::Place;
use super::responses::{is_fast, state_iterations, usage};
use super::transcript::{Running, Transcript};
use super::user_text::{UserText, classify};
use super::wire::{Block, Detail, Message, Row};
use crate::evidence::{Call, Ending, Reply, Response};
use crate::formats::json::{Content, Str, parse};
use crate::meaning::{Fault, submits_plan};
use crate::read::{Collector, Reason};

const SHELLS: [&str; 2] = ["Bash", "PowerShell"];
/// The other tools whose results have details that are needed. The rest repeat whole files there.
const DETAILED: [&str; 4] = ["Task", "Agent", "WebFetch", "WebSearch"];
/// A signature is Base64 of the encrypted reasoning and of about this much else.
const SIGNATURE_HEADER_BYTES: usize = 200;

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
        let batch = self.responses.key(row, message, place);
        if !is_synthetic {
            let logged = message.usage.as_ref();
            let response = Response {
                usage: logged.map(usage).unwrap_or_default(),
                // Without a stop reason, the count is often the one from the start of the stream.
                is_output_final: message.stop_reason.is_some() && logged.is_some() && !self.is_stream,
                author: author.clone(),
                is_fast: logged.is_some_and(is_fast),
                ..Response::default()
            };
            let place = Place { key: batch.clone(), ..*place };
            logged.inspect(|logged| state_iterations(logged, &author, &place, out));
            self.responses.state(place, response, out);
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
                "thinking" if !text.is_empty() => out.message(thread, mark, key, MessageRole::Reasoning, text),
                "thinking" | "redacted_thinking" => {
                    let encoded = block.signature.map_or(0, |signature| signature.get().len());
                    out.hidden_reasoning(thread, mark, key, (encoded * 3 / 4).saturating_sub(SIGNATURE_HEADER_BYTES));
                }
                "tool_use" => {
                    let key = block.id.as_deref().map_or(key, str::to_owned);
                    let tool = block.name.as_deref().unwrap_or_default().to_owned();
                    self.running.insert(key.clone(), Running { tool: tool.clone(), since: None });
                    let call = Call {
                        tool,
                        batch: batch.clone(),
                        author: author.clone(),
                        cwd: self.cwd.clone(),
                        skips_approval: self.skips_approval,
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
            Content::Text(text) => return self.user_text(row, text, false, place, out),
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
            self.user_text(
                row,
                &texts.join("\n"),
                has_result,
                &Place { mark: out.mark(place.mark.at), key: place.key.clone(), ..*place },
                out,
            );
        }
    }

    fn user_text(&mut self, row: &Row, text: &str, has_result: bool, place: &Place, out: &mut Collector) {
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
            UserText::Notice => {
                handover::note_report(text, place, out);
                out.notice(thread, mark, key, text);
            }
            UserText::Prompt(kind, typed) if is_main && !is_injected && !has_result => {
                self.responses.seen(thread).prompts += 1;
                handover::note_prompt(&typed, place, out);
                out.prompt(thread, mark, key, kind, Some(&typed))
            }
            _ if !is_main && text == "Warmup" => out.head(thread).role = SessionRole::Warmup,
            UserText::Prompt(..) if !is_injected => out.message(thread, mark, key, MessageRole::User, text),
            _ => out.message(thread, mark, key, MessageRole::System, text),
        }
    }

    /// `row` is None where it holds several results, so that its fields cannot be told to one.
    fn result(&mut self, row: Option<&Row>, block: &Block, place: &Place, out: &mut Collector) {
        let Some(key) = block.id.as_deref() else {
            return out.skip(Reason::BadRecord, "a tool result has no `tool_use_id`");
        };
        self.responses.seen(place.thread).results += 1;
        let Running { tool, since } = self.running.remove(key).unwrap_or_default();
        let has_detail = SHELLS.contains(&&*tool) || DETAILED.contains(&&*tool);
        let detail =
            row.filter(|_| has_detail).and_then(|row| parse::<Detail>(row.tool_use_result)).unwrap_or_default();

        let text = block.content.text();
        let (mut reply, output) = read_result(&tool, &text, block.is_error == Some(true), row, &detail);
        let by_progress = place.mark.at.zip(since).map(|(end, start)| end.0 - start.0);
        let in_seconds = parse::<f64>(detail.duration_seconds).map(|seconds| (seconds * 1000.0) as i64);
        reply.duration_ms =
            by_progress.or(detail.duration_ms.count()).or(in_seconds).filter(|ms| u32::try_from(*ms).is_ok());
        reply.spawned_calls = detail.total_tool_use_count.count().and_then(|calls| calls.try_into().ok());
        let head = out.head(place.thread);
        reply.spawned = detail.agent_id.map(|agent| subagent_of(head, &agent).id);

        if block.is_error == Some(true) && submits_plan(&tool) {
            handover::note_refused_plan(place, out);
        }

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
    } else if matches!(tool, "Task" | "Agent") && text.starts_with("Spawned successfully") {
        // A teammate goes on by itself, and its log is not named by the id that it is given here.
        reply.ending = Ending::Background;
    } else if is_shell && detail.return_code_interpretation.is_none() {
        reply.exit_code = Some(0);
    }
    (reply, output)
}

/// Reads a result that another format has kept. `detail` is the JSON of its `toolUseResult`.
pub(crate) fn converted_result<'a>(
    tool: &str,
    text: &'a str,
    is_error: bool,
    detail: Option<&str>,
) -> (Reply, &'a str) {
    let detail = detail.filter(|_| SHELLS.contains(&tool)).and_then(|detail| serde_json::from_str(detail).ok());
    read_result(tool, text, is_error, None, &detail.unwrap_or_default())
}

/// The code and the output of a failed command. Versions before 2.0 give no code.
pub(crate) fn exit_code(text: &str) -> Option<(i64, &str)> {
    let rest = text.strip_prefix("Error: ").unwrap_or(text).strip_prefix("Exit code ")?;
    let (code, output) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((code.trim().parse().ok()?, output))
}
