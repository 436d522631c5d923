//! The periods that a scan looks back on, and the numbers that it gives to models.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use chrono::Datelike;
use foldhash::HashMap;
use itertools::Itertools;

use crate::detector::{BASELINE_PERIODS, LONGEST_POOL};
use crate::{Error, Result, Slice, Tz, Week};

/// The name that rows give to all models together.
pub(crate) const ALL_MODELS: &str = "all";
const WEEKS_SCANNED: u32 = 52;

/// A level that someone has accepted as the new baseline.
#[derive(Clone, Debug)]
pub struct Accepted {
    /// Its slices by kind are accepted with it.
    pub metric: String,
    /// As a finding names it.
    pub model: String,
    /// The first week of the new baseline, usually the finding's `since`.
    pub from: Week,
}

/// A period is a week, or several pooled. Its number counts from the start of the calendar, so it is the
/// same in the scans of later weeks.
#[derive(Clone, Copy, Debug)]
pub(super) struct History {
    week: Week,
    zone: Tz,
    pub(super) window: u32,
    pub(super) last: u32,
}

impl History {
    /// Its last period ends with `week`.
    pub(super) fn new(week: Week, window: u32, zone: Tz) -> Result<Self> {
        if !(1..=WEEKS_SCANNED).contains(&window) {
            return Err(Error::Usage(format!("the window is from 1 to {WEEKS_SCANNED} weeks")));
        }
        Ok(Self { week, zone, window, last: week.monday().num_days_from_ce().unsigned_abs() / 7 / window })
    }

    /// There is always room for a whole baseline before the last.
    pub(super) fn periods(&self) -> RangeInclusive<u32> {
        let earlier = (WEEKS_SCANNED / self.window - 1).max((BASELINE_PERIODS + LONGEST_POOL - 1) as u32);
        self.last.saturating_sub(earlier)..=self.last
    }

    /// A period's weeks, oldest first.
    pub(super) fn weeks(&self, period: u32) -> impl Iterator<Item = Week> {
        (0..self.window).rev().map(move |back| self.week.earlier(((self.last - period) * self.window + back).into()))
    }

    pub(super) fn first_week(&self, period: u32) -> Week {
        self.weeks(period).next().unwrap_or(self.week)
    }

    pub(super) fn last_week(&self, period: u32) -> Week {
        self.weeks(period).last().unwrap_or(self.week)
    }

    /// The milliseconds of a period.
    pub(super) fn span(&self, period: u32) -> Range<i64> {
        self.first_week(period).span(self.zone).start..self.last_week(period).span(self.zone).end
    }

    pub(super) fn period_of(&self, week: Week) -> Option<u32> {
        let back = u32::try_from((self.week.monday() - week.monday()).num_weeks()).ok()?;
        self.last.checked_sub(back / self.window).filter(|period| self.periods().contains(period))
    }

    /// The rows of some periods.
    pub(super) fn slice(&self, periods: &BTreeSet<u32>) -> Slice {
        let runs = periods.iter().map(|period| (*period, *period));
        let runs = runs.coalesce(|a, b| if a.1 + 1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) });
        let filter = |(first, last)| format!("week={}..{}", self.first_week(first), self.last_week(last));
        Slice { filters: runs.map(filter).collect(), ..Slice::default() }
    }
}

/// The numbers of the models, which all series share. They depend on the order of reading, so no
/// answer may depend on them.
#[derive(Default)]
pub(super) struct Models {
    names: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Models {
    pub(super) fn number(&mut self, name: &str) -> u32 {
        self.known(name).unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.names.len() as u32);
            self.names.push(name.to_owned());
            self.names.len() as u32 - 1
        })
    }

    fn known(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    pub(super) fn name(&self, model: Option<u32>) -> &str {
        model.and_then(|model| self.names.get(model as usize)).map_or(ALL_MODELS, String::as_str)
    }
}
