//! One session, step by step.

use std::collections::HashMap;

use arrow::array::AsArray;
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_queries::views;
use tracewheel_store::tables::{Link, ROOT_COLUMN};
use tracewheel_store::{Row, Segment, decode};

use crate::view::Parameters;
use crate::{Answer, Error, Record, Result, View};

const IS_USAGE: &str = "is_usage";
/// How many segments are searched for a session at once.
const SEARCHED_AT_ONCE: usize = 16;

impl View {
    /// The root session that holds a session, turn, response or call with this id, or its beginning.
    pub async fn replay(&self, id: &str) -> Result<Answer> {
        let id = id.trim();
        if let Some(answer) = self.steps(id, id).await? {
            return Ok(answer);
        }
        let (root, found) = self.find(id).await?;
        self.steps(&root, &found).await?.ok_or_else(|| not_found(id))
    }

    /// A view of the one segment that holds a root session.
    async fn around(&self, root: &str) -> Result<Option<View>> {
        let searches = self.snapshot.manifest.segments.iter().rev().map(|segment| self.if_holding(segment, root));
        let mut searches = futures::stream::iter(searches.collect_vec()).buffered(SEARCHED_AT_ONCE);
        while let Some(searched) = searches.try_next().await? {
            if let Some(segment) = searched {
                return Ok(Some(self.of_segments(vec![segment.clone()])?));
            }
        }
        Ok(None)
    }

    /// Its links are the smallest file that names each of its root sessions.
    async fn if_holding<'a>(&self, segment: &'a Segment, root: &str) -> Result<Option<&'a Segment>> {
        let Some(file) = segment.files.get(Link::TABLE) else { return Ok(None) };
        for batch in decode(self.store.get(file).await?)? {
            if batch?[ROOT_COLUMN].as_string::<i32>().iter().contains(&Some(root)) {
                return Ok(Some(segment));
            }
        }
        Ok(None)
    }

    /// `None` unless `root` is a root session.
    async fn steps(&self, root: &str, found: &str) -> Result<Option<Answer>> {
        let Some(view) = self.around(root).await? else { return Ok(None) };
        let parameters = Parameters::named("root", root);
        let family = "select * from sessions where root_session_id = $root order by session_id <> $root, session_id";
        let sessions = view.answer(family, &parameters).await?;
        if sessions.rows.is_empty() {
            return Ok(None);
        }
        let parents: HashMap<&str, &str> = sessions
            .rows
            .iter()
            .filter_map(|row| text(row, "session_id").zip(text(row, "parent_session_id")))
            .collect();

        let mut answer = view.answer(views::REPLAY, &parameters).await?;
        answer.rows = fold_usage(answer.rows);
        answer.columns.retain(|name| name != IS_USAGE);
        for step in &mut answer.rows {
            let ancestors = std::iter::successors(text(step, "session_id"), |id| parents.get(id).copied());
            let depth = ancestors.skip(1).take(parents.len()).count();
            let marks: Value = text(step, "marks").unwrap_or_default().split_whitespace().collect();
            let parent = json!(text(step, "session_id").and_then(|id| parents.get(id)));
            step.extend([
                ("parent_session_id".to_owned(), parent),
                ("marks".to_owned(), marks),
                ("depth".to_owned(), json!(depth)),
            ]);
        }
        answer.columns.extend(["parent_session_id", "depth"].map(str::to_owned));
        answer.summary = sessions.rows.first().cloned().unwrap_or_default();
        answer.summary.insert("found".to_owned(), json!(found));
        Ok(Some(answer))
    }

    async fn find(&self, id: &str) -> Result<(String, String)> {
        let parameters = Parameters::named("id", id);
        // Findings and anomalies lead to turns, which are far fewer than the calls.
        let turn = self.answer("select root_session_id from turns where turn_id = $id", &parameters).await?;
        if let Some(root) = turn.texts("root_session_id").next() {
            return Ok((root.to_owned(), id.to_owned()));
        }
        let mut found = self.answer(views::FIND, &parameters).await?;
        if found.rows.first().is_some_and(|row| row["is_exact"] == true) {
            found.rows.retain(|row| row["is_exact"] == true);
        }
        let roots = || found.texts("root_session_id");
        match roots().zip(found.texts("id")).at_most_one() {
            Ok(Some((root, id))) => Ok((root.to_owned(), id.to_owned())),
            Ok(None) => Err(not_found(id)),
            Err(_) => Err(Error::Usage(format!("`{id}` fits several sessions, among them {}", roots().join(", ")))),
        }
    }
}

fn not_found(id: &str) -> Error {
    Error::NotFound(format!("no session, turn or call has an id that starts with `{id}`"))
}

/// Puts each response's tokens on the first text or call that it gave. One that gave neither keeps its own row.
fn fold_usage(rows: Vec<Record>) -> Vec<Record> {
    let mut steps: Vec<Option<Record>> = Vec::new();
    let mut waiting: HashMap<Value, usize> = HashMap::new();
    for mut row in rows {
        let is_usage = row.shift_remove(IS_USAGE).is_some_and(|flag| flag == true);
        let is_part = !is_usage && (row["step"] == "response" || row["step"] == "call");
        let response = waiting.remove(&row["session_id"]).filter(|_| is_part).and_then(|index| steps[index].take());
        for (name, value) in response.into_iter().flatten() {
            if ["model", "input_tokens", "output_tokens"].contains(&&*name) {
                row.insert(name, value);
            }
        }
        waiting.extend(is_usage.then(|| (row["session_id"].clone(), steps.len())));
        steps.push(Some(row));
    }
    steps.into_iter().flatten().collect()
}

fn text<'a>(row: &'a Record, field: &str) -> Option<&'a str> {
    row.get(field)?.as_str()
}
