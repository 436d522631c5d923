//! Cuts the panel's entries into requests, and finds each request's messages in the history.

use itertools::Itertools;

use super::wire::{Entry, Message, REQUEST, Request};
use crate::HashMap;
use crate::formats::Unreadable;
use crate::read::Collector;

/// One request to the model, and all that came of it.
pub(super) struct Step<'a> {
    pub(super) start: &'a Entry<'a>,
    pub(super) request: Request,
    /// Those after the start, up to the next request.
    pub(super) entries: &'a [Entry<'a>],
    /// None before the response has ended, and where the history has been shortened since.
    pub(super) exchange: Option<Exchange<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Exchange<'a> {
    /// The messages since the response before, and those up to the next.
    pub(super) before: &'a [Message<'a>],
    pub(super) response: &'a Message<'a>,
    pub(super) after: &'a [Message<'a>],
}

/// The entries before the first request, and the requests.
pub(super) fn of<'a>(
    entries: &'a [Entry<'a>],
    history: &'a [Message<'a>],
    out: &mut Collector,
) -> (&'a [Entry<'a>], Vec<Step<'a>>) {
    let (opening, rest) = entries.split_at(entries.iter().take_while(|entry| entry.kind() != REQUEST).count());
    let mut steps = Vec::new();
    for (start, entries) in rest.chunk_by(|_, next| next.kind() != REQUEST).filter_map(|chunk| chunk.split_first()) {
        let request = serde_json::from_str::<Request>(start.text()).unwrap_or_else(|error| {
            out.skip_unreadable(&Unreadable::within(format!("{REQUEST} at {}", start.ts), error));
            Request::default()
        });
        steps.push(Step { start, request, entries, exchange: None });
    }
    align(&mut steps, history);
    (opening, steps)
}

/// Counting would go wrong, since a request can fail, be deleted on a resume, or lose its messages to a summary.
fn align<'a>(steps: &mut [Step<'a>], history: &'a [Message<'a>]) {
    // A request is logged just before its own message is added. Of two in one place, the first got no response.
    let places = steps.iter().enumerate();
    let by_index: HashMap<i64, usize> =
        places.filter_map(|(place, step)| Some((step.start.conversation_history_index?, place))).collect();
    let responses = history.iter().positions(|message| message.is_from("assistant")).collect_vec();
    for (number, &index) in responses.iter().enumerate() {
        let response = &history[index];
        let place = match response.ts {
            Some(ts) => steps.partition_point(|step| step.start.ts < ts).checked_sub(1),
            None => by_index.get(&(index as i64 - 2)).copied(),
        };
        let Some(place) = place else { continue };
        let first = number.checked_sub(1).map_or(0, |before| responses[before] + 1);
        let end = responses.get(number + 1).copied().unwrap_or(history.len());
        let exchange = Exchange { before: &history[first..index], response, after: &history[index + 1..end] };
        steps[place].exchange.get_or_insert(exchange);
    }
}
