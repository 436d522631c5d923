//! The layout of `regressions`.

use anyhow::Result;
use itertools::Itertools;
use tracewheel_engine::{Answer, Record};

use super::cells::{count, plain, raw};
use super::finding::{caveats, columns, has_verdict, is_worth_a_line, signed, tell, verdict_counts};
use super::{Column, Page, Printer, field, rows_in};

/// The figures listed where there is too little data. Each model has some forty.
const THIN_LISTED: usize = 40;
const UNSETTLED_LISTED: usize = 5;

impl Printer {
    pub(crate) fn regressions(self, answer: &Answer) -> Result<()> {
        let summary = |name| field(&answer.summary, name);
        self.print(answer, |page| {
            let pooled =
                if summary("window") == 1 { String::new() } else { format!("the {} weeks to ", summary("window")) };
            page.heading(&format!("Regressions in {pooled}{}", plain(summary("week"))));
            findings(page, answer);
            unsettled(page, answer);
            thin(page, answer);
        })
    }
}

pub(super) fn findings(page: &mut Page, answer: &Answer) {
    page.lines(&verdict_counts(answer));
    let firsts = answer.rows.iter().unique_by(|row| raw(field(row, "incident")));
    for first in firsts.filter(|row| has_verdict(row, "regressed")) {
        let members = answer.rows.iter().filter(|row| field(row, "incident") == field(first, "incident"));
        page.heading(&format!("Incident {}", plain(field(first, "incident"))));
        tell(page, first);
        page.table(&columns(&["model", "id"]), members.clone());
        caveats(page, members.skip(1));
    }
    for (verdict, title) in [("mix_shift", "Workload shifts"), ("improved", "Improved")] {
        let mut rows = answer.rows.iter().filter(|row| has_verdict(row, verdict)).peekable();
        if rows.peek().is_some() {
            page.heading(title);
            let has_rival = |row: &&Record| rows_in(row, "changed").next().is_some();
            rows.clone().find(has_rival).inspect(|row| tell(page, row));
            page.table(&columns(&["model"]), rows.clone());
            caveats(page, rows);
        }
    }
    for limit in rows_in(&answer.summary, "limits").filter(|limit| field(limit, "is_broken") == true) {
        page.heading(&format!("Limit {}", plain(field(limit, "id"))));
        tell(page, limit);
    }
}

/// The inconclusive tests that lean furthest towards harm, as the rows come.
fn unsettled(page: &mut Page, answer: &Answer) {
    let mut rows = answer.rows.iter().filter(|row| has_verdict(row, "inconclusive")).take(UNSETTLED_LISTED).peekable();
    if rows.peek().is_some() {
        page.heading("Inconclusive, and nearest to a finding");
        let mut columns = columns(&["model"]);
        columns.push(Column::figure("sessions_needed", count).titled("needed"));
        page.table(&columns, rows);
    }
}

/// The figures of models that got no verdict at all, which is a small team's whole answer.
fn thin(page: &mut Page, answer: &Answer) {
    let is_judged =
        |model| answer.rows.iter().any(|row| field(row, "model") == model && !has_verdict(row, "too_little_data"));
    let rows: Vec<_> =
        answer.rows.iter().filter(|row| is_worth_a_line(row) && !is_judged(field(row, "model"))).collect();
    if rows.is_empty() {
        return;
    }
    page.heading("Too little data");
    let mut columns = columns(&["model"]);
    columns.extend([
        Column::figure("sessions_needed", count).titled("needed"),
        Column::figure("detectable", signed).titled("could show"),
    ]);
    page.table(&columns, rows.iter().copied().take(THIN_LISTED));
    if rows.len() > THIN_LISTED {
        page.lines(&format!("And {} more, which --format csv lists.", rows.len() - THIN_LISTED));
    }
    if rows.iter().all(|row| field(row, "sessions") == 0) {
        page.lines("No session has like work in the weeks before: that of the same user, project and task type.");
    }
    // The scan pools up to four periods by itself.
    let pooled = 4 * field(&answer.summary, "window").as_u64().unwrap_or(1);
    let needed = rows.iter().filter_map(|row| field(row, "window_needed").as_u64()).min();
    if let Some(window) = needed.filter(|weeks| *weeks > pooled) {
        let week = plain(field(&answer.summary, "week"));
        page.lines(&format!("Pool more weeks with: tracewheel regressions --week {week} --window {}", window.min(52)));
    }
}
