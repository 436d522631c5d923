//! The tokens that a shutdown reports, and which responses they are of.
//!
//! Some versions add to the last shutdown's sums and others begin again at a resume, and a crash, a rewind or a
//! compaction can lose what came before. No field says which. The responses' own output counts tell: of all the
//! readings, the one is taken that comes nearest to their sum.

use std::collections::BTreeMap;

use itertools::Itertools;
use tracewheel_store::Time;

use super::wire::{self, Row};
use crate::evidence::{Covers, Mark, Usage};
use crate::formats::json::Shape;
use crate::formats::reported::Reported;
use crate::read::{Collector, Thread};

/// By model: the number of requests, and their tokens.
type Sums = BTreeMap<String, (i64, Usage)>;

#[derive(Clone, Default)]
pub(super) struct Totals {
    /// What the last shutdown reported.
    earlier: Sums,
    /// The responses since then, parted wherever the sums may have begun again.
    stretches: Vec<Stretch>,
    is_stretch_open: bool,
}

#[derive(Clone, Default)]
struct Stretch {
    start: Option<Time>,
    responses: i64,
    /// By model, with no name for those that have none.
    output: BTreeMap<String, i64>,
}

impl Stretch {
    fn all_output(&self) -> i64 {
        self.output.values().sum()
    }
}

impl Totals {
    pub(super) fn may_restart(&mut self) {
        self.is_stretch_open = false;
    }

    /// A response, or a further chunk of one.
    pub(super) fn add(&mut self, mark: Mark, model: Option<&str>, is_new: bool, output: i64) {
        if !std::mem::replace(&mut self.is_stretch_open, true) {
            self.stretches.push(Stretch { start: mark.at.or(mark.clock), ..Stretch::default() });
        }
        let Some(stretch) = self.stretches.last_mut() else { return };
        stretch.responses += i64::from(is_new);
        *stretch.output.entry(model.unwrap_or_default().to_owned()).or_default() += output;
    }

    pub(super) fn shutdown(&mut self, main: Thread, mark: Mark, row: &Row, version: Option<&str>, out: &mut Collector) {
        let reported = reported(row);
        let Self { earlier, stretches, .. } =
            std::mem::replace(self, Self { earlier: reported.clone(), ..Self::default() });
        let readings = gained(&reported, &earlier).into_iter().chain([reported]).collect_vec();
        let Some((sums, covered)) = nearest(&readings, &stretches) else { return };

        let has_unnamed = covered.iter().any(|stretch| stretch.output.contains_key(""));
        if let Some(only) = sums.keys().next().filter(|_| has_unnamed && sums.len() == 1) {
            out.head(main).model.get_or_insert_with(|| only.clone());
        }
        let start = covered.first().and_then(|stretch| stretch.start).or(mark.clock).unwrap_or(Time(0));
        let mut unstated = output_of(sums) - covered.iter().map(Stretch::all_output).sum::<i64>();
        for (model, (_, usage)) in sums {
            let stated: i64 = covered.iter().filter_map(|stretch| stretch.output.get(model)).sum();
            let output = usage.output.map(|output| (output - stated).min(unstated).max(0));
            unstated -= output.unwrap_or(0);
            if usage.input > Some(0) || output > Some(0) {
                let (key, author) = (format!("{}:{model}", &*row.id), out.author(Some(model), None, version));
                out.total(main, mark, key, Covers::Since(start), Usage { output, ..*usage }, author);
            }
        }
    }
}

fn reported(row: &Row) -> Sums {
    let by_model: BTreeMap<String, Shape> = row.data.get("modelMetrics").unwrap_or_default();
    let sums = by_model.into_iter().map(|(model, metrics)| {
        let [requests, usage] = ["requests", "usage"].map(|field| metrics.get::<Shape>(field).unwrap_or_default());
        (model, (requests.get::<Reported>("count").and_then(Reported::count).unwrap_or(0), wire::usage(&usage)))
    });
    sums.collect()
}

fn output_of(sums: &Sums) -> i64 {
    sums.values().filter_map(|(_, usage)| usage.output).sum()
}

/// What the sums have gained since the earlier ones. None if they cannot have grown from those.
fn gained(sums: &Sums, earlier: &Sums) -> Option<Sums> {
    let mut gained = sums.clone();
    for (model, (requests_before, before)) in earlier {
        let (requests, usage) = gained.get_mut(model)?;
        *requests -= requests_before;
        for (count, before) in [
            (&mut usage.input, before.input),
            (&mut usage.output, before.output),
            (&mut usage.cache_read, before.cache_read),
            (&mut usage.cache_write, before.cache_write),
            (&mut usage.reasoning, before.reasoning),
        ] {
            *count = count.map(|count| count - before.unwrap_or(0));
            if count.is_some_and(|count| count < 0) {
                return None;
            }
        }
    }
    Some(gained)
}

/// The reading and the last stretches that agree best, and of equal ones the first and the most. Where responses
/// state no output, their number stands in for it.
fn nearest<'a>(readings: &'a [Sums], stretches: &'a [Stretch]) -> Option<(&'a Sums, &'a [Stretch])> {
    let has_output = stretches.iter().any(|stretch| stretch.all_output() > 0);
    let size = |stretch: &Stretch| if has_output { stretch.all_output() } else { stretch.responses };
    let mut fits = Vec::new();
    for sums in readings {
        let reported: i64 =
            if has_output { output_of(sums) } else { sums.values().map(|(requests, _)| requests).sum() };
        let mut stated: i64 = stretches.iter().map(size).sum();
        for first in 0..stretches.len().max(1) {
            fits.push(((reported - stated).abs(), sums, &stretches[first..]));
            stated -= stretches.get(first).map_or(0, size);
        }
    }
    fits.into_iter().min_by_key(|(miss, ..)| *miss).map(|(_, sums, covered)| (sums, covered))
}
