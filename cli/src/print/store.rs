//! The layouts of what an ingest did, and of what the store holds.

use anyhow::Result;
use indicatif::HumanBytes;
use tracewheel_engine::{Answer, Record};

use super::cells::{count, counted, day, plain, raw};
use super::{Column, Printer, ROWS_LISTED, field, rows_beyond, rows_in};

const NO_TEXT: &str = "It takes no text; `ingest --text full` changes that.";

impl Printer {
    pub(crate) fn ingested(self, answer: &Answer) -> Result<()> {
        self.print(answer, |page| {
            page.lines(&ingest_summary(answer));
            for name in ["sessions_read", "calls_read"] {
                if let Some(first) = rows_in(&answer.summary, name).next() {
                    let columns: Vec<_> = first.keys().map(|name| Column::text(name)).collect();
                    page.table(&columns, rows_in(&answer.summary, name));
                }
            }
        })
    }

    pub(crate) fn status(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let [live, replaced] = ["bytes", "replaced_bytes"].map(|name| about(name).as_u64().unwrap_or(0));
        let size = match replaced {
            0 => HumanBytes(live).to_string(),
            _ => format!("{}, of which {} in replaced files", HumanBytes(live + replaced), HumanBytes(replaced)),
        };
        let names = ["format", "agent", "agent_version"].map(Column::text);
        let counts = ["files", "skipped", "sessions", "tool_calls", "failed_calls", "unclassified_failures"];
        let last = Column::new("cannot_support", |row| raw(field(row, "cannot_support")));
        let columns: Vec<_> =
            names.into_iter().chain(counts.map(|name| Column::figure(name, count))).chain([last]).collect();
        self.print(answer, |page| {
            let (first, last) = (day(about("first_at")), day(about("last_at")));
            page.lines(&format!(
                "{} ({size}) holds {}, from {first} to {last}.",
                plain(about("place")),
                holdings(&answer.summary)
            ));
            page.lines(if about("text") == "none" { NO_TEXT } else { "It keeps text, masked." });
            page.table(&columns, &answer.rows);
        })
    }
}

fn holdings(summary: &Record) -> String {
    let [sessions, turns, responses, calls] =
        [("sessions", "session"), ("turns", "turn"), ("model_calls", "model call"), ("tool_calls", "tool call")]
            .map(|(name, noun)| counted(field(summary, name), noun));
    format!("{sessions}, {turns}, {responses} and {calls}")
}

pub(crate) fn ingest_summary(answer: &Answer) -> String {
    let of = |name, noun| counted(field(&answer.summary, name), noun);
    // A sender is not told what the store holds, nor which of its records the store already had.
    let server = field(&answer.summary, "server").as_str();
    let copies = if server.is_some() { String::new() } else { format!(" {} removed;", of("copies_removed", "copy")) };
    let mut lines = vec![format!(
        "Read {}; {} unchanged;{copies} {} and {} skipped.",
        of("files_read", "file"),
        count(field(&answer.summary, "files_unchanged")),
        of("files_skipped", "file"),
        of("records_skipped", "record"),
    )];
    // A folder can hold many files that were never logs, and they must not push a damaged log off the list.
    let mut skips: Vec<&Record> = answer.rows.iter().collect();
    skips.sort_by_key(|row| field(row, "reason") == "not_a_log");
    lines.extend(skips.into_iter().take(ROWS_LISTED).map(skip));
    lines.extend(rows_beyond(answer.rows.len()));
    if field(&answer.summary, "records_repaired") != 0 {
        lines.push(format!("Invalid Unicode was replaced in {}.", of("records_repaired", "record")));
    }
    if field(&answer.summary, "impossible_times") != 0 {
        let records = of("impossible_times", "record");
        lines.push(format!("The time of {records} is before 2020 or in the future, and is treated as unknown."));
    }
    for (user, sessions) in field(&answer.summary, "moved_from").as_object().into_iter().flatten() {
        lines.push(format!("Moved {} from {user} to the user that was given.", counted(sessions, "session")));
    }
    let sent = HumanBytes(field(&answer.summary, "bytes_sent").as_u64().unwrap_or(0));
    lines.extend(match server {
        Some(server) => Some(format!("Sent {sent} to {server}.")),
        None => {
            answer.summary.contains_key("sessions").then(|| format!("The store holds {}.", holdings(&answer.summary)))
        }
    });
    if field(&answer.summary, "text") == "none" {
        let reminder =
            if server.is_some() { "This machine sends no text; `--text full` changes that." } else { NO_TEXT };
        lines.push(reminder.to_owned());
    }
    lines.join("\n")
}

fn skip(row: &Record) -> String {
    let text = |name| raw(field(row, name));
    let place = match field(row, "lines").get(0) {
        Some(line) if field(row, "count") == 1 => format!(":{}", raw(line)),
        Some(line) => format!(":{} (the first of {})", raw(line), text("count")),
        None => String::new(),
    };
    format!("  {}{place}: {}: {}", text("path"), text("reason").replace('_', " "), text("detail"))
}
