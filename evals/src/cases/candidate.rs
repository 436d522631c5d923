//! The turns that may be worth keeping, each with its evidence and a suggested cause.

use std::cmp::Ordering;
use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;
use tracewheel_analytics::{Record, Slice};

use super::Finder;
use super::fields::{holds, is, text};
use super::known_cause::{cause_of_reply, known_cause};
use crate::Result;
use crate::outcomes::GIT_SOURCE;
use crate::set::Cause;

/// A column of the turn, and the kind, weight and sentence of the signal that it gives.
const STORED_SIGNALS: [(&str, &str, f64, &str); 8] = [
    ("failed_by", "failed", 4.0, "The session's work was not accepted"),
    ("reverted_by", "reverted", 4.0, "The session's work was reverted"),
    ("reworked_by", "reworked", 2.0, "The session's work needed rework"),
    ("is_unkept", "unkept", 1.0, "What the turn wrote was not kept"),
    ("is_corrected", "corrected", 3.0, "The person corrected the agent"),
    ("is_redone", "redone", 1.5, "Its files had to be edited again"),
    ("is_repeated", "repeated_pushback", 1.0, "The person pushed back more than once in a row"),
    ("is_interrupted", "interrupted", 1.0, "The person interrupted the turn"),
];
/// Branches are given up, and work is touched up in review, for many reasons that are no fault of the agent.
/// So a verdict that git inferred has this share of its weight, unless it is a revert.
const INFERRED_SHARE: f64 = 0.25;
/// These count as far as the person's reply blames the turn, since many a correction is only a new idea.
const OF_PUSHBACK: [&str; 3] = ["corrected", "redone", "repeated_pushback"];
/// The blame where the reply's words are not at hand.
const USUAL_BLAME: f64 = 0.5;
/// Only so many of the highest scores have their prompts and replies read.
pub(super) const MOST_COMPARED: usize = 2000;
const VERDICTS: [&str; 4] = ["failed", "reverted", "reworked", "unkept"];
const REGRESSION_WEIGHT: f64 = 2.0;
/// An anomaly's score has no ceiling, and must not outweigh a verdict.
const HEAVIEST_ANOMALY: f64 = 4.0;
/// Wasted calls weigh 1 from this share of a turn's calls on.
const WORST_WASTE: f64 = 1.0 / 3.0;
const BROKEN_RULES: [&str; 3] = ["forbidden_command", "out_of_scope_edit", "test_tampering"];
const STRUGGLES: [&str; 2] = ["loop", "repeated_edits"];
/// Any long turn has a few mistakes. They explain it when there are this many, and they are this share of its calls.
const TELLING_MISTAKES: (f64, f64) = (2.0, 0.1);

pub(super) struct Signal {
    pub(super) kind: String,
    weight: f64,
    pub(super) evidence: String,
    /// The file that it is about.
    pub(super) path: Option<String>,
}

impl Signal {
    fn new(kind: &str, weight: f64, evidence: String) -> Self {
        Self { kind: kind.to_owned(), weight, evidence, path: None }
    }

    pub(super) fn is_broken_rule(&self) -> bool {
        BROKEN_RULES.contains(&self.kind.as_str())
    }
}

pub(super) struct Candidate {
    pub(super) turn: Record,
    /// One of each kind.
    pub(super) signals: Vec<Signal>,
    pub(super) score: f64,
    pub(super) cause: Cause,
    /// The start of the next prompt, if that pushed back.
    pub(super) reply: Option<String>,
}

