//! Measures the detector on simulated teams, and prints the table of `docs/reference/benchmarks.md`.
//!
//! `cargo run --release -p tracewheel-analytics --example simulate -- [RUNS [STORE]]` exits with 1 if a
//! requirement is missed. With a store, it deals that store's sessions instead. Each run has its own seed, so the number of cores does not change the table.

mod deal;
mod score;
mod team;

use std::ops::RangeInclusive;
use std::process::ExitCode;

use rayon::prelude::*;
use tracewheel_analytics::detector::Series;

use score::Score;
use team::Story;

const RUNS: u64 = 1000;
const COVERAGE: RangeInclusive<f64> = 0.93..=0.97;
const STORIES: [(Story, &str); 9] = [
    (Story::Quiet, "nothing changed"),
    (Story::LongQuiet, "nothing changed, in the twelfth week"),
    (Story::HarderWork, "one model's share of hard projects goes from 20% to 70%"),
    (Story::Runaway, "one session loops for 400 failed calls"),
    (Story::EditFailures, "one model's edit failures double"),
    (Story::LongerOutput, "one model's output tokens rise by half"),
    (Story::FourthWeek, "doubled edit failures, in their fourth week"),
    (Story::AgentVersion, "an agent version, in half of all sessions, doubles edit failures"),
    (Story::SlowDrift, "one model's failures have risen by 8% a week, for six weeks"),
];

/// Each with its factor on the failures.
const DEALINGS: [(f64, &str, &str, RangeInclusive<f64>); 3] = [
    (1.0, "real sessions, and nothing changed", "any false alarm", 0.0..=0.05),
    (1.5, "real sessions, and failures rise by half", "found", 0.6..=1.0),
    (2.0, "real sessions, and failures double", "found", 0.9..=1.0),
];

struct Requirement {
    what: &'static str,
    count: u64,
    of: u64,
    allowed: RangeInclusive<f64>,
}

impl Requirement {
    fn all(story: Story, score: Score) -> Vec<Self> {
        let Score { runs, flagged, explained, .. } = score;
        let at_least = |what, count, of, least| Self { what, count, of, allowed: least..=1.0 };
        let false_alarms = Self { what: "any false alarm", count: flagged, of: runs, allowed: 0.0..=0.05 };
        match story {
            Story::Quiet | Story::LongQuiet | Story::Runaway => vec![false_alarms],
            Story::HarderWork => vec![false_alarms, at_least("named `mix_shift`", explained, runs, 0.8)],
            Story::EditFailures => {
                vec![at_least("found", flagged, runs, 0.9), at_least("edits as first cause", explained, flagged, 0.9)]
            }
            Story::LongerOutput => vec![at_least("found", flagged, runs, 0.85)],
            Story::SlowDrift => vec![at_least("found", flagged, runs, 0.8)],
            Story::FourthWeek => vec![at_least("still reported", flagged, runs, 0.9)],
            Story::AgentVersion => vec![at_least("found and attributed to the version", explained, runs, 0.8)],
        }
    }

    fn is_met(&self) -> bool {
        self.allowed.contains(&share(self.count, self.of))
    }

    fn found(&self) -> String {
        percent(self.count, self.of) + mark(self.is_met())
    }

    fn limit(&self) -> String {
        match *self.allowed.start() {
            0.0 => format!("at most {:.0}%", 100.0 * self.allowed.end()),
            least => format!("at least {:.0}%", 100.0 * least),
        }
    }
}

fn mark(is_met: bool) -> &'static str {
    if is_met { "" } else { " (missed)" }
}

fn share(count: u64, of: u64) -> f64 {
    count as f64 / of as f64
}

fn percent(count: u64, of: u64) -> String {
    format!("{:.1}%", 100.0 * share(count, of))
}

fn simulate(story: Story, runs: u64) -> Score {
    (0..runs).into_par_iter().map(|run| Score::of(story, run)).reduce(Score::default, Score::plus)
}

/// Prints the rows for a real team, and says whether they meet their requirements.
fn deal_real_sessions(all: &[Series], runs: u64) -> bool {
    let mut is_met = true;
    for (factor, title, what, allowed) in DEALINGS {
        let count = (0..runs).into_par_iter().filter(|run| deal::alarms(all, factor, *run)).count() as u64;
        let required = Requirement { what, count, of: runs, allowed };
        println!("| {title} | {what} | {} | {} | |", required.limit(), required.found());
        is_met &= required.is_met();
    }
    is_met
}

fn main() -> ExitCode {
    let Some(runs) = std::env::args().nth(1).map_or(Some(RUNS), |text| text.parse().ok().filter(|runs| *runs > 0))
    else {
        eprintln!("usage: simulate [RUNS [STORE]], where RUNS is a whole number above 0");
        return ExitCode::from(2);
    };
    println!("| Last week | Counted | Required | Tracewheel | Plain threshold |\n|---|---|---|--:|--:|");
    match std::env::args_os().nth(2).map(|store| deal::read(store.as_ref())) {
        Some(Ok(all)) => return ExitCode::from(u8::from(!deal_real_sessions(&all, runs))),
        Some(Err(error)) => {
            eprintln!("error: {error}");
            return ExitCode::from(2);
        }
        None => {}
    }
    let (mut total, mut is_met) = (Score::default(), true);
    for (story, title) in STORIES {
        let score = simulate(story, runs);
        let mut first = Some((title, percent(score.flagged_by_threshold, runs)));
        for required in Requirement::all(story, score) {
            let (title, threshold) = first.take().unwrap_or_default();
            let found = required.found();
            println!("| {title} | {} | {} | {found} | {threshold} |", required.what, required.limit());
            is_met &= required.is_met();
        }
        total = total.plus(score);
    }
    let covers = COVERAGE.contains(&share(total.covering, total.intervals));
    let found = percent(total.covering, total.intervals) + mark(covers);
    println!("| all of these | 95% intervals that cover the true change | 93% to 97% | {found} | |");
    if is_met && covers { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A few runs cannot confirm a requirement, so this fails only on a count that a detector which just
/// meets it would give less than once in a hundred times.
#[test]
fn a_few_runs_agree_with_every_requirement() {
    use statrs::distribution::{Binomial, DiscreteCDF};

    let mut total = Score::default();
    for (story, title) in STORIES {
        let score = simulate(story, 10);
        for Requirement { what, count, of, allowed } in Requirement::all(story, score) {
            let at_most = |chance, count| Binomial::new(chance, of).unwrap().cdf(count);
            let chance = match allowed.into_inner() {
                (0.0, most) => at_most(1.0 - most, of - count),
                (least, _) => at_most(least, count),
            };
            assert!(chance > 0.01, "{title}: {what} in {count} of {of}");
        }
        total = total.plus(score);
    }
    assert!(COVERAGE.contains(&share(total.covering, total.intervals)), "{total:?}");
}
