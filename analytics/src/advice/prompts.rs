//! How sessions differ by the parts that their opening prompt has. People write more for harder tasks, so this is an
//! association. Each person is compared with their own work only, and none is named.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};
use tracewheel_queries::views;

use crate::detector::{Comparison, Matching, Measure, Observation, Scale, totals};
use crate::slice::Selection;
use crate::{Answer, Result, Slice, View, record};

const PARTS: [&str; 5] = ["background", "requirement", "constraints", "example", "acceptance"];
const COLUMNS: [&str; 9] =
    ["part", "measure", "with", "without", "sessions_with", "sessions_without", "ratio", "low", "high"];
const NOTE: &str = "These are associations, not effects: people write fuller prompts for harder tasks.";

/// A session's numerator and denominator, where it has them.
type Sums = fn(&Task) -> Option<(f64, f64)>;

const MEASURES: [(&str, Scale, Sums); 3] = [
    ("pushback_rate", Scale::Rate, |task| task.corrected_turns.zip(task.read_turns)),
    ("typical_session_usd", Scale::Size, |task| task.usd.filter(|usd| *usd > 0.0).map(|usd| (usd.ln(), 1.0))),
    ("kept_rate", Scale::Rate, |task| task.kept_turns.zip(task.traced_turns)),
];

#[derive(Default, Deserialize)]
struct Task {
    user_id: Option<String>,
    project: Option<String>,
    task_type: Option<String>,
    parts: Option<String>,
    read_turns: Option<f64>,
    corrected_turns: Option<f64>,
    usd: Option<f64>,
    traced_turns: Option<f64>,
    kept_turns: Option<f64>,
}

impl Task {
    fn has(&self, part: &str) -> bool {
        self.parts.as_deref().is_some_and(|parts| parts.split('+').any(|own| own == part))
    }
}

impl View {
    /// A row for each part and measure. Like tasks are those of one person, project and task type.
    pub async fn task_prompts(&self, slice: &Slice) -> Result<Answer> {
        let selection = Selection::new(self, views::TASK_PROMPTS, slice).await?;
        let sql = format!("select rows.* {} order by rows.session_id", selection.clauses());
        Ok(compare(self.answer(&sql, &selection.parameters).await?.typed()?))
    }
}

fn compare(all: Vec<Task>) -> Answer {
    let (tasks, unread): (Vec<Task>, Vec<Task>) = all.into_iter().partition(|task| task.parts.is_some());
    let rows = PARTS.into_iter().flat_map(|part| MEASURES.map(|measure| row(&tasks, part, measure)));
    let mut answer = Answer::table(COLUMNS, rows);
    let shares = PARTS.map(|part| {
        let with = tasks.iter().filter(|task| task.has(part)).count();
        record! {"part": part, "sessions": with, "share": (!tasks.is_empty()).then(|| with as f64 / tasks.len() as f64)}
    });
    answer.summary = record! {"sessions": tasks.len(), "left_out": unread.len(), "parts": shares, "note": NOTE};
    if !unread.is_empty() {
        answer.warnings.push(format!(
            "{} sessions are left out: they open with a slash command or a plan, or their prompt was not read.",
            unread.len()
        ));
    }
    answer
}

fn row(tasks: &[Task], part: &str, (name, scale, sums): (&str, Scale, Sums)) -> Vec<Value> {
    let mut works = HashMap::new();
    let mut sides: [Vec<Observation>; 2] = Default::default();
    for (task, session) in tasks.iter().zip(0..) {
        let Some((numerator, denominator)) = sums(task).filter(|(_, denominator)| *denominator > 0.0) else { continue };
        let next = works.len() as u32;
        let work = *works.entry((&task.user_id, &task.project, &task.task_type)).or_insert(next);
        let observation =
            Observation { session, work, stratum: work, numerator, denominator, ..Observation::default() };
        sides[usize::from(task.has(part))].push(observation);
    }
    let [without, with] = &sides;
    let value = |side: &[Observation]| {
        let [numerator, denominator] = totals(side);
        let mean = (denominator > 0.0).then(|| numerator / denominator)?;
        Some(if scale == Scale::Size { mean.exp() } else { mean })
    };
    let measure = Measure { scale, is_higher_worse: true };
    let comparison = Comparison::of(measure, Matching::Work, &sides);
    let effect = comparison.interval().filter(|_| comparison.has_enough());
    let logs = effect.map_or([None; 3], |effect| [effect.log, effect.low, effect.high].map(Some));
    let plain =
        [json!(part), json!(name), json!(value(with)), json!(value(without)), json!(with.len()), json!(without.len())];
    plain.into_iter().chain(logs.map(|log| json!(log.map(f64::exp)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_between_kinds_of_work_is_not_laid_on_the_prompt() {
        // Features cost 8 and fixes 2, whatever the prompt. Three in four features have an example, and one in four fixes.
        let task = |number: u32| {
            let is_feature = number < 40;
            let parts = if number.is_multiple_of(4) == is_feature { "requirement" } else { "requirement+example" };
            let usd = Some(if is_feature { 8.0 } else { 2.0 });
            Task { task_type: Some(is_feature.to_string()), parts: Some(parts.to_owned()), usd, ..Task::default() }
        };
        let answer = compare((0..80).map(task).collect());
        let row =
            answer.rows.iter().find(|row| row["part"] == "example" && row["measure"] == "typical_session_usd").unwrap();
        let number = |name: &str| row[name].as_f64().unwrap();
        assert!((number("with") / number("without") - 2.0).abs() < 1e-9);
        assert!((number("ratio") - 1.0).abs() < 1e-9);
        assert!(answer.rows.iter().filter(|row| row["part"] == "acceptance").all(|row| row["ratio"].is_null()));
    }

    #[test]
    fn sessions_with_no_like_work_do_not_narrow_the_interval() {
        // Ann has ten tasks with an example and ten without. Everyone else has one task, with nothing to hold it against.
        let task = |number: u32| Task {
            user_id: Some(if number < 20 { "ann".to_owned() } else { number.to_string() }),
            parts: Some(if number.is_multiple_of(2) { "requirement" } else { "example" }.to_owned()),
            usd: Some(f64::from(1 + number % 5)),
            ..Task::default()
        };
        let [few, many] = [20, 200].map(|count| {
            let rows = compare((0..count).map(task).collect()).rows;
            let row = rows.iter().find(|row| row["part"] == "example" && row["measure"] == "typical_session_usd");
            row.unwrap()["high"].as_f64().unwrap()
        });
        assert!(few > 1.0 && (few - many).abs() < 1e-9, "{few} and {many}");
    }
}
