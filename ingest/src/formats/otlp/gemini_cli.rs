//! Gemini CLI's log events. Its `gen_ai.*` events repeat them, and its `service.version` is Node's.

use tracewheel_store::{ErrorClass, EventKind, SessionRole};

use super::event::{Event, child_head, main_head};
use super::item::Item;
use crate::evidence::{Call, Ending, Head, PromptKind, Reply, Usage, session_id};
use crate::formats::{Unreadable, mcp};
use crate::meaning::Fault;
use crate::read::Collector;

const AGENT: &str = "gemini-cli";

/// The values of `error_type` that name a fault.
const FAULTS: [(&str, Fault); 8] = [
    ("invalid_tool_params", Fault::Failed(ErrorClass::BadArguments)),
    ("tool_not_registered", Fault::Failed(ErrorClass::UnknownTool)),
    ("edit_no_occurrence_found", Fault::Failed(ErrorClass::EditMismatch)),
    ("edit_expected_occurrence_mismatch", Fault::Failed(ErrorClass::EditMismatch)),
    ("edit_no_change", Fault::Failed(ErrorClass::EditMismatch)),
    ("file_not_found", Fault::Failed(ErrorClass::NotFound)),
    ("mcp_tool_error", Fault::Failed(ErrorClass::ServiceError)),
    ("policy_violation", Fault::Denied),
];

pub(super) fn is_sender(item: &Item) -> bool {
    item.service() == AGENT || &*item.scope == AGENT || item.event_name().starts_with("gemini_cli.")
}

pub(super) fn read(item: &Item, out: &mut Collector) -> Result<(), Unreadable> {
    let event = |out: &mut Collector| head(item).map(|head| Event::new(item, head, out));
    match item.event_name().strip_prefix("gemini_cli.").filter(|_| !item.is_span) {
        Some("user_prompt") => {
            let event = event(out)?;
            out.prompt(event.thread, event.end, event.key.clone(), PromptKind::Typed, event.prompt_text());
        }
        Some("api_response") => event(out)?.respond(usage(item), None, out),
        Some("api_error") => event(out)?.happened(EventKind::ApiError, "status_code", out),
        Some("chat_compression") => event(out)?.happened(EventKind::Compaction, "trigger", out),
        Some("tool_call") => call(&event(out)?, out),
        _ => {}
    }
    Ok(())
}

fn head(item: &Item) -> Result<Head, Unreadable> {
    let main = main_head(item, AGENT, "session.id")?;
    // A sub-agent's prompts are `<its id>#<n>`, and a person's `<session>########<n>`.
    let prompt = item.attributes.word(&["prompt_id"]).and_then(|prompt| prompt.rsplit_once('#'));
    let agent = prompt.map(|(agent, _)| agent).filter(|agent| !agent.ends_with('#'));
    Ok(match (agent, item.attributes.word(&["role"])) {
        (_, Some("utility_compressor")) => child_head(main, "compaction", SessionRole::Compaction),
        (_, Some(role)) if role.starts_with("utility_") => child_head(main, "helper", SessionRole::Warmup),
        (Some(agent), _) => Head { id: session_id(AGENT, agent), ..child_head(main, agent, SessionRole::Subagent) },
        _ => main,
    })
}

/// As in its session files, thoughts are apart from the output, and what server-side tools added from the input.
fn usage(item: &Item) -> Usage {
    let count = |name| item.attributes.count(&[name]);
    let reasoning = count("thoughts_token_count");
    Usage {
        input: count("input_token_count").map(|prompt| prompt + count("tool_token_count").unwrap_or(0)),
        cache_read: count("cached_content_token_count"),
        output: count("output_token_count").map(|output| output + reasoning.unwrap_or(0)),
        reasoning,
        ..Usage::default()
    }
}

fn call(event: &Event, out: &mut Collector) {
    let attributes = &event.item.attributes;
    let name = attributes.word(&["function_name"]).unwrap_or_default();
    let tool = match attributes.word(&["mcp_server_name"]) {
        Some(server) => mcp::name(server, name.strip_prefix(&format!("mcp_{server}_")).unwrap_or(name)),
        None => name.to_owned(),
    };
    let (arguments, metadata) = (attributes.word(&["function_args"]), attributes.structure(&["metadata"]));

    let mut reply = attributes.flag("success").map(|succeeded| Reply::flagged(!succeeded)).unwrap_or_default();
    let fault = FAULTS.iter().find(|(name, _)| attributes.word(&["error_type"]) == Some(name));
    if attributes.word(&["decision"]) == Some("reject") {
        reply.ending = Ending::Fault(Fault::Denied);
    } else if let Some((_, fault)) = fault {
        reply.ending = Ending::Fault(*fault);
    } else if name == "run_shell_command" && reply.ending == Ending::Done {
        // A command is a success whatever its exit code. One that is not 0 is logged, but only along with the arguments.
        match (metadata["exitCode"].as_i64(), arguments) {
            (None, None) => reply.ending = Ending::Unknown,
            _ if attributes.structure(&["function_args"])["is_background"] == true => reply.ending = Ending::Background,
            (code, _) => reply.exit_code = code.or(Some(0)),
        }
    }
    reply.duration_ms = event.duration_ms;
    reply.spawned = metadata["agentId"].as_str().map(|agent| session_id(AGENT, agent));
    out.call(event.thread, event.start, event.key.clone(), Call { tool, ..Call::default() }, arguments);
    out.reply(event.thread, event.end, event.key.clone(), reply, attributes.word(&["error"]));
}
