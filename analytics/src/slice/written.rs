//! A selection as SQL that stands alone, with its values written in.

use std::sync::LazyLock;

use chrono::{DateTime, SecondsFormat};
use datafusion::common::ScalarValue;
use itertools::Itertools;
use regex::{Captures, Regex};

use super::Selection;

static PARAMETER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$(\w+)").expect("the pattern is valid"));

impl Selection<'_> {
    /// The lines of the `from` and `where` clauses, over a table in place of the query.
    pub(crate) fn lines_over(&self, table: &str) -> Vec<String> {
        let joins = Some(self.joins.sql()).filter(|joins| !joins.is_empty());
        let conditions = self.conditions.iter().enumerate();
        let conditions =
            conditions.map(|(index, (_, sql))| format!("{} {sql}", if index == 0 { "where" } else { "    and" }));
        [format!("from {table} as rows")].into_iter().chain(joins).chain(conditions).collect()
    }

    /// `sql` must hold no text of a user's, which could look like a parameter. A value that does stays as it is,
    /// since what has been written in is not read again.
    pub(crate) fn with_values(&self, sql: &str) -> String {
        let value = |found: &Captures| match self.parameters.get(&found[1]) {
            Some(ScalarValue::TimestampMillisecond(Some(ms), _)) => instant(*ms),
            Some(other) => text(&other.to_string()),
            None => found[0].to_owned(),
        };
        PARAMETER.replace_all(sql, value).into_owned()
    }
}

/// DataFusion reads a quoted time in nanoseconds, which reach only from 1677 to 2262.
fn instant(ms: i64) -> String {
    match DateTime::from_timestamp_millis(ms).filter(|time| time.timestamp_nanos_opt().is_some()) {
        Some(time) => text(&time.to_rfc3339_opts(SecondsFormat::AutoSi, true)),
        None => format!("to_timestamp_millis({ms})"),
    }
}

/// A control character is given by its number, since neither a terminal nor a text box would leave it as it is.
fn text(value: &str) -> String {
    let spelled = |sign: char| match sign {
        '\'' => "''".to_owned(),
        _ if sign.is_control() => format!("' || chr({}) || '", u32::from(sign)),
        _ => sign.to_string(),
    };
    let quoted = format!("'{}'", value.chars().map(spelled).join(""));
    if value.contains(char::is_control) { format!("({quoted})") } else { quoted }
}
