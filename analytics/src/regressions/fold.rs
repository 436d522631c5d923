//! Brings the detector up to the tested period, from checkpoints as far as they go and then from the store.

use std::collections::BTreeSet;

use datafusion::common::internal_datafusion_err;
use itertools::Itertools;

use super::checkpoints::Checkpoints;
use super::history::{ALL_MODELS, Accepted};
use super::questions::Questions;
use super::reader::Reader;
use crate::Result;
use crate::detector::{Detector, Lacking, Period};

/// The detector as it stands before the last period, with that period's rows.
pub(super) struct Folded {
    pub(super) detector: Detector,
    pub(super) last: Period,
    pub(super) reference: Option<u32>,
}

pub(super) async fn fold(reader: &mut Reader, accepted: &[Accepted]) -> Result<Folded> {
    let (history, checkpoints) = (reader.source.history, Checkpoints::new(&reader.source, accepted));
    let measures =
        reader.subjects.iter().map(|one| (one.measure, Questions::Weekly.weight(&one.metric.name, one.kind)));
    let mut detector = Detector::new(measures.collect(), reader.source.whole.settings.change_that_matters());

    let mut first = *history.periods().start();
    while first < history.last {
        let span = history.span(first);
        let steps = match reader.source.segments().iter().any(|segment| segment.may_reach(&span)) {
            true => checkpoints.get(first, &mut reader.observer.models, &mut reader.used),
            false => Some(Vec::new()),
        };
        let Some(steps) = steps else { break };
        accept(&mut detector, reader, accepted, first);
        detector.advance(first, &steps);
        first += 1;
    }

    let (mut periods, every_series): (BTreeSet<u32>, _) = ((first..=history.last).collect(), 0..reader.subjects.len());
    reader.count_turns(&periods).await?;
    // After the next commit in the tested period, a scan will ask for just these periods again.
    reader.source.is_kept = first == history.last;
    periods.append(&mut detector.probably_lacks());
    let mut coming = reader.begin(&Lacking { periods, series: every_series.clone().collect() })?;
    while let Some(period) = reader.next(&mut coming).await? {
        let number = period.number;
        if number < first {
            detector.recall(period, every_series.clone());
            continue;
        }
        accept(&mut detector, reader, accepted, number);
        let reference = reader.reference(number);
        recall(&mut detector, reader, &period, reference).await?;
        if number == history.last {
            checkpoints.sweep();
            return Ok(Folded { detector, last: period, reference });
        }
        let steps = detector.take(period, reference);
        // A metric that could not be read may be readable next time, and every step depends on all of them.
        if reader.excused.is_empty() {
            let used = reader.used.during(history.first_week(number)..=history.last_week(number));
            checkpoints.put(number, steps, &reader.observer.models, used);
        }
    }
    Err(internal_datafusion_err!("the scan did not reach its last period").into())
}

/// Gives the detector the earlier rows that it lacks for a period.
async fn recall(detector: &mut Detector, reader: &mut Reader, period: &Period, reference: Option<u32>) -> Result<()> {
    let lacking = detector.lacks(period, reference);
    if !lacking.periods.is_empty() {
        let mut coming = reader.begin(&lacking)?;
        while let Some(earlier) = reader.next(&mut coming).await? {
            detector.recall(earlier, lacking.series.iter().copied());
        }
    }
    Ok(())
}

fn accept(detector: &mut Detector, reader: &mut Reader, accepted: &[Accepted], period: u32) {
    let history = reader.observer.history;
    for Accepted { metric, model, .. } in accepted.iter().filter(|one| history.period_of(one.from) == Some(period)) {
        let model = (model != ALL_MODELS).then(|| reader.observer.models.number(model));
        let series = reader.subjects.iter().positions(|subject| subject.metric.name == *metric);
        series.for_each(|series| detector.accept(series, model, period));
    }
}
