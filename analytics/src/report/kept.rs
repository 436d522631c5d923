//! How much of the agents' code reached the main branch, and stayed there.

use serde::Deserialize;

use super::subject::Subject;
use crate::detector::BASELINE_PERIODS;
use crate::metric::MOST_LEFT_OUT;
use crate::slice::Selection;
use crate::words::{counted, dollars, percent, whole};
use crate::{Record, Result, Slice, View};

/// The mean cost of fewer changes says nothing.
const LEAST_CHANGES: u64 = 5;
const UNTRACED: &str = "How much of the code was kept is unknown until `tracewheel outcomes git REPOSITORY` traces it.";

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
    fn open(&self) -> f64 {
        self.written.unwrap_or(0.0) - self.settled.unwrap_or(0.0)
    }

    fn survival(&self) -> Option<String> {
        let written = self.written.filter(|lines| *lines > 0.0)?;
        let lines = format!("the {} that the agents wrote", counted(written as u64, "traced line"));
        let Some(landed) = self.landed.filter(|_| self.open() < written) else {
            return Some(format!(
                "None of {lines} has reached the main branch yet, and it is too early to call them lost."
            ));
        };
        let rest = (self.open() > 0.0).then(|| format!(" so far, and {} more may yet", percent(self.open() / written)));
        Some(format!("Of {lines}, {} reached the main branch{}.", percent(landed / written), rest.unwrap_or_default()))
    }

    /// The same for earlier weeks, as it follows that.
    fn earlier_survival(&self) -> Option<String> {
        let (written, landed) = (self.written.filter(|lines| *lines > 0.0)?, self.landed?);
        let did = if self.open() > 0.0 { "have so far" } else { "did" };
        Some(format!(" Of the {} from the four weeks before, {} {did}.", whole(written), percent(landed / written)))
    }

    fn retention(&self) -> Option<String> {
        let (followed, retained) = (self.followed.filter(|lines| *lines > 0.0)?, self.retained?);
        Some(format!(
            "Of the {} that landed long enough ago to tell, {} were still there 30 days later.",
            counted(followed as u64, "line"),
            percent(retained / followed)
        ))
    }
}

/// `row` is that of `cost_per_landed_change_usd`.
fn cost(row: &Record) -> Option<String> {
    let (usd, changes) = (row.get("value")?.as_f64()?, row.get("denominator")?.as_u64()?);
    let left_out = row.get("left_out").and_then(|count| count.as_u64()).unwrap_or(0);
    let mut text = format!(
        "A landed change cost {} on average ({}), with any abandoned work in that cost.",
        dollars(usd),
        counted(changes, "change")
    );
    // Work that stays open is the likeliest to be abandoned, and a cost is unknown where sub-agents added to it.
    if left_out as f64 > MOST_LEFT_OUT * (changes + left_out) as f64 {
        let sessions = counted(left_out, "session");
        text += &format!(" That may be too low: it leaves out {sessions} whose fate or cost is not known.");
    }
    (changes >= LEAST_CHANGES).then_some(text)
}

impl View {
    pub(super) async fn kept_lines(&self, subject: &Subject) -> Result<Vec<String>> {
        let slice = subject.slice();
        let own = self.lines_kept(&slice).await?;
        let mut survival = own.survival();
        if let (Some(week), Some(line)) = (subject.week, &mut survival) {
            let before = subject.weeks(week.earlier(BASELINE_PERIODS as u64), week.earlier(1));
            let before = self.lines_kept(&before).await?;
            line.extend(before.earlier_survival());
        }
        let costs = self.metric_figures("cost_per_landed_change_usd", &slice).await?;
        let untraced = survival.is_none().then(|| UNTRACED.to_owned());
        Ok([survival, cost(&costs), own.retention(), untraced].into_iter().flatten().collect())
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
        let sums = self.summed(&selection, &sql, 0).await?.pop().unwrap_or_default();
        Ok(serde_json::from_value(sums.into())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record;

    #[test]
    fn a_cost_that_leaves_out_over_a_fifth_says_so_and_one_of_few_changes_is_not_told() {
        let told =
            |changes: u64, left_out: u64| cost(&record! {"value": 2.4, "denominator": changes, "left_out": left_out});
        assert!(told(30, 10).unwrap().ends_with("it leaves out 10 sessions whose fate or cost is not known."));
        assert!(told(30, 7).unwrap().ends_with("(30 changes), with any abandoned work in that cost."));
        assert_eq!(told(4, 0), None);
    }
}
