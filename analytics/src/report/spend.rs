//! What was spent, how that changed and why, and what of it was wasted.

use itertools::Itertools;

use super::subject::Subject;
use crate::slice::Selection;
use crate::words::{counted, dollars, listed, percent};
use crate::{Record, Result, Slice, View};

pub(super) const NO_WORK: &str = "No work was logged.";
const MODELS_NAMED: usize = 3;
/// The mean cost of fewer prompts says nothing.
const LEAST_PROMPTS: u64 = 10;
/// Each kind of waste, as it follows its amount.
pub(super) const WASTES: [(&str, &str); 4] = [
    ("cache_rebuild_usd", "on rebuilding caches"),
    ("invalid_call_usd", "on invalid calls"),
    ("pushback_usd", "on turns that a classifier marks as corrected"),
    ("unkept_usd", "on work that was not kept"),
];

pub(super) fn amount(row: &Record, name: &str) -> Option<f64> {
    row.get(name)?.as_f64()
}

pub(super) fn count(row: &Record, name: &str) -> u64 {
    row.get(name).and_then(|value| value.as_u64()).unwrap_or(0)
}

impl View {
    /// `None` where there is no work.
    pub(super) async fn spend_lines(&self, subject: &Subject) -> Result<Option<Vec<String>>> {
        let (slice, by) = (subject.slice(), ["model".to_owned()]);
        let (spent, work) = (self.spend(&by, &slice).await?, self.volume(&slice).await?);
        let totals = &spent.summary;
        if count(totals, "responses") == 0 && count(&work, "turns") == 0 {
            return Ok(None);
        }
        let (turns, sessions) = (count(&work, "turns"), count(&work, "sessions"));
        // A turn can run on into a week that has no prompt of its own.
        let volume = match turns {
            0 => counted(count(totals, "responses"), "response"),
            _ => format!("{} in {}", counted(turns, "prompt"), counted(sessions, "session")),
        };
        let Some(total) = amount(totals, "total_usd") else {
            let why =
                if count(totals, "unpriced_tokens") > 0 { "no model has a price" } else { "the logs count no tokens" };
            return Ok(Some(vec![format!("The cost of {volume} is unknown: {why}.")]));
        };
        let mut first = format!("{} at list prices, for {volume}.", dollars(total));
        if let Some(week) = subject.week {
            let before = subject.weeks(week.earlier(1), week.earlier(1));
            let spent_before = amount(&self.spend(&[], &before).await?.summary, "total_usd");
            let turns_before = count(&self.volume(&before).await?, "turns");
            let before = spent_before.filter(|usd| *usd > 0.0).map(|usd| (usd, turns_before));
            first += &change((total, turns), before, subject.is_current);
        }
        let models = models(&spent.rows, total).filter(|_| spent.rows.len() > 1 || !subject.is_by_model());
        let lines = [Some(first), waste(totals, total), doubts(totals, total), models];
        Ok(Some(lines.into_iter().flatten().collect()))
    }

    async fn volume(&self, slice: &Slice) -> Result<Record> {
        let selection = Selection::new(self, "select * from turn_facts", slice).await?;
        let sql = format!(
            "select count(*) as turns, count(distinct rows.root_session_id) as sessions {}",
            selection.clauses()
        );
        Ok(self.summed(&selection, &sql, 0).await?.pop().unwrap_or_default())
    }
}

/// Each pair is dollars and prompts.
fn change((usd, turns): (f64, u64), before: Option<(f64, u64)>, is_current: bool) -> String {
    let Some((usd_before, turns_before)) = before else {
        return " The week before has no spend to compare.".to_owned();
    };
    let was = dollars(usd_before);
    let moved = match usd / usd_before {
        ratio @ 3.0.. => format!("{ratio:.1} times the {was} of"),
        ratio @ 1.01.. => format!("up {:.0}% from {was}", 100.0 * (ratio - 1.0)),
        0.99.. => format!("level with the {was} of"),
        ratio => format!("down {} from {was}", percent(1.0 - ratio)),
    };
    let opening = if is_current { "So far that" } else { "That" };
    let mut text = format!(" {opening} is {moved} the week before, which had {}.", counted(turns_before, "prompt"));
    if turns.min(turns_before) >= LEAST_PROMPTS {
        text += &match [usd_before / turns_before as f64, usd / turns as f64].map(dollars) {
            [earlier, now] if earlier == now => format!(" The mean cost of a prompt stayed at {now}."),
            [earlier, now] => format!(" The mean cost of a prompt went from {earlier} to {now}."),
        };
    }
    text
}

fn models(rows: &[Record], total: f64) -> Option<String> {
    let priced = rows.iter().filter_map(|row| Some((row["model"].as_str()?, amount(row, "usd")?)));
    match &priced.filter(|(_, usd)| *usd > 0.0).collect_vec()[..] {
        [] => None,
        [(only, _)] => Some(format!("All of it went to {only}.")),
        all => {
            let named = if all.len() > MODELS_NAMED + 1 { &all[..MODELS_NAMED] } else { all };
            let shares = named.iter().map(|(model, usd)| format!("{model} {}", percent(usd / total)));
            let rest = (all.len() > named.len()).then(|| counted((all.len() - named.len()) as u64, "other"));
            Some(format!("By model: {}.", listed(shares.chain(rest))))
        }
    }
}

fn waste(totals: &Record, total: f64) -> Option<String> {
    let whole = amount(totals, "waste_usd").filter(|usd| *usd > 0.0)?;
    let kinds = WASTES.iter().filter_map(|(name, what)| Some((amount(totals, name).filter(|usd| *usd > 0.0)?, what)));
    let kinds = kinds.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(usd, what)| format!("{} {what}", dollars(usd)));
    Some(format!("Waste, and work that needed correcting, took {} of it: {}.", percent(whole / total), listed(kinds)))
}

/// What the total estimates, and what it lacks.
fn doubts(totals: &Record, total: f64) -> Option<String> {
    let estimated = amount(totals, "estimated_usd").filter(|usd| *usd >= 0.01 * total && *usd > 0.0);
    let estimated =
        estimated.map(|usd| format!("includes an estimated {} for output that the logs do not count", dollars(usd)));
    let missing =
        [("unpriced_responses", "response", "with no price"), ("absent_subagents", "sub-agent", "with no log")];
    let missing = missing.iter().filter(|(name, ..)| count(totals, name) > 0);
    let missing = listed(missing.map(|(name, noun, why)| format!("{} {why}", counted(count(totals, name), noun))));
    let parts =
        estimated.into_iter().chain((!missing.is_empty()).then(|| format!("leaves out {missing}"))).join(", and ");
    (!parts.is_empty()).then(|| format!("The total {parts}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_from_a_thin_week_has_no_huge_percentage_and_no_mean() {
        assert_eq!(
            change((53.0, 90), Some((5.0, 1)), false),
            " That is 10.6 times the $5.00 of the week before, which had 1 prompt."
        );
        assert_eq!(
            change((15.0, 10), Some((60.0, 40)), true),
            " So far that is down 75% from $60 the week before, which had 40 prompts. The mean cost of a prompt stayed at $1.50."
        );
    }
}
