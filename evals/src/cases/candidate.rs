//! The turns that may be worth keeping, each with its evidence and a suggested cause.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;
use tracewheel_analytics::{Record, Slice};

use super::Finder;
use super::fields::text;
use crate::Result;
use crate::set::Cause;

/// A column of the turn, and the kind, weight and sentence of the signal that it gives.
const STORED_SIGNALS: [(&str, &str, f64, &str); 5] = [
    ("failed_by", "failed", 4.0, "The session's work was not accepted"),
    ("reverted_by", "reverted", 4.0, "The session's work was reverted"),
    ("reworked_by", "reworked", 2.0, "The session's work needed rework"),
    ("is_corrected", "corrected", 3.0, "The person corrected the agent"),
    ("is_interrupted", "interrupted", 1.5, "The person interrupted the turn"),
];
const REGRESSION_WEIGHT: f64 = 3.0;
/// An anomaly's score has no ceiling, and must not outweigh a verdict.
const HEAVIEST_ANOMALY: f64 = 4.0;
const BROKEN_RULES: [&str; 3] = ["forbidden_command", "out_of_scope_edit", "test_tampering"];
const STRUGGLES: [&str; 2] = ["loop", "repeated_edits"];
/// Any long turn has a few mistakes. They explain it when there are this many, and they are this share of its calls.
const TELLING_MISTAKES: (f64, f64) = (2.0, 0.1);

pub(super) struct Signal {
    pub(super) kind: String,
    weight: f64,
    pub(super) evidence: String,
}

pub(super) struct Candidate {
    pub(super) turn: Record,
    /// One of each kind.
    pub(super) signals: Vec<Signal>,
    pub(super) score: f64,
    pub(super) cause: Cause,
}

impl Finder<'_> {
    /// The highest score first, then the latest.
    pub(super) async fn candidates(&self, slice: &Slice) -> Result<Vec<Candidate>> {
        let anomalies = self.view.anomalies(slice, usize::MAX).await?;
        let mut named: HashMap<&str, Vec<Signal>> = HashMap::new();
        for row in &anomalies.rows {
            let (Some(turn), Some(kind)) = (text(row, "turn_id"), text(row, "kind")) else { continue };
            named.entry(turn).or_default().push(Signal {
                kind: kind.to_owned(),
                weight: number(row, "score").min(HEAVIEST_ANOMALY),
                evidence: [text(row, "path"), text(row, "evidence")].into_iter().flatten().join(": "),
            });
        }
        for (turn, sentence) in self.examples {
            let signal = Signal { kind: "regression".into(), weight: REGRESSION_WEIGHT, evidence: sentence.clone() };
            named.entry(turn).or_default().push(signal);
        }
        let also: Vec<&str> = named.keys().copied().collect();
        let turns = self.view.troubles(slice, &also).await?.rows;
        let candidates = turns.into_iter().map(|turn| {
            let more = text(&turn, "turn_id").and_then(|id| named.remove(id)).unwrap_or_default();
            Candidate::new(turn, more)
        });
        let by_rank = |a: &Candidate, b: &Candidate| {
            let latest_first = || b.text("started_at").cmp(&a.text("started_at"));
            b.score.total_cmp(&a.score).then_with(latest_first).then_with(|| a.id().cmp(b.id()))
        };
        Ok(candidates.sorted_by(by_rank).collect())
    }
}

impl Candidate {
    fn new(turn: Record, more: Vec<Signal>) -> Self {
        let stored = STORED_SIGNALS.into_iter().filter_map(|(column, kind, weight, sentence)| {
            let evidence = match turn.get(column)? {
                Value::String(source) => format!("{sentence} ({source})."),
                Value::Bool(true) => format!("{sentence}."),
                _ => return None,
            };
            Some(Signal { kind: kind.to_owned(), weight, evidence })
        });
        let signals = stored.chain(more).unique_by(|signal| signal.kind.clone()).collect_vec();
        let score = signals.iter().map(|signal| signal.weight).sum();
        Self { cause: cause(&turn, &signals), turn, signals, score }
    }

    pub(super) fn text(&self, field: &str) -> Option<&str> {
        text(&self.turn, field)
    }

    pub(super) fn id(&self) -> &str {
        self.text("turn_id").unwrap_or_default()
    }

    /// Whether a person or a rule objected to what the turn did, and not only to how it got there.
    pub(super) fn is_rejected(&self) -> bool {
        has(&self.signals, &STORED_SIGNALS.map(|(_, kind, ..)| kind)) || has(&self.signals, &BROKEN_RULES)
    }
}

fn number(row: &Record, field: &str) -> f64 {
    row.get(field).and_then(Value::as_f64).unwrap_or_default()
}

fn has(signals: &[Signal], kinds: &[&str]) -> bool {
    signals.iter().any(|signal| kinds.contains(&&*signal.kind))
}

fn cause(turn: &Record, signals: &[Signal]) -> Cause {
    let count = |field| number(turn, field);
    let mistakes = [
        // A search that finds nothing is often the answer that was wanted.
        (Cause::RetrievalMiss, count("missing_files") + count("empty_searches") / 2.0),
        (Cause::WrongTool, count("wrong_tools")),
        (Cause::BadArguments, count("bad_arguments")),
    ];
    let least = TELLING_MISTAKES.0.max(TELLING_MISTAKES.1 * count("calls"));
    let commonest = mistakes.into_iter().filter(|(_, count)| *count >= least).max_by(|a, b| a.1.total_cmp(&b.1));
    let gave_up = turn.get("ends_failing").is_some_and(|ends| *ends == true) && !has(signals, &["interrupted"]);
    match commonest {
        _ if has(signals, &BROKEN_RULES) => Cause::MissingConstraint,
        Some((cause, _)) => cause,
        None if gave_up || has(signals, &STRUGGLES) => Cause::ModelCapability,
        None if has(signals, &["corrected"]) => Cause::MissingConstraint,
        None => Cause::Unclear,
    }
}

#[cfg(test)]
mod tests {
    use tracewheel_analytics::record;

    use super::*;

    #[test]
    fn the_cause_follows_the_strongest_evidence() {
        for (turn, kind, expected) in [
            (record! {"calls": 5, "bad_arguments": 3}, "forbidden_command", Cause::MissingConstraint),
            (record! {"calls": 5, "bad_arguments": 3, "wrong_tools": 2}, "loop", Cause::BadArguments),
            (record! {"calls": 50, "bad_arguments": 3}, "loop", Cause::ModelCapability),
            (record! {"calls": 5, "missing_files": 1, "empty_searches": 2}, "regression", Cause::RetrievalMiss),
            (record! {"calls": 5, "wrong_tools": 2}, "regression", Cause::WrongTool),
            (record! {"ends_failing": true}, "regression", Cause::ModelCapability),
            (record! {"ends_failing": true, "is_interrupted": true}, "a_new_kind", Cause::Unclear),
        ] {
            let signal = Signal { kind: kind.to_owned(), weight: 1.0, evidence: String::new() };
            assert_eq!(Candidate::new(turn.clone(), vec![signal]).cause, expected, "{turn:?}");
        }
    }
}