impl Finder<'_> {
    /// The highest score first, then the latest.
    pub(super) async fn candidates(&self, slice: &Slice) -> Result<Vec<Candidate>> {
        let anomalies = self.view.anomalies(slice, usize::MAX).await?;
        let mut named: HashMap<&str, Vec<Signal>> = HashMap::new();
        for row in &anomalies.rows {
            let (Some(turn), Some(kind)) = (text(row, "turn_id"), text(row, "kind")) else { continue };
            // A turn that struggled may still have done the job.
            let share = if BROKEN_RULES.contains(&kind) { 1.0 } else { 0.5 };
            named.entry(turn).or_default().push(Signal {
                kind: kind.to_owned(),
                weight: share * number(row, "score").min(HEAVIEST_ANOMALY),
                evidence: [text(row, "path"), text(row, "evidence")].into_iter().flatten().join(": "),
                path: text(row, "path").map(str::to_owned),
            });
        }
        for (turn, sentence) in self.examples {
            named.entry(turn).or_default().push(Signal::new("regression", REGRESSION_WEIGHT, sentence.clone()));
        }
        let setbacks = self.view.setbacks(slice).await?.rows;
        let unkept = setbacks.iter().filter(|row| holds(row, "is_unkept")).filter_map(|row| text(row, "turn_id"));
        for turn in unkept.take(MOST_COMPARED) {
            named.entry(turn).or_default();
        }
        let also: Vec<&str> = named.keys().copied().collect();
        let turns = self.view.troubles(slice, &also).await?.rows;
        let setbacks: HashMap<_, _> = setbacks.iter().map(|row| (text(row, "turn_id"), row)).collect();
        let candidates = turns.into_iter().map(|mut turn| {
            let more = text(&turn, "turn_id").and_then(|id| named.remove(id)).unwrap_or_default();
            let setback = setbacks.get(&text(&turn, "turn_id")).map(|row| (*row).clone());
            turn.extend(setback.unwrap_or_default());
            Candidate::new(turn, more)
        });
        let mut candidates = candidates.collect_vec();
        candidates.sort_by(by_rank);
        self.read_replies(&mut candidates).await?;
        candidates.sort_by(by_rank);
        Ok(candidates)
    }

    async fn read_replies(&self, candidates: &mut [Candidate]) -> Result<()> {
        let ids = candidates.iter().filter_map(|turn| turn.text("reply_turn_id")).take(MOST_COMPARED).collect_vec();
        let replies = self.view.prompts(&ids).await?;
        let replies: HashMap<_, _> =
            replies.rows.iter().filter_map(|row| text(row, "turn_id").zip(text(row, "prompt"))).collect();
        for candidate in candidates {
            if let Some(reply) = candidate.text("reply_turn_id").and_then(|id| replies.get(id).copied()) {
                candidate.score = score(&candidate.turn, &candidate.signals, self.reading.blame(reply));
                candidate.reply = Some(self.reading.quotable(reply).to_owned());
            }
        }
        Ok(())
    }
}

fn by_rank(a: &Candidate, b: &Candidate) -> Ordering {
    let latest_first = || b.text("started_at").cmp(&a.text("started_at"));
    b.score.total_cmp(&a.score).then_with(latest_first).then_with(|| a.id().cmp(b.id()))
}

fn score(turn: &Record, signals: &[Signal], blame: f64) -> f64 {
    let share = if holds(turn, "is_interrupted") && number(turn, "calls") < 1.0 {
        // The person is mostly only rewording the prompt.
        0.25
    } else if is(turn, "reply_kind", "failure_report") && !holds(turn, "has_edits") {
        // What fails is then mostly the work of another turn.
        0.5
    } else {
        1.0
    };
    let counted = |signal: &Signal| if OF_PUSHBACK.contains(&signal.kind.as_str()) { share * blame } else { 1.0 };
    let sum: f64 = signals.iter().map(|signal| signal.weight * counted(signal)).sum();
    (sum * 100.0).round() / 100.0
}

