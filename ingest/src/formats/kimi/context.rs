//! Kimi CLI's context files: chat messages without times, between notes of the context's size. The sessions of its
//! first months have no other log.

use std::borrow::Cow;

use serde::Deserialize;
use tracewheel_store::{Channel, EventKind};

use super::place::{CLI_AGENT, Place};
use super::talk::Talk;
use super::wire::{Function, Returned, Words};
use crate::evidence::{Head, LOCAL_KEY, PromptKind, Usage};
use crate::formats::holds::{Holds, Times};
use crate::formats::json::{Content, Parts, Raw, Str, parse};
use crate::formats::reported::Reported;
use crate::formats::{Adapter, Format, LineAdapter, Shows, Unreadable};
use crate::read::Collector;

const COMPACTED: &str = "<system>Previous context has been compacted";
/// The file that is in use comes after all that were replaced.
const LAST_ROTATION: u32 = 1 << 16;

pub(super) static CONTEXT: Format = Format {
    name: "Kimi CLI context",
    channel: Channel::Transcript,
    shows: Shows { compactions: true, ..Shows::CALLS },
    holds: Holds {
        model: false,
        times: Times::Never,
        ..Holds::real("Cache counts, interrupts, the turn of a sub-agent. It counts only without a `wire.jsonl`")
    },
    recognises: |shape, _| shape.is("role", &["_checkpoint", "_usage", "_system_prompt"]),
    adapter: Adapter::Lines(|path| Box::new(Log { place: Place::of(path), talk: None, at: Progress::default() })),
};

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Row<'a> {
    role: Str<'a>,
    content: Raw<'a>,
    tool_calls: Option<Vec<Asked<'a>>>,
    tool_call_id: Option<Str<'a>>,
    #[serde(default)]
    id: Reported,
    #[serde(default)]
    token_count: Reported,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Asked<'a> {
    id: Str<'a>,
    function: Function<'a>,
}

#[derive(Clone)]
struct Log {
    place: Place,
    talk: Option<Talk>,
    at: Progress,
}

#[derive(Clone, Default)]
struct Progress {
    checkpoint: Option<i64>,
    /// The context's size by the latest note.
    size: Option<i64>,
    /// The context's size, if it was noted on the line before. It is then the input of a response that follows.
    noted: Option<i64>,
    /// The input of the response on the line before. A note that follows adds its output.
    input: Option<i64>,
    /// A compaction repeats the last messages after its summary.
    is_repeating: bool,
}

impl LineAdapter for Log {
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        Some(Box::new(self.clone()))
    }

    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        let (place, at) = (&self.place, &mut self.at);
        let (noted, input) = (at.noted.take(), at.input.take());
        let row: Row = serde_json::from_str(line)?;
        let talk = self.talk.get_or_insert_with(|| {
            out.restart_marks(place.rotation.unwrap_or(LAST_ROTATION).min(LAST_ROTATION));
            let head = Head { cwd: place.listed_folder(out), ..place.head(CLI_AGENT, place.subagent.as_deref()) };
            Talk::open(head, out)
        });
        // A rewind copies the lines before it to a new file, where they must get the same keys.
        let before = format!("{:?} {:?}", at.checkpoint, at.size);
        let key = || format!("{LOCAL_KEY}{:016x}", crate::hash_all([before.as_str(), line]));
        match &*row.role {
            "_checkpoint" => (at.checkpoint, at.is_repeating) = (row.id.count(), false),
            "_usage" => {
                at.size = row.token_count.count();
                let output = at.size.zip(input).map(|(size, input)| size - input).filter(|output| *output >= 0);
                match output {
                    Some(_) => talk.respond(None, Usage { input, output, ..Usage::default() }, out),
                    None => at.noted = at.size.filter(|size| *size > 0),
                }
            }
            "_system_prompt" | "system" => {}
            "user" | "assistant" | "tool" if at.is_repeating => {}
            role @ ("user" | "assistant") => {
                let said = parse::<Parts>(row.content).unwrap_or_default();
                if said.text().starts_with(COMPACTED) {
                    at.is_repeating = true;
                    talk.begin(key());
                    talk.event(None, EventKind::Compaction, None, out);
                } else if role == "user" {
                    talk.user(None, key(), Some(PromptKind::Typed), &said, out);
                } else {
                    at.input = noted;
                    talk.begin(key());
                    talk.respond(None, Usage { input: noted, ..Usage::default() }, out);
                    assistant(&row, talk, out);
                }
            }
            "tool" => result(&row, talk, out),
            role => return Err(Unreadable::UnknownType(role.to_owned())),
        }
        Ok(())
    }
}

fn assistant(row: &Row, talk: &mut Talk, out: &mut Collector) {
    match parse::<Content<Words>>(row.content).unwrap_or_default() {
        Content::Text(text) => talk.say(None, None, Some(&*text), out),
        Content::Blocks(parts) => {
            parts.iter().for_each(|part| talk.say(None, part.think.as_deref(), part.text.as_deref(), out));
        }
    }
    for call in row.tool_calls.iter().flatten() {
        talk.call(None, &call.id, &call.function.name, call.function.arguments.as_deref(), out);
    }
}

/// The agent's own words come first, in an element.
fn result(row: &Row, talk: &mut Talk, out: &mut Collector) {
    let said = parse::<Parts>(row.content).unwrap_or_default();
    let text = said.text();
    let (message, output) =
        text.strip_prefix("<system>").and_then(|rest| rest.split_once("</system>")).unwrap_or(("", &*text));
    let error = message.strip_prefix("ERROR: ");
    let returned = Returned {
        is_error: Some(error.is_some()),
        message: Some(Str(Cow::Borrowed(error.unwrap_or(message)))),
        output: Content::Text(Cow::Borrowed(output.strip_prefix('\n').unwrap_or(output))),
        display: None,
    };
    out.drop_images(said.images());
    talk.result(None, row.tool_call_id.as_deref().unwrap_or_default(), &returned, None, out);
}
