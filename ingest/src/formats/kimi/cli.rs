//! Kimi CLI's `wire.jsonl`: a stream of events, with those of its sub-agents wrapped among them.

use tracewheel_store::Channel;

use super::place::{CLI_AGENT, Place};
use super::run::{Approvals, Run};
use super::talk::Talk;
use super::wire::{Line, check_version};
use crate::HashMap;
use crate::evidence::Head;
use crate::formats::holds::Holds;
use crate::formats::json::{Shape, time_of};
use crate::formats::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::read::Collector;

pub(super) static WIRE: Format = Format {
    name: "Kimi CLI wire.jsonl",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds {
        model: false,
        ..Holds::real(
            "Version, branch; the tokens of compactions; which tools are MCP; the project, without `kimi.json`. \
            A crash looks like an interrupt",
        )
    },
    recognises: |shape, _| {
        let is_header = shape.is("type", &["metadata"]) && shape.has("protocol_version") && !shape.has("created_at");
        let is_event = |message: Shape| message.has("type") && message.has("payload");
        is_header || (!shape.is_array && shape.has("timestamp") && shape.get::<Shape>("message").is_some_and(is_event))
    },
    adapter: Adapter::Lines(|path| {
        let (subagents, approvals) = (HashMap::default(), Approvals::default());
        Box::new(Log { place: Place::of(path), own: None, subagents, approvals })
    }),
};

#[derive(Clone)]
struct Log {
    place: Place,
    own: Option<Run>,
    subagents: HashMap<String, Run>,
    /// A sub-agent's approvals are not wrapped.
    approvals: Approvals,
}

fn open(place: &Place, subagent: Option<&str>, cwd: Option<String>, out: &mut Collector) -> Run {
    let mut head = Head { cwd, ..place.head(CLI_AGENT, subagent) };
    // A fork repeats a sub-agent's events, and the sub-agent's own log gives them slightly other times.
    head.copies_from.extend(subagent.map(|name| format!("{CLI_AGENT}:sub-agent:{name}")));
    Run::new(Talk::open(head, out), subagent)
}

impl LineAdapter for Log {
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        Some(Box::new(self.clone()))
    }

    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let line: Line = serde_json::from_str(line)?;
        let Some(message) = &line.message else {
            let version = line.protocol_version.ok_or_else(|| Unreadable::missing("message"))?;
            return check_version(Some(&*version));
        };
        let at = line.timestamp.and_then(|seconds| time_of((seconds * 1e3) as i64));
        let place = &self.place;
        let own = self.own.get_or_insert_with(|| {
            let cwd = place.listed_folder(out);
            open(place, place.subagent.as_deref(), cwd, out)
        });
        if &*message.kind != "SubagentEvent" {
            return own.event(message, at, &mut self.approvals, out);
        }

        let wrapper = message.payload()?;
        let spawner = wrapper.parent_tool_call_id.as_deref().and_then(|id| own.talk.key_of(id));
        // Early versions know a sub-agent only by the call that started it.
        let Some((name, event)) = wrapper.agent_id.as_deref().or(spawner).zip(wrapper.event.as_ref()) else {
            return Err(Unreadable::Bad("a sub-agent's event is empty, or belongs to no call before it".into()));
        };
        let run = self.subagents.entry(name.to_owned()).or_insert_with(|| {
            let cwd = out.head(own.talk.thread).cwd.clone();
            let run = open(place, Some(name), cwd, out);
            out.head(run.talk.thread).spawned_by = spawner.map(str::to_owned);
            run
        });
        run.event(event, at, &mut self.approvals, out)
    }
}
