//! The two sets of rows that are compared, and what makes work alike between them.

use super::Observation;
use super::block::{Block, Outline};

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
pub(crate) struct Sides {
    pub(super) blocks: [Vec<Block>; 2],
    /// Whether events that only one agent can have are left out, since the sides' agents differ.
    pub(crate) is_across_agents: bool,
    /// Of both sides together.
    pub(super) outline: Outline,
}

impl Sides {
    pub(super) fn new(before: Vec<Block>, after: Vec<Block>) -> Self {
        let outline = Outline::of(before.iter().chain(&after));
        let [earlier, later] = [&before, &after].map(|blocks| Outline::of(blocks).agents);
        let is_across_agents = outline.has_agents_own && earlier != later && earlier != 0 && later != 0;
        Self { blocks: [before, after], is_across_agents, outline }
    }

    pub(crate) fn rows(&self) -> [impl Iterator<Item = Observation>; 2] {
        self.blocks.each_ref().map(|blocks| blocks.iter().flat_map(Block::iter))
    }

    /// The part of a row's numerator that is not compared.
    pub(crate) fn left_out(&self, row: &Observation) -> f64 {
        if self.is_across_agents { row.agents_own.into() } else { 0.0 }
    }

    pub(super) fn numerator(&self, row: &Observation) -> f64 {
        row.numerator - self.left_out(row)
    }
}
