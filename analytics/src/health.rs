//! What the store holds from each source, and what that source cannot show.

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_queries::views;

use crate::summed::milliseconds;
use crate::view::Parameters;
use crate::{Answer, Record, Result, View, Week, record};

const SOURCE: [&str; 3] = ["format", "agent", "agent_version"];
const COUNTS: [&str; 9] = [
    "files",
    "records",
    "skipped",
    "sessions",
    "model_calls",
    "tool_calls",
    "failed_calls",
    "unclassified_failures",
    "unclassified_calls",
];
/// The counts that the summary gives for all sources together. It has the others from the store's manifest.
const SUMMED: [&str; 6] =
    ["files", "records", "skipped", "failed_calls", "unclassified_failures", "unclassified_calls"];
/// A folder of logs often holds other files, which are skipped at no loss.
const OTHER_FILES: &str = "select coalesce(sum(count), 0) as other_files from skips where reason = 'not_a_log'";
/// Files belong to no project, so a view that is limited to some does not know these.
const OF_FILES: [&str; 3] = ["files", "records", "skipped"];
const CALL_METRICS: &[&str] = &["tool_failure_rate", "retry_rate", "recovery_rate", "invalid_call_share"];
const EDIT_METRICS: &[&str] = &["check_failure_rate", "repeated_edit_rate", "edit_churn_rate"];
/// A format that never has results still counts for these.
const WITHOUT_RESULTS: [&str; 2] = ["repeated_edit_rate", "edit_churn_rate"];

/// A field of a log: its name in `views/health.sql`, the rows that should have it, and what needs it.
const FIELDS: [(&str, &str, &[&[&str]]); 8] = [
    ("model", "model_calls", &[&["views by model"]]),
    ("time", "model_calls", &[&["views by week"]]),
    ("input_tokens", "model_calls", &[&["the total_tokens ratio"]]),
    ("cache_read_tokens", "model_calls", &[]),
    ("output_tokens", "model_calls", &[&["the output_tokens ratio"]]),
    ("status", "tool_calls", &[CALL_METRICS, EDIT_METRICS]),
    ("arguments", "tool_calls", &[&["retry_rate", "recovery_rate"], EDIT_METRICS]),
    ("result", "tool_calls", &[&["redundant calls"]]),
];
/// Fewer rows than this can lack a field by chance.
const ENOUGH_ROWS: f64 = 10.0;
const MOST_UNCLASSIFIED: f64 = 0.1;

impl View {
    /// The oldest comes first.
    pub(crate) async fn weeks_with_work(&self) -> Result<Vec<Week>> {
        // Each request for a scan or a report asks, and only a commit can change them.
        let weeks = match self.values.get(views::WEEKS) {
            Some(weeks) => weeks,
            None => {
                let found = self.summed_in_all(&self.fill(views::WEEKS), 1).await?;
                self.values
                    .keep(views::WEEKS, found.iter().filter_map(|row| Some(row["week"].as_str()?.to_owned())).collect())
            }
        };
        Ok(weeks.iter().filter_map(|week| week.parse().ok()).sorted().collect())
    }

    /// The `first_at` and `last_at` of all sessions.
    pub(crate) async fn logged_span(&self) -> Result<Record> {
        Ok(self.summed_in_all(views::TOTALS, 0).await?.pop().unwrap_or_default())
    }

    /// How the logs in the store were understood, as two small tables.
    pub async fn preview(&self) -> Result<Record> {
        let none = Parameters::default();
        let (sessions, calls) =
            (self.answer(views::PREVIEW_SESSIONS, &none).await?, self.answer(views::PREVIEW_CALLS, &none).await?);
        Ok(record! {"sessions_read": sessions.rows, "calls_read": calls.rows})
    }

    /// One row for each format, agent and version.
    pub async fn health(&self) -> Result<Answer> {
        let none = Parameters::default();
        let mut sources = as_first_seen(self.summed_in_all(views::HEALTH, SOURCE.len()).await?);
        for files in self.answer(views::SOURCES, &none).await?.rows {
            match sources.iter_mut().find(|source| SOURCE.iter().all(|field| source[*field] == files[*field])) {
                Some(source) => source.extend(files),
                None => sources.push(files),
            }
        }
        let rows = sources.iter().map(|source| {
            let counts = COUNTS.iter().map(|field| source.get(*field).cloned().unwrap_or(json!(0)));
            SOURCE.iter().map(|field| source[*field].clone()).chain(counts).chain([cannot_support(source)]).collect()
        });
        let mut answer = Answer::table(SOURCE.into_iter().chain(COUNTS).chain(["cannot_support"]), rows);

        let rows_in = |table| self.snapshot.manifest.rows_in(table);
        answer.summary = record! {
            "place": self.store.place(),
            "bytes": self.snapshot.manifest.bytes(),
            "sessions": rows_in("sessions"),
            "turns": rows_in("turns"),
            "model_calls": rows_in("model_calls"),
            "tool_calls": rows_in("tool_calls"),
            "baseline": self.settings.baseline,
            "timezone": self.settings.timezone.name(),
        };
        answer.summary.extend(self.logged_span().await?);
        answer.summary.extend(self.answer(OTHER_FILES, &none).await?.rows.into_iter().flatten());
        answer.summary.extend(totals(&answer.rows));
        if self.settings.scope.is_limited() {
            self.limit_health(&mut answer).await?;
        }
        answer.warnings = lost_fields(&sources).chain(sources.iter().filter_map(unclassified)).collect();
        Ok(answer)
    }

