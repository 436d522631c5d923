//! Answers to standard output, in the chosen format. Warnings go to standard error.

mod advice;
mod cases;
mod cells;
mod chart;
mod compare;
mod context;
mod figures;
mod finding;
mod network;
mod outcomes;
mod page;
mod regressions;
mod replay;
mod report;
mod runs;
mod spend;
mod store;
mod upkeep;
mod verify;

use std::io::{self, Write};

use anyhow::Result;
use serde_json::Value;
use tracewheel_engine::{Answer, Record};

use page::{Column, Page, field};
pub(crate) use runs::trial_line;
pub(crate) use store::ingest_summary;

use crate::flags::Format;

pub(crate) const DEMO_NOTICE: &str = "This is the demo: all of its data is synthetic.";
const ROWS_LISTED: usize = 30;

#[derive(Clone, Copy)]
pub(crate) struct Printer {
    pub(crate) format: Format,
}

/// Tells the user something that is not data.
pub(crate) fn note(text: impl AsRef<str>) {
    if crate::log::takes(text.as_ref()) {
        return;
    }
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "{}", cells::for_terminal(text.as_ref()));
}

/// Writes data, and returns whether anyone still reads it. A closed pipe is no error, so that the exit status
/// stays that of the command: `ingest --strict | head` must still fail on a skip.
pub(crate) fn write_out(data: impl AsRef<[u8]>) -> io::Result<bool> {
    let mut out = io::stdout().lock();
    match out.write_all(data.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true),
    }
}

/// Writes what a command has to say where it has no rows, whatever the format.
pub(crate) fn say(text: &str) -> Result<()> {
    write_out(cells::for_terminal(text))?;
    Ok(())
}

/// Writes an answer's text, and then its warnings to whoever read it.
pub(crate) fn with_warnings(text: &str, answer: &Answer) -> Result<()> {
    if write_out(text)? {
        answer.warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
    }
    Ok(())
}

impl Printer {
    /// `lay_out` is for people. JSON and CSV give the answer as it is.
    fn print(self, answer: &Answer, lay_out: impl FnOnce(&mut Page)) -> Result<()> {
        let text = match self.format {
            Format::Json => serde_json::to_string_pretty(answer)?,
            Format::Csv => answer.to_csv()?,
            Format::Table | Format::Markdown | Format::Html => {
                let mut page = Page::new(self.format);
                lay_out(&mut page);
                page.finish()
            }
        };
        with_warnings(&if text.ends_with('\n') { text } else { text + "\n" }, answer)
    }

    /// Alone on its line, so that a shell can capture it and no table wraps it.
    pub(crate) fn token(self, answer: &Answer) -> Result<()> {
        self.print(answer, |page| answer.texts("token").for_each(|token| page.lines(token)))
    }

    pub(crate) fn plain(self, answer: &Answer) -> Result<()> {
        let is_figure = |name: &str| answer.rows.iter().any(|row| field(row, name).is_number());
        let columns = answer
            .columns
            .iter()
            .map(|name| if is_figure(name) { Column::figure(name, cells::plain) } else { Column::text(name) });
        self.print(answer, |page| page.table(&columns.collect::<Vec<_>>(), &answer.rows))
    }
}

/// The rows of a table that a summary holds.
fn rows_in<'a>(summary: &'a Record, name: &str) -> impl Iterator<Item = &'a Record> + use<'a> {
    field(summary, name).as_array().into_iter().flatten().filter_map(Value::as_object)
}

/// The last line of a list that shows only the first `ROWS_LISTED` of its rows.
fn rows_beyond(rows: usize) -> Option<String> {
    (rows > ROWS_LISTED).then(|| format!("  and {} more, which --format csv lists", rows - ROWS_LISTED))
}
