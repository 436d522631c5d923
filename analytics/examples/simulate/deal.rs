//! Deals a real team's sessions at random to five weeks, so that nothing differs between the weeks but what is planted.

use std::collections::HashMap;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::Binomial;
use tracewheel_analytics::detector::{Series, Verdict, scan, totals};
use tracewheel_analytics::{Result, Settings, Thresholds, View};
use tracewheel_store::Store;

const WEEKS: u32 = 5;
/// Planted failures follow each session's own rate, drawn towards the team's as if by this many failures.
const TEAM_WEIGHT: f64 = 2.0;

#[tokio::main]
pub(crate) async fn read(folder: &Path) -> Result<Vec<Series>> {
    let store = Store::find(folder).await?;
    View::open(&store, store.snapshot().await?, Settings::default(), Thresholds::default()).await?.series().await
}

/// Whether a scan of the last week has an alarm: of any kind where `factor` is 1, and else of the first series,
/// which is the failure rate. `all` has every session in one period, under the same number in each series.
pub(crate) fn alarms(all: &[Series], factor: f64, run: u64) -> bool {
    let mut random = ChaCha8Rng::seed_from_u64(run);
    let (mut dealt, mut weeks) = (all.to_vec(), HashMap::new());
    for one in dealt.iter_mut().flat_map(|series| &mut series.observations) {
        one.period = *weeks.entry(one.session).or_insert_with(|| random.random_range(0..WEEKS));
    }
    if let Some(failures) = dealt.first_mut() {
        let [failed, calls] = totals(&failures.observations);
        for one in failures.observations.iter_mut().filter(|one| one.period == WEEKS - 1) {
            let own_rate = (one.numerator + TEAM_WEIGHT) / (one.denominator + TEAM_WEIGHT * calls / failed);
            let chance = ((factor - 1.0) * own_rate / (1.0 - own_rate)).clamp(0.0, 1.0);
            let more = Binomial::new((one.denominator - one.numerator) as u64, chance);
            one.numerator += more.map_or(0, |more| random.sample(more)) as f64;
        }
    }
    let tests = scan(&dealt, WEEKS - 1, None);
    tests.iter().any(|test| test.outcome.verdict == Verdict::Regressed && (factor == 1.0 || test.series == 0))
}
