//! A column of names as small numbers, so that millions of rows can be sorted and grouped without their text.

use arrow::array::{Array, AsArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, TimestampMillisecondType};
use chrono::{DateTime, NaiveDate};
use chrono_tz::Tz;
use foldhash::HashMap;

use super::QUARTER_MS;
use crate::{Result, Week};

/// Codes are in the order of their names, and 0 stands for unknown.
pub(crate) struct Label {
    names: Vec<Box<str>>,
    pub(crate) codes: Vec<u32>,
}

impl Label {
    pub(crate) fn name(&self, code: u32) -> Option<&str> {
        Some(&self.names[code.checked_sub(1)? as usize])
    }

    /// How many codes there are.
    pub(crate) fn count(&self) -> usize {
        self.names.len() + 1
    }

    /// The rows in the order of their codes. Those with one code keep their order.
    pub(super) fn sort(&self, rows: Vec<u32>) -> Vec<u32> {
        if self.codes.iter().all(|code| *code == self.codes[0]) {
            return rows;
        }
        let mut places = vec![0_u32; self.count()];
        self.codes.iter().for_each(|code| places[*code as usize] += 1);
        places.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
        let mut sorted = vec![0; rows.len()];
        for row in rows {
            let place = &mut places[self.codes[row as usize] as usize];
            sorted[*place as usize] = row;
            *place += 1;
        }
        sorted
    }
}

/// Reads a label's column a batch at a time.
#[derive(Default)]
pub(super) struct Coder {
    known: HashMap<Box<str>, u32>,
    codes: Vec<u32>,
    quarters: HashMap<i64, u32>,
    days: HashMap<NaiveDate, u32>,
}

impl Coder {
    /// Times are named by their week, or else their day. That costs far less here than a row at a time in SQL.
    pub(super) fn add(&mut self, column: &dyn Array, is_week: bool, zone: Tz) -> Result<()> {
        if let Some(times) = column.as_primitive_opt::<TimestampMillisecondType>() {
            let quarters = times.iter().map(|time| Some(time?.div_euclid(QUARTER_MS)));
            self.add_runs(quarters, |coder, quarter| coder.of_quarter(quarter, is_week, zone));
        } else {
            self.add_runs(cast(column, &DataType::Utf8)?.as_string::<i32>().iter(), Self::of_text);
        }
        Ok(())
    }

    /// A session's rows are mostly neighbours, so few values have to be looked up.
    fn add_runs<T: Copy + PartialEq>(
        &mut self,
        values: impl Iterator<Item = Option<T>>,
        code_of: impl Fn(&mut Self, T) -> u32,
    ) {
        let mut last = (None, 0);
        for value in values {
            if value != last.0 {
                last = (value, value.map_or(0, |value| code_of(self, value)));
            }
            self.codes.push(last.1);
        }
    }

    fn of_text(&mut self, text: &str) -> u32 {
        if let Some(code) = self.known.get(text) {
            return *code;
        }
        let code = self.known.len() as u32 + 1;
        self.known.insert(text.into(), code);
        code
    }

    fn of_quarter(&mut self, quarter: i64, is_week: bool, zone: Tz) -> u32 {
        if let Some(code) = self.quarters.get(&quarter) {
            return *code;
        }
        let Some(start) = DateTime::from_timestamp_millis(quarter.saturating_mul(QUARTER_MS)) else { return 0 };
        let day = start.with_timezone(&zone).date_naive();
        let code = match self.days.get(&day) {
            Some(code) => *code,
            None => self.of_text(&if is_week { Week::of(day).to_string() } else { day.to_string() }),
        };
        self.days.insert(day, code);
        self.quarters.insert(quarter, code);
        code
    }

    pub(super) fn finish(mut self) -> Label {
        // Ids nearly always differ in their first bytes, which are compared without following a pointer.
        let start = |name: &str| {
            let bytes = name.bytes().chain(std::iter::repeat(0)).take(8);
            bytes.fold(0_u64, |start, byte| (start << 8) | u64::from(byte))
        };
        let mut named: Vec<_> = self.known.into_iter().map(|(name, code)| (start(&name), name, code)).collect();
        named.sort_unstable();
        let mut ranks = vec![0; named.len() + 1];
        named.iter().zip(1..).for_each(|((.., code), rank)| ranks[*code as usize] = rank);
        self.codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
        Label { names: named.into_iter().map(|(_, name, _)| name).collect(), codes: self.codes }
    }
}

#[cfg(test)]
mod tests {
    use arrow::array::{StringArray, TimestampMillisecondArray};

    use super::*;

    fn names(label: &Label) -> Vec<Option<&str>> {
        label.codes.iter().map(|code| label.name(*code)).collect()
    }

    #[test]
    fn rows_sort_by_their_names_with_the_unknown_first() {
        let texts = [Some("session-b"), None, Some("session-a"), Some(""), Some("session-b"), Some("session-a")];
        let mut coder = Coder::default();
        texts.chunks(4).for_each(|batch| coder.add(&StringArray::from(batch.to_vec()), false, Tz::UTC).unwrap());
        let label = coder.finish();
        assert_eq!(names(&label), texts);
        assert_eq!(label.sort((0..6).collect()), [1, 3, 2, 5, 0, 4]);
    }

    #[test]
    fn a_week_begins_at_the_zones_own_midnight() {
        let midnight = DateTime::parse_from_rfc3339("2026-11-02T00:00:00+05:45").unwrap().timestamp_millis();
        let times = TimestampMillisecondArray::from(vec![Some(midnight - 1), Some(midnight), None]);
        for (is_week, before, after) in [(true, "2026-W44", "2026-W45"), (false, "2026-11-01", "2026-11-02")] {
            let mut coder = Coder::default();
            coder.add(&times, is_week, Tz::Asia__Kathmandu).unwrap();
            assert_eq!(names(&coder.finish()), [Some(before), Some(after), None]);
        }
    }
}
