//! What the detector, and a plain threshold, make of one drawn team.

use itertools::Itertools;
use tracewheel_analytics::detector::{Blame, Scale, Test, Verdict, blame, excess, scan, totals};

use crate::team::{AFFECTED, BY_KIND, EDITS, FAILURES, OUTPUT_TOKENS, Story, Team};

/// The plain rule alerts on a model's figure that is this far above its last four weeks.
const THRESHOLD: f64 = 1.25;
/// It alerts on a rate only if that has this many events in the week.
const THRESHOLD_EVENTS: f64 = 20.0;

/// Counts of runs, and of intervals.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Score {
    pub(crate) runs: u64,
    /// `regressed`: on what the story changed, or on anything where it changed nothing.
    pub(crate) flagged: u64,
    /// The story was also named: as a mix shift, by the edit tool, or by the version.
    pub(crate) explained: u64,
    pub(crate) flagged_by_threshold: u64,
    pub(crate) intervals: u64,
    pub(crate) covering: u64,
}

impl Score {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            runs: self.runs + other.runs,
            flagged: self.flagged + other.flagged,
            explained: self.explained + other.explained,
            flagged_by_threshold: self.flagged_by_threshold + other.flagged_by_threshold,
            intervals: self.intervals + other.intervals,
            covering: self.covering + other.covering,
        }
    }

    pub(crate) fn of(story: Story, run: u64) -> Self {
        let team = Team::draw(story, run);
        let tests = scan(&team.series, team.last_week, None);
        let is_target = |test: &&Test| match story {
            Story::Quiet | Story::LongQuiet | Story::HarderWork | Story::Runaway => true,
            Story::EditFailures | Story::FourthWeek => test.series <= EDITS && test.model == Some(AFFECTED),
            Story::LongerOutput => test.series == OUTPUT_TOKENS && test.model == Some(AFFECTED),
            Story::AgentVersion => test.series <= EDITS,
            Story::SlowDrift => test.series < BY_KIND.end && test.model == Some(AFFECTED),
        };
        let found =
            tests.iter().filter(is_target).filter(|test| test.outcome.verdict == Verdict::Regressed).collect_vec();
        let is_explained = match story {
            Story::HarderWork => {
                tests.iter().any(|test| test.model == Some(AFFECTED) && test.outcome.verdict == Verdict::MixShift)
            }
            Story::EditFailures => found.first().is_some_and(|test| first_cause(&team, test) == Some(EDITS)),
            Story::AgentVersion => found.iter().any(|test| blames_version(&team, test)),
            _ => false,
        };
        // A loop is a real failure with no true rate behind it.
        let has_truth = |test: &&Test| {
            story != Story::Runaway || test.model != Some(AFFECTED) || ![FAILURES, EDITS].contains(&test.series)
        };
        let covers = tests.iter().filter(has_truth).filter_map(|test| covers(&team, test)).collect_vec();
        Self {
            runs: 1,
            flagged: (!found.is_empty()).into(),
            explained: is_explained.into(),
            flagged_by_threshold: tests.iter().filter(is_target).any(|test| passes_threshold(&team, test)).into(),
            intervals: covers.len() as u64,
            covering: covers.iter().filter(|covers| **covers).count() as u64,
        }
    }
}

fn first_cause(team: &Team, test: &Test) -> Option<usize> {
    let excess = |series: &usize| {
        let all = || team.series[*series].observations.iter();
        excess(totals(all().filter(|one| test.is_before(one))), totals(all().filter(|one| test.is_after(one))))
    };
    BY_KIND.max_by(|a, b| excess(a).total_cmp(&excess(b)))
}

fn blames_version(team: &Team, test: &Test) -> bool {
    let series = &team.series[test.series];
    let week = series.observations.iter().filter(|one| test.is_at_onset(one));
    let (new, old) = week.partition(|one| team.has_new_version[one.session as usize]);
    blame(series.measure, old, new) == Blame::Blamed
}

fn covers(team: &Team, test: &Test) -> Option<bool> {
    let effect = test.outcome.effect.filter(|_| test.outcome.verdict != Verdict::TooLittleData)?;
    let model = test.model?;
    let level = |weeks: &[u32]| {
        weeks.iter().map(|week| team.level(test.series, *week, model)).sum::<f64>() / weeks.len() as f64
    };
    Some((effect.low..=effect.high).contains(&(level(&test.tested) / level(&test.baseline)).ln()))
}

fn passes_threshold(team: &Team, test: &Test) -> bool {
    let series = &team.series[test.series];
    let mut sums = [[0.0; 2]; 2];
    for one in &series.observations {
        if test.model == Some(one.model) && one.period + 4 >= team.last_week {
            let side = &mut sums[usize::from(one.period == team.last_week)];
            *side = [side[0] + one.plain, side[1] + one.denominator];
        }
    }
    let [before, after] = sums;
    (series.measure.scale == Scale::Size || after[0] >= THRESHOLD_EVENTS)
        && after[0] / after[1] >= THRESHOLD * before[0] / before[1]
}
