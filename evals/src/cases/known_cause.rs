//! The cause that the patterns of `advice` suggest for a turn.

use tracewheel_analytics::Record;

use super::fields::{holds, text};
use crate::set::Cause;

/// What the person asked for comes first. Failing that, work that they report as broken lacked no instruction.
pub(super) fn known_cause(turn: &Record) -> Option<Cause> {
    let of_pattern = text(turn, "pattern_cause").and_then(|cause| cause.parse::<Cause>().ok());
    of_pattern.or(holds(turn, "is_reported_broken").then_some(Cause::ModelCapability))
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
}
