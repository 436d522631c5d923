//! Makes the prompts and responses of one session from the pieces of its spans.

use itertools::Itertools;
use tracewheel_store::MessageRole;

use super::calls::Calls;
use super::nesting::Nesting;
use super::stand_in::StandIn;
use crate::evidence::{Body, Mark, Part, Piece, Response, Usage};
use crate::{HashMap, HashSet};

/// How long after a framework begins a request its client library may begin the same one.
const WRAPPER_MS: u64 = 1000;

/// One request to a model.
#[derive(Default)]
struct Request {
    /// The key and the mark of its response.
    response: Option<(String, Mark)>,
    /// A second instrumentation reported it, under another span.
    is_copy: bool,
    shows_messages: bool,
    history_end: Option<Mark>,
}

/// Takes the stand-ins in order of time. Also returns whether the session shows only the calls that ran.
pub(super) fn assemble(stand_ins: Vec<StandIn>) -> (Vec<StandIn>, bool) {
    let mut requests: HashMap<String, Request> = HashMap::default();
    let mut kept = Vec::new();
    let mut responses = Responses::default();
    let mut rest = Vec::new();
    // A span and the log record that repeats it can be in different logs of the session.
    let stand_ins = stand_ins
        .into_iter()
        .unique_by(|stand_in| (stand_in.record.body.family(), stand_in.record.key.clone()))
        .collect_vec();
    let nesting = Nesting::of(&stand_ins);
    for stand_in in stand_ins.into_iter().filter(|stand_in| !nesting.repeats_error(&stand_in.record)) {
        let key = stand_in.record.key.clone();
        let Some(piece) = Piece::of(&key) else {
            kept.push(stand_in);
            continue;
        };
        let request = requests.entry(piece.span.to_owned()).or_default();
        request.shows_messages |= matches!(piece.part, Part::Prompt | Part::History | Part::Heard);
        match piece.part {
            Part::Response => responses.add(stand_in, piece, &nesting, request, &mut kept),
            Part::Within => {}
            Part::History => request.history_end = Some(stand_in.record.mark),
            _ => rest.push(stand_in),
        }
    }

    let mut calls = Calls::default();
    let mut begun_traces = HashSet::default();
    let starts: Vec<Mark> =
        requests.values().filter_map(|request| Some(request.response.as_ref()?.1)).sorted().collect();
    for mut stand_in in rest {
        let key = stand_in.record.key.clone();
        let Some((piece, request)) = Piece::of(&key).and_then(|piece| Some((piece, requests.get(piece.span)?))) else {
            continue;
        };
        let mark = stand_in.record.mark;
        match piece.part {
            Part::Opening if request.shows_messages => {}
            Part::Prompt if Some(mark) <= request.history_end => {}
            Part::Opening | Part::Prompt => {
                // The later prompts of a trace are what the program tells its helpers.
                if !begun_traces.insert(piece.trace.to_owned()) {
                    stand_in.record.body = Body::Message(MessageRole::User);
                }
                stand_in.record.mark = request.response.as_ref().map_or(mark, |(_, start)| mark.min(*start));
                kept.extend((!request.is_copy).then_some(stand_in));
            }
            Part::Said => kept.extend((!request.is_copy).then_some(stand_in)),
            Part::Asked => calls.asked(stand_in, piece, request.response.as_ref().map_or(piece.span, |(key, _)| key)),
            Part::Ran => {
                calls.ran(stand_in, piece, nesting.parent(piece.span), starts.partition_point(|start| *start < mark))
            }
            Part::Flaw => calls.flawed(&stand_in, piece),
            Part::Heard => calls.heard(stand_in, piece),
            Part::Script | Part::Running | Part::Polled => kept.push(stand_in),
            Part::Response | Part::History | Part::Within => {}
        }
    }
    let hides_invalid_calls = calls.are_only_those_that_ran();
    calls.finish(&mut kept);
    (kept, hides_invalid_calls)
}

/// The responses so far, by which one that a second instrumentation reports is known again.
#[derive(Default)]
struct Responses {
    /// Some servers draw their ids from a few hundred, so a copy must also have the same counts.
    by_counts: HashMap<[Option<i64>; 2], Vec<Known>>,
    /// The place of each in the kept stand-ins, by its innermost span.
    by_request: HashMap<String, usize>,
    ids: HashSet<String>,
}

struct Known {
    /// The response's place in the kept stand-ins.
    place: usize,
    id: String,
    span: String,
}

impl Responses {
    fn add(
        &mut self,
        mut stand_in: StandIn,
        piece: Piece,
        nesting: &Nesting,
        request: &mut Request,
        kept: &mut Vec<StandIn>,
    ) {
        let start = stand_in.record.mark.at;
        let Body::Response(response) = &mut stand_in.record.body else { return };
        if request.response.is_some() {
            return;
        }
        let (innermost, counts) = nesting.request(piece.span);
        if let Some(counts) = counts {
            let own = std::mem::replace(&mut response.usage, counts);
            complete(response, own);
        }
        let usage = response.usage;
        let alike = self.by_counts.entry([usage.input, usage.output]).or_default();
        let is_same = |known: &&Known| match (&*known.id, piece.id) {
            // One program can make two requests of the same size at once.
            ("", "") if !nesting.are_of_two_instrumentations(&known.span, piece.span) => false,
            // A span past its limit of attributes can lose the id and keep the counts.
            ("", _) | (_, "") => {
                let starts = kept[known.place].record.mark.at.zip(start);
                let is_near = starts.is_some_and(|(first, second)| first.0.abs_diff(second.0) <= WRAPPER_MS);
                usage.input.is_some() && is_near
            }
            (first, second) => first == second,
        };
        let known = self.by_request.get(innermost).copied().or_else(|| Some(alike.iter().find(is_same)?.place));
        self.by_request.insert(innermost.to_owned(), known.unwrap_or(kept.len()));
        if let Some(place) = known {
            let first = &mut kept[place].record;
            if let Body::Response(original) = &mut first.body {
                complete(original, usage);
                if original.author.model.is_none() {
                    original.author = response.author.clone();
                }
            }
            request.response = Some((first.key.clone(), first.mark));
            request.is_copy = true;
            return;
        }
        if !piece.id.is_empty() && self.ids.insert(piece.id.to_owned()) {
            piece.id.clone_into(&mut stand_in.record.key);
        }
        alike.push(Known { place: kept.len(), id: piece.id.to_owned(), span: piece.span.to_owned() });
        request.response = Some((stand_in.record.key.clone(), stand_in.record.mark));
        kept.push(stand_in);
    }
}

fn complete(response: &mut Response, other: Usage) {
    let usage = &mut response.usage;
    usage.input = usage.input.or(other.input);
    usage.output = usage.output.or(other.output);
    usage.cache_read = usage.cache_read.or(other.cache_read);
    usage.cache_write = usage.cache_write.or(other.cache_write);
    usage.reasoning = usage.reasoning.or(other.reasoning);
    response.is_output_final = usage.output.is_some();
}
