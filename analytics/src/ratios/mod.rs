//! Each model's tokens, cost, calls and turns against a baseline's, on like work.

mod estimate;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

pub use estimate::paired_ratio;
use estimate::{Estimate, Mean, Observation, Pairing, estimate};

use crate::slice::{self, Dimension, Selection};
use crate::{Answer, Error, Result, Slice, View, record};

const MEASURES: [&str; 5] = ["total_tokens", "output_tokens", "cost_usd", "tool_calls", "turns"];
const SESSIONS: &str = "select session_facts.*, costs.cost_usd, costs.warnings
    from session_facts left join session_costs as costs on costs.root_session_id = session_facts.session_id";
const TURNS: &str =
    "select turn_facts.*, null as dataset, null as case_id, null as turns, costs.cost_usd, costs.warnings
    from turn_facts left join turn_costs as costs on costs.turn_id = turn_facts.turn_id";

/// A turn or a session.
#[derive(Deserialize)]
struct Work {
    side: String,
    session: String,
    agent: String,
    project: Option<String>,
    task_type: Option<String>,
    dataset: Option<String>,
    case_id: Option<String>,
    /// In the order of `MEASURES`.
    sizes: [Option<f64>; 5],
    is_output_final: Option<bool>,
    /// Why its cost is missing or off, one sentence a line.
    warnings: Option<String>,
}

impl View {
    /// `by` names what is compared, such as `model` or `run`; `baseline` is one of its values.
    pub async fn ratios(&self, by: &str, baseline: Option<&str>, slice: &Slice) -> Result<Answer> {
        let (dimension, sessions) = self.work(SESSIONS, by, slice).await?;
        let (_, turns) = self.work(TURNS, by, slice).await?;
        let name = &*dimension.name;
        let work = || turns.iter().chain(&sessions);
        let sides = work().map(|work| &work.side).counts();
        let columns = [name, "measure", "ratio", "low", "high", "paired_by", "sessions", "note"];

        let mut warnings = Vec::new();
        let preferred = match baseline {
            Some(named) => {
                let stored = self.values_of(&dimension).await?;
                Some(slice::pick(
                    name,
                    named,
                    stored.unwrap_or_else(|| sides.keys().copied().sorted().cloned().collect()),
                )?)
            }
            None => self.settings.baseline.clone().filter(|_| name == "model"),
        };
        let by_use = |(side, count): &(&&String, &usize)| {
            (Some(**side) != preferred.as_ref(), Reverse(**count), (**side).clone())
        };
        let Some(baseline) = sides.iter().min_by_key(by_use).map(|(side, _)| (*side).clone()) else {
            let warnings = vec!["There is no work to compare.".to_owned()];
            return Ok(Answer { warnings, summary: record! {"baseline": Value::Null}, ..Answer::table(columns, []) });
        };
        if let Some(absent) = preferred.filter(|preferred| *preferred != baseline) {
            warnings.push(format!("The baseline, {absent}, has no work here, so {baseline} stands in."));
        }

        let [turns_by_side, sessions_by_side] =
            [&turns, &sessions].map(|all| all.iter().into_group_map_by(|work| &*work.side));
        let rows_of = |side: &&String| {
            let [turns, sessions] = [&turns_by_side, &sessions_by_side].map(|by_side| {
                [side, &baseline].into_iter().filter_map(|side| by_side.get(&**side)).flatten().copied().collect_vec()
            });
            Pair { side, turns: &turns, sessions: &sessions }.rows()
        };
        let others = sides.keys().copied().filter(|side| **side != baseline).sorted().collect_vec();
        let rows: Vec<_> = others.par_iter().flat_map_iter(rows_of).collect();
        if rows.is_empty() {
            warnings.push(format!("Only {baseline} has work here, so there is nothing to compare."));
        } else {
            let caveats: BTreeSet<_> =
                work().filter_map(|work| work.warnings.as_deref()).flat_map(str::lines).collect();
            warnings.extend(caveats.iter().map(|caveat| format!("For cost_usd: {caveat}.")));
        }
        Ok(Answer { warnings, summary: record! {"baseline": baseline}, ..Answer::table(columns, rows) })
    }

    async fn work(&self, body: &str, by: &str, slice: &Slice) -> Result<(Dimension, Vec<Work>)> {
        let mut selection = Selection::new(self, body, slice).await?;
        let dimension = selection.dimension(by)?;
        if ["project", "task_type", "session"].contains(&&*dimension.name) {
            return Err(Error::Usage(format!(
                "ratios compare like work, so they cannot be by {by}; filter by it instead"
            )));
        }
        let side = slice::label(&dimension, &selection.key(&dimension));
        let sql = format!(
            "select * from (
                select
                    {side} as side, root_session_id as session, agent, project, task_type, dataset, case_id,
                    is_output_final, warnings,
                    [
                        input_tokens + output_tokens, case when is_output_final then output_tokens end, cost_usd,
                        tool_calls, turns
                    ] as sizes
                {}
            ) where side is not null",
            selection.clauses()
        );
        let rows = self.answer(&sql, &selection.parameters).await?.rows;
        Ok((dimension, rows.into_iter().map(|row| serde_json::from_value(row.into())).try_collect()?))
    }
}

