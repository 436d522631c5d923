//! One session, step by step.

mod steps;
mod usage;

use arrow::array::AsArray;
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;
use tracewheel_queries::views;
use tracewheel_store::tables::{Link, ROOT_COLUMN};
use tracewheel_store::{Row, Segment, decode};

pub use steps::Steps;

use crate::view::Parameters;
use crate::{Answer, Error, Result, Settings, View};

/// How many segments are searched for a session at once.
const SEARCHED_AT_ONCE: usize = 16;

impl View {
    /// The root session that holds a session, turn, response or call with this id, or its beginning.
    pub async fn steps(&self, id: &str) -> Result<Steps> {
        self.steps_holding(id).await?.with_totals().await
    }

    /// All of a root session's steps at once, without its totals. Each takes some kilobytes.
    pub async fn replay(&self, id: &str) -> Result<Answer> {
        let (mut steps, mut rows) = (self.steps_holding(id).await?, Vec::new());
        while let Some(more) = steps.more().await? {
            rows.extend(more);
        }
        Ok(Answer { rows, ..steps.about })
    }

    async fn steps_holding(&self, id: &str) -> Result<Steps> {
        let id = id.trim();
        if let Some(steps) = self.steps_of_root(id, id).await? {
            return Ok(steps);
        }
        let (root, found) = self.find(id).await?;
        self.steps_of_root(&root, &found).await?.ok_or_else(|| not_found(id))
    }

    /// A view of the one segment that holds a root session. A cluster would have nothing to spread there.
    async fn around(&self, root: &str) -> Result<Option<View>> {
        let searches = self.snapshot.manifest.segments.iter().rev().map(|segment| self.if_holding(segment, root));
        let mut searches = futures::stream::iter(searches.collect_vec()).buffered(SEARCHED_AT_ONCE);
        while let Some(searched) = searches.try_next().await? {
            if let Some(segment) = searched {
                let here = Settings { cluster: None, ..self.settings.clone() };
                return Ok(Some(self.of_segments_under(vec![segment.clone()], here)?));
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
    async fn steps_of_root(&self, root: &str, found: &str) -> Result<Option<Steps>> {
        let Some(view) = self.around(root).await? else { return Ok(None) };
        Steps::new(view, root, found).await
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