impl Candidate {
    fn new(turn: Record, more: Vec<Signal>) -> Self {
        let stored = STORED_SIGNALS.into_iter().filter_map(|(column, kind, weight, sentence)| {
            let evidence = match turn.get(column)? {
                Value::String(source) => format!("{sentence} ({source})."),
                Value::Bool(true) => format!("{sentence}."),
                _ => return None,
            };
            let share = if kind != "reverted" && is(&turn, column, GIT_SOURCE) { INFERRED_SHARE } else { 1.0 };
            Some(Signal::new(kind, share * weight, evidence))
        });
        let (wasted, calls) = (number(&turn, "wasted_calls"), number(&turn, "calls"));
        let waste = (wasted > 0.0).then(|| {
            let weight = (wasted / calls / WORST_WASTE).min(1.0);
            Signal::new("waste", weight, format!("{wasted} of its {calls} calls could have been spared."))
        });
        let signals = stored.chain(more).chain(waste).unique_by(|signal| signal.kind.clone()).collect_vec();
        let score = score(&turn, &signals, USUAL_BLAME);
        Self { cause: cause(&turn, &signals), turn, signals, score, reply: None }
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

    /// Whether the files that it left are known to be wrong.
    pub(super) fn has_bad_result(&self) -> bool {
        has(&self.signals, &VERDICTS) || has(&self.signals, &BROKEN_RULES)
    }
}

fn number(row: &Record, field: &str) -> f64 {
    row.get(field).and_then(Value::as_f64).unwrap_or_default()
}

fn has(signals: &[Signal], kinds: &[&str]) -> bool {
    signals.iter().any(|signal| kinds.contains(&&*signal.kind))
}

fn cause(turn: &Record, signals: &[Signal]) -> Cause {
    if let Some(cause) = known_cause(turn).filter(|_| !has(signals, &BROKEN_RULES)) {
        return cause;
    }
    let count = |field| number(turn, field);
    let mistakes = [
        // A search that finds nothing is often the answer that was wanted.
        (Cause::RetrievalMiss, count("missing_files") + count("empty_searches") / 2.0),
        (Cause::WrongTool, count("wrong_tools")),
        (Cause::BadArguments, count("bad_arguments")),
    ];
    let least = TELLING_MISTAKES.0.max(TELLING_MISTAKES.1 * count("calls"));
    let commonest = mistakes.into_iter().filter(|(_, count)| *count >= least).max_by(|a, b| a.1.total_cmp(&b.1));
    let gave_up = holds(turn, "ends_failing") && !has(signals, &["interrupted"]);
    match commonest {
        _ if has(signals, &BROKEN_RULES) => Cause::MissingConstraint,
        Some((cause, _)) => cause,
        None if gave_up || has(signals, &STRUGGLES) => Cause::ModelCapability,
        None if has(signals, &["corrected"]) => cause_of_reply(turn),
        None => Cause::Unclear,
    }
}

#[cfg(test)]
mod tests {
    use tracewheel_analytics::record;

    use super::*;

    #[test]
    fn pushback_counts_as_far_as_it_blames_this_turn() {
        for (turn, expected) in [
            (record! {"is_corrected": true, "is_redone": true, "is_unkept": true, "calls": 9}, 0.8 * 4.5 + 1.0),
            (record! {"is_corrected": true, "reply_kind": "failure_report", "calls": 9}, 0.8 * 0.5 * 3.0),
            (record! {"is_corrected": true, "is_interrupted": true}, 0.8 * 0.25 * 3.0 + 1.0),
            (record! {"wasted_calls": 3, "calls": 18}, 0.5),
        ] {
            let Candidate { turn, signals, .. } = Candidate::new(turn, Vec::new());
            assert!((score(&turn, &signals, 0.8) - expected).abs() < 1e-9, "{turn:?}");
        }
    }

    #[test]
    fn what_git_inferred_weighs_less_than_a_verdict_or_a_revert() {
        for (turn, expected) in [
            (record! {"failed_by": "git", "is_unkept": true}, 2.0),
            (record! {"reworked_by": "git"}, 0.5),
            (record! {"failed_by": "review"}, 4.0),
            (record! {"reverted_by": "git"}, 4.0),
        ] {
            assert_eq!(Candidate::new(turn, Vec::new()).score, expected);
        }
    }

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
            let signal = Signal::new(kind, 1.0, String::new());
            assert_eq!(Candidate::new(turn.clone(), vec![signal]).cause, expected, "{turn:?}");
        }
    }
}
