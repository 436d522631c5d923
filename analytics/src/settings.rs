//! This crate's part of the settings.

use std::collections::BTreeMap;

use chrono_tz::{TZ_VARIANTS, Tz};
use serde::{Deserialize, Serialize};

/// What is joined at query time.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The model that others are compared with.
    pub baseline: Option<String>,
    /// The change that `steady` rules out, in place of a quarter.
    pub change_that_matters: Option<f64>,
    /// Where queries run, if not in this process.
    pub cluster: Option<crate::Cluster>,
    /// Each user's team.
    pub teams: BTreeMap<String, String>,
    pub guardrails: crate::Guardrails,
    /// Where days and weeks begin.
    pub timezone: Tz,
    pub prices: crate::Prices,
    /// The user's own metrics.
    pub queries: Vec<QueryFile>,
    pub scope: crate::Scope,
    pub memory: crate::Memory,
    pub kept: crate::Kept,
    pub log_text: crate::LogText,
    /// How many sessions a scan or a question reads at once, in place of the usual number.
    pub sessions_at_once: Option<u32>,
    /// A folder for what only saves time. Without one, nothing is kept.
    pub cache: Option<std::path::PathBuf>,
}

impl Settings {
    pub(crate) fn change_that_matters(&self) -> f64 {
        self.change_that_matters.unwrap_or(crate::detector::CHANGE_THAT_MATTERS)
    }
}

/// A `.sql` file, or why it could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct QueryFile {
    pub path: std::path::PathBuf,
    pub text: Result<String, String>,
}

/// The numbers in the definitions. SQL names them as `$retry_window` and so on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    retry_window: u8,
    loose_retry_window: u8,
    repeated_edits: u32,
    edit_rounds: u32,
    rewrites: u32,
    burst_failures: std::num::NonZeroU32,
    loop_repeats: u32,
    overload_lines: u32,
    new_files: u32,
}

impl Default for Thresholds {
    fn default() -> Self {
        let burst_failures = const { std::num::NonZeroU32::new(10).unwrap() };
        Self {
            retry_window: 10,
            loose_retry_window: 3,
            repeated_edits: 3,
            edit_rounds: 3,
            rewrites: 3,
            burst_failures,
            loop_repeats: 3,
            overload_lines: 1200,
            new_files: 3,
        }
    }
}

impl Thresholds {
    /// Writes the numbers into the text, since a table function takes no parameter.
    pub(crate) fn fill(&self, sql: &str) -> String {
        let named = serde_json::json!(self);
        let numbers = named.as_object().into_iter().flatten();
        numbers.fold(sql.to_owned(), |sql, (name, number)| sql.replace(&format!("${name}"), &number.to_string()))
    }
}

/// A zone by its IANA name, in any letter case.
pub fn parse_zone(name: &str) -> Result<Tz, String> {
    let found = TZ_VARIANTS.iter().find(|zone| zone.name().eq_ignore_ascii_case(name.trim()));
    found.copied().ok_or_else(|| format!("no time zone is named `{name}`; use a name such as UTC or Europe/Berlin"))
}
