//! The list of sessions, newest first.

use serde_json::Value;
use tracewheel_queries::views;

use crate::slice::Selection;
use crate::{Answer, Result, Slice, View, record};

/// How many are listed unless the user says.
pub const SESSIONS_LISTED: usize = 50;
const PROMPT_CHARACTERS: usize = 300;

impl View {
    /// `search` is text in a prompt, in any letter case, or the beginning of a session's id. Each row then has what
    /// matched.
    pub async fn sessions(&self, search: Option<&str>, slice: &Slice, limit: usize) -> Result<Answer> {
        let mut selection = Selection::new(self, "select * from session_facts", slice).await?;
        let mut found = format!("select rows.* {}", selection.clauses());
        let search = search.map(str::trim).filter(|search| !search.is_empty());
        // `İ` alone becomes two characters in lower case, which would shift the place of a match after it.
        let text = search.map(|search| selection.parameters.bind(search.replace('İ', "i").to_lowercase()));
        if let Some(text) = &text {
            found += &format!(
                " and rows.session_id in (
                    select root_session_id from messages
                    where role = 'user' and strpos(lower(replace(text, 'İ', 'i')), {text}) > 0
                    union
                    select root_session_id from sessions
                    where starts_with(lower(replace(session_id, 'İ', 'i')), {text})
                )"
            );
        }
        let limit = limit.min(i64::MAX as usize);
        let mut listed = format!(
            "with chosen as ({found} order by started_at desc nulls last, session_id limit {limit}),\n{}",
            views::SESSION_LIST
        );
        if let Some(text) = &text {
            listed = format!("with listed as ({listed}),\n{}", views::SESSION_MATCHES.replace("$search", text));
        }
        let mut answer = self.answer(&listed, &selection.parameters).await?;
        for row in &mut answer.rows {
            if let Some(Value::String(prompt)) = row.get_mut("prompt") {
                let words = (self.settings.log_text.own_words)(prompt.as_str());
                *prompt = words.chars().take(PROMPT_CHARACTERS).collect::<String>();
            }
        }
        let count = self.answer(&format!("select count(*) as sessions from ({found})"), &selection.parameters).await?;
        answer.summary = record! {"total_rows": count.rows.first().map(|row| &row["sessions"])};
        Ok(answer)
    }
}
