//! The rows that a scan is of, by period.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use tracewheel_store::Segment;

use super::history::History;
use super::part::Part;
use crate::portion::Portion;
use crate::slice::can_narrow;
use crate::{Result, View};

pub(super) struct Source {
    pub(super) whole: Arc<View>,
    pub(super) history: History,
    pub(super) filters: Vec<String>,
    /// Whether a server keeps what is read. A year's sums would only push out all else.
    pub(super) is_kept: bool,
}

impl Source {
    /// Whether a segment's rows are the same whichever other segments there are.
    pub(super) fn is_divisible(&self) -> bool {
        self.whole.can_be_narrowed() && can_narrow(&self.filters)
    }

    pub(super) fn segments(&self) -> &[Segment] {
        &self.whole.snapshot.manifest.segments
    }

    /// All rows of some periods.
    pub(super) fn part(&self, periods: &BTreeSet<u32>) -> Result<Part> {
        let spans = periods.iter().map(|period| self.history.span(*period)).collect_vec();
        let is_needed = |segment: &&Segment| !self.is_divisible() || spans.iter().any(|span| segment.may_reach(span));
        self.part_of(self.segments().iter().filter(is_needed).cloned().collect(), periods)
    }

    /// Those of them that are in some segments.
    pub(super) fn part_of(&self, mut segments: Vec<Segment>, periods: &BTreeSet<u32>) -> Result<Part> {
        // The facts' columns are found quickest in a file, and the slice passes over this one's rows.
        if segments.is_empty() {
            segments.extend(self.segments().last().cloned());
        }
        let view = Arc::new(self.whole.for_sums(segments)?);
        let portions = if self.is_kept && self.is_divisible() {
            view.portions()?
        } else {
            vec![Portion::whole(Arc::clone(&view))]
        };
        Ok(Part {
            whole: Arc::clone(&self.whole),
            view,
            portions,
            slice: self.history.slice(periods).and(&self.filters),
        })
    }
}
