//! Two slices, or each value of a tag against the one before, under the weekly scan's rules.

use itertools::Itertools;
use serde::Serialize;

use super::arrivals::Sessions;
use super::decision::Decision;
use super::finding::{self, Cause, Figures};
use super::likeness::Likeness;
use super::questions::{MEASURES, Questions};
use super::sentence;
use super::sides::{Judging, counted, judge};
use crate::detector::{LEAST_DRIFT, Verdict};
use crate::slice::{self, Selection, is_on, key_of};
use crate::{Answer, Error, Result, Slice, View, record};

/// The values of a sequence, past which the oldest are left out.
const MOST_VALUES: usize = 8;

#[derive(Serialize)]
struct Difference {
    from: String,
    to: String,
    #[serde(flatten)]
    figures: Figures,
    sentence: String,
    causes: Vec<Cause>,
    examples: Vec<String>,
    /// Between two models, what a clear difference may be due to instead.
    withheld_for: Option<String>,
}

#[derive(Default)]
struct Comparison {
    rows: Vec<Difference>,
    matched_on: Vec<&'static str>,
    decision: Option<Decision>,
    warnings: Vec<String>,
}

impl View {
    /// Whether the slice that the filters `to` choose is worse than that of `from`, worst first.
    /// For two models, the summary has the `decision` between them.
    pub async fn compare(&self, from: &[String], to: &[String], within: &Slice) -> Result<Answer> {
        let names = [from, to]
            .map(|filters| if filters.len() > 3 { format!("{} filters", filters.len()) } else { filters.join(" ") });
        let sessions = self.root_sessions().await?;
        let Comparison { mut rows, matched_on, decision, warnings } =
            self.pair([from, to], &names, within, &sessions, true).await?;
        rows.sort_by(|a, b| a.figures.worst_first(&b.figures));
        finding::answer(
            &rows,
            record! {"from": names[0], "to": names[1], "matched_on": matched_on, "decision": decision},
            warnings,
        )
    }

    /// Compares each value of `by`, such as `tag.prompt`, with the one that appeared before it.
    pub async fn compare_each(&self, by: &str, within: &Slice) -> Result<Answer> {
        let mut selection = Selection::new(self, "select * from session_facts", within).await?;
        let dimension = selection.dimension(by)?;
        let sql = format!(
            "select label from (select {} as label, rows.started_at {}) where label is not null
            group by label order by min(started_at), length(label), label",
            slice::label(&dimension, &selection.key(&dimension)),
            selection.clauses()
        );
        let mut values =
            self.answer(&sql, &selection.parameters).await?.texts("label").map(str::to_owned).collect_vec();
        let mut all = Comparison::default();
        if values.len() < 2 {
            all.warnings
                .push(format!("{} has fewer than two values here, so there is nothing to compare.", dimension.name));
        } else if values.len() > MOST_VALUES {
            all.warnings.push(format!("These are the latest {MOST_VALUES} of {} values.", values.len()));
            values.drain(..values.len() - MOST_VALUES);
        }
        let sessions = self.root_sessions().await?;
        for index in 1..values.len() {
            let names = [values[index - 1].clone(), values[index].clone()];
            let [from, to] = names.each_ref().map(|value| [format!("{}={value}", dimension.name)]);
            let Comparison { rows, warnings, .. } = self.pair([&from, &to], &names, within, &sessions, false).await?;
            all.rows.extend(rows);
            all.warnings.extend(warnings.iter().map(|warning| format!("From {} to {}: {warning}", names[0], names[1])));
        }
        let summary = record! {"by": dimension.name, "values": values};
        finding::answer(&all.rows, summary, all.warnings)
    }

