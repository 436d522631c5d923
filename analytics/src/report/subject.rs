//! The week and the work that a report is about.

use chrono::{Datelike, Days};

use crate::detector::BASELINE_PERIODS;
use crate::slice::is_on;
use crate::{Result, Slice, View, Week};

pub struct Subject {
    /// `None` is all time.
    pub week: Option<Week>,
    pub filters: Vec<String>,
    /// Whether the week is still going on.
    pub(super) is_current: bool,
}

impl Subject {
    pub(super) fn slice(&self) -> Slice {
        self.week.map(|week| Slice::weeks(week, week)).unwrap_or_default().and(&self.filters)
    }

    pub(super) fn weeks(&self, first: Week, last: Week) -> Slice {
        Slice::weeks(first, last).and(&self.filters)
    }

    pub(super) fn is_by_model(&self) -> bool {
        self.filters.iter().any(|filter| is_on(filter, "model"))
    }

    pub(super) fn title(&self) -> String {
        let days = |week: Week| {
            let (first, last) = (week.monday(), week.monday() + Days::new(6));
            let first = first.format(if first.month() == last.month() { "%-d" } else { "%-d %B" });
            format!("{week}, {first} to {}{}", last.format("%-d %B"), if self.is_current { ", so far" } else { "" })
        };
        let filters = (!self.filters.is_empty()).then(|| format!(" ({})", self.filters.join(", ")));
        format!(
            "Tracewheel report for {}{}",
            self.week.map_or("all time".to_owned(), days),
            filters.unwrap_or_default()
        )
    }
}

impl View {
    /// `week` is a week, or `all`. With none, it is the latest complete week that has work; a store
    /// that has been idle since before the weeks that this would look back on is summed up whole.
    pub async fn report_subject(&self, week: Option<&str>, filters: &[String]) -> Result<Subject> {
        self.check_filters(filters, "select * from turn_facts").await?;
        let now = Week::now(self.settings.timezone);
        let recent = now.earlier(BASELINE_PERIODS as u64)..now;
        let week = match week {
            Some(text) if text.eq_ignore_ascii_case("all") => None,
            Some(text) => Some(text.parse()?),
            None => self.weeks_with_work().await?.into_iter().filter(|week| recent.contains(week)).max(),
        };
        Ok(Subject { week, filters: filters.to_vec(), is_current: week == Some(now) })
    }
}
