//! Whether to move from one model to another: six measures on like tasks, and what switching would cost.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::arrivals::Sessions;
use super::choice::{Choice, Measured, choose, next_step, switching};
use super::confounders::{AlsoChanged, LEFT_OUT, also_changed, distance, rival};
use super::finding::Figures;
use super::questions::{COST_PER_TASK, MEASURES, Questions};
use super::sides::{Judging, Loaded, counted, judge};
use crate::detector::Verdict;
use crate::slice::Selection;
use crate::words::{listed, percent};
use crate::{Result, Slice, View};

/// The metrics that show what else differs, of which the first that both models have is taken.
const WORK: [&str; 4] = ["pushback_rate", "time_per_task_ms", COST_PER_TASK, "tool_failure_rate"];
const LEFT_OUT_TOLD: f64 = 0.05;
const DAY_MS: f64 = 86_400_000.0;
/// A month's dollars go by this many of the latest days. A shorter history is taken as a week at least.
const RECENT_DAYS: f64 = 28.0;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Decision {
    from: String,
    to: String,
    pub(crate) verdict: Choice,
    /// The verdict, what switching would cost, and what would settle it if it is open.
    pub(crate) sentence: String,
    measures: Vec<Measured>,
    also_changed: Vec<AlsoChanged>,
    /// Whole sentences, on what a measure lacks or its figures hide.
    gaps: Vec<String>,
    /// What a month of both models' recent work would cost on the second, less what it would on the first.
    monthly_usd: Option<f64>,
    monthly_usd_low: Option<f64>,
    monthly_usd_high: Option<f64>,
}

impl Decision {
    /// What a clear difference in any metric may be due to instead. For its own measures that is known already.
    pub(super) fn rival(&self, loaded: &Loaded, figures: &Figures, sessions: &Sessions) -> Option<String> {
        match self.measures.iter().find(|one| one.figures.metric == figures.metric && figures.kind.is_none()) {
            Some(measured) => measured.withheld_for.clone(),
            None => rival(loaded, figures, &self.also_changed, sessions),
        }
    }
}

impl View {
    /// The decision that `compare` gives, without its other metrics.
    pub(crate) async fn decide(&self, models: [&str; 2], within: &Slice) -> Result<Decision> {
        let slices = models.map(|model| within.and(&[format!("model={model}")]));
        let metrics: Vec<_> = MEASURES.iter().map(|(_, name)| self.catalog.find(name)).try_collect()?;
        let loaded = self.load(&metrics, &slices, &models.map(str::to_owned), &mut Vec::new()).await?;
        let (sessions, matters) = (self.root_sessions().await?, self.settings.change_that_matters());
        let judging =
            Judging { named: &[], sessions: &sessions, questions: Questions::OfTwoModels, drift: 0.0, matters };
        self.decision(models, within, &loaded, &judge(&loaded, &judging), &sessions).await
    }

