//! The two sets of rows that are compared, and what makes work alike between them.

use super::Observation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Matching {
    WorkAndModel,
    Work,
    /// For sizes of benchmark trials. Each case, which is the work, weighs the same and is the unit of evidence.
    Case,
    Nothing,
}

impl Matching {
    pub(super) fn stratum(self, observation: &Observation) -> usize {
        match self {
            Self::WorkAndModel => observation.stratum as usize,
            Self::Work | Self::Case => observation.work as usize,
            Self::Nothing => 0,
        }
    }
}

/// The rows before, and those after.
pub(crate) struct Sides<'a> {
    pub(crate) rows: [Vec<&'a Observation>; 2],
    /// Whether events that only one agent can have are left out, since the sides' agents differ.
    pub(crate) is_across_agents: bool,
    /// The largest number that any row's work or stratum has.
    pub(super) largest_number: u32,
}

impl<'a> Sides<'a> {
    pub(super) fn new(before: Vec<&'a Observation>, after: Vec<&'a Observation>) -> Self {
        let (mut largest_number, mut has_own) = (0, false);
        let [earlier, later] = [&before, &after].map(|rows| {
            rows.iter().fold(0_u64, |agents, row| {
                largest_number = largest_number.max(row.work).max(row.stratum);
                has_own |= row.agents_own > 0.0;
                agents | 1 << (row.agent % 64)
            })
        });
        let is_across_agents = has_own && earlier != later && earlier != 0 && later != 0;
        Self { rows: [before, after], is_across_agents, largest_number }
    }

    /// The part of a row's numerator that is not compared.
    pub(crate) fn left_out(&self, row: &Observation) -> f64 {
        if self.is_across_agents { row.agents_own.into() } else { 0.0 }
    }

    pub(super) fn numerator(&self, row: &Observation) -> f64 {
        row.numerator - self.left_out(row)
    }
}
