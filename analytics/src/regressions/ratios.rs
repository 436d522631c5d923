//! Each model's tokens, cost, calls and turns against a baseline's, by the estimator of `compare`.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::arrivals::Sessions;
use super::likeness::Likeness;
use super::questions::COST_PER_TASK;
use super::row::{Row, number};
use super::sums::{Sums, WORK};
use super::unlisted::size_of;
use crate::detector::{Comparison, Effect, Matching, Measure, Observation, Scale};
use crate::metric::{Metric, WIDEST_FACTOR};
use crate::slice::{self, Selection};
use crate::{Answer, Error, Record, Result, Slice, View, record};

/// Fewer units that all give the same ratio, as small counts often do, do not show that it is certain.
const FEWEST_TO_AGREE: usize = 5;

/// Each measure's name; its metric, where it has one; and its unit and column of `tasks`, by which trials are compared whole.
const MEASURES: [(&str, Option<&str>, &str, &str); 6] = [
    ("total_tokens", Some("tokens_per_turn"), "tokens", "input_tokens + output_tokens"),
    ("output_tokens", Some("output_tokens_per_turn"), "tokens", "case when is_output_final then output_tokens end"),
    ("cost_usd", Some("cost_per_turn_usd"), "usd", "cost_usd"),
    ("tool_calls", Some("tool_calls_per_turn"), "tokens", "tool_calls"),
    ("turns", None, "tokens", "turns"),
    (COST_PER_TASK, Some(COST_PER_TASK), "usd", ""),
];

/// One metric's rows, by side. Those that it leaves out are there too, with nothing in them.
struct Measured<'a> {
    metric: &'a Metric,
    measure: Measure,
    sides: BTreeMap<&'a str, Vec<Row<'a>>>,
}

impl<'a> Measured<'a> {
    fn new((metric, sums): &'a (Metric, Sums), by: &str) -> Self {
        let (side, row, mut sides) = (sums.label(by), sums.reader(), BTreeMap::<_, Vec<_>>::new());
        for cell in sums.cells() {
            side.name(&cell).inspect(|side| sides.entry(*side).or_default().push(row(&cell)));
        }
        Self { metric, measure: sums.measure, sides }
    }

    fn of(&self, side: &str) -> impl Iterator<Item = Row<'a>> {
        self.sides.get(side).into_iter().flatten().copied()
    }
}

impl View {
    /// `by` names what is compared, such as `model` or `run`; `baseline` is one of its values.
    pub async fn ratios(&self, by: &str, baseline: Option<&str>, slice: &Slice) -> Result<Answer> {
        let selection = Selection::new(self, "select * from session_facts", slice).await?;
        let dimension = selection.dimension(by)?;
        let name = &*dimension.name;
        if ["project", "task_type", "session"].contains(&name) || dimension.is_time() {
            let instead = if dimension.is_time() { "use `compare`" } else { "filter by it instead" };
            return Err(Error::Usage(format!("ratios compare like work, so they cannot be by {by}; {instead}")));
        }
        let narrowed = selection.narrowed(std::slice::from_ref(&dimension))?;
        let rows = narrowed.as_ref().unwrap_or(self);
        let sessions = rows.root_sessions().await?;
        let [of_work, of_trials] = self.measure_sides(rows, name, slice, sessions.has_trials()).await?;
        let [of_work, of_trials] =
            [&of_work, &of_trials].map(|all| all.iter().map(|one| Measured::new(one, name)).collect_vec());
        let mut sides: BTreeMap<&str, f64> = BTreeMap::new();
        for (side, rows) in of_work.iter().flat_map(|measured| &measured.sides) {
            *sides.entry(side).or_default() += rows.iter().map(|row| row.denominator + row.left_out).sum::<f64>();
        }

        let chosen = match baseline {
            Some(named) => {
                let known = self.values_of(&dimension).await?;
                Some(slice::pick(
                    name,
                    named,
                    known.unwrap_or_else(|| sides.keys().map(|side| (*side).to_owned()).collect()),
                )?)
            }
            None => self.settings.baseline.clone().filter(|_| name == "model"),
        };
        let usual = if name == "model" { self.baseline_of(slice).await? } else { None };
        let most_used = sides.iter().rev().max_by(|a, b| a.1.total_cmp(b.1)).map(|(side, _)| *side);
        let columns = [name, "measure", "ratio", "low", "high", "paired_by", "sessions", "note", "ratio_of"];
        let mut candidates = chosen.as_deref().into_iter().chain(usual.as_deref()).chain(most_used);
        let Some(baseline) = candidates.find(|side| sides.contains_key(side)) else {
            let warnings = vec!["There is no work to compare.".to_owned()];
            return Ok(Answer { warnings, summary: record! {"baseline": Value::Null}, ..Answer::table(columns, []) });
        };
        let absent = chosen.as_deref().filter(|chosen| *chosen != baseline);
        let absent = absent.map(|absent| format!("The baseline, {absent}, has no work here, so {baseline} stands in."));
        let mut warnings = Vec::from_iter(absent);

        let (named, (estimated, caveats)) = ([name.to_owned()], self.cost_caveats(rows, name, slice).await?);
        let rows_of = |side: &str| {
            let is_estimated = estimated.iter().any(|one| one == side || one == baseline);
            let pair = Pair { sides: [baseline, side], named: &named, sessions: &sessions, is_estimated };
            pair.rows(&of_work, &of_trials)
        };
        let others = sides.keys().copied().filter(|side| *side != baseline).collect_vec();
        let rows: Vec<_> = others.into_par_iter().flat_map_iter(rows_of).collect();
        if rows.is_empty() {
            warnings.push(format!("Only {baseline} has work here, so there is nothing to compare."));
        } else {
            warnings.extend(caveats.iter().map(|caveat| format!("For some of the costs: {caveat}.")));
        }
        Ok(Answer { warnings, summary: record! {"baseline": baseline}, ..Answer::table(columns, rows) })
    }

