//! Dates and times as people and spreadsheets spell them.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use itertools::iproduct;
use tracewheel_analytics::Tz;
use tracewheel_store::Time;

use super::problem::Problem;

/// How to read 03/04/2026.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// Numbers are joined by `/` in these, whichever of `/`, `-` and `.` the text has.
const PLAIN: [&str; 7] = ["%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%d/%B/%Y", "%d/%B/%y", "%B %d %Y", "%Y年%m月%d日"];
const DAY_FIRST: [&str; 2] = ["%d/%m/%Y", "%d/%m/%y"];
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m/%d/%y"];
const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// The order of a date that can be read in only one.
pub(super) fn order(text: &str) -> Option<DateOrder> {
    match [DAY_FIRST, MONTH_FIRST].map(|spellings| read(text, &spellings, Tz::UTC)) {
        [Some(_), None] => Some(DateOrder::DayFirst),
        [None, Some(_)] => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

pub(super) fn time(text: &str, order: Option<DateOrder>, zone: Tz) -> Result<Time, Problem> {
    let mail = || DateTime::parse_from_rfc2822(text).ok().map(|time| Time(time.timestamp_millis()));
    if let Some(time) = read(text, &PLAIN, zone).or_else(mail).or_else(|| counted(text, zone)) {
        return Ok(time);
    }
    match ([DAY_FIRST, MONTH_FIRST].map(|spellings| read(text, &spellings, zone)), order) {
        ([Some(one), Some(other)], None) if one != other => {
            Err(Problem::Ambiguous(format!("`{text}` has two readings; give --dates day-first or --dates month-first")))
        }
        ([Some(time), _], None | Some(DateOrder::DayFirst)) | ([_, Some(time)], None | Some(DateOrder::MonthFirst)) => {
            Ok(time)
        }
        ([None, None], _) => Err(Problem::Invalid(format!("`{text}` is no date; write it like 2026-11-03 14:30"))),
        _ => Err(Problem::Invalid(format!("`{text}` is not in the order that --dates gives"))),
    }
}

fn read(text: &str, spellings: &[&str], zone: Tz) -> Option<Time> {
    let text = text.replace(',', " ");
    let joined = text.replace(['-', '.'], "/");
    spellings.iter().find_map(|spelling| {
        let (day, rest) = NaiveDate::parse_and_remainder(&joined, spelling).ok()?;
        if !(1970..2200).contains(&day.year()) {
            return None;
        }
        match text.get(text.len() - rest.len()..)?.trim_start_matches('T').trim() {
            "" => in_zone(day.and_time(NaiveTime::MIN), zone),
            clock => at_clock(day, clock, zone),
        }
    })
}

fn at_clock(day: NaiveDate, clock: &str, zone: Tz) -> Option<Time> {
    let text = format!("{day} {}", clock.replace("UTC", "Z").replace("GMT", "Z"));
    iproduct!(CLOCKS, [true, false]).find_map(|(clock, has_offset)| {
        if has_offset {
            DateTime::parse_from_str(&text, &format!("%F {clock} %#z")).ok().map(|time| Time(time.timestamp_millis()))
        } else {
            in_zone(NaiveDateTime::parse_from_str(&text, &format!("%F {clock}")).ok()?, zone)
        }
    })
}

/// A spreadsheet's serial day, or Unix seconds or milliseconds. From 2001 to 2100 the three do not overlap.
fn counted(text: &str, zone: Tz) -> Option<Time> {
    const SERIAL_OF_1970: f64 = 25_569.0;
    match text.replace(',', ".").parse::<f64>().ok()? {
        days @ 36_892.0..73_051.0 => {
            let seconds = ((days - SERIAL_OF_1970) * 86_400.0).round();
            in_zone(DateTime::from_timestamp(seconds as i64, 0)?.naive_utc(), zone)
        }
        seconds @ 1e9..4.1e9 => Some(Time((seconds * 1e3) as i64)),
        milliseconds @ 1e12..4.1e12 => Some(Time(milliseconds as i64)),
        _ => None,
    }
}

/// Where the clocks skip a time, an hour later.
fn in_zone(clock: NaiveDateTime, zone: Tz) -> Option<Time> {
    let found = [clock, clock + TimeDelta::hours(1)].iter().find_map(|clock| clock.and_local_timezone(zone).earliest());
    found.map(|time| Time(time.timestamp_millis()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Result<Time, Problem> {
        Ok(Time(DateTime::parse_from_rfc3339(text).unwrap().timestamp_millis()))
    }

    #[test]
    fn spellings_of_one_day_agree() {
        for text in ["2026-11-23", "2026/11/23", "23.11.2026", "11/23/26", "23 Nov 2026", "November 23, 2026", "46349"]
        {
            assert_eq!(time(text, None, Tz::UTC), at("2026-11-23T00:00:00Z"), "{text}");
        }
    }

    #[test]
    fn only_a_time_with_no_offset_is_in_the_zone() {
        for text in ["2026-11-23 14:30", "11/23/2026 2:30 PM", "2026-11-23T13:30:00.000Z", "2026-11-23 08:30:00-0500"] {
            assert_eq!(time(text, None, Tz::Europe__Berlin), at("2026-11-23T13:30:00Z"), "{text}");
        }
    }

    #[test]
    fn a_date_with_two_readings_needs_an_order() {
        assert!(matches!(time("03/04/2026", None, Tz::UTC), Err(Problem::Ambiguous(_))));
        assert_eq!(time("03/04/2026", order("23/04/2026"), Tz::UTC), at("2026-04-03T00:00:00Z"));
        assert_eq!(time("03/04/2026", order("4/23/2026"), Tz::UTC), at("2026-03-04T00:00:00Z"));
        assert_eq!(time("04/04/2026", None, Tz::UTC), at("2026-04-04T00:00:00Z"));
    }
}
