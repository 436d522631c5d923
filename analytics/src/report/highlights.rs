//! A few sentences on all of a store, for someone who has just filled it. Each figure is that of `spend` or of a metric.

use itertools::Itertools;

use super::spend::{WASTES, amount, count};
use crate::metric::MOST_LEFT_OUT;
use crate::words::{counted, dollars, listed, percent, whole};
use crate::{Answer, Record, Result, Slice, View};

const SENTENCES: usize = 3;
const WASTES_TOLD: usize = 2;
const LEAST_USD: f64 = 0.01;
/// A smaller part of the spend is not worth a mention.
const LEAST_SHARE: f64 = 0.01;
/// A rate of fewer says nothing.
const LEAST_COUNTED: f64 = 10.0;

/// Metrics that count things, the most telling first. Formats that cannot show the first ones can show the last.
const RATES: [(&str, &str); 4] = [
    (
        "unverified_finish_rate",
        "In {part} finished turns that edited code, no known test, build or lint came after the last edit.",
    ),
    ("tool_failure_rate", "{part} tool calls that ran to a known result failed."),
    ("pushback_rate", "By a classifier's reading, people corrected or rejected {part} turns."),
    ("edit_churn_rate", "{part} files that a turn changed took three or more rounds of edits in it."),
];

impl View {
    /// At most three sentences. What the logs cannot show, or show too little of, is left out.
    pub async fn highlights(&self) -> Result<Vec<String>> {
        let all = Slice::default();
        let spent = self.spend(&["model".to_owned()], &all).await?;
        let mut sentences = cost(&spent).into_iter().chain(waste(&spent.summary)).collect_vec();
        for (metric, wording) in RATES {
            if sentences.len() == SENTENCES {
                break;
            }
            let rows = self.metric(metric, &[], &all).await?.rows;
            sentences.extend(rows.first().and_then(part).map(|part| wording.replace("{part}", &part)));
        }
        Ok(sentences)
    }
}

/// The rows are by model, the dearest first.
fn cost(Answer { rows, summary, warnings, .. }: &Answer) -> Option<String> {
    let Some(total) = amount(summary, "total_usd").filter(|usd| *usd >= LEAST_USD) else {
        let unpriced = "The cost is unknown until `[prices]` in the settings gives these models a price.";
        return (count(summary, "unpriced_tokens") > 0).then(|| unpriced.to_owned());
    };
    let is_warned = |fragment: &str| warnings.iter().any(|warning| warning.contains(fragment));
    let missing = [("unpriced_responses", "response", "no price"), ("absent_subagents", "sub-agent", "no log")];
    let missing = missing.iter().filter(|(name, ..)| count(summary, name) > 0);
    let missing =
        listed(missing.map(|(name, noun, why)| format!("{} with {why}", counted(count(summary, name), noun))));
    let is_high = is_warned("may be too high");
    let opening = match (is_high, !missing.is_empty() || is_warned("may be too low")) {
        (false, false) => "This work cost",
        (false, true) => "This work cost at least",
        (true, false) => "This work cost about",
        (true, true) => "What can be priced of this work cost about",
    };
    let estimated = amount(summary, "estimated_usd").filter(|usd| *usd > 0.0);
    let doubts = [
        estimated.map(|usd| format!("{} of it is estimated", dollars(usd))),
        (!missing.is_empty()).then(|| format!("it leaves out {missing}")),
        is_high.then(|| "input with no cache count may be priced too high".to_owned()),
    ];
    let doubts = doubts.into_iter().flatten().join("; ");
    let doubts = if doubts.is_empty() { doubts } else { format!(" ({doubts})") };
    let dearest = rows.first().and_then(|row| Some((row.get("model")?.as_str()?, amount(row, "usd")?)));
    let dearest = dearest.map(|(model, usd)| format!(", and {} of that went to {model}", percent(usd / total)));
    Some(format!("{opening} {} at list prices{doubts}{}.", dollars(total), dearest.unwrap_or_default()))
}