    /// Each measure's sums for ordinary work, and then for trials. `rows` has the segments that the slice needs.
    async fn measure_sides(
        &self,
        rows: &Self,
        by: &str,
        slice: &Slice,
        has_trials: bool,
    ) -> Result<[Vec<(Metric, Sums)>; 2]> {
        let (labels, mut found) = (WORK.into_iter().chain([by]).unique().collect_vec(), [Vec::new(), Vec::new()]);
        for (_, name, unit, column) in MEASURES {
            let of_work = match name {
                // Whoever compares models that run on different agents is choosing between the two together.
                Some(name) => Metric { across_agents: true, ..self.catalog.find(name)?.clone() },
                None => size_of(self, "count", column, "tasks")?,
            };
            let of_trials = (has_trials && !column.is_empty())
                .then(|| size_of(self, unit, &format!("nullif({column}, 0)"), "tasks"));
            for (found, metric) in found.iter_mut().zip([Some(of_work), of_trials.transpose()?]) {
                let Some(metric) = metric else { continue };
                let sums = rows.sums(&metric, slice, &labels).await?;
                found.push((metric, sums));
            }
        }
        Ok(found)
    }

    /// The sides whose costs rest on estimates, and why any cost is missing or off.
    async fn cost_caveats(&self, rows: &Self, by: &str, slice: &Slice) -> Result<(Vec<String>, Vec<String>)> {
        let mut selection = Selection::new(self, &self.catalog.find("cost_per_turn_usd")?.sql, slice).await?;
        let dimension = selection.dimension(by)?;
        let side = slice::label(&dimension, &selection.key(&dimension));
        let sql = format!(
            "select distinct case when not rows.is_output_final then {side} end as estimated, rows.warnings {}",
            selection.clauses()
        );
        let found = rows.answer(&sql, &selection.parameters).await?;
        let caveats = found.texts("warnings").flat_map(str::lines).sorted().dedup().map(str::to_owned).collect();
        Ok((found.texts("estimated").map(str::to_owned).collect(), caveats))
    }
}

/// The baseline, and one side.
struct Pair<'a> {
    sides: [&'a str; 2],
    named: &'a [String],
    sessions: &'a Sessions,
    is_estimated: bool,
}

