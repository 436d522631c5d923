//! The `prices` table: a dated public list, and the settings' own prices. Names match whole or not at all.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveTime};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use tracewheel_store::Time;
use tracewheel_store::tables::Price;

/// `checks/update_prices.py` writes the file.
static LIST: LazyLock<List> = LazyLock::new(|| {
    let mut list: List =
        serde_json::from_str(include_str!("../prices/prices.json")).expect("a test reads the embedded price list");
    for (model, factor) in FAST_MODE {
        let rates = rates_of(&list.models, model).into_iter().flatten().map(|rate| rate.times(factor)).collect();
        list.models.entry(format!("{model}-fast")).or_insert(Entry::Rates(rates));
    }
    list
});

/// Fast mode multiplies every rate of a model. Its prices stand under the model's name with `-fast` after it.
const FAST_MODE: [(&str, f64); 4] =
    [("claude-opus-4-6", 6.0), ("claude-opus-4-7", 6.0), ("claude-opus-4-8", 2.0), ("claude-opus-5", 2.0)];

#[derive(Deserialize)]
struct List {
    source: String,
    models: BTreeMap<String, Entry>,
}

/// The `[prices]` section of the settings. An entry replaces the listed prices of that one name.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, Entry>")]
pub struct Prices(BTreeMap<String, Vec<Rate>>);

#[derive(Deserialize)]
#[serde(try_from = "Value")]
enum Entry {
    /// The name of a model with the same prices.
    SameAs(String),
    /// In order of date, then of size.
    Rates(Vec<Rate>),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rate {
    from: Option<Day>,
    /// It holds for the whole of a request whose input is larger.
    above: Option<u32>,
    input: f64,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    cache_write_1h: Option<f64>,
    output: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "Value")]
struct Day(Time);

impl TryFrom<Value> for Day {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        // A TOML date without quotes arrives as a map of one text.
        let text = value.as_object().and_then(|map| map.values().next()).unwrap_or(&value).as_str();
        let day: NaiveDate = text.and_then(|text| text.parse().ok()).ok_or("`from` takes a day such as 2026-03-01")?;
        Ok(Self(Time(day.and_time(NaiveTime::MIN).and_utc().timestamp_millis())))
    }
}

impl TryFrom<Value> for Entry {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let rates = match value {
            Value::String(name) => return Ok(Self::SameAs(name.to_lowercase())),
            Value::Array(rates) => rates,
            Value::Object(fields) if fields.values().all(Value::is_object) => {
                return Err("a price needs `input` and `output`, and a name with a dot needs quotes".to_owned());
            }
            rate => vec![rate],
        };
        let mut rates: Vec<Rate> = serde_json::from_value(rates.into()).map_err(|error| error.to_string())?;
        rates.sort_by_key(|rate| (rate.from, rate.smallest_input()));
        if !rates.iter().map(|rate| (rate.from.map(|day| day.0.0), rate.smallest_input())).all_unique() {
            return Err("two prices of one model have the same `from` and `above`".to_owned());
        }
        let prices =
            |rate: &Rate| [Some(rate.input), rate.cache_read, rate.cache_write, rate.cache_write_1h, Some(rate.output)];
        if rates.iter().flat_map(prices).flatten().any(|price| price < 0.0) {
            return Err("a price cannot be negative".to_owned());
        }
        Ok(Self::Rates(rates))
    }
}

impl TryFrom<BTreeMap<String, Entry>> for Prices {
    type Error = String;

    fn try_from(entries: BTreeMap<String, Entry>) -> Result<Self, String> {
        let entries: BTreeMap<_, _> = entries.into_iter().map(|(name, entry)| (name.to_lowercase(), entry)).collect();
        let resolve = |(name, entry): (&String, &Entry)| {
            let rates = match entry {
                Entry::Rates(rates) => rates,
                Entry::SameAs(other) => rates_of(&entries, other)
                    .or_else(|| rates_of(&LIST.models, other))
                    .ok_or_else(|| format!("`{name}` is priced like `{other}`, which has no price"))?,
            };
            Ok((name.clone(), rates.clone()))
        };
        entries.iter().map(resolve).collect::<Result<_, String>>().map(Self)
    }
}

/// It follows one reference at most, so a circle of them ends.
fn rates_of<'a>(entries: &'a BTreeMap<String, Entry>, name: &str) -> Option<&'a Vec<Rate>> {
    let entry = match entries.get(name)? {
        Entry::SameAs(other) => entries.get(other)?,
        entry => entry,
    };
    if let Entry::Rates(rates) = entry { Some(rates) } else { None }
}

impl Rate {
    fn times(&self, factor: f64) -> Self {
        let [cache_read, cache_write, cache_write_1h] =
            [self.cache_read, self.cache_write, self.cache_write_1h].map(|price| Some(price? * factor));
        Self {
            input: self.input * factor,
            cache_read,
            cache_write,
            cache_write_1h,
            output: self.output * factor,
            ..*self
        }
    }

    fn smallest_input(&self) -> i64 {
        self.above.filter(|size| *size > 0).map_or(0, |size| i64::from(size) + 1)
    }
}

impl Prices {
    /// No two rows fit the same response, or a join would count it twice.
    pub(crate) fn rows(&self) -> Vec<Price> {
        let listed = LIST.models.keys().filter(|name| !self.0.contains_key(*name));
        let listed = listed.filter_map(|name| Some((name, rates_of(&LIST.models, name)?, &*LIST.source)));
        let own = self.0.iter().map(|(name, rates)| (name, rates, "settings"));
        let mut rows = Vec::new();
        for (model, rates, source) in listed.chain(own) {
            for (index, rate) in rates.iter().enumerate() {
                let later = &rates[index + 1..];
                let next_tier = later.first().filter(|next| next.from == rate.from);
                let next_period = later.iter().find(|next| next.from != rate.from);
                rows.push(Price {
                    model: model.clone(),
                    starts_at: rate.from.map(|day| day.0),
                    ends_at: next_period.and_then(|next| next.from).map(|day| day.0),
                    min_input_tokens: rate.smallest_input(),
                    max_input_tokens: next_tier.map(|next| next.smallest_input() - 1),
                    input: rate.input,
                    cache_read: rate.cache_read,
                    cache_write: rate.cache_write,
                    cache_write_1h: rate.cache_write_1h,
                    output: rate.output,
                    source: source.to_owned(),
                });
            }
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_name_has_a_price_from_the_start() {
        let rows = Prices::default().rows();
        let first = rows.iter().filter(|row| row.starts_at.is_none() && row.min_input_tokens == 0);
        assert_eq!(first.map(|row| &row.model).collect_vec(), LIST.models.keys().collect_vec());
    }
}
