//! How far the logs can be trusted: what they show, whose they are, and what they lack.

use std::collections::BTreeSet;
use std::ops::Range;

use chrono::DateTime;
use itertools::Itertools;

use super::subject::Subject;
use crate::slice::Selection;
use crate::summed::milliseconds;
use crate::view::Parameters;
use crate::words::{counted, listed, percent};
use crate::{Record, Result, Tz, View};

const DAY_MS: i64 = 86_400_000;
/// A gap is large if it takes more than this share of the prompts, the calls or the files.
const LARGE_SHARE: f64 = 0.1;
/// People have holidays, so only this share of the users falling silent, and more than one of them, is a gap.
const SILENT_SHARE: f64 = 0.25;
/// Each metric whose rows tell how much is known, what is known of them, and what they are.
const KNOWN: [(&str, &str, &str); 2] =
    [("cost_per_turn_usd", "the whole cost", "prompts"), ("tool_failure_rate", "the result", "tool calls")];
/// An empty file, or one that is no log, is skipped at no loss.
const SKIPPED: &str = "select count(*) as files, count(lossy.path) as skipped
    from sources
    left join (select distinct path from skips where reason not in ('empty', 'not_a_log')) as lossy
        on lossy.path = sources.path";

pub(super) struct Data {
    /// The first sentence is the verdict.
    pub(super) lines: Vec<String>,
    pub(super) has_gaps: bool,
}

/// A sentence, and whether it tells of a large gap.
type Remark = (String, bool);

impl View {
    pub(super) async fn data_lines(&self, subject: &Subject) -> Result<Data> {
        let (zone, none) = (self.settings.timezone, Parameters::default());
        let week = subject.week.map(|week| week.span(zone));
        let (workers, known) = (self.workers(subject).await?, self.known_shares(subject).await?);
        let span = self.logged_span().await?;
        let [first_ms, last_ms] = ["first_at", "last_at"].map(|name| span.get(name).and_then(milliseconds));
        let files = self.answer(SKIPPED, &none).await?.rows.pop().unwrap_or_default();

        let start_ms = week.as_ref().map(|week| week.start);
        let (own, earlier): (Vec<Record>, Vec<Record>) =
            workers.into_iter().partition(|row| number(row, "last_ms") >= start_ms);
        let mut remarks = Vec::from_iter(known);
        if let Some((week, logged)) = week.zip(first_ms.zip(last_ms)) {
            remarks.extend(ends(&week, logged, subject.is_current, zone));
        }
        remarks.extend(silence(&own, &earlier).filter(|_| !subject.is_current));
        remarks.extend(whose(&own).into_iter().chain(skipped(&files)));
        remarks.sort_by_key(|(_, is_gap)| !is_gap);

        let has_gaps = own.is_empty() || remarks.iter().any(|(_, is_gap)| *is_gap);
        let verdict = match has_gaps {
            _ if own.is_empty() => "No prompt was logged.",
            true => "The logs have gaps.",
            false => "No large gap shows in the logs.",
        };
        let mut sentences = remarks.into_iter().map(|(sentence, _)| sentence);
        let first = [verdict.to_owned()].into_iter().chain(sentences.next()).join(" ");
        Ok(Data { lines: [first].into_iter().chain(sentences).collect(), has_gaps })
    }

    /// Each user, project and agent of the week and of the one before, with the time of their last prompt.
    async fn workers(&self, subject: &Subject) -> Result<Vec<Record>> {
        let slice = subject.week.map_or_else(|| subject.slice(), |week| subject.weeks(week.earlier(1), week));
        let selection = Selection::new(self, "select * from turn_facts", &slice).await?;
        let sql = format!(
            "select rows.user_id, rows.project, rows.agent, max(cast(rows.started_at as bigint)) as last_ms
            {} group by 1, 2, 3",
            selection.clauses()
        );
        self.summed(&selection, &sql, 3).await
    }

    async fn known_shares(&self, subject: &Subject) -> Result<Option<Remark>> {
        let (slice, mut parts, mut is_gap) = (subject.slice(), Vec::new(), false);
        for (metric, what, rows) in KNOWN {
            let row = self.metric_figures(metric, &slice).await?;
            let [known, unknown] = ["denominator", "left_out"].map(|name| number(&row, name).unwrap_or(0) as f64);
            if known + unknown > 0.0 {
                parts.push(format!("{what} of {} of the {rows}", percent(known / (known + unknown))));
                is_gap |= unknown > LARGE_SHARE * (known + unknown);
            }
        }
        Ok((!parts.is_empty()).then(|| (format!("The logs show {}.", listed(&parts)), is_gap)))
    }
}

