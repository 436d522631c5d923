//! A column of names as small numbers, so that millions of rows can be sorted and grouped without their text.

use arrow::array::{Array, ArrayBuilder, AsArray, LargeStringArray, LargeStringBuilder};
use arrow::compute::cast;
use arrow::datatypes::{DataType, TimestampMillisecondType};
use chrono::{DateTime, NaiveDate};
use chrono_tz::Tz;
use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::QUARTER_MS;
use crate::Result;
use crate::calendar::Period;

/// A column with more names than this holds ids, which seldom come back after their run of rows. Sorting
/// the runs then costs far less than looking each one up.
const MOST_LOOKED_UP: usize = 8192;

/// Codes are in the order of their names, and 0 stands for unknown.
pub(crate) struct Label {
    /// As they came, some of them more than once.
    texts: LargeStringArray,
    /// The place among the texts of each code from 1.
    names: Vec<u32>,
    pub(crate) codes: Vec<u32>,
}

impl Label {
    pub(crate) fn name(&self, code: u32) -> Option<&str> {
        Some(self.texts.value(self.names[code.checked_sub(1)? as usize] as usize))
    }

    /// How many codes there are.
    pub(crate) fn count(&self) -> usize {
        self.names.len() + 1
    }

    pub(super) fn bytes(&self) -> usize {
        self.texts.get_array_memory_size() + size_of_val(&*self.names) + size_of_val(&*self.codes)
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

/// Reads a label's column a batch at a time. Until it is finished, a code is a place among the texts, from 1.
#[derive(Default)]
pub(super) struct Coder {
    texts: LargeStringBuilder,
    known: HashMap<Box<str>, u32>,
    codes: Vec<u32>,
    quarters: HashMap<i64, u32>,
    days: HashMap<NaiveDate, u32>,
}

impl Coder {
    /// Times are named by their period. That costs far less here than a row at a time in SQL.
    pub(super) fn add(&mut self, column: &dyn Array, period: Option<Period>, zone: Tz) -> Result<()> {
        if let Some((period, times)) = period.zip(column.as_primitive_opt::<TimestampMillisecondType>()) {
            let quarters = times.iter().map(|time| Some(time?.div_euclid(QUARTER_MS)));
            self.add_runs(quarters, |coder, quarter| coder.of_quarter(quarter, period, zone));
        } else if let Some(texts) = column.as_string_view_opt() {
            // Equal views are equal texts, and those that come from one dictionary are equal where their texts are.
            let mut last = (None, 0);
            for (row, view) in texts.views().iter().enumerate() {
                let view = texts.is_valid(row).then_some(view);
                if view != last.0 {
                    last = (view, view.map_or(0, |_| self.of_text(texts.value(row))));
                }
                self.codes.push(last.1);
            }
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
        let next = self.texts.len() as u32 + 1;
        if self.known.len() < MOST_LOOKED_UP {
            if let Some(code) = self.known.get(text) {
                return *code;
            }
            self.known.insert(text.into(), next);
        }
        self.texts.append_value(text);
        next
    }

    fn of_quarter(&mut self, quarter: i64, period: Period, zone: Tz) -> u32 {
        if let Some(code) = self.quarters.get(&quarter) {
            return *code;
        }
        let Some(start) = DateTime::from_timestamp_millis(quarter.saturating_mul(QUARTER_MS)) else { return 0 };
        let day = start.with_timezone(&zone).date_naive();
        let code = match self.days.get(&day) {
            Some(code) => *code,
            None => self.of_text(&day.format(period.spelling()).to_string()),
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
        let texts = self.texts.finish();
        let text = |place: u32| texts.value(place as usize);
        let order = |a: &(u64, u32), b: &(u64, u32)| a.0.cmp(&b.0).then_with(|| text(a.1).cmp(text(b.1)));
        let mut sorted = (0..texts.len() as u32).map(|place| (start(text(place)), place)).collect_vec();
        sorted.par_sort_unstable_by(order);

        let (mut names, mut ranks) = (Vec::new(), vec![0_u32; sorted.len() + 1]);
        for same in sorted.chunk_by(|a, b| order(a, b).is_eq()) {
            names.push(same[0].1);
            same.iter().for_each(|(_, place)| ranks[*place as usize + 1] = names.len() as u32);
        }
        self.codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
        Label { texts, names, codes: self.codes }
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
        texts.chunks(4).for_each(|batch| coder.add(&StringArray::from(batch.to_vec()), None, Tz::UTC).unwrap());
        let label = coder.finish();
        assert_eq!(names(&label), texts);
        assert_eq!(label.sort((0..6).collect()), [1, 3, 2, 5, 0, 4]);
    }

    #[test]
    fn an_id_has_one_code_however_many_others_come_between_its_rows() {
        let ids = (0..2 * MOST_LOOKED_UP).rev().map(|number| format!("session-{number:06}")).collect_vec();
        let mut coder = Coder::default();
        for _ in 0..2 {
            coder.add(&StringArray::from(ids.clone()), None, Tz::UTC).unwrap();
        }
        let label = coder.finish();
        assert_eq!(label.count(), ids.len() + 1);
        assert!(label.codes.iter().copied().eq((1..=ids.len() as u32).rev().cycle().take(2 * ids.len())));
        assert_eq!(label.name(1), Some("session-000000"));
    }

    #[test]
    fn a_week_begins_at_the_zones_own_midnight() {
        let midnight = DateTime::parse_from_rfc3339("2026-11-02T00:00:00+05:45").unwrap().timestamp_millis();
        let times = TimestampMillisecondArray::from(vec![Some(midnight - 1), Some(midnight), None]);
        for (period, before, after) in
            [(Period::Week, "2026-W44", "2026-W45"), (Period::Day, "2026-11-01", "2026-11-02")]
        {
            let mut coder = Coder::default();
            coder.add(&times, Some(period), Tz::Asia__Kathmandu).unwrap();
            assert_eq!(names(&coder.finish()), [Some(before), Some(after), None]);
        }
    }
}
