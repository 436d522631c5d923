//! Gives each event to the reader of its generation.

use super::conversation::Conversation;
use super::wire::Event;
use super::{old, sdk};
use crate::formats::Unreadable;
use crate::read::Collector;

pub(super) fn state(event: &Event, conversation: &mut Conversation, out: &mut Collector) -> Result<(), Unreadable> {
    let mark = out.mark(event.time());
    let stated = match event.kind.as_deref() {
        Some(kind) => sdk::state(kind, event, mark, conversation, out),
        None => old::state(event, mark, conversation, out),
    };
    conversation.last_at = mark.at;
    stated
}
