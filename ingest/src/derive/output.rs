//! Estimates the output of the responses whose logged count is a placeholder from the start of the stream.
//!
//! `checks/output_estimate.py` holds the constants to the responses whose count is final.

use tracewheel_store::MessageRole;
use tracewheel_store::tables::ModelCall;

use super::timeline::Entry;
use crate::HashMap;
use crate::evidence::{Body, Text};

const TOKENS_A_BYTE: f64 = 0.3;
const REASONING_TOKENS_A_BYTE: f64 = 0.27;
/// The markup around a call's arguments, and that around a response.
const TOKENS_A_CALL: f64 = 60.0;
const TOKENS_A_RESPONSE: f64 = 10.0;
const RESULT_TOKENS_A_BYTE: f64 = 0.35;
const TOKENS_A_RESULT: f64 = 15.0;
/// Logged counts are either under 0.4 of the estimate or near it, and the latter are whole.
const WHOLE_FROM: f64 = 0.55;

/// What follows a response in its session, up to the next.
#[derive(Default)]
struct Written {
    tokens: f64,
    /// A record was stored with neither its text nor its size.
    lacks_size: bool,
    result_tokens: f64,
    has_other_input: bool,
    next_input: Option<i64>,
}

/// `responses` are the rows of the timeline's responses, in its order.
pub(super) fn estimate(timeline: &[Entry], responses: &mut [ModelCall]) {
    if responses.iter().all(|response| response.is_output_final) {
        return;
    }
    let mut all: Vec<Written> = Vec::with_capacity(responses.len());
    let mut latest: HashMap<&str, usize> = HashMap::default();
    for Entry { head, record, .. } in timeline {
        if let Body::Response(response) = &record.body {
            if let Some(before) = latest.insert(&head.id, all.len()) {
                all[before].next_input = response.usage.input.filter(|_| response.covers.is_none());
            }
            all.push(Written { tokens: TOKENS_A_RESPONSE, ..Written::default() });
            continue;
        }
        let Some(written) = latest.get(&*head.id).map(|place| &mut all[*place]) else { continue };
        let bytes = record.written_bytes.map(f64::from).or(record.text.as_ref().map(|text| Text::bytes(text) as f64));
        written.lacks_size |= bytes.is_none() && record.body.is_written_by_model();
        let bytes = bytes.unwrap_or(0.0);
        match &record.body {
            Body::Call(_) => written.tokens += TOKENS_A_CALL + TOKENS_A_BYTE * bytes,
            Body::Message(MessageRole::Assistant) => written.tokens += TOKENS_A_BYTE * bytes,
            Body::Message(MessageRole::Reasoning) => written.tokens += REASONING_TOKENS_A_BYTE * bytes,
            Body::Reply(reply) if let Some(signals) = &reply.signals => {
                written.result_tokens += TOKENS_A_RESULT + RESULT_TOKENS_A_BYTE * signals.bytes as f64;
            }
            _ => written.has_other_input = true,
        }
    }
    for (response, written) in responses.iter_mut().zip(all).filter(|(response, _)| !response.is_output_final) {
        let tokens = written.by_growth(response).map_or(written.tokens, |grown| grown.max(written.tokens));
        let is_placeholder = response.output_tokens.is_some_and(|logged| (logged as f64) < WHOLE_FROM * tokens);
        response.estimated_output_tokens = is_placeholder.then(|| tokens.round() as i64);
    }
}

impl Written {
    /// The next request holds the response and its results. That is a worse guide than sizes, so it only stands in for them.
    fn by_growth(&self, response: &ModelCall) -> Option<f64> {
        let growth = (self.next_input? - response.input_tokens?) as f64;
        (self.lacks_size && !self.has_other_input).then_some(growth - self.result_tokens)
    }
}