/// The work of one side and of the baseline.
struct Pair<'a> {
    side: &'a str,
    turns: &'a [&'a Work],
    sessions: &'a [&'a Work],
}

/// What a measure is compared on.
#[derive(Clone, Copy)]
struct Matched<'a> {
    pairing: Pairing,
    work: &'a [&'a Work],
    /// As [`Pair::shared`] gives it.
    shared: Option<usize>,
}

impl<'a> Pair<'a> {
    fn observe(
        &self,
        work: &'a [&'a Work],
        pairing: Pairing,
        value: impl Fn(&Work) -> Option<f64>,
    ) -> Vec<Observation<'a>> {
        let observe = |work: &'a Work| {
            let stratum = match pairing {
                Pairing::Case => [work.dataset.as_deref(), Some(work.case_id.as_deref()?)],
                Pairing::Work => [work.project.as_deref(), work.task_type.as_deref()],
            };
            let is_baseline = work.side != self.side;
            Some(Observation { stratum, session: &work.session, is_baseline, value: value(work)? })
        };
        work.iter().copied().filter_map(observe).collect()
    }

    /// The compared side's cases or sessions that the baseline has a match for.
    fn shared(&self, work: &'a [&'a Work], pairing: Pairing) -> Option<usize> {
        estimate(&self.observe(work, pairing, |_| Some(0.0)), Mean::Geometric, pairing).map(|found| found.units)
    }

    /// One for each measure.
    fn rows(&self) -> Vec<Vec<Value>> {
        let agents = |is_own: bool| {
            let work = self.turns.iter().chain(self.sessions).filter(|work| (work.side == self.side) == is_own);
            work.map(|work| &work.agent).collect::<BTreeSet<_>>()
        };
        let (agents_differ, cases) = (agents(true) != agents(false), self.shared(self.sessions, Pairing::Case));
        let [turns, sessions] = [self.turns, self.sessions].map(|work| match cases {
            Some(_) => Matched { pairing: Pairing::Case, work: self.sessions, shared: cases },
            None => Matched { pairing: Pairing::Work, work, shared: self.shared(work, Pairing::Work) },
        });
        let row = |(measure, name)| self.row(measure, if name == "turns" { sessions } else { turns }, agents_differ);
        MEASURES.into_iter().enumerate().map(row).collect()
    }

    fn row(&self, measure: usize, Matched { pairing, work, shared }: Matched<'a>, agents_differ: bool) -> Vec<Value> {
        let name = MEASURES[measure];
        let paired_by = if pairing == Pairing::Case { "case" } else { "project and task type" };
        let is_cost = name == "cost_usd";
        let is_count = !is_cost && !name.ends_with("tokens");
        let mean = if pairing == Pairing::Work && is_count { Mean::Arithmetic } else { Mean::Geometric };
        let value = |work: &Work| match mean {
            Mean::Geometric => work.sizes[measure].filter(|size| *size > 0.0).map(f64::ln),
            Mean::Arithmetic => work.sizes[measure],
        };
        let found = estimate(&self.observe(work, pairing, value), mean, pairing);

        let mut notes = Vec::new();
        match (shared, found) {
            (None, _) => notes.push("no work in common with the baseline".to_owned()),
            (Some(_), None) if is_cost => notes.push("the shared work lacks a price or token counts".to_owned()),
            (Some(_), None) => notes.push("the logs of the shared work do not show it".to_owned()),
            (Some(shared), Some(Estimate { units, interval, .. })) => {
                notes.extend((units < shared).then(|| format!("{} more left out as unknown or zero", shared - units)));
                notes.extend(interval.is_none().then(|| "too little shared work for an interval".to_owned()));
                let placeholder = |work: &Work| value(work).filter(|_| work.is_output_final == Some(false));
                let is_estimated = is_cost && !self.observe(work, pairing, placeholder).is_empty();
                notes.extend(
                    is_estimated.then(|| "some costs rest on estimates for placeholder output counts".to_owned()),
                );
                notes.extend(agents_differ.then(|| "the agent differs too".to_owned()));
            }
        }
        let (low, high) = found.and_then(|found| found.interval).unzip();
        vec![
            json!(self.side),
            json!(name),
            json!(found.map(|found| found.ratio)),
            json!(low),
            json!(high),
            json!(found.map(|_| paired_by)),
            json!(found.map_or(0, |found| found.units)),
            json!((!notes.is_empty()).then(|| notes.join("; "))),
        ]
    }
}
