//! Keeps text out of the fields of a record that hold names and ids.

use tracewheel_store::Kind;

use super::{Body, LOCAL_KEY, Piece, Record};
use crate::meaning::garbled::{CUT, cut_command, first_word, is_garbled, short_name};

/// Other signs of code are in real ids too, such as the `=` of base64.
const GARBLED_ID_SIGNS: [char; 3] = ['"', '<', '{'];

/// Gemini CLI and Kimi make a call's id of its tool's name. A result has only the id, so nothing else may decide
/// what becomes of it. None for an id that stays.
fn short_id(id: &str) -> Option<String> {
    // A key that an adapter made up can hold its session's name, with that name's spaces.
    let has_words = id.contains(' ') && (!id.starts_with(LOCAL_KEY) || Piece::of(id).is_some());
    if !has_words && !id.contains(GARBLED_ID_SIGNS) {
        return None;
    }
    let (start, rest) = id.split_at(id.find(|sign: char| sign == ' ' || GARBLED_ID_SIGNS.contains(&sign))?);
    Some(format!("{start}{CUT}{:016x}", crate::hash(rest)))
}

impl Record {
    /// For a record whose names are masked, since a piece of a secret no longer looks like one.
    pub(crate) fn cut_garbled(&mut self) {
        let key = matches!(self.body, Body::Call(_) | Body::Reply(_)).then(|| short_id(&self.key)).flatten();
        if let Body::Call(call) = &mut self.body {
            if is_garbled(&call.tool) {
                call.tool = short_name(&call.tool);
            }
            if let Some(id) = call.native_id.as_deref().and_then(short_id) {
                call.native_id = Some(id);
            }
            if let Some(key) = key.as_ref().filter(|_| call.batch == self.key) {
                call.batch.clone_from(key);
            }
        }
        if let Some(key) = key {
            self.key = key;
        }
    }

    /// Leaves of each name what cannot be text.
    pub(super) fn cut_names(&mut self) {
        let shorten = |name: &mut String| *name = first_word(name);
        match &mut self.body {
            Body::Call(call) => {
                call.tool = short_name(&call.tool);
                let intent = &mut call.intent;
                intent.skill.iter_mut().for_each(shorten);
                intent.command.iter_mut().flat_map(|command| &mut command.programs).for_each(cut_command);
                match intent.kind {
                    Kind::Skill => intent.targets.iter_mut().for_each(shorten),
                    Kind::Shell => intent.targets.iter_mut().for_each(cut_command),
                    _ => {}
                }
            }
            Body::Event(event) => event.detail.iter_mut().for_each(shorten),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_one_garbled_call_still_have_one_id() {
        let [asked, heard] =
            ["~asked|t|s1|0|git add cart:0", "~heard|t|s2|1|git add cart:0"].map(|key| short_id(key).unwrap());
        let id = Piece::of(&asked).unwrap().id;
        assert!(id.starts_with("git…") && !id.contains("cart"), "{id}");
        assert_eq!(Piece::of(&heard).unwrap().id, id);
        for id in [asked.as_str(), "call_7__a+b/c==", "~own:my session:1"] {
            assert_eq!(short_id(id), None);
        }
    }
}
