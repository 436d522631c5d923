//! What the patterns say of why a turn went badly.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::mine::Mined;
use super::pattern::{Kind, Pattern, session_count};
use crate::{Record, Result, View, record};

/// Any long turn meets a known failure. It explains one that met it so often, or that had no more calls than this for each time.
const TELLING_HITS: usize = 3;
const CALLS_A_HIT: u64 = 5;

impl View {
    /// Adds `pattern_cause`, `pattern`, `advice_id` and `reply_cause` to rows of `queries/views/troubles.sql`.
    pub(crate) async fn add_causes(&self, turns: &mut [Record]) -> Result<()> {
        if turns.is_empty() {
            return Ok(());
        }
        let mined = Mined::of(self, false).await?;
        let mut met: HashMap<&str, Vec<(&Pattern, usize)>> = HashMap::new();
        for pattern in mined.patterns.iter().filter(|pattern| pattern.proposal.is_some() && pattern.cause.is_some()) {
            // What a person objects to is the cause even if it is said once.
            if pattern.kind == Kind::Correction || session_count(&pattern.hits) > 1 {
                for (turn, hits) in pattern.hits.iter().filter_map(|hit| hit.turn_id.as_deref()).counts() {
                    met.entry(turn).or_default().push((pattern, hits));
                }
            }
        }
        for turn in turns {
            let id = turn.get("turn_id").and_then(Value::as_str).unwrap_or_default();
            let reply_cause = mined.tones.get(id).map(|tone| tone.cause());
            let pattern = met.get(id).and_then(|own| telling(turn, own));
            let title = pattern.and_then(|pattern| pattern.proposal.as_ref()).map(|proposal| &proposal.title.words);
            turn.extend(record! {
                "pattern_cause": pattern.and_then(|pattern| pattern.cause), "pattern": title,
                "advice_id": pattern.map(|pattern| &pattern.id), "reply_cause": reply_cause,
            });
        }
        Ok(())
    }
}

/// A failure on the way says nothing of why a person objected to the result.
fn telling<'a>(turn: &Record, met: &[(&'a Pattern, usize)]) -> Option<&'a Pattern> {
    let is_corrected = turn.get("is_corrected").is_some_and(|value| *value == true);
    let calls = turn.get("calls").and_then(Value::as_u64).unwrap_or(0);
    let tells = |pattern: &Pattern, hits: usize| {
        pattern.kind == Kind::Correction
            || (!is_corrected && (hits >= TELLING_HITS || calls <= CALLS_A_HIT * hits as u64))
    };
    let telling = met.iter().filter(|(pattern, hits)| tells(pattern, *hits));
    telling.max_by_key(|(pattern, hits)| (pattern.kind == Kind::Correction, *hits)).map(|(pattern, _)| *pattern)
}
