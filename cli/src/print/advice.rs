//! The layouts of `advice`. Its Markdown is the block to paste, and no table.

use anyhow::Result;
use tracewheel_engine::{Answer, Record};

use super::cells::{count, counted, day, decimal, in_unit, percent, plain, raw};
use super::{Column, Page, Printer, field, rows_in, with_warnings};
use crate::flags::Format;

impl Printer {
    pub(crate) fn advice(self, answer: &Answer) -> Result<()> {
        if self.format == Format::Markdown {
            return with_warnings(&raw(field(&answer.summary, "markdown")), answer);
        }
        self.print(answer, |page| {
            page.heading("Advice, the dearest first");
            if answer.rows.is_empty() {
                page.lines("Nothing recurs here that could be advised on.");
            }
            for row in &answer.rows {
                page.lines(&paragraph(row));
            }
            adopted(page, answer);
            let said = rows_in(&answer.summary, "already_said").count();
            let number = |name: &str| field(&answer.summary, name).as_u64().unwrap_or(0) as usize;
            // A warning counts what the limit cut off, and `--all` would only add to that.
            let crowded_out = if number("total_rows") > answer.rows.len() { 0 } else { number("crowded_out") };
            let left_out = [
                (said, "that the instructions say already"),
                (rows_in(&answer.summary, "dismissed").count(), "dismissed"),
                (crowded_out, "more of the same sorts, which --all lists"),
            ];
            let left_out: Vec<String> =
                left_out.iter().filter(|(rows, _)| *rows > 0).map(|(rows, why)| format!("{rows} {why}")).collect();
            if !left_out.is_empty() {
                page.lines(&format!("Left out: {}.", left_out.join("; ")));
            }
        })
    }

    pub(crate) fn task_prompts(self, answer: &Answer) -> Result<()> {
        self.print(answer, |page| {
            page.heading(&format!("The parts of {}", counted(field(&answer.summary, "sessions"), "opening prompt")));
            let shares = [Column::text("part"), Column::figure("sessions", count), Column::figure("share", percent)];
            page.table(&shares, rows_in(&answer.summary, "parts"));
            let side = |name: &'static str| {
                Column::new(name, move |row| {
                    let unit = if field(row, "measure") == "typical_session_usd" { "usd" } else { "rate" };
                    in_unit(&unit.into())(field(row, name))
                })
            };
            let columns = [
                Column::text("part"),
                Column::text("measure"),
                side("with"),
                side("without"),
                Column::figure("ratio", decimal).titled("ratio on like tasks"),
                Column::interval(decimal),
            ];
            page.table(&columns, &answer.rows);
            page.lines(&format!(
                "{}\nA ratio needs 10 like sessions on each side.",
                plain(field(&answer.summary, "note"))
            ));
        })
    }

    pub(crate) fn example_turns(self, answer: &Answer) -> Result<()> {
        self.print(answer, |page| {
            if answer.rows.is_empty() {
                page.lines("No turn here passed its checks at once, drew no pushback and was kept.");
            }
            for row in &answer.rows {
                let of = |name: &str| plain(field(row, name));
                page.heading(&format!("{}: {} in {}", of("task_type"), of("turn_id"), of("project")));
                page.lines(&format!("{}\nChanged: {}\nChecked with: {}", of("prompt"), of("files"), of("checks")));
            }
        })
    }
}

fn evidence(row: &Record) -> String {
    format!("{} in {}", counted(field(row, "count"), "time"), counted(field(row, "sessions"), "session"))
}

fn paragraph(row: &Record) -> String {
    let of = |name: &str| plain(field(row, name));
    let mut facts = vec![of("id"), of("kind"), of("project"), evidence(row)];
    facts.extend(
        field(row, "people")
            .as_u64()
            .map(|people| format!("{people} {}", if people == 1 { "person" } else { "people" })),
    );
    facts.extend(field(row, "weekly_usd").as_f64().map(|usd| format!("${usd:.2} a week")));
    facts.extend(
        field(row, "weekly_wait_minutes").as_f64().map(|minutes| format!("{minutes:.1} minutes of waiting a week")),
    );
    let mark = if field(row, "is_model_written") == true { " (model-written)" } else { "" };
    let mut lines = vec![of("title"), format!("  → {}{mark}", of("proposal")), format!("  {}", facts.join(", "))];
    if field(row, "status") == "broken" {
        lines.push(format!(
            "  {} says so, and {} broke it since.",
            of("said_in"),
            counted(field(row, "broken_sessions"), "session")
        ));
    } else if field(row, "status") == "adopted" {
        lines.push("  It was adopted, and goes on.".to_owned());
    }
    if let Some(example) = rows_in(row, "examples").next() {
        let text = raw(field(example, "text"));
        let colon = if text.is_empty() { "" } else { ": " };
        lines.push(format!("  Example {}{colon}{text}", plain(field(example, "id"))));
    }
    if field(row, "also_in").as_array().is_some_and(|projects| !projects.is_empty()) {
        lines.push(format!("  Also in {}, which --where project=NAME lists.", of("also_in")));
    }
    lines.join("\n")
}

fn adopted(page: &mut Page, answer: &Answer) {
    let mut rows = rows_in(&answer.summary, "adopted").peekable();
    if rows.peek().is_none() {
        return;
    }
    page.heading("Adopted: the share of sessions in which it happened, with its 95% interval");
    let side = |name: &'static str| {
        Column::new(name, move |row| {
            let side = field(row, name);
            let (rate, low, high) = (percent(&side["rate"]), percent(&side["low"]), percent(&side["high"]));
            if side["rate"].is_null() {
                rate
            } else {
                format!("{rate} of {} ({low} to {high})", count(&side["sessions"]))
            }
        })
    };
    let verdict = |row: &Record| match field(row, "sessions_needed") {
        needed if needed.is_null() => plain(field(row, "verdict")).replace('_', " "),
        needed => format!("needs {}", counted(needed, "more session")),
    };
    let columns = [
        Column::text("id"),
        Column::new("on", |row| day(field(row, "decided_at"))),
        side("before"),
        side("after"),
        Column::new("verdict", verdict),
        Column::text("change"),
    ];
    page.table(&columns, rows);
}
