//! What bad cases are ranked by, and what is needed to make one.

use tracewheel_queries::views;

use crate::slice::Selection;
use crate::view::Parameters;
use crate::{Answer, Result, Slice, View};

impl View {
    /// The turns that the next prompt pushed back on, whose work was not kept, or that wasted many calls.
    pub async fn setbacks(&self, slice: &Slice) -> Result<Answer> {
        let selection = Selection::new(self, views::SETBACKS, slice).await?;
        let sql = format!(
            "select
                rows.turn_id, reply_turn_id, reply_kind, is_repeated, is_redone, has_edits, wasted_calls, is_unkept
            {} order by lines_written desc nulls last, rows.turn_id",
            selection.clauses()
        );
        self.answer(&sql, &selection.parameters).await
    }

    /// A row for each turn and call of a root session, by its `id`.
    pub async fn step_details(&self, root: &str) -> Result<Answer> {
        self.answer(views::STEP_DETAILS, &Parameters::named("root", root)).await
    }
}