fn number(row: &Record, name: &str) -> Option<i64> {
    row.get(name)?.as_i64()
}

fn values<'a>(rows: &'a [Record], name: &str) -> BTreeSet<&'a str> {
    rows.iter().filter_map(|row| row.get(name)?.as_str()).collect()
}

/// Where the store's logs begin after the week's Monday, or end before the week does. Few people work at the weekend, so
/// logs that reach its Friday have no gap.
fn ends(week: &Range<i64>, (first_ms, last_ms): (i64, i64), is_current: bool, zone: Tz) -> Vec<Remark> {
    let day = |ms: i64| Some(DateTime::from_timestamp_millis(ms)?.with_timezone(&zone).format("%A %-d %B").to_string());
    let begin = day(first_ms).filter(|_| first_ms >= week.start + DAY_MS);
    let end = day(last_ms).filter(|_| last_ms < week.end);
    let is_cut_short = !is_current && last_ms < week.end - 3 * DAY_MS;
    let begin = begin.map(|day| (format!("The store has nothing from before {day}."), true));
    let end = end.map(|day| (format!("The store has nothing from after {day}."), is_cut_short));
    begin.into_iter().chain(end).collect()
}

/// A laptop that stops sending its logs looks like a fall in spend.
fn silence(own: &[Record], earlier: &[Record]) -> Option<Remark> {
    let working = values(own, "user_id");
    let silent = values(earlier, "user_id").difference(&working).count();
    let is_gap = silent > 1 && silent as f64 >= SILENT_SHARE * (silent + working.len()) as f64;
    is_gap.then(|| (format!("{} of the week before logged nothing in this one.", counted(silent as u64, "user")), true))
}

fn whose(own: &[Record]) -> Option<Remark> {
    let how_many = |column: &str, word: &str, noun: &str| match values(own, column).len() {
        0 => String::new(),
        count => format!(" {word} {}", counted(count as u64, noun)),
    };
    let (users, projects) = (how_many("user_id", "by", "user"), how_many("project", "in", "project"));
    let agents = listed(values(own, "agent"));
    (!own.is_empty()).then(|| (format!("The work was done{users}{projects} with {agents}."), false))
}

/// What was not read has no week and no project, so this is of the whole store.
fn skipped(files: &Record) -> Option<Remark> {
    let (all, skipped) = (number(files, "files")?, number(files, "skipped").filter(|count| *count > 0)?);
    let sentence = format!(
        "In all weeks and projects, {} could not be read, in whole or in part ({}).",
        counted(skipped as u64, "file"),
        percent(skipped as f64 / all as f64)
    );
    Some((sentence, skipped as f64 > LARGE_SHARE * all as f64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Week, record};

    #[test]
    fn logs_that_miss_a_working_day_of_a_finished_week_have_a_gap() {
        let week = "2026-W12".parse::<Week>().unwrap().span(Tz::UTC);
        let noon = |day: i64| week.start + day * DAY_MS + DAY_MS / 2;
        let told = |first, last, is_current| ends(&week, (noon(first), noon(last)), is_current, Tz::UTC);
        let remark = |sentence: &str, is_gap| vec![(sentence.to_owned(), is_gap)];
        assert!(told(0, 7, false).is_empty());
        assert_eq!(told(1, 7, false), remark("The store has nothing from before Tuesday 17 March.", true));
        assert_eq!(told(0, 3, false), remark("The store has nothing from after Thursday 19 March.", true));
        assert_eq!(told(0, 3, true), remark("The store has nothing from after Thursday 19 March.", false));
        assert_eq!(told(0, 4, false), remark("The store has nothing from after Friday 20 March.", false));
    }

    #[test]
    fn one_persons_holiday_is_no_gap_and_a_quarter_of_the_users_is() {
        let users = |names: &str| names.chars().map(|name| record! {"user_id": name}).collect_vec();
        let is_told = |own, earlier| silence(&users(own), &users(earlier)).is_some();
        assert_eq!([is_told("a", "ab"), is_told("abcdefg", "hi"), is_told("abcdef", "hi")], [false, false, true]);
    }
}