/// The largest kinds. Their sum is not told, as the work that was not kept is still unknown.
fn waste(totals: &Record) -> Option<String> {
    let total = amount(totals, "total_usd").filter(|usd| *usd > 0.0)?;
    let is_told = |usd: &f64| *usd >= (LEAST_SHARE * total).max(LEAST_USD);
    let kinds = WASTES.iter().filter_map(|(name, what)| Some((amount(totals, name).filter(is_told)?, *name, *what)));
    let kinds = kinds.sorted_by(|a, b| b.0.total_cmp(&a.0)).take(WASTES_TOLD).map(|(usd, name, what)| {
        let known_for = totals.get("waste_basis_usd").and_then(|basis| basis[name].as_f64()).unwrap_or(0.0);
        let bound = if known_for < (1.0 - LEAST_SHARE) * total { "at least " } else { "" };
        format!("{bound}{} ({}) {what}", dollars(usd), percent(usd / total))
    });
    Some(listed(kinds)).filter(|kinds| !kinds.is_empty()).map(|kinds| format!("The agents spent {kinds}."))
}

/// A metric's row as `3 (15%) of the 20`.
fn part(row: &Record) -> Option<String> {
    let (some, all) = (amount(row, "numerator")?, amount(row, "denominator")?);
    let left_out = amount(row, "left_out").unwrap_or(0.0);
    (some > 0.0 && all >= LEAST_COUNTED && left_out <= MOST_LEFT_OUT * (all + left_out))
        .then(|| format!("{} ({}) of the {}", whole(some), percent(some / all), whole(all)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record;

    fn told(summary: Record, warning: &str) -> Option<String> {
        let rows = vec![record! {"model": "large", "usd": 150.0}, record! {"model": "small", "usd": 50.0}];
        cost(&Answer { rows, summary, warnings: vec![warning.to_owned()], ..Answer::default() })
    }

    #[test]
    fn a_cost_is_hedged_as_far_as_it_is_in_doubt() {
        assert_eq!(
            told(record! {"total_usd": 200.0}, "").unwrap(),
            "This work cost $200 at list prices, and 75% of that went to large."
        );
        assert_eq!(
            told(record! {"total_usd": 200.0, "estimated_usd": 12.0, "absent_subagents": 1}, "").unwrap(),
            "This work cost at least $200 at list prices ($12 of it is estimated; it leaves out 1 sub-agent with no log), \
             and 75% of that went to large."
        );
        let both_ways = told(record! {"total_usd": 200.0, "unpriced_responses": 2}, "which may be too high").unwrap();
        assert!(
            both_ways.starts_with("What can be priced of this work cost about $200 at list prices (it leaves out 2 ")
        );
        assert!(told(record! {"unpriced_tokens": 9}, "").unwrap().starts_with("The cost is unknown"));
        assert_eq!(told(record! {"unpriced_responses": 9, "unpriced_tokens": 0}, ""), None);
    }

    #[test]
    fn waste_that_is_known_for_a_part_of_the_spend_is_a_lower_bound() {
        let basis = record! {"cache_rebuild_usd": 200.0, "invalid_call_usd": 200.0, "pushback_usd": 100.0};
        let totals = record! {
            "total_usd": 200.0, "cache_rebuild_usd": 20.0, "invalid_call_usd": 4.0, "pushback_usd": 50.0,
            "waste_basis_usd": basis,
        };
        assert_eq!(
            waste(&totals).unwrap(),
            "The agents spent at least $50 (25%) on turns that drew a correction and $20 (10%) on rebuilding caches."
        );
        assert_eq!(waste(&record! {"total_usd": 200.0, "invalid_call_usd": 1.0}), None);
    }

    #[test]
    fn a_rate_of_few_or_with_much_left_out_is_not_told() {
        let of = |all: u64, left_out: u64| part(&record! {"numerator": 3, "denominator": all, "left_out": left_out});
        assert_eq!(of(20, 4).unwrap(), "3 (15%) of the 20");
        assert_eq!([of(9, 0), of(20, 6)], [None, None]);
    }
}