    async fn pair(
        &self,
        filters: [&[String]; 2],
        names: &[String; 2],
        within: &Slice,
        sessions: &Sessions,
        shows_decision: bool,
    ) -> Result<Comparison> {
        let named = self.dimensions_of(filters, within).await?;
        let (slices, models) = (filters.map(|own| within.and(own)), self.two_models(filters).await?);
        let mut metrics = self.tested_metrics();
        for (_, name) in MEASURES.iter().filter(|_| models.is_some()) {
            metrics.extend(Some(self.catalog.find(name)?).filter(|metric| metric.worse.is_none()));
        }
        let mut found = Comparison::default();
        let loaded = self.load(&metrics, &slices, names, &mut found.warnings).await?;
        let both = loaded.iter().map(|one| counted(&one.sums)).find(|sides| sides.iter().all(|side| !side.is_empty()));
        let Some(both) = both.as_ref().map(|sides| sides.each_ref().map(Vec::as_slice)) else {
            found
                .warnings
                .push(format!("{} and {} have no metric in common; one may hold no work.", names[0], names[1]));
            return Ok(found);
        };
        // Slices of one time share its drift, and slices of two times each have their own.
        let is_over_time = !self.part_by_time(&filters.concat()).await?.1.is_empty();
        let drift = if is_over_time { 2.0 * LEAST_DRIFT } else { 0.0 };
        let questions = if models.is_some() { Questions::OfTwoModels } else { Questions::Weekly };
        let matters = self.settings.change_that_matters();
        let judged = judge(&loaded, &Judging { named: &named, sessions, questions, drift, matters });
        if let Some([from, to]) = &models {
            found.decision = Some(self.decision([from, to], within, &loaded, &judged, sessions).await?);
        }

        for (index, figures) in judged {
            let (causes, examples) = match figures.verdict {
                Verdict::Regressed => self.locate(&loaded[index], figures.kind.as_deref()).await?,
                _ => Default::default(),
            };
            let [from, to] = names.clone();
            let withheld_for =
                found.decision.as_ref().and_then(|decision| decision.rival(&loaded[index], &figures, sessions));
            let mut sentence =
                figures.sentence(&format!(" for {to}"), &format!(" for {from}")) + &sentence::causes(&causes);
            sentence.extend(withheld_for.as_ref().map(|other| format!(" That cannot be told apart from {other}.")));
            found.rows.push(Difference { from, to, figures, sentence, causes, examples, withheld_for });
        }
        let likeness = Likeness::of(both, &named, sessions);
        found.matched_on = likeness.matched_on();
        // A decision that is shown tells what else differs between the slices.
        if !shows_decision || found.decision.is_none() {
            found.warnings.extend(likeness.warnings(both, &named));
        }
        Ok(found)
    }

    /// Their stored names, if each side is one model and nothing else.
    async fn two_models(&self, filters: [&[String]; 2]) -> Result<Option<[String; 2]>> {
        let [[from], [to]] = filters else { return Ok(None) };
        let model = |filter: &str| {
            let (key, name) = filter.split_once('=')?;
            (is_on(filter, "model") && !key.ends_with('!') && !name.trim().is_empty()).then(|| name.trim().to_owned())
        };
        let Some((from, to)) = model(from).zip(model(to)) else { return Ok(None) };
        let dimension =
            Selection::new(self, "select * from turn_facts", &Slice::default()).await?.dimension("model")?;
        let known = self.values_of(&dimension).await?.unwrap_or_default();
        Ok(Some([slice::pick("model", &from, known.clone())?, slice::pick("model", &to, known)?]))
    }

    /// The dimensions that choose the sides.
    async fn dimensions_of(&self, filters: [&[String]; 2], within: &Slice) -> Result<Vec<String>> {
        if filters.iter().any(|side| side.is_empty()) || filters[0] == filters[1] {
            return Err(Error::Usage("give two different slices, such as model=A model=B".to_owned()));
        }
        let selection = Selection::new(self, "select * from call_facts", &Slice::default()).await?;
        let dimension = |filter: &String| {
            let key = filter.split_once('=')?.0;
            Some((selection.dimension(key_of(filter)).ok()?.name, key.ends_with('!')))
        };
        let named = filters.into_iter().flatten().filter_map(dimension).unique().collect_vec();
        // Two values for one key are alternatives, so the shared one would be added to each side.
        let is_shared = |key: &(String, bool)| !key.1 && key.0 != "tag" && named.contains(key);
        match within.filters.iter().filter_map(dimension).find(is_shared) {
            Some((name, _)) => Err(Error::Usage(format!("`{name}` chooses the slices, so it cannot also filter both"))),
            None => Ok(named.into_iter().map(|(name, _)| name).collect()),
        }
    }
}
