//! The verdict on two models, what switching would cost, and what would settle an open question.

use itertools::Itertools;
use serde::Serialize;

use super::confounders::{AlsoChanged, LEFT_OUT};
use super::finding::Figures;
use crate::detector::Verdict;
use crate::words::{counted, dollars, listed, signed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Choice {
    Switch,
    Stay,
    TradeOff,
    NoDifference,
    Inconclusive,
    /// The models cannot be told apart from something else that changed.
    Withheld,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Measured {
    pub(super) measure: &'static str,
    #[serde(flatten)]
    pub(super) figures: Figures,
    /// What a clear difference may be due to instead, so that it counts for nothing.
    pub(super) withheld_for: Option<String>,
}

impl Measured {
    /// Whether the difference is real, but may come from something that changed with the model.
    fn is_confounded(&self) -> bool {
        self.withheld_for.as_deref().is_some_and(|other| other != LEFT_OUT)
    }
}

fn with_changes(all: &[&Measured]) -> String {
    listed(all.iter().map(|one| format!("{} ({})", one.measure, one.figures.change.map(signed).unwrap_or_default())))
}

/// The verdict, with a sentence that names both models, so that it can be passed on alone.
pub(super) fn choose([from, to]: [&str; 2], measures: &[Measured], changed: &[AlsoChanged]) -> (Choice, String) {
    let those = |is_wanted: &dyn Fn(&Measured) -> bool| measures.iter().filter(|one| is_wanted(one)).collect_vec();
    let [gain, loss] = [Verdict::Improved, Verdict::Regressed]
        .map(|verdict| with_changes(&those(&|one| one.figures.verdict == verdict && one.withheld_for.is_none())));
    let withheld = those(&|one| one.withheld_for.is_some());
    let has_data = measures.iter().any(|one| one.figures.verdict != Verdict::TooLittleData);
    let inseparable = changed.iter().filter(|other| has_data && !other.is_separable).map(AlsoChanged::name);
    let inseparable = inseparable.collect_vec();
    let others = withheld.iter().filter_map(|one| one.withheld_for.as_ref());
    let others = listed(inseparable.iter().chain(others).unique());
    // A loss that may be the model's stands in the way of a switch, and such a gain in the way of staying.
    let may_be = |verdict: Verdict| withheld.iter().any(|one| one.figures.verdict == verdict);
    let no_verdict = |found: &str| {
        let unclear = format!("the difference in {} cannot be told apart from {others}", with_changes(&withheld));
        (Choice::Withheld, format!("There is no verdict on {to} against {from}: {found}{unclear}."))
    };
    let nothing = format!("Nothing shows yet that {to} is better or worse than {from}");
    match (gain.is_empty(), loss.is_empty()) {
        (false, false) => {
            (Choice::TradeOff, format!("It is a trade: {to} is better than {from} on {gain}, and worse on {loss}."))
        }
        (false, true) if may_be(Verdict::Regressed) => no_verdict(&format!("it is better on {gain}, but ")),
        (false, true) => {
            (Choice::Switch, format!("Prefer {to} to {from}: it is better on {gain}, and clearly worse on nothing."))
        }
        (true, false) if may_be(Verdict::Improved) => no_verdict(&format!("it is worse on {loss}, but ")),
        (true, false) => {
            (Choice::Stay, format!("Prefer {from} to {to}, which is worse on {loss} and clearly better on nothing."))
        }
        _ if measures.iter().any(Measured::is_confounded) => no_verdict(""),
        _ if !inseparable.is_empty() => {
            (Choice::Withheld, format!("{nothing}, and its effect cannot be told apart from {}.", listed(&inseparable)))
        }
        // A figure that rests on a part of the work is not one to pass on.
        _ if !withheld.is_empty() => {
            let partial = listed(withheld.iter().map(|one| one.measure));
            (Choice::Withheld, format!("{nothing}; the logs leave out too much to judge {partial}."))
        }
        _ if !has_data => (Choice::Inconclusive, format!("There is too little like work to hold {to} against {from}.")),
        _ if measures.iter().all(|one| one.figures.verdict == Verdict::Steady) => {
            let alike = listed(measures.iter().map(|one| one.measure));
            (Choice::NoDifference, format!("Either will do: {to} and {from} are alike in {alike}."))
        }
        _ => (Choice::Inconclusive, format!("{nothing}.")),
    }
}

/// `monthly` is the change in a month's dollars, and then the ends of its interval.
pub(super) fn switching(monthly: [Option<f64>; 3], verdict: Choice, is_clear: bool) -> String {
    let [Some(usd), Some(low), Some(high)] = monthly else { return "What switching would cost is unknown.".to_owned() };
    let what = if verdict == Choice::Withheld { "Switching, with all that came with it," } else { "Switching" };
    let would = if is_clear { "would" } else { "would probably" };
    let [usd, least, most] = [usd, low, high].map(dollars);
    let range = |one: &str, other: &str| if one == other { String::new() } else { format!(" ({one} to {other})") };
    match (low < 0.0, high < 0.0) {
        _ if low.abs().max(high.abs()) < 0.005 => format!("{what} would not change a month's spend."),
        (true, false) => format!("{what} would change a month's spend by anything from {least} less to {most} more."),
        (true, true) => format!("{what} {would} save about {usd} a month{}.", range(&most, &least)),
        _ => format!("{what} {would} cost about {usd} more a month{}.", range(&least, &most)),
    }
}

/// What to do for a verdict, where there is none.
pub(super) fn next_step(verdict: Choice, measures: &[Measured], changed: &[AlsoChanged]) -> Option<String> {
    let has_rival = changed.iter().any(|other| !other.is_separable) || measures.iter().any(Measured::is_confounded);
    let open = measures.iter().filter(|one| one.figures.verdict == Verdict::Inconclusive);
    let soonest = open.filter_map(|one| Some((one.figures.sessions_needed?, one))).min_by_key(|(needed, _)| *needed);
    let by_trial = |first: &str| Some(format!("To settle it, {first}run both on the eval set."));
    match (verdict, soonest) {
        (Choice::Withheld, _) if has_rival => by_trial("use both side by side with nothing else changed, or "),
        (Choice::Withheld, _) => by_trial(""),
        (Choice::Inconclusive, Some((needed, one))) => Some(format!(
            "The question of {} would be settled first, by about {} of like work with each model, against {} now.",
            one.measure,
            counted(needed as u64, "session"),
            one.figures.sessions.min(one.figures.sessions_before)
        )),
        (Choice::Inconclusive, None) => by_trial("give both the same kinds of task, or "),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cost_of_switching_is_told_no_more_surely_than_it_is_known() {
        let told = |monthly: [f64; 3], is_clear| switching(monthly.map(Some), Choice::Inconclusive, is_clear);
        assert_eq!(told([-20.0, -31.0, -12.0], false), "Switching would probably save about $20 a month ($12 to $31).");
        assert_eq!(told([20.0, 19.9, 20.1], true), "Switching would cost about $20 more a month.");
        assert!(told([5.0, -12.0, 31.0], false).ends_with("anything from $12 less to $31 more."));
    }
}
