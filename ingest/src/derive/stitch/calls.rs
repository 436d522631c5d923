//! Joins what a response asked for, the span that ran it, and the result that the next request holds.
//!
//! The responses give the list of calls, because no framework has a span for every call that it refuses.

use std::cmp::Reverse;

use tracewheel_store::ErrorClass;

use super::stand_in::StandIn;
use crate::HashMap;
use crate::evidence::{Body, Call, Ending, Piece};
use crate::meaning::Fault;
use crate::meaning::garbled::short_name;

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
    /// The slot of each piece, by its span and its number.
    by_piece: HashMap<(String, u64), usize>,
    /// The slot of each span that ran a call.
    by_runner: HashMap<String, usize>,
    has_requests: bool,
}

/// All that is known of one call.
struct Slot {
    stand_in: StandIn,
    has_id: bool,
    /// How many responses had begun when it ran.
    ran_after: Option<usize>,
    result: Option<StandIn>,
    /// The result as a request gave it to the model, with that request's span.
    heard: Option<(String, StandIn)>,
    flaw: Option<Ending>,
}

impl Calls {
    /// `batch` is the key of the response.
    pub(super) fn asked(&mut self, mut stand_in: StandIn, piece: Piece, batch: &str) {
        self.has_requests = true;
        if let Body::Call(call) = &mut stand_in.record.body {
            batch.clone_into(&mut call.batch);
        }
        let is_copy = |place: &usize| self.slots[*place].stand_in.call().is_some_and(|call| call.batch == batch);
        let place = self.by_id.get(piece.id).copied().filter(is_copy).unwrap_or_else(|| self.add(stand_in, piece));
        self.by_piece.insert((piece.span.to_owned(), piece.number), place);
    }

    /// Takes a tool span's call, and later its reply. `parent` is given for a span that has no call id.
    pub(super) fn ran(&mut self, stand_in: StandIn, piece: Piece, parent: Option<&str>, responses_begun: usize) {
        let Some(call) = stand_in.call() else {
            if let Some(slot) = self.slot_of(piece) {
                slot.result = Some(stand_in);
            }
            return;
        };
        // One call can have several spans, one inside another.
        let is_same = |place: &usize| self.slots[*place].ran_after.is_none_or(|after| after == responses_begun);
        let has_same_tool =
            |place: &usize| self.slots[*place].stand_in.call().is_some_and(|outer| outer.tool == call.tool);
        let outer = parent.and_then(|parent| self.by_runner.get(parent)).copied().filter(has_same_tool);
        let place =
            match self.by_id.get(piece.id).copied().filter(is_same).or(outer).or_else(|| self.waiting(call, piece)) {
                Some(place) => {
                    self.slots[place].learn_arguments(stand_in);
                    place
                }
                None => self.add(stand_in, piece),
            };
        self.slots[place].ran_after = Some(responses_begun);
        self.by_runner.insert(piece.span.to_owned(), place);
        self.by_piece.insert((piece.span.to_owned(), piece.number), place);
    }

    pub(super) fn flawed(&mut self, stand_in: &StandIn, piece: Piece) {
        if let Some(slot) = self.slot_of(piece) {
            slot.flaw = stand_in.reply().map(|reply| reply.ending);
            // A framework may drop such a call with no reply at all.
            if slot.flaw == Some(BAD_ARGUMENTS) && slot.heard.is_none() {
                slot.heard =
                    Some((String::new(), StandIn { origin: stand_in.origin, record: stand_in.record.clone() }));
            }
        }
    }

    /// The first request after a call has its result. Where an id is used again, the last under that id.
    pub(super) fn heard(&mut self, stand_in: StandIn, piece: Piece) {
        let Some(slot) = self.by_id.get(piece.id).map(|place| &mut self.slots[*place]) else { return };
        if slot.heard.as_ref().is_none_or(|(span, _)| span.is_empty() || span == piece.span) {
            slot.heard = Some((piece.span.to_owned(), stand_in));
        }
    }

    pub(super) fn are_only_those_that_ran(&self) -> bool {
        !self.has_requests && !self.slots.is_empty()
    }

    pub(super) fn finish(self, kept: &mut Vec<StandIn>) {
        for mut slot in self.slots {
            kept.extend(slot.take_reply());
            kept.push(slot.stand_in);
        }
    }

    fn add(&mut self, mut stand_in: StandIn, piece: Piece) -> usize {
        let (place, has_id) = (self.slots.len(), !piece.id.is_empty());
        if has_id && self.by_id.insert(piece.id.to_owned(), place).is_none() {
            piece.id.clone_into(&mut stand_in.record.key);
        } else if let Body::Call(call) = &mut stand_in.record.body {
            call.native_id = has_id.then(|| piece.id.to_owned());
        }
        self.slots.push(Slot { stand_in, has_id, ran_after: None, result: None, heard: None, flaw: None });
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
            let asked = slot.stand_in.call().filter(|asked| asked.tool == ran.tool)?;
            let is_exact =
                ran.intent.arguments_hash.is_some() && asked.intent.arguments_hash == ran.intent.arguments_hash;
            Some((is_exact, slot.stand_in.record.mark.clock, Reverse(place)))
        });
        ranked.max().map(|(.., Reverse(place))| place)
    }
}

impl Slot {
    /// The model's own arguments are preferred, as frameworks rewrite those on a tool span.
    fn learn_arguments(&mut self, ran: StandIn) {
        if let (Body::Call(asked), Body::Call(call)) = (&mut self.stand_in.record.body, ran.record.body)
            && asked.intent.arguments_hash.is_none()
        {
            asked.intent = call.intent;
            self.stand_in.origin = ran.origin;
        }
    }

    /// A tool span has an error flag, and so wins over the text that the model was given.
    fn take_reply(&mut self) -> Option<StandIn> {
        let mut stand_in = self.result.take().or(self.heard.take().map(|(_, heard)| heard))?;
        let tool = self.stand_in.call().map(|call| crate::hash(&short_name(&call.tool)));
        if let Body::Reply(reply) = &mut stand_in.record.body
            && reply.ending == Ending::Error
        {
            let is_unlisted = reply.signals.as_ref().is_some_and(|signals| signals.missing_key == tool);
            reply.ending = self.flaw.or(is_unlisted.then_some(UNKNOWN_TOOL)).unwrap_or(Ending::Error);
        }
        stand_in.record.key.clone_from(&self.stand_in.record.key);
        Some(stand_in)
    }
}
