//! Which weeks, models or projects have any work, for whoever offers them as choices.

use itertools::Itertools;
use tracewheel_queries::views;

use crate::slice::{self, Grouping, Selection};
use crate::{Answer, Result, Slice, View};

impl View {
    /// Each group's main sessions, and whether all its work is prompts that no model answered.
    pub async fn activity(&self, by: &[String], slice: &Slice) -> Result<Answer> {
        let mut selection = Selection::new(self, views::ACTIVITY, slice).await?;
        let dimensions = selection.dimensions(by)?;
        let Grouping { keys, names, labels } = selection.group_by(&dimensions, slice::label);
        let grouped = names.strip_suffix(", ").map(|names| format!("group by {names} order by {names}"));
        let sql = format!(
            "select {labels} count(distinct root_session_id) as sessions, bool_and(is_unanswered) as is_unanswered
            from (select {keys} rows.root_session_id, rows.is_unanswered {}) {}",
            selection.clauses(),
            grouped.unwrap_or_default()
        );
        let groups = self.answer(&sql, &selection.parameters).await?.rows;
        let columns = dimensions.iter().map(|dimension| &*dimension.name).chain(["sessions", "is_unanswered"]);
        Ok(Answer::table(columns, groups.iter().map(|group| group.values().cloned().collect_vec())))
    }
}