    pub(super) async fn decision(
        &self,
        models: [&str; 2],
        within: &Slice,
        loaded: &[Loaded<'_>],
        judged: &[(usize, Figures)],
        sessions: &Sessions,
    ) -> Result<Decision> {
        let has_both = |one: &&Loaded| counted(&one.sums).iter().all(|side| !side.is_empty());
        let work = WORK.iter().find_map(|name| loaded.iter().filter(has_both).find(|one| one.metric.name == *name));
        let mut changed = work.map(|work| also_changed(work, models, sessions)).unwrap_or_default();
        let (mut measures, mut gaps, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
        for (measure, metric) in MEASURES {
            let found = judged.iter().find(|(_, figures)| figures.metric == metric && figures.kind.is_none());
            let Some((index, figures)) = found.filter(|(_, one)| one.before.is_some() && one.after.is_some()) else {
                unknown.push(measure);
                continue;
            };
            let loaded = &loaded[*index];
            let (share, model) =
                loaded.left_out().into_iter().zip(models).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            if share >= LEFT_OUT_TOLD {
                let (share, counts) = (percent(share), &loaded.metric.counts);
                gaps.push(format!(
                    "{} leaves out {share} of the {counts} of {model}, for which it is not known.",
                    figures.title
                ));
            }
            gaps.extend(figures.caveat.as_ref().map(|caveat| format!("{}: {caveat}", figures.title)));
            let withheld_for = rival(loaded, figures, &changed, sessions);
            measures.push(Measured { measure, figures: figures.clone(), withheld_for });
        }
        if !unknown.is_empty() {
            let needs =
                " What was kept is known once `outcomes git` has traced work that is old enough to be abandoned.";
            let needs = if unknown.contains(&"kept work") { needs } else { "" };
            gaps.push(format!("Unknown for one model or both: {}.{needs}", listed(unknown)));
        }
        let (verdict, opening) = choose(models, &measures, &changed);
        let closing = next_step(verdict, &measures, &changed);
        changed.extend(self.other_weeks(models, within).await?);

        let cost = measures.iter().find(|one| one.figures.metric == COST_PER_TASK);
        let is_clear = cost.is_some_and(|one| one.figures.is_clear() && one.withheld_for.as_deref() != Some(LEFT_OUT));
        let cost = cost.map(|one| &one.figures).filter(|cost| cost.verdict != Verdict::TooLittleData);
        let spent = self.monthly_spend(models, within).await?;
        let monthly = |change: fn(&Figures) -> Option<f64>| {
            let (change, [on_from, on_to]) = cost.filter(|cost| cost.low.is_some()).and_then(change).zip(spent)?;
            Some(on_from * change + on_to * change / (1.0 + change))
        };
        let monthly = [monthly(|one| one.change), monthly(|one| one.low), monthly(|one| one.high)];
        let [from, to] = models.map(str::to_owned);
        let sentence = [opening, switching(monthly, verdict, is_clear)].into_iter().chain(closing).join(" ");
        let [monthly_usd, monthly_usd_low, monthly_usd_high] = monthly;
        Ok(Decision {
            from,
            to,
            verdict,
            sentence,
            measures,
            also_changed: changed,
            gaps,
            monthly_usd,
            monthly_usd_low,
            monthly_usd_high,
        })
    }

    /// A move on one day is the usual way to change a model, so other weeks are told of, and withhold nothing.
    async fn other_weeks(&self, models: [&str; 2], within: &Slice) -> Result<Option<AlsoChanged>> {
        let used = self.model_use(within).await?;
        let shares = models.map(|model| {
            let all: u64 = used.weeks_of(model).map(|(_, turns)| turns).sum();
            used.weeks_of(model).map(|(week, turns)| (week, turns as f64 / all as f64)).collect::<BTreeMap<_, _>>()
        });
        let [before, after] = shares.each_ref().map(|weeks| match weeks.keys().minmax().into_option() {
            Some((first, last)) if first < last => Some(format!("from {first} to {last}")),
            only => only.map(|(week, _)| format!("in {week}")),
        });
        let [from, to] = models;
        Ok(before.zip(after).filter(|_| distance(&shares) >= 0.5).map(|(before, after)| AlsoChanged {
            dimension: "week".to_owned(),
            is_separable: distance(&shares) < 1.0 - 1e-9,
            sentence: format!("They mostly worked at different times: {from} {before}, and {to} {after}."),
        }))
    }

    /// What each model's tasks cost in 30 days, at the pace of the latest ones. Trials are no part of a month's work.
    async fn monthly_spend(&self, models: [&str; 2], within: &Slice) -> Result<Option<[f64; 2]>> {
        let slice = within.and(&models.map(|model| format!("model={model}")));
        let selection = Selection::new(self, "select * from tasks where case_id is null", &slice).await?;
        let sql = format!(
            "select model, sum(priced_usd) as usd, max(age) as age from (
                select model, priced_usd, max(time) over () - time as age
                from (select rows.model, rows.priced_usd, cast(rows.started_at as bigint) as time {})
            ) where age < {} group by model",
            selection.clauses(),
            RECENT_DAYS * DAY_MS
        );
        let rows = self.answer(&sql, &selection.parameters).await?.rows;
        let Some(age) = rows.iter().filter_map(|row| row["age"].as_f64()).reduce(f64::max) else { return Ok(None) };
        let weeks = (age / DAY_MS / 7.0).floor() + 1.0;
        let spent = |model| rows.iter().find(|row| row["model"] == model).and_then(|row| row["usd"].as_f64());
        Ok(Some(models.map(|model| spent(model).unwrap_or(0.0) * 30.0 / (7.0 * weeks))))
    }
}
