//! Tells a person who finds fault with the work from one who has changed their mind. Both push back.

use super::cues::cues;
use super::frame::framed;
use super::model::Scores;
use super::tables::TABLES;
use super::words::{clauses, head};

const HEAD_BYTES: usize = 600;
/// The groups of `cues.txt` that say that something is wrong.
#[rustfmt::skip]
const FAULTING: [&str; 13] = [
    "anger", "blame", "broken", "challenge", "dislike", "expected", "missing", "no", "not-working", "rebuke", "restate",
    "still", "undo",
];
/// The groups with which people bring a new idea.
const PROPOSING: [&str; 5] = ["musing", "opinion", "request", "second-thought", "suppose"];

/// How surely a prompt's words hold the work before it to be at fault, from 0 to 1. It is for ranking, and no chance.
pub fn blame(prompt: &str) -> f64 {
    let (_, text) = framed(prompt);
    let start = head(&text, HEAD_BYTES);
    let found: Vec<_> = clauses(start).iter().flat_map(cues).collect();
    let has = |groups: &[&str]| found.iter().flat_map(|cue| cue.groups).any(|group| groups.contains(group));
    let shows_error = TABLES.error_marks.iter().any(|mark| start.contains(mark.as_str()));
    let tone = match (has(&FAULTING) || shows_error, has(&PROPOSING)) {
        (true, false) => 1.0,
        (true, true) => 0.8,
        (false, false) => 0.7,
        (false, true) => 0.4,
    };
    tone * Scores::of(prompt).pushback_chance()
}

#[cfg(test)]
mod tests {
    use super::blame;

    #[test]
    fn a_fault_weighs_more_than_a_new_idea() {
        assert!(blame("No, you broke the build. Revert that.") > 0.7);
        assert!(blame("Actually, I think we could use a map here") <= 0.4);
    }
}
