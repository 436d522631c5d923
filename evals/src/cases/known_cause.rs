//! The cause that the patterns of `advice` suggest for a turn.

use tracewheel_analytics::Record;

use super::fields::{holds, text};
use crate::set::Cause;

/// What the person asked for comes first. Failing that, work that they report as broken lacked no instruction.
pub(super) fn known_cause(turn: &Record) -> Option<Cause> {
    let of_pattern = text(turn, "pattern_cause").and_then(|cause| cause.parse::<Cause>().ok());
    of_pattern.or(holds(turn, "is_reported_broken").then_some(Cause::ModelCapability))
}

/// For a correction that nothing else explains. Without its text, it is taken for a wish.
pub(super) fn cause_of_reply(turn: &Record) -> Cause {
    text(turn, "reply_cause").and_then(|cause| cause.parse::<Cause>().ok()).unwrap_or(Cause::MissingConstraint)
}

#[cfg(test)]
mod tests {
    use tracewheel_analytics::record;

    use super::*;

    #[test]
    fn a_pattern_outranks_a_report_of_broken_work() {
        let both = record! {"pattern_cause": "retrieval_miss", "is_reported_broken": true};
        assert_eq!(known_cause(&both), Some(Cause::RetrievalMiss));
        assert_eq!(known_cause(&record! {"is_reported_broken": true}), Some(Cause::ModelCapability));
        assert_eq!(known_cause(&record! {"is_corrected": true}), None);
    }

    #[test]
    fn a_reply_that_only_asks_leaves_the_cause_unclear() {
        assert_eq!(cause_of_reply(&record! {"reply_cause": "unclear"}), Cause::Unclear);
        assert_eq!(cause_of_reply(&record! {"is_corrected": true}), Cause::MissingConstraint);
    }
}
