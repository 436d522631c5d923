//! A review system's export, as verdicts. Every row is either used or listed with the reason.

mod cells;
mod dates;
mod header;
mod problem;
mod read;
mod row;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde_json::json;
use tracewheel_analytics::{Answer, Tz, record};
use tracewheel_store::tables::Outcome;

pub use dates::DateOrder;

use super::sessions::{Keys, Miss};
use super::{Found, GIT_SOURCE, Sessions, is_outdated};
use crate::{Error, Result};
use header::Field;
use problem::Problem;
use read::Sheet;
use row::Row;

const DEFAULT_SOURCE: &str = "review";
const RESERVED_SOURCES: [(&str, &str); 4] = [
    ("log", "benchmarks' own verdicts"),
    (crate::judge::JUDGE_SOURCE, "a model's opinion"),
    (GIT_SOURCE, "`outcomes git`"),
    (crate::runs::RUN_SOURCE, "`runs start`"),
];

#[derive(Clone, Debug, Default)]
pub struct SheetOptions {
    /// Who gave the verdicts. It outranks a `source` column.
    pub source: Option<String>,
    /// The tab of a workbook.
    pub sheet: Option<String>,
    pub dates: Option<DateOrder>,
}

/// Times with no offset are in `zone`. The answer's rows are the sheet's rows that were not used.
pub fn from_sheet(path: &Path, options: &SheetOptions, zone: Tz, sessions: &Sessions) -> Result<Found> {
    let failure = |reason| Error::Sheet { place: path.display().to_string(), reason };
    let source = options.source.as_deref().map(source_name).transpose();
    let source = source.map_err(|problem| failure(problem.detail().to_owned()))?;
    let sheet = read::sheet(path, options.sheet.as_deref()).map_err(failure)?;
    let reader = Reader::new(&sheet, source, options.dates, zone);

    let mut latest: BTreeMap<(String, String), (usize, Outcome)> = BTreeMap::new();
    let mut problems = Vec::new();
    for row in &sheet.rows {
        let outcome = match reader.outcome(row, sessions) {
            Ok(outcome) => outcome,
            Err(problem) => {
                problems.push((row.number, problem));
                continue;
            }
        };
        let key = (outcome.root_session_id.clone(), outcome.source.clone());
        let superseded = |by| Problem::Superseded(format!("row {by} is a later verdict on the same session"));
        match latest.get(&key) {
            Some((kept, earlier)) if is_outdated(&outcome, earlier) => problems.push((row.number, superseded(*kept))),
            _ => {
                problems.extend(latest.insert(key, (row.number, outcome)).map(|(old, _)| (old, superseded(row.number))))
            }
        }
    }

    problems.sort_by_key(|(number, _)| *number);
    let rows = problems.iter().map(|(row, why)| vec![json!(row), json!(<&str>::from(why)), json!(why.detail())]);
    let faults = problems.iter().filter(|(_, why)| !matches!(why, Problem::NoVerdict(_) | Problem::Superseded(_)));
    let summary = record! {
        "rows_read": sheet.rows.len(),
        "matched": latest.len(),
        "rejected": faults.count(),
        "columns": sheet.header.used(),
        "columns_ignored": sheet.header.ignored(),
    };
    let answer = Answer { summary, warnings: sheet.warnings, ..Answer::table(["row", "reason", "detail"], rows) };
    Ok(Found { outcomes: latest.into_values().map(|(_, outcome)| outcome).collect(), answer })
}

fn source_name(text: &str) -> Result<String, Problem> {
    let name = text.trim().to_lowercase();
    match RESERVED_SOURCES.iter().find(|(reserved, _)| *reserved == name) {
        Some((_, owner)) => {
            Err(Problem::Invalid(format!("the source `{name}` is kept for {owner}; give another --source")))
        }
        None if name.is_empty() => Ok(DEFAULT_SOURCE.to_owned()),
        None => Ok(name),
    }
}

/// A sheet, with the spellings that its own values settle.
struct Reader<'a> {
    sheet: &'a Sheet,
    source: Option<String>,
    decimal_mark: Option<char>,
    dates: Option<DateOrder>,
    zone: Tz,
}

impl<'a> Reader<'a> {
    fn new(sheet: &'a Sheet, source: Option<String>, dates: Option<DateOrder>, zone: Tz) -> Self {
        let column = |field| sheet.rows.iter().filter_map(move |row| sheet.header.cell(row, field));
        let numbers = [Field::Score, Field::Minutes, Field::Hours].into_iter().flat_map(column);
        let decimal_mark = numbers.filter_map(cells::decimal_mark).all_equal_value().ok();
        let dates = dates.or_else(|| column(Field::RecordedAt).filter_map(dates::order).all_equal_value().ok());
        Self { sheet, source, decimal_mark, dates, zone }
    }

    fn value<T>(
        &self,
        row: &Row,
        field: Field,
        parse: impl Fn(&str) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        let text = self.sheet.header.cell(row, field).filter(|text| !cells::is_unknown(text));
        text.map(parse).transpose().map_err(|problem| problem.in_column(self.sheet.header.name(field)))
    }

    fn outcome(&self, row: &Row, sessions: &Sessions) -> Result<Outcome, Problem> {
        if let Some(fault) = &row.fault {
            return Err(Problem::Invalid(fault.clone()));
        }
        let key = |field| self.sheet.header.cell(row, field).filter(|text| !cells::is_blank(text));
        let keys = Keys {
            session: key(Field::Session),
            case: key(Field::Case),
            commit: key(Field::Commit),
            branch: key(Field::Branch),
            run: key(Field::Run),
            trial: key(Field::Trial),
            model: key(Field::Model),
            project: key(Field::Project),
        };
        let id = sessions.find(&keys).map_err(|miss| match miss {
            Miss::Unmatched(detail) => Problem::Unmatched(detail),
            Miss::Ambiguous(detail) => Problem::Ambiguous(detail),
        })?;

        let mark = self.decimal_mark;
        let minutes = |field, unit| self.value(row, field, |text| cells::minutes(text, unit, mark));
        let verdict = Outcome {
            passed: self.value(row, Field::Passed, cells::passed)?,
            score: self.value(row, Field::Score, |text| cells::score(text, mark))?,
            reworked: self.value(row, Field::Reworked, cells::happened)?,
            reverted: self.value(row, Field::Reverted, cells::happened)?,
            intervention_minutes: minutes(Field::Minutes, 1.0)?.or(minutes(Field::Hours, 60.0)?),
            ..Outcome::default()
        };
        if verdict == Outcome::default() {
            return Err(Problem::NoVerdict("its verdict is empty or still open".to_owned()));
        }
        let source = match &self.source {
            Some(source) => source.clone(),
            None => source_name(key(Field::Source).unwrap_or_default())?,
        };
        // The time of the import would make a second import differ from the first.
        let recorded_at = self.value(row, Field::RecordedAt, |text| dates::time(text, self.dates, self.zone))?;
        Ok(Outcome { session_id: id.to_owned(), root_session_id: id.to_owned(), source, recorded_at, ..verdict })
    }
}
