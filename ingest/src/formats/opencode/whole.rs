//! The layout of OpenCode 2, with a message and its parts in one record, restated in the earlier one's terms.

use super::wire::{Message, Part};

/// Types that are no part of a model's work.
pub(super) const IGNORED_TYPES: [&str; 4] = ["agent-switched", "model-switched", "location-switched", "shell"];

pub(super) fn restate(kind: &str, mut message: Message) -> Message {
    let part = |kind: &str| Part { kind: kind.to_owned(), ..Part::default() };
    let text = Part { text: message.text.take().unwrap_or_default(), synthetic: kind != "user", ..part("text") };
    kind.clone_into(&mut message.role);
    match kind {
        "user" | "synthetic" | "system" | "skill" => {
            "user".clone_into(&mut message.role);
            let files = message.files.take().unwrap_or_default();
            message.parts.extend((!text.text.is_empty() || files.is_empty()).then_some(text));
            message.parts.extend(files.into_iter().map(|file| Part { mime: file.mime, ..part("file") }));
            message.name = message.name.take().filter(|_| kind == "skill");
        }
        "assistant" => message.parts.insert(0, part("step-start")),
        _ => {}
    }
    message
}
