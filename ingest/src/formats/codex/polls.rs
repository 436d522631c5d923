//! Commands that outlast their call, and the polls that report on them.

use serde_json::Value;
use tracewheel_store::Time;

use super::output::Output;
use crate::evidence::{Ending, Mark, Reply};
use crate::meaning::Fault;
use crate::read::{Collector, Thread};

/// More of a long-running command's output than is ever kept.
const HELD_OUTPUT_BYTES: usize = 1 << 20;

/// A `write_stdin`.
#[derive(Clone)]
pub(super) struct Poll {
    process: String,
    /// Whether it sends something, which makes it a call of its own.
    pub(super) is_input: bool,
    is_interrupt: bool,
}

#[derive(Clone)]
pub(super) struct Running {
    pub(super) key: String,
    pub(super) process: Option<String>,
    /// A script need not print the process's id, so it is also known by its command.
    pub(super) command: Option<String>,
    pub(super) output: String,
    pub(super) mark: Mark,
    /// When it began to run, where that was well after it was asked for.
    pub(super) began: Option<Time>,
}

impl Poll {
    pub(super) fn of(arguments: &Value) -> Option<Self> {
        let sent = arguments["chars"].as_str().unwrap_or_default();
        Some(Self {
            process: id_text(arguments.get("session_id")?),
            is_input: !sent.is_empty(),
            is_interrupt: sent == "\u{3}",
        })
    }

    /// Adds its output to the command that it polls, and states that command's result if it has ended.
    pub(super) fn answered(
        &self,
        commands: &mut Vec<Running>,
        thread: Thread,
        output: Output,
        mark: Mark,
        out: &mut Collector,
    ) {
        let Some(index) = commands.iter().rposition(|running| running.process.as_ref() == Some(&self.process)) else {
            return;
        };
        let held = &mut commands[index].output;
        held.push_str(&output.text);
        if held.len() > HELD_OUTPUT_BYTES {
            held.drain(
                held.floor_char_boundary(HELD_OUTPUT_BYTES / 4)
                    ..held.floor_char_boundary(held.len() - HELD_OUTPUT_BYTES / 4),
            );
        }
        if output.reply.exit_code.is_some() {
            let running = commands.remove(index);
            let ending = if self.is_interrupt { Ending::Fault(Fault::Cancelled) } else { Ending::Done };
            let duration_ms = running.began.zip(mark.at).map(|(began, at)| at.0 - began.0).filter(|ran| *ran >= 0);
            out.reply(thread, mark, running.key, Reply { ending, duration_ms, ..output.reply }, Some(&running.output));
        }
    }
}

pub(super) fn id_text(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}
