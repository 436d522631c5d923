//! The layouts of what a sheet and a repository said of the sessions.

use anyhow::Result;
use tracewheel_engine::{Answer, Record};

use super::cells::{count, counted, day, plain, raw, short_hash};
use super::{Column, Printer, ROWS_LISTED, field, rows_beyond};

impl Printer {
    pub(crate) fn imported(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let columns = about("columns").as_object().into_iter().flatten();
        let columns: Vec<_> = columns.map(|(meaning, name)| format!("{meaning} from `{}`", raw(name))).collect();
        let mut lines = vec![format!("Read {}: {}.", counted(about("rows_read"), "row"), columns.join(", "))];
        if about("columns_ignored").get(0).is_some() {
            lines.push(format!("Columns ignored: {}.", raw(about("columns_ignored"))));
        }
        lines.push(format!("{} matched; {} not used.", count(about("matched")), answer.rows.len()));
        lines.extend(answer.rows.iter().take(ROWS_LISTED).map(|row| {
            let text = |name| raw(field(row, name));
            format!("  row {}: {}: {}", text("row"), text("reason").replace('_', " "), text("detail"))
        }));
        lines.extend(rows_beyond(answer.rows.len()));
        lines.push(changes(&answer.summary));
        self.print(answer, |page| page.lines(&lines.join("\n")))
    }

    pub(crate) fn landed(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let [landed, reworked, reverted, abandoned, open, unknown] =
            ["landed", "reworked", "reverted", "abandoned", "open", "unknown"].map(|name| count(about(name)));
        let hash = |name| Column::new(name, move |row| short_hash(field(row, name)));
        let columns = [
            Column::text("session_id"),
            Column::figure("commits", count),
            Column::text("traced_by"),
            Column::text("state"),
            Column::text("landed_by"),
            hash("landed_as"),
            Column::text("reworked"),
            hash("reverted_by"),
            Column::figure("lines_written", count),
            Column::figure("lines_landed", count),
        ];
        let known: Vec<_> = answer.rows.iter().filter(|row| field(row, "state") != "unknown").collect();
        self.print(answer, |page| {
            page.lines(&format!(
                "Of {} with edits or commits, {landed} landed on {} ({reworked} reworked first, {reverted} reverted \
                 later), {abandoned} abandoned, {open} still open, and {unknown} not traced to this repository.\n\
                 Of {} whose fate is known, {} landed; {} more may yet.\n\
                 Work is abandoned after {} days, counted up to {}.\n{}",
                counted(about("sessions"), "session"),
                plain(about("branch")),
                counted(about("lines_written"), "written line"),
                count(about("lines_landed")),
                count(about("lines_open")),
                count(about("abandoned_after_days")),
                day(about("counted_to")),
                changes(&answer.summary)
            ));
            if !known.is_empty() {
                page.table(&columns, known.iter().copied().take(ROWS_LISTED));
            }
            rows_beyond(known.len()).iter().for_each(|line| page.lines(line));
        })
    }
}

fn changes(summary: &Record) -> String {
    let [added, replaced, unchanged, outdated] =
        ["added", "replaced", "unchanged", "outdated"].map(|name| count(field(summary, name)));
    let older = if outdated == "0" { String::new() } else { format!(", {outdated} older than the stored ones") };
    format!("Verdicts: {added} added, {replaced} replaced, {unchanged} unchanged{older}.")
}
