//! Which segments a scan reads together, so that it reads each once and holds few sessions at a time.
//!
//! Segments are read in the order of their start, and a period is whole once all that reach into it are read. The rows
//! of later periods wait in memory. Where too many would, the periods are cut into *stretches*, and a segment is read
//! once for each stretch that it reaches into.

use std::ops::Range;

use itertools::Itertools;
use tracewheel_store::tables::Session;
use tracewheel_store::{Row, Segment};

/// The sessions that are read at once. Their sums take about 3 KB each until they are packed.
pub(super) const SESSIONS_AT_ONCE: u32 = 100_000;
/// This many times as many may wait, packed in about 1 KB each.
const READS_WAITING: f64 = 10.0;
/// Where a read has a whole stretch, a larger store has larger reads instead of more.
const MOST_WHOLE_READS: f64 = 13.0;

/// A segment, as far as a plan needs it.
pub(super) struct Reach {
    /// The places of the periods that it reaches into.
    reach: Range<usize>,
    /// A guess at its sessions in each of them.
    sessions: Vec<f64>,
    /// Whether commits keep changing it. That must not change which other segments are read together.
    is_changing: bool,
}

impl Reach {
    /// `spans` are the milliseconds of the periods, in order. Sessions are taken to be spread evenly.
    pub(super) fn of(segment: &Segment, spans: &[Range<i64>], is_changing: bool) -> Self {
        let (first, end) = segment.span.map_or((0, 0), |(first, last)| (first.0, last.0.saturating_add(1)));
        let reached = spans.iter().positions(|span| segment.may_reach(span)).minmax().into_option();
        let reach = reached.map_or(0..0, |(first, last)| first..last + 1);
        let all = segment.files.get(Session::TABLE).map_or(0, |file| file.rows) as f64;
        let share =
            |span: &Range<i64>| (end.min(span.end) - first.max(span.start)) as f64 / (end as f64 - first as f64);
        Self { sessions: spans[reach.clone()].iter().map(|span| all * share(span)).collect(), reach, is_changing }
    }

    fn by_period(&self) -> impl Iterator<Item = (usize, f64)> {
        self.reach.clone().zip(self.sessions.iter().copied())
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Read {
    /// The places of the periods whose rows it reads.
    pub(super) stretch: Range<usize>,
    pub(super) begins_stretch: bool,
    /// The places of its segments.
    pub(super) segments: Vec<usize>,
    /// After it, the periods before this place are whole.
    pub(super) whole: usize,
}

/// The reads for some periods. Unless the store `is_divisible`, each has every segment.
/// Unless all the metrics `add_up`, some are read a whole stretch at a time, which must then be short.
pub(super) fn reads(segments: &[Reach], periods: usize, at_once: u32, is_divisible: bool, add_up: bool) -> Vec<Read> {
    let (at_once, mut reads) = (f64::from(at_once), Vec::new());
    for stretch in stretches(segments, periods, at_once, is_divisible && add_up) {
        let start = |place: &usize| segments[*place].reach.start.max(stretch.start);
        let reaching = (0..segments.len()).filter(|place| start(place) < segments[*place].reach.end.min(stretch.end));
        let mut sets = Vec::<Vec<usize>>::new();
        let mut room = 0.0;
        for place in reaching.sorted_by_key(start) {
            let within = segments[place].by_period().filter(|(period, _)| stretch.contains(period));
            let size: f64 = within.filter(|_| !segments[place].is_changing).map(|(_, sessions)| sessions).sum();
            match sets.last_mut() {
                Some(set) if size <= room || size == 0.0 || !is_divisible => set.push(place),
                _ => {
                    sets.push(vec![place]);
                    room = at_once;
                }
            }
            room -= size;
        }
        let wholes = sets.iter().skip(1).map(|next| start(&next[0])).chain([stretch.end]).collect_vec();
        for (index, (mut own, whole)) in sets.into_iter().chain([Vec::new()]).zip(wholes).enumerate() {
            if !is_divisible && !own.is_empty() {
                own = (0..segments.len()).collect();
            }
            reads.push(Read { stretch: stretch.clone(), begins_stretch: index == 0, segments: own, whole });
        }
    }
    reads
}

/// Each is as long as it can be without too many sessions waiting.
fn stretches(segments: &[Reach], periods: usize, at_once: f64, is_divisible: bool) -> Vec<Range<usize>> {
    // For each period, the sessions of it and of each later one that have been read by the time it is whole.
    let mut read = vec![vec![0.0; periods]; periods];
    for segment in segments {
        for (later, sessions) in segment.by_period() {
            let first = if is_divisible { segment.reach.start } else { 0 };
            read[first..=later].iter_mut().for_each(|by_then| by_then[later] += sessions);
        }
    }
    let all: f64 = segments.iter().flat_map(|segment| &segment.sessions).sum();
    let most = if is_divisible { READS_WAITING * at_once } else { at_once.max(all / MOST_WHOLE_READS) };
    let fits = |stretch: Range<usize>| {
        read[stretch.clone()].iter().all(|by_then| by_then[stretch.clone()].iter().sum::<f64>() <= most)
    };
    let single = (0..periods).map(|period| period..period + 1);
    single.coalesce(|a, b| if fits(a.start..b.end) { Ok(a.start..b.end) } else { Err((a, b)) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each segment has so many sessions in every period that it reaches into.
    fn planned(segments: &[(Range<usize>, f64)], is_divisible: bool) -> Vec<(Range<usize>, Vec<usize>, usize)> {
        let spread = |(reach, each): &(Range<usize>, f64)| Reach {
            reach: reach.clone(),
            sessions: vec![*each; reach.len()],
            is_changing: false,
        };
        let reads = reads(&segments.iter().map(spread).collect_vec(), 6, 100, is_divisible, true);
        reads.into_iter().map(|read| (read.stretch, read.segments, read.whole)).collect()
    }

    #[test]
    fn a_segment_is_read_once_and_a_period_is_whole_after_the_last_that_reaches_it() {
        let segments = [(3..6, 30.0), (0..4, 20.0), (0..0, 0.0), (1..2, 20.0), (1..3, 40.0)];
        assert_eq!(planned(&segments, true), [(0..6, vec![1, 3], 1), (0..6, vec![4], 3), (0..6, vec![0], 6)]);
    }

    #[test]
    fn long_segments_are_read_again_rather_than_held() {
        let expected = [(0..4, vec![0], 0), (0..4, vec![1], 4), (4..6, vec![0], 4), (4..6, vec![1], 6)];
        assert_eq!(planned(&[(0..6, 120.0), (0..6, 120.0)], true), expected);
    }

    #[test]
    fn a_store_that_cannot_be_divided_is_read_a_few_periods_at_a_time() {
        let expected = [(0..2, vec![0, 1], 2), (2..6, vec![0, 1], 6)];
        assert_eq!(planned(&[(0..3, 50.0), (5..6, 10.0)], false), expected);
        assert_eq!(planned(&[], true), [(0..6, vec![], 6)]);
    }
}