    /// The manifest's counts are of all projects, so a view that is limited to some counts its own rows.
    async fn limit_health(&self, health: &mut Answer) -> Result<()> {
        let unknown = OF_FILES.map(|name| (name.to_owned(), Value::Null));
        health.rows.iter_mut().for_each(|source| source.extend(unknown.clone()));
        health.summary.extend(unknown);
        health.summary.extend(record! {"bytes": Value::Null, "other_files": Value::Null});
        for table in ["sessions", "turns", "model_calls", "tool_calls"] {
            let count = format!("select count(*) as {table} from {table}");
            health.summary.extend(self.summed_in_all(&count, 0).await?.into_iter().flatten());
        }
        Ok(())
    }
}

/// Puts each source's versions in the order that they were first seen. One that omits results has no known failures.
fn as_first_seen(mut sources: Vec<Record>) -> Vec<Record> {
    for versions in sources.chunk_by_mut(is_one_source) {
        versions.sort_by_key(|version| milliseconds(&version["first_at"]).unwrap_or(i64::MAX));
    }
    for source in sources.iter_mut().filter(|source| source["omits_results"] == true) {
        source.extend(record! {"failed_calls": Value::Null, "unclassified_failures": Value::Null});
    }
    sources
}

fn is_one_source(a: &Record, b: &Record) -> bool {
    a["format"] == b["format"] && a["agent"] == b["agent"]
}

/// The sums of the counts that are known. One is unknown if there are sources and none knows it.
fn totals(sources: &[Record]) -> Record {
    let sum = |name: &str| {
        let known = sources.iter().filter_map(|source| source[name].as_u64()).reduce(u64::saturating_add);
        known.or(sources.is_empty().then_some(0))
    };
    let mut totals = Record::from_iter(SUMMED.map(|name| (name.to_owned(), json!(sum(name)))));
    let failures = sum("unclassified_failures").zip(sum("failed_calls").filter(|failed| *failed > 0));
    let share = failures.map(|(unclassified, failed)| unclassified as f64 / failed as f64);
    totals.insert("unclassified_failure_share".to_owned(), json!(share));
    totals
}

fn number(source: &Record, field: &str) -> f64 {
    source.get(field).and_then(Value::as_f64).unwrap_or(0.0)
}

/// The share of rows that have a field, where there are at least so many rows.
fn share_with(source: &Record, field: &str, rows: &str, at_least: f64) -> Option<f64> {
    let rows = number(source, rows);
    (rows >= at_least).then(|| number(source, &format!("with_{field}")) / rows)
}

fn cannot_support(source: &Record) -> Value {
    let absent = FIELDS.iter().filter(|(field, rows, _)| share_with(source, field, rows, 1.0) == Some(0.0));
    let omits_calls = source.get("logs_invalid_calls").is_some_and(|logs| logs == false);
    let needs = absent.flat_map(|(.., needs)| needs.iter().copied()).chain(omits_calls.then_some(CALL_METRICS));
    let omits_results = source.get("omits_results").is_some_and(|omits| omits == true);
    needs.flatten().copied().filter(|need| !(omits_results && WITHOUT_RESULTS.contains(need))).unique().collect()
}

fn name(source: &Record) -> String {
    ["agent", "agent_version"].iter().filter_map(|field| source[*field].as_str()).join(" ")
}

/// Each source's versions are in the order that they were first seen.
fn lost_fields(sources: &[Record]) -> impl Iterator<Item = String> {
    let by_source = sources.chunk_by(is_one_source);
    by_source.cartesian_product(FIELDS).filter_map(|(versions, (field, rows, _))| {
        let known =
            versions.iter().filter_map(|version| Some((version, share_with(version, field, rows, ENOUGH_ROWS)?)));
        let known = known.collect_vec();
        let last_with = known.iter().rposition(|(_, share)| *share >= 0.5)?;
        let (new, _) = known[last_with..].iter().find(|(_, share)| *share < 0.1)?;
        Some(format!("{} no longer logs `{field}`, which {} did.", name(new), name(known[last_with].0)))
    })
}

fn unclassified(source: &Record) -> Option<String> {
    let (other, failed) = (number(source, "unclassified_failures"), number(source, "failed_calls"));
    (failed >= ENOUGH_ROWS && other > MOST_UNCLASSIFIED * failed).then(|| {
        format!(
            "{other} of the {failed} failures of {} have no class; `[rules.errors]` in the settings can give them one.",
            name(source)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(failed: Option<u64>, unclassified: Option<u64>) -> Record {
        record! {
            "files": 2, "records": 10, "skipped": 1, "unclassified_calls": 0,
            "failed_calls": failed, "unclassified_failures": unclassified,
        }
    }

    #[test]
    fn totals_leave_out_what_a_source_cannot_show() {
        let failures = |sources: &[Record]| {
            let totals = totals(sources);
            json!([totals["files"], totals["failed_calls"], totals["unclassified_failure_share"]])
        };
        let mixed = [source(Some(6), Some(2)), source(None, None), source(Some(2), Some(0))];
        assert_eq!(failures(&mixed), json!([6, 8, 0.25]));
        assert_eq!(failures(&[source(None, None)]), json!([2, null, null]));
        assert_eq!(failures(&[]), json!([0, 0, null]));
    }
}
