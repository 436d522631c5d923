//! Plain chat `messages` in OpenAI's or Anthropic's style: a bare list, an object around one, a list
//! of such objects, or any of these on each line. The results of tau-bench and tau2-bench are among them.

mod conversation;
mod message;
mod records;
mod tau;
#[cfg(test)]
mod tests;

use serde_json::value::RawValue;
use tracewheel_store::Channel;

use self::conversation::{Conversation, MESSAGES};
use super::agent::Agent;
use super::holds::{Holds, Times};
use super::json::Shape;
use super::{Adapter, Format, Shows, Unreadable};
use crate::read::Collector;

pub(super) static DECLARED: Agent = Agent::of(&[&CHAT]);

/// Other formats have `messages` too, so this one is tried last.
static CHAT: Format = Format {
    name: "chat messages",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds {
        times: Times::Partly,
        ..Holds::real(
            "Interrupts, sub-agents, and the tokens, model or times that a file leaves out: tau-bench has none of \
            them. Without an error flag, the failure rate is a lower bound",
        )
    },
    recognises: |shape, _| {
        let list = |name: &&str| Shape::of(shape.get::<&RawValue>(name)?.get());
        (shape.is_array && is_message(shape))
            || MESSAGES.iter().filter_map(list).any(|list| list.is_array && is_message(&list))
            || is_tau(shape)
            || is_tau2(shape)
    },
    adapter: Adapter::Documents(read),
};

fn is_message(shape: &Shape) -> bool {
    shape.has("role") && (shape.has("content") || shape.has("tool_calls"))
}

fn is_tau(shape: &Shape) -> bool {
    ["task_id", "reward", "traj"].iter().all(|name| shape.has(name))
}

fn is_tau2(shape: &Shape) -> bool {
    !shape.is_array && shape.has("simulations") && shape.has("info") && shape.has("tasks")
}

fn read(text: &str, out: &mut Collector) -> Result<(), Unreadable> {
    let conversations = if text.trim_start().starts_with('[') {
        let elements: Vec<&RawValue> = serde_json::from_str(text)?;
        let first = elements.first().and_then(|first| Shape::of(first.get())).unwrap_or_default();
        if first.has("role") {
            vec![Conversation::of_messages(None, &elements, out)]
        } else {
            let mut conversations = of_objects(&elements, out);
            if is_tau(&first) {
                tau::label_first_version(&mut conversations);
            }
            conversations
        }
    } else {
        let object: Shape = serde_json::from_str(text)?;
        match object.get::<Vec<&RawValue>>("simulations").filter(|_| is_tau2(&object)) {
            Some(simulations) => {
                let mut conversations = of_objects(&simulations, out);
                tau::label_second_version(&object, &mut conversations);
                conversations
            }
            None => vec![Conversation::of_object(&object, out)?],
        }
    };
    conversations.into_iter().for_each(|conversation| records::state(conversation, out));
    Ok(())
}

/// A faulty element costs only itself.
fn of_objects(elements: &[&RawValue], out: &mut Collector) -> Vec<Conversation> {
    let conversations = elements.iter().filter_map(|element| {
        let object = serde_json::from_str::<Shape>(element.get()).map_err(Unreadable::from);
        let conversation = object.and_then(|object| Conversation::of_object(&object, out));
        conversation.map_err(|why| out.skip_unreadable(&why)).ok()
    });
    conversations.collect()
}
