//! Joins what a response asked for, the span that ran it, and the result that the next request holds.
//!
//! The responses give the list of calls, because no framework has a span for every call that it refuses.

use std::cmp::Reverse;

use tracewheel_store::ErrorClass;

use super::Draft;
use crate::HashMap;
use crate::evidence::{Body, Call, Ending, Piece, Reply};
use crate::meaning::Fault;

/// How many calls back a span with no id looks for the request that it carries out.
const REACH: usize = 64;
const BAD_ARGUMENTS: Ending = Ending::Fault(Fault::Failed(ErrorClass::BadArguments));
const UNKNOWN_TOOL: Ending = Ending::Fault(Fault::Failed(ErrorClass::UnknownTool));

/// Takes pieces in order of time.
#[derive(Default)]
pub(super) struct Calls {
    slots: Vec<Slot>,
    /// The latest slot with each id. Some models number the calls of every response from 0.
    by_id: HashMap<String, usize>,
    /// By the span and the number of a piece.
    by_piece: HashMap<(String, u64), usize>,
    /// By the span that ran the call.
    by_runner: HashMap<String, usize>,
    has_requests: bool,
}

/// All that is known of one call.
struct Slot {
    draft: Draft,
    has_id: bool,
    /// How many responses had begun when it ran.
    ran_after: Option<usize>,
    result: Option<Draft>,
    /// With the span that heard it.
    heard: Option<(String, Draft)>,
    flaw: Option<Ending>,
}

impl Draft {
    fn call(&self) -> Option<&Call> {
        if let Body::Call(call) = &self.record.body { Some(call) } else { None }
    }

    pub(super) fn reply(&self) -> Option<&Reply> {
        if let Body::Reply(reply) = &self.record.body { Some(reply) } else { None }
    }
}

impl Calls {
    /// `batch` is the key of the response.
    pub(super) fn asked(&mut self, mut draft: Draft, piece: Piece, batch: &str) {
        self.has_requests = true;
        if let Body::Call(call) = &mut draft.record.body {
            batch.clone_into(&mut call.batch);
        }
        let is_copy = |place: &usize| self.slots[*place].draft.call().is_some_and(|call| call.batch == batch);
        let place = self.by_id.get(piece.id).copied().filter(is_copy).unwrap_or_else(|| self.add(draft, piece));
        self.by_piece.insert((piece.span.to_owned(), piece.number), place);
    }

    /// Takes a tool span's call, and later its reply. `parent` is given for a span that has no call id.
    pub(super) fn ran(&mut self, draft: Draft, piece: Piece, parent: Option<&str>, responses_begun: usize) {
        let Some(call) = draft.call() else {
            if let Some(slot) = self.slot_of(piece) {
                slot.result = Some(draft);
            }
            return;
        };
        // One call can have several spans, one inside another.
        let is_same = |place: &usize| self.slots[*place].ran_after.is_none_or(|after| after == responses_begun);
        let has_same_tool =
            |place: &usize| self.slots[*place].draft.call().is_some_and(|outer| outer.tool == call.tool);
        let outer = parent.and_then(|parent| self.by_runner.get(parent)).copied().filter(has_same_tool);
        let place =
            match self.by_id.get(piece.id).copied().filter(is_same).or(outer).or_else(|| self.waiting(call, piece)) {
                Some(place) => {
                    self.slots[place].learn_arguments(draft);
                    place
                }
                None => self.add(draft, piece),
            };
        self.slots[place].ran_after = Some(responses_begun);
        self.by_runner.insert(piece.span.to_owned(), place);
        self.by_piece.insert((piece.span.to_owned(), piece.number), place);
    }

    pub(super) fn flawed(&mut self, draft: &Draft, piece: Piece) {
        if let Some(slot) = self.slot_of(piece) {
            slot.flaw = draft.reply().map(|reply| reply.ending);
            // A framework may drop such a call with no reply at all.
            if slot.flaw == Some(BAD_ARGUMENTS) && slot.heard.is_none() {
                slot.heard = Some((String::new(), Draft { origin: draft.origin, record: draft.record.clone() }));
            }
        }
    }

