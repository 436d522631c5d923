//! Which weeks, models or projects have any work, for whoever offers them as choices.

use itertools::Itertools;
use tracewheel_queries::views;

use crate::divided::Division;
use crate::slice::{self, Grouping, Selection};
use crate::{Answer, Result, Slice, View};

impl View {
    /// Each group's main sessions, and whether all its work is prompts that no model answered.
    pub async fn activity(&self, by: &[String], slice: &Slice) -> Result<Answer> {
        let mut selection = Selection::new(self, views::ACTIVITY, slice).await?;
        let dimensions = selection.dimensions(by)?;
        let divided = self.divided(&selection, &dimensions, Division::Pieces)?;
        let Grouping { keys, names, labels } = selection.group_by(&dimensions, slice::label);
        let grouped = names.strip_suffix(", ").map(|names| format!("group by {names}"));
        // Beside another aggregate, `count(distinct …)` takes longer than a second grouping.
        let sql = format!(
            "select {labels} count(*) as sessions, bool_and(is_unanswered) as is_unanswered
            from (
                select {names} bool_and(is_unanswered) as is_unanswered
                from (select {keys} rows.root_session_id, rows.is_unanswered {})
                group by {names} root_session_id
            ) {}",
            selection.clauses(),
            grouped.unwrap_or_default()
        );
        let groups = divided.rows(&sql, &selection.parameters, dimensions.len()).await?;
        let columns = dimensions.iter().map(|dimension| &*dimension.name).chain(["sessions", "is_unanswered"]);
        Ok(Answer::table(columns, groups.iter().map(|group| group.values().cloned().collect_vec())))
    }
}
