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
const PUSHBACK: &str = "pushback_usd";

/// Words of a warning of `spend`, and what they mean for logs that have no cost at all.
const UNKNOWN_COSTS: [(&str, &str); 3] = [
    ("is unpriced; `[prices]`", "The cost is unknown until `[prices]` in the settings gives the models a price."),
    ("names no model", "The cost is unknown, since the logs do not name the model."),
    ("without token counts", "The cost is unknown, since the logs lack token counts."),
];

/// Metrics that count things, the most telling first. Formats that cannot show the first ones can show the last.
const RATES: [(&str, &str); 4] = [
    (
        "unverified_finish_rate",
        "In {part} uninterrupted turns that edited code, no known test, build or lint came after the last edit.",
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
        let pushback = self.metric("pushback_rate", &[], &all).await?.rows;
        let corrections = pushback.first().and_then(|row| amount(row, "numerator")).unwrap_or(0.0);
        let mut sentences = cost(&spent).into_iter().chain(waste(&spent.summary, corrections)).collect_vec();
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
    let is_warned = |fragment: &str| warnings.iter().any(|warning| warning.contains(fragment));
    let priced = amount(summary, "total_usd");
    let Some(total) = priced.filter(|usd| *usd >= LEAST_USD) else {
        let is_unknown = priced.is_none() || count(summary, "unpriced_tokens") > 0;
        let reason = UNKNOWN_COSTS.iter().find(|(fragment, _)| is_unknown && is_warned(fragment));
        return reason.map(|(_, sentence)| (*sentence).to_owned());
    };
    let missing = [("unpriced_responses", "response", "no price"), ("absent_subagents", "sub-agent", "no log")];
    let missing = missing.iter().filter(|(name, ..)| count(summary, name) > 0);
    let missing =
        listed(missing.map(|(name, noun, why)| format!("{} with {why}", counted(count(summary, name), noun))));
    let is_high = is_warned("may be too high");
    let opening = match (is_high, !missing.is_empty() || is_warned("may be too low")) {
        (false, false) => "The logged work cost",
        (false, true) => "The logged work cost at least",
        (true, false) => "The logged work cost about",
        (true, true) => "What can be priced of the logged work cost about",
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
fn waste(totals: &Record, corrections: f64) -> Option<String> {
    let total = amount(totals, "total_usd").filter(|usd| *usd > 0.0)?;
    let known = |name: &str| totals.get("waste_basis_usd").and_then(|basis| basis[name].as_f64()).unwrap_or(0.0);
    // The classifier errs both ways, so its dollars are no bound, and its errors cancel only over many turns.
    let tells_pushback = corrections >= LEAST_COUNTED && known(PUSHBACK) >= (1.0 - MOST_LEFT_OUT) * total;
    let is_told = |usd: &f64| *usd >= (LEAST_SHARE * total).max(LEAST_USD);
    let kinds = WASTES.into_iter().filter(|(name, _)| tells_pushback || *name != PUSHBACK);
    let kinds = kinds.filter_map(|(name, what)| Some((amount(totals, name).filter(is_told)?, name, what)));
    let kinds = kinds.sorted_by(|a, b| b.0.total_cmp(&a.0)).take(WASTES_TOLD).map(|(usd, name, what)| {
        let bound = match name {
            PUSHBACK => "about ",
            _ if known(name) < (1.0 - LEAST_SHARE) * total => "at least ",
            _ => "",
        };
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
            "The logged work cost $200 at list prices, and 75% of that went to large."
        );
        assert_eq!(
            told(record! {"total_usd": 200.0, "estimated_usd": 12.0, "absent_subagents": 1}, "").unwrap(),
            "The logged work cost at least $200 at list prices ($12 of it is estimated; it leaves out 1 sub-agent with no \
             log), and 75% of that went to large."
        );
        let both_ways = told(record! {"total_usd": 200.0, "unpriced_responses": 2}, "which may be too high").unwrap();
        assert!(
            both_ways
                .starts_with("What can be priced of the logged work cost about $200 at list prices (it leaves out 2 ")
        );
    }

    #[test]
    fn a_price_is_asked_for_only_where_it_would_help() {
        let why = |warning: &str| told(record! {"unpriced_tokens": 9}, warning).unwrap();
        assert!(why("nova is unpriced; `[prices]` in the settings can give it a price").contains("until `[prices]`"));
        assert!(why("A response names no model, so it is unpriced").ends_with("do not name the model."));
        assert!(why("A response without token counts is unpriced").ends_with("lack token counts."));
        assert_eq!(told(record! {"total_usd": 0.0}, "A response without token counts is unpriced"), None);
    }

    /// Of $200, with the spend for which caches and pushback are known.
    fn wasted(for_caches: f64, for_pushback: f64, corrections: f64) -> String {
        let basis = record! {"cache_rebuild_usd": for_caches, "invalid_call_usd": 200.0, "pushback_usd": for_pushback};
        let totals = record! {
            "total_usd": 200.0, "cache_rebuild_usd": 20.0, "invalid_call_usd": 4.0, "pushback_usd": 50.0,
            "waste_basis_usd": basis,
        };
        waste(&totals, corrections).unwrap()
    }

    #[test]
    fn waste_is_hedged_as_far_as_it_is_in_doubt() {
        assert_eq!(
            wasted(100.0, 190.0, 10.0),
            "The agents spent about $50 (25%) on turns that a classifier marks as corrected and at least $20 (10%) on \
             rebuilding caches."
        );
        let without = "The agents spent $20 (10%) on rebuilding caches and $4.00 (2%) on invalid calls.";
        assert_eq!([wasted(200.0, 200.0, 9.0), wasted(200.0, 100.0, 10.0)], [without, without]);
        assert_eq!(waste(&record! {"total_usd": 200.0, "invalid_call_usd": 1.0}, 0.0), None);
    }

    #[test]
    fn a_rate_of_few_or_with_much_left_out_is_not_told() {
        let of = |all: u64, left_out: u64| part(&record! {"numerator": 3, "denominator": all, "left_out": left_out});
        assert_eq!(of(20, 4).unwrap(), "3 (15%) of the 20");
        assert_eq!([of(9, 0), of(20, 6)], [None, None]);
    }
}
