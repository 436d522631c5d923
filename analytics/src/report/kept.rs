//! How much of the agents' code reached the main branch, and stayed there.

use serde::Deserialize;

use super::subject::Subject;
use crate::detector::BASELINE_PERIODS;
use crate::slice::Selection;
use crate::words::{counted, dollars, percent, whole};
use crate::{Result, Slice, View};

/// The lines of some traced turns.
#[derive(Default, Deserialize)]
struct Lines {
    written: Option<f64>,
    /// Those whose fate is known.
    settled: Option<f64>,
    landed: Option<f64>,
    /// Those that landed long enough ago to be followed up.
    followed: Option<f64>,
    retained: Option<f64>,
}

impl Lines {
    fn survival(&self) -> Option<f64> {
        Some(self.landed? / self.settled.filter(|lines| *lines > 0.0)?)
    }

    fn open(&self) -> f64 {
        self.written.unwrap_or(0.0) - self.settled.unwrap_or(0.0)
    }
}

impl View {
    pub(super) async fn kept_lines(&self, subject: &Subject) -> Result<Vec<String>> {
        let slice = subject.slice();
        let own = self.lines_kept(&slice).await?;
        let mut lines = Vec::new();
        match (own.written.filter(|lines| *lines > 0.0), own.landed.zip(own.survival())) {
            (None, _) => lines.push("Unknown: none of this work has been traced. `tracewheel outcomes git REPOSITORY` does that.".to_owned()),
            (Some(written), None) => lines.push(format!("None of the {} that the agents wrote has reached the main branch yet, and it is too early to call them lost.", counted(written as u64, "line"))),
            (Some(written), Some((landed, _))) if own.open() > 0.0 => lines.push(format!(
                "{} of the {} that the agents wrote reached the main branch so far, and another {} may yet.",
                capital(&percent(landed / written)),
                counted(written as u64, "traced line"),
                percent(own.open() / written)
            )),
            (Some(written), Some((_, share))) => lines.push(format!(
                "{} of the {} that the agents wrote reached the main branch.",
                capital(&percent(share)),
                counted(written as u64, "traced line")
            )),
        }
        if let Some(week) = subject.week {
            let before =
                self.lines_kept(&subject.weeks(week.earlier(BASELINE_PERIODS as u64), week.earlier(1))).await?;
            if let (Some(landed), Some(written @ 1.0..), Some(line)) = (before.landed, before.written, lines.last_mut())
            {
                *line += &format!(" Of the four weeks before, {} did.", percent(landed / written));
            }
        }
        if let (Some(retained), Some(followed @ 1.0..)) = (own.retained, own.followed) {
            lines.push(format!(
                "Of the {} that landed over 30 days ago, {} were still there after those days.",
                whole(followed),
                percent(retained / followed)
            ));
        }
        let cost = self.metric("cost_per_landed_change_usd", &[], &slice).await?.rows.pop().unwrap_or_default();
        if let (Some(usd), Some(changes)) = (cost["value"].as_f64(), cost["denominator"].as_u64()) {
            let so_far = if own.open() > 0.0 { " so far" } else { "" };
            lines.push(format!(
                "A landed change cost {} on average{so_far}, over {}; abandoned sessions are in that cost.",
                dollars(usd),
                counted(changes, "change")
            ));
        }
        Ok(lines)
    }

    async fn lines_kept(&self, slice: &Slice) -> Result<Lines> {
        let body = "select turn_facts.*, lines_written, lines_landed, lines_retained
            from turn_kept inner join turn_facts on turn_facts.turn_id = turn_kept.turn_id";
        let selection = Selection::new(self, body, slice).await?;
        let sql = format!(
            "select
                sum(lines_written) as written, sum(lines_landed) as landed, sum(lines_retained) as retained,
                sum(lines_written) filter (where lines_landed is not null) as settled,
                sum(lines_landed) filter (where lines_retained is not null) as followed
            {}",
            selection.clauses()
        );
        let row = self.answer(&sql, &selection.parameters).await?.rows.pop();
        Ok(row.map(|row| serde_json::from_value(row.into())).transpose()?.unwrap_or_default())
    }
}

fn capital(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}