    /// The first request after a call has its result. Where an id is used again, the last under that id.
    pub(super) fn heard(&mut self, draft: Draft, piece: Piece) {
        let Some(slot) = self.by_id.get(piece.id).map(|place| &mut self.slots[*place]) else { return };
        if slot.heard.as_ref().is_none_or(|(span, _)| span.is_empty() || span == piece.span) {
            slot.heard = Some((piece.span.to_owned(), draft));
        }
    }

    pub(super) fn are_only_those_that_ran(&self) -> bool {
        !self.has_requests && !self.slots.is_empty()
    }

    pub(super) fn finish(self, kept: &mut Vec<Draft>) {
        for mut slot in self.slots {
            kept.extend(slot.take_reply());
            kept.push(slot.draft);
        }
    }

    fn add(&mut self, mut draft: Draft, piece: Piece) -> usize {
        let (place, has_id) = (self.slots.len(), !piece.id.is_empty());
        if has_id && self.by_id.insert(piece.id.to_owned(), place).is_none() {
            piece.id.clone_into(&mut draft.record.key);
        } else if let Body::Call(call) = &mut draft.record.body {
            call.native_id = has_id.then(|| piece.id.to_owned());
        }
        self.slots.push(Slot { draft, has_id, ran_after: None, result: None, heard: None, flaw: None });
        place
    }

    fn slot_of(&mut self, piece: Piece) -> Option<&mut Slot> {
        self.slots.get_mut(*self.by_piece.get(&(piece.span.to_owned(), piece.number))?)
    }

    /// Where either side has no id: an unanswered request for this tool, with these arguments if there
    /// is one, else the first of the latest response.
    fn waiting(&self, ran: &Call, piece: Piece) -> Option<usize> {
        let recent = self.slots.iter().enumerate().rev().take(REACH);
        let open = recent.filter(|(_, slot)| {
            let is_answered = slot.heard.as_ref().is_some_and(|(span, _)| !span.is_empty());
            slot.ran_after.is_none() && !is_answered && (!slot.has_id || piece.id.is_empty())
        });
        let ranked = open.filter_map(|(place, slot)| {
            let asked = slot.draft.call().filter(|asked| asked.tool == ran.tool)?;
            let is_exact =
                ran.intent.arguments_hash.is_some() && asked.intent.arguments_hash == ran.intent.arguments_hash;
            Some((is_exact, slot.draft.record.mark.clock, Reverse(place)))
        });
        ranked.max().map(|(.., Reverse(place))| place)
    }
}

impl Slot {
    /// The model's own arguments are preferred, as frameworks rewrite those on a tool span.
    fn learn_arguments(&mut self, ran: Draft) {
        if let (Body::Call(asked), Body::Call(call)) = (&mut self.draft.record.body, ran.record.body)
            && asked.intent.arguments_hash.is_none()
        {
            asked.intent = call.intent;
            self.draft.origin = ran.origin;
        }
    }

    /// A tool span has an error flag, and so wins over the text that the model was given.
    fn take_reply(&mut self) -> Option<Draft> {
        let mut draft = self.result.take().or(self.heard.take().map(|(_, heard)| heard))?;
        let tool = self.draft.call().map(|call| crate::hash(&call.tool));
        if let Body::Reply(reply) = &mut draft.record.body
            && reply.ending == Ending::Error
        {
            let is_unlisted = reply.signals.as_ref().is_some_and(|signals| signals.missing_key == tool);
            reply.ending = self.flaw.or(is_unlisted.then_some(UNKNOWN_TOOL)).unwrap_or(Ending::Error);
        }
        draft.record.key.clone_from(&self.draft.record.key);
        Some(draft)
    }
}
