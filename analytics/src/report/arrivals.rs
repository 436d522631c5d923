//! What is new in a week: a model, an agent or an agent's version.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::subject::Subject;
use crate::detector::BASELINE_PERIODS;
use crate::regressions::ModelUse;
use crate::slice::Selection;
use crate::words::{percent, versions};
use crate::{Record, Result, Scan, Slice, View, Week};

/// Something is worth a line if it had this share of the week's prompts.
const LEAST_SHARE: f64 = 0.05;
/// A model that is not new is worth one if its share grew by this much.
const LEAST_GROWTH: f64 = 0.25;
const MODELS_TOLD: usize = 2;

fn share(turns: &BTreeMap<&str, u64>, model: &str) -> f64 {
    turns.get(model).map_or(0.0, |own| *own as f64 / turns.values().sum::<u64>() as f64)
}

/// A model that arrived or spread, with its sentence.
fn arrival<'a>(used: &ModelUse, week: Week, model: &'a str) -> Option<(f64, &'a str, String)> {
    let (now, (first, _)) = (share(&used.turns(week..=week), model), used.weeks_of(model).next()?);
    let (start, _) = used.span().filter(|(start, _)| *start < week && now >= LEAST_SHARE)?;
    let (last_week, usual) = (used.turns(week.earlier(1)..week), share(&used.turns_before(week), model));
    let earlier = if last_week.is_empty() {
        String::new()
    } else {
        format!(", against {} the week before", percent(share(&last_week, model)))
    };
    let (unnamed, named) =
        (used.unnamed.get(&week).copied().unwrap_or(0), used.turns(week..=week).values().sum::<u64>());
    let whose = if unnamed as f64 > LEAST_SHARE * named as f64 { " that name a model" } else { "" };
    let text = if first == week {
        format!("{model} is new, and took {} of the prompts{whose}.", percent(now))
    } else if first > start && first > week.earlier(BASELINE_PERIODS as u64) {
        format!("{model}, new in {first}, took {} of the prompts{whose}{earlier}.", percent(now))
    } else if now - usual >= LEAST_GROWTH {
        format!("{model} took {} of the prompts{whose}, against {} in the weeks before.", percent(now), percent(usual))
    } else {
        return None;
    };
    Some((now, model, text))
}

impl View {
    pub(super) async fn arrival_lines(&self, subject: &Subject, scan: &Scan) -> Result<Vec<String>> {
        let so_far = Slice { until: Some(scan.week.to_string()), ..Slice::default() }.and(&subject.filters);
        let used = &scan.used;
        let models = used.turns(scan.week..=scan.week).into_keys();
        let arrived = models.filter_map(|model| arrival(used, scan.week, model)).sorted_by(|a, b| b.0.total_cmp(&a.0));
        let mut lines = Vec::new();
        for (rank, (_, model, mut text)) in arrived.take(MODELS_TOLD).enumerate() {
            let before = used.turns_before(scan.week).into_iter().filter(|(other, _)| *other != model);
            let replaced = before.max_by_key(|(_, turns)| *turns).map(|(other, _)| other);
            let baseline = scan.baseline.as_deref().filter(|baseline| *baseline != model).or(replaced);
            if let Some(baseline) = baseline.filter(|_| rank == 0 && !subject.is_by_model()) {
                let decision = self.decide([baseline, model], &so_far).await?;
                text.extend([" ", decision.sentence.as_str()]);
            }
            lines.push(text);
        }
        if used.span().is_some_and(|(start, _)| start < scan.week) {
            lines.extend(self.new_agents(&so_far, scan.week).await?);
        }
        Ok(lines)
    }

    /// A sentence for each agent that is new, or has new versions.
    async fn new_agents(&self, so_far: &Slice, week: Week) -> Result<Vec<String>> {
        let selection = Selection::new(self, "select * from turn_facts", so_far).await?;
        let sql = format!(
            "select rows.agent, rows.agent_version, count(*) as turns,
                count(*) filter (where cast(rows.started_at as bigint) < {}) as earlier
            {} group by 1, 2",
            week.span(self.settings.timezone).start,
            selection.clauses()
        );
        let rows = self.summed(&selection, &sql, 2).await?;
        let count = |row: &Record, name: &str| row[name].as_u64().unwrap_or(0);
        let all: u64 = rows.iter().map(|row| count(row, "turns") - count(row, "earlier")).sum();
        let by_agent = rows.iter().into_group_map_by(|row| row["agent"].as_str().unwrap_or_default());
        let sentence = |(agent, rows): (&str, Vec<&Record>)| {
            let is_new = rows.iter().all(|row| count(row, "earlier") == 0);
            let new =
                rows.iter().filter(|row| count(row, "earlier") == 0 && (is_new || row["agent_version"].is_string()));
            let share = new.clone().map(|row| count(row, "turns")).sum::<u64>() as f64 / all as f64;
            let names = new.filter_map(|row| row["agent_version"].as_str()).collect_vec();
            (share >= LEAST_SHARE).then(|| match names.len() {
                _ if is_new => format!("The agent {agent} is new, and took {} of the prompts.", percent(share)),
                1 => format!("A new version of {agent}, {}, took {} of the prompts.", versions(names), percent(share)),
                _ => format!("New versions of {agent}, {}, took {} of the prompts.", versions(names), percent(share)),
            })
        };
        Ok(by_agent.into_iter().sorted_by_key(|(agent, _)| *agent).filter_map(sentence).collect())
    }
}
