//! The layouts of bad cases and of the eval set.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use tracewheel_engine::{Answer, Record};

use super::cells::{count, counted, day, percent, plain, raw, short_hash};
use super::{Column, Printer, field, rows_in};

const WEEKS_SHOWN: usize = 8;

impl Printer {
    pub(crate) fn cases(self, answer: &Answer) -> Result<()> {
        if answer.summary.get("turns").is_some_and(|turns| *turns == 0) {
            return self.print(answer, |page| page.lines("No turn shows a sign of having gone badly."));
        }
        let causes: Vec<_> = rows_in(&answer.summary, "causes").filter(|row| *field(row, "turns") != 0).collect();
        let mut weeks: BTreeMap<String, Record> = BTreeMap::new();
        for row in rows_in(&answer.summary, "weeks") {
            let week = weeks.entry(raw(field(row, "week"))).or_default();
            week.insert("week".to_owned(), field(row, "week").clone());
            week.insert(raw(field(row, "cause")), field(row, "turns").clone());
        }
        let none_is_zero: fn(&Value) -> String = |turns| if turns.is_null() { "0".to_owned() } else { count(turns) };
        let by_cause =
            causes.iter().filter_map(|row| Some(Column::figure(field(row, "cause").as_str()?, none_is_zero)));
        let weekly: Vec<_> = [Column::text("week")].into_iter().chain(by_cause).collect();
        self.print(answer, |page| {
            answer.rows.iter().enumerate().for_each(|(index, row)| page.lines(&entry(index + 1, row)));
            page.heading("Turns by cause");
            let fix = Column::text("usual_fix").titled("usually fixed in");
            page.table(&[Column::text("cause"), Column::figure("turns", count), fix], causes.iter().copied());
            page.heading(&match weeks.len().min(WEEKS_SHOWN) {
                1 => "The latest week".to_owned(),
                shown => format!("The latest {shown} weeks"),
            });
            page.table(&weekly, weeks.values().skip(weeks.len().saturating_sub(WEEKS_SHOWN)));
            page.lines("Read one with `tracewheel show ID`, and keep it with `tracewheel cases add ID`.");
        })
    }

    pub(crate) fn added(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let columns = ["case_id", "result", "split", "cause", "found_by", "flags", "needs_person", "masked"];
        let columns = columns.map(Column::text);
        self.print(answer, |page| {
            let (added, cases) = (counted(about("added"), "case"), count(about("cases")));
            page.lines(&format!("Added {added} to {}, which holds {cases}.", raw(about("set"))));
            if !answer.rows.is_empty() {
                page.table(&columns, &answer.rows);
                page.lines("Fill in what needs a person with `tracewheel cases label ID`, or in the file.");
            }
        })
    }

    pub(crate) fn removed(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let (removed, cases) = (counted(about("removed"), "case"), count(about("cases")));
        self.print(answer, |page| {
            page.lines(&format!("Removed {removed} from {}, which holds {cases}.", raw(about("set"))));
        })
    }

    pub(crate) fn mined(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let columns = [
            Column::new("commit", |row| short_hash(field(row, "commit"))),
            Column::new("task", |row| raw(field(row, "prompt")).lines().next().unwrap_or_default().to_owned()),
            Column::text("difficulty"),
            Column::text("modules"),
            Column::figure("tests", |tests| tests.as_array().map_or(0, Vec::len).to_string()),
            Column::text("flags"),
        ];
        let reasons = about("passed_over").as_object().into_iter().flatten();
        let reasons: Vec<_> = reasons.map(|(reason, commits)| format!("{reason} ({commits})")).collect();
        self.print(answer, |page| {
            page.lines(&format!("Found {} on {}.", counted(about("proposed"), "case"), raw(about("branch"))));
            if !reasons.is_empty() {
                page.lines(&format!("Commits passed over: {}.", reasons.join(", ")));
            }
            if !answer.rows.is_empty() {
                page.table(&columns, &answer.rows);
                page.lines("Put them into the eval set with --add.");
            }
        })
    }

    pub(crate) fn saved_cases(self, answer: &Answer) -> Result<()> {
        let columns = ["id", "difficulty", "verified", "prompt"].map(Column::text);
        self.print(answer, |page| page.table(&columns, &answer.rows))
    }

    pub(crate) fn set_status(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let [blind, adversarial, unlabelled] = ["blind", "adversarial", "unlabelled"].map(|name| count(about(name)));
        let cases = || Column::figure("cases", count);
        let share = |name| Column::figure(name, percent);
        self.print(answer, |page| {
            page.lines(&format!(
                "{} holds {}: {blind} blind, {adversarial} adversarial, {unlabelled} not fully labelled.",
                raw(about("set")),
                counted(about("cases"), "case")
            ));
            if answer.rows.is_empty() {
                return;
            }
            page.lines(&format!("Verified cases: {} of {}.", count(about("verified")), count(about("cases"))));
            if about("masked") != 0 {
                page.lines(&format!("Text was masked in {}.", counted(about("masked"), "case")));
            }
            if !about("newest_age_days").is_null() {
                page.lines(&format!("The newest was added on {}.", raw(about("newest_added_at"))));
            }
            page.table(
                &[Column::text("difficulty"), cases(), share("share"), share("target")],
                rows_in(&answer.summary, "mix"),
            );
            page.table(
                &[
                    Column::text("task_type"),
                    cases(),
                    share("share"),
                    share("production_share").titled("in production"),
                ],
                rows_in(&answer.summary, "task_types"),
            );
            page.lines(&latest_run(about("latest_run")));
            let columns =
                ["case_id", "split", "difficulty", "task_type", "verified", "passed", "needs_person", "masked"];
            page.table(&columns.map(Column::text), &answer.rows);
        })
    }

    pub(crate) fn exported(self, answer: &Answer, out: &Path) -> Result<()> {
        let cases = counted(field(&answer.summary, "exported"), "case");
        self.print(answer, |page| page.lines(&format!("Wrote {cases} to {}.", out.display())))
    }
}

fn entry(rank: usize, row: &Record) -> String {
    let text = |name| plain(field(row, name));
    let mut heading = vec![text("cause"), text("project"), text("model"), day(field(row, "started_at"))];
    heading.extend((*field(row, "count") != 1).then(|| format!("{} times", text("count"))));
    heading.extend(field(row, "case_id").as_str().map(|id| format!("in the set as {id}")));
    let reply = (!field(row, "reply").is_null()).then(|| format!("The person said: {}", text("reply")));
    let lines: Vec<String> = [text("prompt"), text("evidence")].into_iter().chain(reply).collect();
    format!("{rank}. {}\n   {}\n   {}", heading.join(", "), lines.join("\n   "), text("turn_id"))
}

fn latest_run(run: &Value) -> String {
    let Some(id) = run["run_id"].as_str() else { return "No run in the store has any of these cases.".to_owned() };
    let [open, blind] = ["open", "blind"].map(|side| {
        let [passed, failed, missing] = ["passed", "failed", "missing"].map(|name| count(&run[side][name]));
        format!("  {side}: {passed} passed, {failed} failed, {missing} with no verdict")
    });
    format!("The latest run is {id}.\n{open}\n{blind}")
}
