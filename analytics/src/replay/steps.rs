//! A session's steps, read a part at a time, so that memory does not depend on its length.

use std::collections::HashMap;
use std::vec;

use arrow::array::{AsArray, RecordBatch};
use arrow::datatypes::Int64Type;
use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_queries::views;

use super::usage::{IS_USAGE, Usage};
use crate::view::Parameters;
use crate::{Answer, Record, Result, View};

/// A query holds several copies of its part.
const PART_BYTES: i64 = 8 << 20;
/// Few enough that a batch of the longest texts stays small.
const BATCH_ROWS: usize = 1024;

/// The replay of one root session.
pub struct Steps {
    /// All of the answer but its rows.
    pub about: Answer,
    view: View,
    root: String,
    parents: HashMap<String, String>,
    parts: vec::IntoIter<Part>,
    /// What is left of the part that was read last.
    batches: vec::IntoIter<RecordBatch>,
    usage: Usage,
}

/// One or more rows of `replay_outline.sql`.
#[derive(Clone, Copy)]
struct Part {
    first_seq: i64,
    last_seq: i64,
    first_text: i64,
    last_text: i64,
    bytes: i64,
}

impl Part {
    fn all(outline: &[RecordBatch]) -> Vec<Self> {
        let stretches = outline.iter().flat_map(|batch| {
            (0..batch.num_rows()).map(move |row| {
                let [first_seq, last_seq, first_text, last_text, bytes] =
                    [0, 1, 2, 3, 4].map(|column| batch.column(column).as_primitive::<Int64Type>().value(row));
                Self { first_seq, last_seq, first_text, last_text, bytes }
            })
        });
        stretches.coalesce(|a, b| if a.bytes + b.bytes <= PART_BYTES { Ok(a.and(b)) } else { Err((a, b)) }).collect()
    }

    fn and(self, next: Self) -> Self {
        Self {
            first_seq: self.first_seq,
            last_seq: next.last_seq,
            first_text: self.first_text.min(next.first_text),
            last_text: self.last_text.max(next.last_text),
            bytes: self.bytes + next.bytes,
        }
    }

    fn parameters(self, root: &str) -> Parameters {
        Parameters::named("root", root)
            .with("first_seq", self.first_seq)
            .with("last_seq", self.last_seq)
            .with("first_text", self.first_text)
            .with("last_text", self.last_text)
    }
}

impl Steps {
    /// `None` unless `root` is a root session. The view must be one that nothing else uses.
    pub(super) async fn new(view: View, root: &str, found: &str) -> Result<Option<Self>> {
        view.set_batch_rows(BATCH_ROWS);
        let parameters = Parameters::named("root", root);
        let family = "select * from sessions where root_session_id = $root order by session_id <> $root, session_id";
        let sessions = view.answer(family, &parameters).await?.rows;
        let Some(mut summary) = sessions.first().cloned() else { return Ok(None) };
        summary.insert("found".to_owned(), json!(found));
        let parents: HashMap<String, String> = sessions
            .iter()
            .filter_map(|row| Some((text(row, "session_id")?.to_owned(), text(row, "parent_session_id")?.to_owned())))
            .collect();

        let mut columns = view.columns(views::REPLAY).await?;
        columns.retain(|name| name != IS_USAGE);
        columns.extend(["parent_session_id", "depth", "own_words"].map(str::to_owned));
        let parts = Part::all(&view.batches(views::REPLAY_OUTLINE, &parameters).await?).into_iter();
        let about = Answer { summary, columns, ..Answer::default() };
        let (batches, usage) = Default::default();
        Ok(Some(Self { about, view, root: root.to_owned(), parents, parts, batches, usage }))
    }

    /// Adds the session's totals to the summary, and the verdict if it is a trial.
    pub(super) async fn with_totals(mut self) -> Result<Self> {
        let (summary, parameters) = (&mut self.about.summary, Parameters::named("root", &self.root));
        summary.extend(self.view.answer(views::REPLAY_TOTALS, &parameters).await?.rows.into_iter().flatten());
        summary.extend(["passed", "score"].map(|name| (name.to_owned(), Value::Null)));
        if text(summary, "run_id").is_some() {
            summary.extend(self.view.answer(views::REPLAY_VERDICT, &parameters).await?.rows.into_iter().flatten());
        }
        Ok(self)
    }

    /// The next rows, of which there may be none yet. `None` is the end.
    pub async fn more(&mut self) -> Result<Option<Vec<Record>>> {
        loop {
            if let Some(batch) = self.batches.next() {
                let rows = Answer::from_batches(Vec::new(), &[batch])?.rows;
                let steps = rows.into_iter().filter_map(|row| self.usage.add(row)).collect();
                return Ok(Some(self.completed(steps)));
            }
            let Some(part) = self.parts.next() else {
                let rest = self.usage.rest();
                return Ok((!rest.is_empty()).then(|| self.completed(rest)));
            };
            self.batches = self.view.batches(views::REPLAY, &part.parameters(&self.root)).await?.into_iter();
        }
    }

    fn completed(&self, mut steps: Vec<Record>) -> Vec<Record> {
        let parent_of = |id: &str| self.parents.get(id).map(String::as_str);
        for step in &mut steps {
            let parent = text(step, "session_id").and_then(parent_of);
            let depth = std::iter::successors(parent, |id| parent_of(id)).take(self.parents.len()).count();
            let marks: Value = text(step, "marks").unwrap_or_default().split_whitespace().collect();
            let own_words = json!(self.own_words(step));
            step.extend([
                ("parent_session_id".to_owned(), json!(parent)),
                ("marks".to_owned(), marks),
                ("depth".to_owned(), json!(depth)),
                ("own_words".to_owned(), own_words),
            ]);
        }
        steps
    }

    /// `None` unless the step is a prompt that a tool has put something around.
    fn own_words<'a>(&self, step: &'a Record) -> Option<&'a str> {
        let prompt = text(step, "text").filter(|_| text(step, "step") == Some("prompt"))?;
        let words = (self.view.settings.log_text.own_words)(prompt);
        (words != prompt.trim()).then_some(words)
    }
}

fn text<'a>(row: &'a Record, field: &str) -> Option<&'a str> {
    row.get(field)?.as_str()
}
