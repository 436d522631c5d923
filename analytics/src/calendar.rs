//! Days, ISO weeks and months as people type them, and the instants that they span in a zone.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use chrono::{DateTime, Datelike, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc, Weekday};
use chrono_tz::Tz;

use crate::{Error, Result};

/// A length of time that rows can be grouped by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Period {
    Day,
    Week,
    Month,
}

impl Period {
    /// The pattern of its names, which sort in the order of time. SQL's `to_char` reads it too.
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Self::Day => "%Y-%m-%d",
            Self::Week => "%G-W%V",
            Self::Month => "%Y-%m",
        }
    }

    /// The milliseconds of the one that a text names. A week or a month can be given by a day in it.
    pub(crate) fn span(self, text: &str, zone: Tz) -> Result<Range<i64>> {
        match self {
            Self::Day => span(text, zone),
            Self::Week => Ok(text.parse::<Week>()?.span(zone)),
            Self::Month => match named_month(text).or_else(|| day(text)?.with_day(1)) {
                Some(first) => Ok(month(first, zone)),
                None => Err(Error::Usage(format!("`{text}` is no month; write it like 2026-11, or give a day in it"))),
            },
        }
    }
}

/// An ISO week, held as its Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Week(NaiveDate);

impl Week {
    pub fn of(day: NaiveDate) -> Self {
        Self(day.week(Weekday::Mon).first_day())
    }

    pub fn now(zone: Tz) -> Self {
        Self::of(Utc::now().with_timezone(&zone).date_naive())
    }

    pub fn monday(self) -> NaiveDate {
        self.0
    }

    pub fn earlier(self, weeks: u64) -> Self {
        Self(self.0 - Days::new(7 * weeks))
    }

    /// Its milliseconds in a zone.
    pub(crate) fn span(self, zone: Tz) -> Range<i64> {
        days(self.0, 7, zone)
    }
}

impl fmt::Display for Week {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.format(Period::Week.spelling()).fmt(out)
    }
}

impl FromStr for Week {
    type Err = Error;

    /// A week's name, or any day in it.
    fn from_str(text: &str) -> Result<Self> {
        let found = named_week(text).or_else(|| day(text).map(Self::of));
        found.ok_or_else(|| Error::Usage(format!("`{text}` is no week; write it like 2026-W45, or give a day in it")))
    }
}

fn named_week(text: &str) -> Option<Week> {
    let (year, week) = text.trim().split_once(['W', 'w'])?;
    let year = year.trim_end_matches(['-', ' ']).parse().ok().filter(is_plausible)?;
    NaiveDate::from_isoywd_opt(year, week.parse().ok()?, Weekday::Mon).map(Week)
}

/// Its first day.
fn named_month(text: &str) -> Option<NaiveDate> {
    ["%d|%Y-%m", "%d|%Y/%m", "%d|%B %Y"]
        .iter()
        .filter_map(|spelling| NaiveDate::parse_from_str(&format!("01|{}", text.trim()), spelling).ok())
        .find(|day| is_plausible(&day.year()))
}

fn is_plausible(year: &i32) -> bool {
    (1970..2200).contains(year)
}

/// Only spellings with the year first or the month named: 03/04/2026 has two readings.
fn day(text: &str) -> Option<NaiveDate> {
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d %B %Y", "%B %d, %Y", "%B %d %Y"]
        .iter()
        .filter_map(|spelling| NaiveDate::parse_from_str(text.trim(), spelling).ok())
        .find(|day| is_plausible(&day.year()))
}

fn midnight(day: NaiveDate, zone: Tz) -> i64 {
    instant(day.and_time(NaiveTime::MIN), zone)
}

fn days(first: NaiveDate, count: u64, zone: Tz) -> Range<i64> {
    midnight(first, zone)..midnight(first + Days::new(count), zone)
}

fn month(first: NaiveDate, zone: Tz) -> Range<i64> {
    midnight(first, zone)..midnight(first + Months::new(1), zone)
}

/// The milliseconds that a day, a week, a month or an instant spans.
pub fn span(text: &str, zone: Tz) -> Result<Range<i64>> {
    let days = |first, count| days(first, count, zone);
    let clock_time = |spelling| NaiveDateTime::parse_from_str(&text.trim().replace('T', " "), spelling).ok();
    let exact = DateTime::parse_from_rfc3339(text.trim()).ok().map(|time| time.timestamp_millis()).or_else(|| {
        let time = clock_time("%Y-%m-%d %H:%M:%S").or_else(|| clock_time("%Y-%m-%d %H:%M"));
        time.filter(|time| is_plausible(&time.year())).map(|time| instant(time, zone))
    });
    named_week(text)
        .map(|week| days(week.0, 7))
        .or_else(|| day(text).map(|day| days(day, 1)))
        .or_else(|| named_month(text).map(|first| month(first, zone)))
        .or(exact.map(|at| at..at + 1))
        .ok_or_else(|| {
            Error::Usage(format!(
                "`{text}` is no date, or could be read in two ways; write it like 2026-11-03, 2026-W45, 2026-11 or 2026-11-03T09:00:00Z"
            ))
        })
}

/// Where the clocks skip a time, the first that exists after it.
fn instant(clock: NaiveDateTime, zone: Tz) -> i64 {
    let later = (0..=48).map(|half_hours| clock + TimeDelta::minutes(30 * half_hours));
    let found = later.into_iter().find_map(|clock| clock.and_local_timezone(zone).earliest());
    found.map_or(clock.and_utc().timestamp_millis(), |time| time.timestamp_millis())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: i64 = 3_600_000;

    #[test]
    fn the_first_days_of_a_year_can_be_in_the_last_week_of_the_one_before() {
        for text in ["2027-01-03", "2026-W53", "2026w53", "28 December 2026"] {
            assert_eq!(text.parse::<Week>().unwrap().to_string(), "2026-W53", "{text}");
        }
        assert!("2025-W53".parse::<Week>().is_err());
    }

    #[test]
    fn a_day_is_as_long_as_its_zone_makes_it() {
        let hours = |text, zone| span(text, zone).map(|span| (span.end - span.start) / HOUR).unwrap();
        assert_eq!(hours("2026/10/25", Tz::Europe__Berlin), 25);
        // Chile's clocks skip midnight.
        assert_eq!(hours("2026-09-06", Tz::America__Santiago), 23);
    }

    #[test]
    fn a_month_runs_from_its_first_midnight_to_the_next_months() {
        let zone = Tz::Europe__Berlin;
        let expected = span("2026-10-01", zone).unwrap().start..span("2026-10-31", zone).unwrap().end;
        for text in ["2026-10", "2026/10", "October 2026", "Oct 2026", "2026-10-25"] {
            assert_eq!(Period::Month.span(text, zone).unwrap(), expected, "{text}");
        }
        assert_eq!(span("2026-10", zone).unwrap(), expected);
        for text in ["2026-13", "2026-W44", "10-26", "2026"] {
            assert!(Period::Month.span(text, zone).is_err(), "{text}");
        }
    }

    #[test]
    fn a_date_with_two_readings_is_refused() {
        for text in ["03/04/2026", "03.04.26", "03-04-26"] {
            assert!(span(text, Tz::UTC).is_err(), "{text}");
        }
    }
}
