//! The layout of `context`.

use anyhow::Result;
use tracewheel_engine::Answer;

use super::cells::{count, counted, percent, raw};
use super::{Column, Printer, field, rows_in};

impl Printer {
    pub(crate) fn context(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        self.print(answer, |page| {
            let (tokens, sessions) = (count(about("input_tokens")), counted(about("sessions"), "session"));
            page.heading(&format!("Input by origin: {tokens} tokens in {sessions}, each taken whole"));
            let basis = |is_estimate| if is_estimate { "estimate" } else { "measured" }.to_owned();
            let columns = [
                Column::text("origin"),
                Column::new("name", |row| raw(field(row, "name"))),
                Column::figure("items", count),
                Column::figure("tokens", count),
                Column::figure("share", percent),
                Column::new("basis", move |row| basis(field(row, "is_estimate") == true)),
            ];
            page.table(&columns, &answer.rows);
            page.lines("Other: prompts, the model's own output and calls, summaries, images and reminders.");

            page.heading("MCP servers that were offered and not used");
            let mut servers = rows_in(&answer.summary, "unused_servers").peekable();
            if servers.peek().is_none() {
                return page.lines("None is known. Few logs list the servers on offer.");
            }
            let columns = [
                Column::text("server"),
                Column::figure("sessions", count).titled("offered in"),
                Column::figure("unused_sessions", count).titled("unused in"),
                Column::figure("unused_requests", count).titled("their requests"),
                Column::figure("estimated_size_tokens", count).titled("size (estimate)"),
                Column::figure("estimated_saving_tokens", count).titled("saving (estimate)"),
            ];
            page.table(&columns, servers);
            page.lines(
                "Loading a server on demand saves its size, in tokens, in each of those requests.\n\
                 A size is known only where like sessions ran with and without the server.",
            );
        })
    }
}
