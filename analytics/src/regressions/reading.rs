//! Reads some metrics in some periods, and gives each period as soon as it is whole.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use futures::{StreamExt, stream};
use itertools::Itertools;

use super::observer::Observer;
use super::part::adds_up;
use super::passes::{excuses, passes};
use super::plan::{self, Reach, Read, SESSIONS_AT_ONCE};
use super::source::Source;
use super::unlisted::unknown_calls;
use crate::detector::Block;
use crate::metric::Metric;
use crate::{Result, task};

pub(super) struct Reading {
    /// Those that were asked for, and then the calls with no result, if a period has yet to be checked for them.
    metrics: Vec<Metric>,
    asked: usize,
    periods: Vec<u32>,
    reads: VecDeque<Read>,
    /// The periods before `given` have been given, and those before `whole` can be.
    given: usize,
    whole: usize,
    /// Each metric's rows so far, by period.
    waiting: Vec<BTreeMap<u32, Vec<Block>>>,
    is_of_calls: Vec<bool>,
    /// The warning for each metric that could not be read.
    pub(super) excused: BTreeMap<usize, String>,
}

impl Reading {
    pub(super) fn new(
        source: &Source,
        observer: &Observer,
        mut metrics: Vec<Metric>,
        periods: &BTreeSet<u32>,
    ) -> Result<Self> {
        let (asked, settings) = (metrics.len(), &source.whole.settings);
        if periods.iter().any(|period| observer.blind(*period).is_none()) {
            metrics.push(unknown_calls(&source.whole)?);
        }
        let spans = periods.iter().map(|period| source.history.span(*period)).collect_vec();
        let reaches = source.segments().iter().map(|one| Reach::of(one, &spans, settings.kept.is_changing(one)));
        let at_once = settings.sessions_at_once.unwrap_or(SESSIONS_AT_ONCE);
        Ok(Self {
            asked,
            periods: periods.iter().copied().collect(),
            reads: plan::reads(
                &reaches.collect_vec(),
                periods.len(),
                at_once,
                source.is_divisible(),
                metrics.iter().all(adds_up),
            )
            .into(),
            given: 0,
            whole: 0,
            waiting: vec![BTreeMap::new(); metrics.len()],
            is_of_calls: vec![false; metrics.len()],
            excused: BTreeMap::new(),
            metrics,
        })
    }

    /// The next period, even one with no work, and each metric's rows in it.
    pub(super) async fn next(
        &mut self,
        source: &Source,
        observer: &mut Observer,
    ) -> Result<Option<(u32, Vec<Vec<Block>>)>> {
        while self.given == self.whole {
            let Some(read) = self.reads.pop_front() else { return Ok(None) };
            self.read(source, observer, &read).await?;
            self.whole = read.whole;
        }
        let period = self.periods[self.given];
        self.given += 1;
        let mut rows = self.waiting.iter_mut().map(|own| own.remove(&period).unwrap_or_default()).collect_vec();
        if let Some(unknown) = rows.split_off(self.asked).pop() {
            observer.rule_out(period, &unknown);
        }
        if let Some(blind) = observer.blind(period).filter(|blind| !blind.is_empty()) {
            let of_calls = rows.iter_mut().zip(&self.is_of_calls).filter(|(_, is)| **is).flat_map(|(blocks, _)| blocks);
            of_calls.for_each(|block| *block = block.of_models(|model| !blind.contains(&model)));
        }
        Ok(Some((period, rows)))
    }

    async fn read(&mut self, source: &Source, observer: &mut Observer, read: &Read) -> Result<()> {
        let periods = self.periods[read.stretch.clone()].iter().copied().collect();
        let segments = read.segments.iter().map(|place| source.segments()[*place].clone());
        let (own, mut all, mut asked) = (source.part_of(segments.collect(), &periods)?, Vec::new(), Vec::new());
        for (places, metrics) in passes(&self.metrics.iter().collect_vec()) {
            asked.push(match metrics.iter().all(|metric| adds_up(metric)) {
                true => own.observed(&metrics, source.history),
                false if read.begins_stretch => source.part(&periods)?.observed(&metrics, source.history),
                false => continue,
            });
            all.push((places, metrics));
        }
        let mut answers = stream::iter(asked).buffered(task::AT_ONCE);
        for (places, metrics) in all {
            let portions = match answers.next().await {
                Some(Ok(portions)) => portions,
                Some(Err(error)) => {
                    self.excused.extend(places.into_iter().zip(excuses(&metrics, error)?));
                    continue;
                }
                None => break,
            };
            for portion in portions {
                let mut first = 0;
                for observed in portion.iter() {
                    let own = first..first + observed.metrics.len();
                    first = own.end;
                    for (place, blocks) in places[own.clone()].iter().zip(observer.blocks(observed, &metrics[own])) {
                        self.is_of_calls[*place] = observed.is_of_calls;
                        for (period, block) in blocks {
                            self.waiting[*place].entry(period).or_default().push(block);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
