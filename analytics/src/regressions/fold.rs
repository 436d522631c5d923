//! Brings the detector up to the tested period, from checkpoints as far as they go and then from the store.

use std::collections::BTreeSet;

use datafusion::common::internal_datafusion_err;
use itertools::Itertools;
use tracewheel_store::Row;
use tracewheel_store::tables::Session;

use super::checkpoints::Checkpoints;
use super::history::{ALL_MODELS, Accepted, History};
use super::questions::Questions;
use super::reader::{Reader, is_narrowable};
use crate::detector::{Detector, Lacking, Period};
use crate::{Result, View};

/// The sessions that are read at once. Their observations take about 2 KB each.
const SESSIONS_AT_ONCE: u32 = 120_000;
/// A segment is read once for each read that it reaches into, so a larger store has larger reads instead of more.
const MOST_READS: f64 = 13.0;

/// The detector as it stands before the last period, with that period's rows.
pub(super) struct Folded {
    pub(super) detector: Detector,
    pub(super) last: Period,
    pub(super) reference: Option<u32>,
}

pub(super) async fn fold(reader: &mut Reader<'_>, accepted: &[Accepted]) -> Result<Folded> {
    let (view, history) = (reader.view, reader.observer.history);
    let checkpoints = if is_narrowable(reader.filters) {
        Checkpoints::new(view, &history, reader.filters, accepted)
    } else {
        Checkpoints::default()
    };
    let measures =
        reader.subjects.iter().map(|one| (one.measure, Questions::Weekly.weight(&one.metric.name, one.kind)));
    let mut detector = Detector::new(measures.collect(), view.settings.change_that_matters());
    let sizes = history.periods().map(|period| (period, sessions_in(view, &history, period))).collect_vec();

    let mut kept = 0;
    for &(period, sessions) in sizes.iter().filter(|(period, _)| *period < history.last) {
        let steps = sessions.map_or(Some(Vec::new()), |_| checkpoints.get(period, &mut reader.observer.models));
        let Some(steps) = steps else { break };
        accept(&mut detector, reader, accepted, period);
        detector.advance(period, &steps);
        kept += 1;
    }

    let every_series = 0..reader.subjects.len();
    for mut periods in reads(&sizes[kept..], view.settings.sessions_at_once.unwrap_or(SESSIONS_AT_ONCE)) {
        let first = periods.first().copied().unwrap_or(history.last);
        periods.append(&mut detector.probably_lacks());
        for (number, period) in reader.read(&Lacking { periods, series: every_series.clone().collect() }).await? {
            if number < first {
                detector.recall(period, every_series.clone());
                continue;
            }
            accept(&mut detector, reader, accepted, number);
            let reference = reader.reference(number);
            let lacking = detector.lacks(&period, reference);
            for (_, earlier) in reader.read(&lacking).await? {
                detector.recall(earlier, lacking.series.iter().copied());
            }
            if number == history.last {
                checkpoints.sweep();
                return Ok(Folded { detector, last: period, reference });
            }
            let steps = detector.take(period, reference);
            // A metric that could not be read may be readable next time, and every step depends on all of them.
            if reader.excused.is_empty() {
                checkpoints.put(number, steps, &reader.observer.models);
            }
        }
    }
    Err(internal_datafusion_err!("the scan did not reach its last period").into())
}

fn accept(detector: &mut Detector, reader: &mut Reader, accepted: &[Accepted], period: u32) {
    let history = reader.observer.history;
    for Accepted { metric, model, .. } in accepted.iter().filter(|one| history.period_of(one.from) == Some(period)) {
        let model = (model != ALL_MODELS).then(|| reader.observer.models.number(model));
        let series = reader.subjects.iter().positions(|subject| subject.metric.name == *metric);
        series.for_each(|series| detector.accept(series, model, period));
    }
}

/// A guess that spreads each segment's sessions evenly over its span. `None` if no segment reaches the period.
fn sessions_in(view: &View, history: &History, period: u32) -> Option<f64> {
    let span = history.span(period);
    let segments = view.snapshot.manifest.segments.iter().filter(|segment| segment.may_reach(&span));
    let sessions = segments.map(|segment| {
        let share = segment.span.map_or(0.0, |(first, last)| {
            let end = last.0.saturating_add(1);
            (end.min(span.end) - first.0.max(span.start)) as f64 / (end as f64 - first.0 as f64)
        });
        share * segment.files.get(Session::TABLE).map_or(0, |file| file.rows) as f64
    });
    sessions.reduce(|a, b| a + b)
}

/// The periods in order, in sets that are each read at once.
fn reads(sizes: &[(u32, Option<f64>)], at_once: u32) -> Vec<BTreeSet<u32>> {
    let most = f64::from(at_once).max(sizes.iter().filter_map(|(_, sessions)| *sessions).sum::<f64>() / MOST_READS);
    let single = sizes.iter().map(|(period, sessions)| (BTreeSet::from([*period]), sessions.unwrap_or(0.0)));
    let joined = single.coalesce(|a, b| if a.1 + b.1 <= most { Ok((&a.0 | &b.0, a.1 + b.1)) } else { Err((a, b)) });
    joined.map(|(periods, _)| periods).collect()
}
