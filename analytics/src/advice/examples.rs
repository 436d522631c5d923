//! Turns to show an agent as examples: they passed their checks at once, drew no pushback and were kept.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_queries::views;

use crate::slice::Selection;
use crate::{Answer, Error, Record, Result, Slice, View};

/// For each task type, unless the user says.
pub const EXAMPLES_LISTED: usize = 3;
/// Most prompts lean on the one before them, so more are read than listed.
const READ_FOR_EACH: usize = 10;
const MOST_LISTED: usize = 50;
/// A shorter prompt does not stand alone, and a longer one is no handy example.
const PROMPT_BYTES: std::ops::RangeInclusive<usize> = 40..=2000;
/// A prompt that begins with one of these goes on from an earlier one.
const LEANING: [&str; 12] = ["also", "and", "but", "hmm", "no", "now", "ok", "okay", "so", "sorry", "yeah", "yes"];
const TURN_COLUMNS: [&str; 8] =
    ["task_type", "turn_id", "session_id", "project", "started_at", "is_kept", "files", "checks"];

impl View {
    /// Kept turns come first, and opening prompts before later ones.
    pub async fn example_turns(&self, slice: &Slice, limit: usize) -> Result<Answer> {
        if self.settings.scope.is_metrics_only {
            return Err(Error::Usage("examples quote logs, so they need a full token or the owner's key".to_owned()));
        }
        let selection = Selection::new(self, views::EXAMPLE_TURNS, slice).await?;
        let limit = limit.min(MOST_LISTED);
        let sql = format!(
            "select * from (
                select rows.*, row_number() over (
                    partition by rows.task_type
                    order by rows.is_kept nulls last, rows.is_opening desc, rows.started_at desc nulls last, rows.turn_id
                ) as place
                {}
            ) where place <= {} order by task_type, place",
            selection.clauses(),
            limit * READ_FOR_EACH
        );
        let turns = self.answer(&sql, &selection.parameters).await?;
        let ids: Vec<&str> = turns.texts("turn_id").collect();
        let prompts = self.prompts(&ids).await?;
        Ok(self.with_prompts(&turns.rows, &prompts.rows, limit))
    }

    fn with_prompts(&self, turns: &[Record], prompts: &[Record], limit: usize) -> Answer {
        let typed = prompts.iter().filter_map(|row| {
            let words = (self.settings.log_text.typed_words)(row["prompt"].as_str()?)?;
            let first = words.split(|letter: char| !letter.is_alphabetic()).next()?.to_lowercase();
            let stands_alone = PROMPT_BYTES.contains(&words.len()) && !LEANING.contains(&first.as_str());
            stands_alone.then_some((row["turn_id"].as_str()?, words))
        });
        let typed: HashMap<&str, &str> = typed.collect();
        let mut rows: Vec<Vec<Value>> = Vec::new();
        for turns in turns.chunk_by(|a, b| a["task_type"] == b["task_type"]) {
            let usable = turns.iter().filter_map(|turn| Some((turn, *typed.get(turn["turn_id"].as_str()?)?)));
            for (turn, prompt) in usable.unique_by(|(_, prompt)| *prompt).take(limit) {
                rows.push(TURN_COLUMNS.iter().map(|name| turn[*name].clone()).chain([json!(prompt)]).collect());
            }
        }
        let mut answer = Answer::table(TURN_COLUMNS.into_iter().chain(["prompt"]), rows);
        if answer.rows.iter().any(|row| row["is_kept"].is_null()) {
            answer
                .warnings
                .push("Where `is_kept` is unknown, `outcomes git` has traced none of the project's work.".to_owned());
        }
        if prompts.is_empty() && !turns.is_empty() {
            answer.warnings.push("The turns that went well have no stored text.".to_owned());
        }
        answer
    }
}