impl<'a> Pair<'a> {
    /// The ratio on some rows, the side's sessions or cases that it rests on, and what they were paired by.
    fn compare(&self, measured: &Measured<'a>, rows: [Vec<Row<'a>>; 2]) -> (Ratio, usize, Likeness) {
        let rows = rows.each_ref().map(Vec::as_slice);
        let likeness = Likeness::of(rows, self.named, self.sessions);
        let observed = likeness.observe(measured.metric, rows, self.sessions, |_| None);
        let matching = likeness.matching(measured.measure.scale);
        let comparison = Comparison::of(measured.measure, matching, &observed);
        let units = if matching == Matching::Case {
            shared_cases(&observed[0], &observed[1])
        } else {
            comparison.sessions()[1]
        };
        (Ratio::of(&comparison, units), units, likeness)
    }

    /// Compares as if every row were known, which tells how much work the two have in common.
    fn shared(&self, measured: &Measured<'a>) -> (usize, Likeness) {
        let known = |row: Row<'a>| Row { denominator: row.denominator + row.left_out, ..row };
        let (_, units, likeness) =
            self.compare(measured, self.sides.map(|side| measured.of(side).map(known).collect()));
        (units, likeness)
    }

    fn rows(&self, of_work: &[Measured<'a>], of_trials: &[Measured<'a>]) -> Vec<Vec<Value>> {
        let are_trials = of_trials.first().is_some_and(|measured| self.shared(measured).1.by_case);
        let measures = if are_trials { of_trials } else { of_work };
        MEASURES.iter().zip(measures).map(|((name, ..), measured)| self.row(name, measured)).collect()
    }

    fn row(&self, name: &str, measured: &Measured<'a>) -> Vec<Value> {
        let counted = self.sides.map(|side| measured.of(side).filter(Row::is_counted).collect());
        let ((found, units, likeness), (shared, _)) = (self.compare(measured, counted), self.shared(measured));
        let is_cost = name.ends_with("usd");
        let agents = self.sides.map(|side| measured.of(side).map(|row| row.agent).sorted().dedup().collect_vec());
        let notes = match found.ratio {
            None if shared == 0 => vec!["no work in common with the baseline".to_owned()],
            None if is_cost => vec!["the shared work lacks a price or token counts".to_owned()],
            None => vec!["the logs of the shared work do not show it".to_owned()],
            Some(_) => {
                let remarks = [
                    (found.low.is_none(), "too little shared work for an interval"),
                    (is_cost && self.is_estimated, "some costs rest on estimates for placeholder output counts"),
                    (agents[0] != agents[1], "the agent differs too"),
                ];
                let left_out = (units < shared).then(|| format!("{} more left out as unknown or zero", shared - units));
                left_out
                    .into_iter()
                    .chain(remarks.into_iter().filter(|one| one.0).map(|one| one.1.to_owned()))
                    .collect()
            }
        };
        let whole = if measured.metric.counts == "turns" {
            "turn"
        } else if likeness.by_case {
            "trial"
        } else {
            "task"
        };
        let average = if measured.measure.scale == Scale::Size { "typical" } else { "mean" };
        vec![
            json!(self.sides[1]),
            json!(name),
            json!(found.ratio),
            json!(found.low),
            json!(found.high),
            json!(found.ratio.map(|_| likeness.paired_by())),
            json!(found.ratio.map_or(0, |_| units)),
            json!((!notes.is_empty()).then(|| notes.join("; "))),
            json!(format!("{average} {whole}")),
        ]
    }
}

fn shared_cases(before: &[Observation], after: &[Observation]) -> usize {
    let earlier: foldhash::HashSet<u32> = before.iter().map(|one| one.work).collect();
    after.iter().map(|one| one.work).filter(|case| earlier.contains(case)).unique().count()
}

struct Ratio {
    ratio: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
}

impl Ratio {
    fn of(comparison: &Comparison, units: usize) -> Self {
        let says_something = |Effect { log, high, .. }: &Effect| {
            let agree_by_chance = high - log < 1e-4 && units.min(comparison.sessions()[0]) < FEWEST_TO_AGREE;
            !agree_by_chance && (high - log).exp() <= WIDEST_FACTOR
        };
        let (low, high) =
            comparison.interval().filter(says_something).map(|one| (one.low.exp(), one.high.exp())).unzip();
        Self { ratio: comparison.effect().map(f64::exp), low, high }
    }
}

/// The `ratio`, `low` and `high` of sizes that are paired by case. Each is its case, whether it is the baseline's, and itself.
pub fn paired_ratio<'a>(sizes: impl IntoIterator<Item = (&'a str, bool, f64)>) -> Record {
    let (mut cases, mut sides) = (foldhash::HashMap::default(), [Vec::new(), Vec::new()]);
    for (session, (case, is_baseline, size)) in (0..).zip(sizes).filter(|(_, (.., size))| *size > 0.0) {
        let (work, numerator) = (number(&mut cases, case), size.ln());
        let one = Observation { session, work, numerator, denominator: 1.0, ..Observation::default() };
        sides[usize::from(!is_baseline)].push(one);
    }
    let measure = Measure { scale: Scale::Size, is_higher_worse: true };
    let comparison = Comparison::of(measure, Matching::Case, &sides);
    let Ratio { ratio, low, high } = Ratio::of(&comparison, shared_cases(&sides[0], &sides[1]));
    record! {"ratio": ratio, "low": low, "high": high}
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_pairs(pairs: &[(&'static str, f64, f64)]) -> [Option<f64>; 3] {
        let found =
            paired_ratio(pairs.iter().flat_map(|&(case, base, size)| [(case, true, base), (case, false, size)]));
        ["ratio", "low", "high"].map(|field| found[field].as_f64())
    }

    #[test]
    fn pairs_give_the_t_interval_of_their_log_ratios() {
        // Ratios 1, 2 and 4: logs to base 2 of 0, 1 and 2, whose standard error is 1/√3; t is 4.303.
        let [ratio, low, high] =
            of_pairs(&[("a", 10.0, 10.0), ("b", 5.0, 10.0), ("c", 25.0, 100.0)]).map(Option::unwrap);
        assert!((ratio - 2.0).abs() < 1e-9);
        assert!((low - 0.3575).abs() < 1e-3 && (high - 11.19).abs() < 1e-2, "{low} to {high}");
    }

    #[test]
    fn two_pairs_that_agree_or_differ_widely_give_no_interval() {
        for second in [20.0, 90.0] {
            let [ratio, low, _] = of_pairs(&[("a", 10.0, 20.0), ("b", 10.0, second)]);
            assert!(ratio.is_some() && low.is_none());
        }
    }
}
