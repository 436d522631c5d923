//! The layouts of what the upkeep commands did.

use anyhow::Result;
use indicatif::HumanBytes;
use tracewheel_engine::Answer;

use super::cells::{count, counted, plain};
use super::{Column, Printer, field};

fn size(answer: &Answer, name: &str) -> HumanBytes {
    HumanBytes(field(&answer.summary, name).as_u64().unwrap_or(0))
}

fn of(answer: &Answer, name: &str, noun: &str) -> String {
    counted(field(&answer.summary, name), noun)
}

impl Printer {
    /// A sentence, and the rows if there are any.
    fn tell(self, answer: &Answer, text: &str, columns: &[Column]) -> Result<()> {
        self.print(answer, |page| {
            page.lines(text);
            if !answer.rows.is_empty() {
                page.table(columns, &answer.rows);
            }
        })
    }

    pub(crate) fn verified(self, answer: &Answer) -> Result<()> {
        let text = match answer.rows.len() {
            0 => format!("Read {} ({}), and found no damage.", of(answer, "files", "file"), size(answer, "bytes")),
            _ => format!("Found {}.", of(answer, "damaged", "missing or damaged file")),
        };
        self.tell(answer, &text, &["file", "problem"].map(Column::text))
    }

    pub(crate) fn compacted(self, answer: &Answer) -> Result<()> {
        let text = format!(
            "The store had {} ({}), and has {} ({}).",
            of(answer, "files_before", "file"),
            size(answer, "bytes_before"),
            count(field(&answer.summary, "files")),
            size(answer, "bytes"),
        );
        self.tell(answer, &text, &[])
    }

    pub(crate) fn pruned(self, answer: &Answer) -> Result<()> {
        let mut text = format!(
            "Dropped {}{}. The store went from {} to {}.",
            of(answer, "texts_dropped", "text"),
            field(&answer.summary, "before").as_str().map(|limit| format!(" from before {limit}")).unwrap_or_default(),
            size(answer, "bytes_before"),
            size(answer, "bytes"),
        );
        if field(&answer.summary, "texts_without_time") != 0 {
            text += &format!("\nKept {} from logs without times.", of(answer, "texts_without_time", "text"));
        }
        if field(&answer.summary, "texts_dropped") != 0 && !field(&answer.summary, "before").is_null() {
            text += "\nThe old files stay 15 minutes or more for their readers; `store compact --now` deletes them.";
        }
        self.tell(answer, &text, &[])
    }

    pub(crate) fn forgotten(self, answer: &Answer) -> Result<()> {
        let sessions = of(answer, "sessions", "session");
        let text = if field(&answer.summary, "is_dry_run") == true {
            format!("Without --dry-run this would erase {sessions}.")
        } else {
            format!(
                "Erased {sessions} and {}. Backups and exports are not changed.",
                of(answer, "source_paths", "log path")
            )
        };
        let columns: Vec<_> = answer.columns.iter().map(|name| Column::text(name)).collect();
        self.tell(answer, &text, &columns)
    }

    pub(crate) fn tables_exported(self, answer: &Answer) -> Result<()> {
        let text = format!("Wrote to {}:", plain(field(&answer.summary, "folder")));
        self.tell(
            answer,
            &text,
            &[Column::text("table"), Column::figure("files", count), Column::figure("rows", count)],
        )
    }
}
