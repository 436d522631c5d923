//! What fills the context: input tokens by origin, and the MCP servers that were offered for nothing.

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_queries::views;

use crate::slice::Selection;
use crate::{Answer, Record, Result, Slice, View, record};

const COLUMNS: [&str; 6] = ["origin", "name", "items", "tokens", "share", "is_estimate"];

impl View {
    /// The slice chooses main sessions, and each is taken whole, with its sub-agents.
    pub async fn context(&self, slice: &Slice) -> Result<Answer> {
        let selection = Selection::new(self, "select * from session_facts", slice).await?;
        let sessions = format!("select rows.session_id, rows.input_tokens {}", selection.clauses());
        let ask = async |sql: &str| self.answer(&sql.replace("$sessions", &sessions), &selection.parameters).await;

        let parts = ask(views::CONTEXT).await?.rows;
        let tokens = |part: &Record| part["tokens"].as_i64().unwrap_or(0);
        let whole: i64 = parts.iter().map(tokens).sum();
        let share_of = |tokens: i64| (whole > 0).then(|| tokens as f64 / whole as f64);
        let origin = |name: &str| {
            let own: i64 = parts.iter().filter(|part| part["origin"] == name).map(tokens).sum();
            record! {"origin": name, "tokens": own, "share": share_of(own)}
        };
        let origins = parts.iter().filter_map(|part| part["origin"].as_str()).unique().map(origin).collect_vec();
        let row = |part: &Record| {
            let share = json!(share_of(tokens(part)));
            COLUMNS.iter().map(|name| part.get(*name).unwrap_or(&share).clone()).collect::<Vec<Value>>()
        };
        let mut answer = Answer::table(COLUMNS, parts.iter().map(row));

        let counts = "select count(*) as sessions, count(*) - count(input_tokens) as incomplete from ($sessions)";
        let counts: Record = ask(counts).await?.rows.into_iter().flatten().collect();
        if parts.is_empty() {
            answer.warnings.push("No session here gives its input tokens.".to_owned());
        } else if counts["incomplete"] != 0 {
            answer.warnings.push(format!(
                "{} of {} sessions do not give the input of every response; those responses are left out.",
                counts["incomplete"], counts["sessions"]
            ));
        }
        answer.summary = record! {
            "sessions": counts["sessions"],
            "input_tokens": (!parts.is_empty()).then_some(whole),
            "origins": origins,
            "unused_servers": ask(views::CONTEXT_SERVERS).await?.rows,
        };
        Ok(answer)
    }
}
