//! A finding in plain words.

use itertools::Itertools;

use super::finding::{Arrival, Cause, Figures, Finding};
use super::history::ALL_MODELS;
use crate::detector::{Blame, Verdict};
use crate::words::{dollars, listed, signed, whole};

/// The values of a thing that arrived, past which the rest are only counted.
const VALUES_NAMED: usize = 3;
const FOR_ALL: &str = " for all models";

/// Three significant digits, and all of the whole ones.
fn rounded(value: f64) -> String {
    if value >= 1000.0 {
        return whole(value);
    }
    let decimals = if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) };
    format!("{value:.*}", decimals as usize)
}

impl Figures {
    pub(crate) fn shown(&self, value: f64) -> String {
        match &*self.unit {
            "rate" if value > 0.0 && value < 0.00995 => {
                format!("{:.*}%", if value < 0.001 { 3 } else { 2 }, 100.0 * value)
            }
            "rate" => format!("{:.1}%", 100.0 * value),
            "usd" if value > 0.0 && value < 0.1 => format!("${:0<4}", rounded(value).trim_end_matches('0')),
            "usd" => format!("${value:.2}"),
            unit @ ("tokens" | "ms" | "minutes") => format!("{} {unit}", rounded(value)),
            _ => rounded(value),
        }
    }

    /// The title, with the kind of tool where it is a slice.
    pub(crate) fn name(&self) -> String {
        format!("{}{}", self.title, self.kind.as_ref().map(|kind| format!(" of {kind} calls")).unwrap_or_default())
    }

    /// The figures and their change. `whose` follows the title, and `against` the earlier figure; each starts
    /// with a space or is empty.
    fn statement(&self, whose: &str, against: &str) -> String {
        let (is, before, after) = match self.typical_after {
            Some(_) => ("is typically", self.typical_before, self.typical_after),
            None => ("is", self.before, self.after),
        };
        let mut text = format!("{}{whose} {is} ", self.name());
        text += &after.map_or("unknown".to_owned(), |after| self.shown(after));
        text.extend(before.map(|before| format!(", against {}{against}", self.shown(before))));
        if let (Some(change), Some(low), Some(high)) = (self.change, self.low, self.high)
            && self.before != Some(0.0)
        {
            let [change, low, high] = [change, low, high].map(signed);
            text += &format!(": {change} on like work");
            text.extend((low != high).then(|| format!(" (95% interval {low} to {high})")));
        }
        text += ".";
        if let (Verdict::MixShift, Some(mix)) = (self.verdict, self.mix) {
            let what = if whose.starts_with(FOR_ALL) { "mix of work and models" } else { "workload" };
            text += &format!(" The {what} changed, and accounts for {}.", signed(mix));
        }
        text.extend(self.caveat.as_ref().map(|caveat| format!(" {caveat}")));
        text
    }

    pub(super) fn sentence(&self, whose: &str, against: &str) -> String {
        let mut text = self.statement(whose, against);
        if let (Some(_), Some(before), Some(after)) = (self.typical_after, self.before, self.after) {
            text += &format!(" The mean is {}, against {}.", self.shown(after), self.shown(before));
        }
        if self.is_across_agents {
            text += " The agents differ, so `not_read` errors are left out.";
        }
        match (self.verdict, self.low.zip(self.high)) {
            (Verdict::TooLittleData, _) => text += &self.shortfall(),
            (Verdict::Inconclusive, Some((low, high))) => {
                text += if low * high > 0.0 {
                    " Among so many tests, that could still be chance."
                } else {
                    " A change that matters is neither shown nor ruled out."
                };
                text.extend(self.sessions_needed.map(|needed| {
                    format!(
                        " About {needed} sessions of like work on each side would settle it; there are {} against {}.",
                        self.sessions, self.sessions_before
                    )
                }));
            }
            _ => {}
        }
        text
    }

    fn shortfall(&self) -> String {
        let Self { sessions, sessions_before, .. } = self;
        let mut text = match self.sessions_needed {
            _ if self.before.is_none() || self.after.is_none() => " There is nothing to hold it against.".to_owned(),
            Some(needed) => {
                format!(
                    " A verdict needs about {needed} sessions of like work on each side; there are {sessions} against {sessions_before}."
                )
            }
            None => " It never happens on like work, so there is no change to judge.".to_owned(),
        };
        text.extend(
            self.detectable.map(|least| format!(" The smallest change that could show is about {}.", signed(least))),
        );
        text
    }
}

/// The first cause of each dimension.
pub(super) fn causes(causes: &[Cause]) -> String {
    let firsts = causes.iter().unique_by(|cause| cause.dimension);
    let named = |Cause { dimension, value, share }: &Cause| {
        format!("{} {value} ({:.0}%)", dimension.replace('_', " "), 100.0 * share)
    };
    if causes.is_empty() { String::new() } else { format!(" The largest parts: {}.", firsts.map(named).join(", ")) }
}

/// What work can differ in, as it follows "the".
pub(super) fn dimension_in_words(dimension: &str) -> String {
    match dimension {
        "effort" => "reasoning effort".to_owned(),
        "instructions" => "instructions file".to_owned(),
        other => other.replace("agent_", "agent ").replacen("tag.", "tag ", 1),
    }
}

impl Arrival {
    pub(crate) fn sentence(&self, verdict: Verdict) -> String {
        let more = self.values.len().saturating_sub(VALUES_NAMED);
        let rest = (more > 0).then(|| format!("{more} more"));
        let values = listed(self.values.iter().take(VALUES_NAMED).cloned().chain(rest));
        let what = match &*self.dimension {
            "instructions" => format!("The instructions file of {values} changed"),
            other => format!("The {} changed to {values}", dimension_in_words(other)),
        };
        match self.blame {
            Blame::Blamed if verdict == Verdict::Improved => {
                format!(" {what} then, and sessions with the change do better than those without.")
            }
            Blame::Blamed => format!(" {what} then, and sessions with the change do worse than those without."),
            Blame::NotShown => {
                format!(" {what} then, but sessions with the change are not clearly worse than those without.")
            }
            Blame::Inseparable => {
                format!(" {what} at the same time, and the data cannot tell whether that is the cause.")
            }
        }
    }
}

impl Finding {
    fn sides(&self) -> (String, String) {
        let mut whose = if self.model == ALL_MODELS { FOR_ALL.to_owned() } else { format!(" for {}", self.model) };
        if let [first, .., last] = &self.weeks[..] {
            whose += &format!(" from {first} to {last}");
        }
        (whose, self.against.as_ref().map_or(" before".to_owned(), |model| format!(" for {model}")))
    }

    /// The figures and their change alone.
    pub(crate) fn statement(&self) -> String {
        let (whose, against) = self.sides();
        self.figures.statement(&whose, &against)
    }

    /// A window of up to `pooled` weeks is no advice, since the scan pools that many by itself.
    pub(super) fn tell(&self, is_accepted: bool, pooled: usize) -> String {
        let (whose, against) = self.sides();
        let mut text = self.figures.sentence(&whose, &against);
        if is_accepted {
            text += " This level was accepted as the new baseline.";
        }
        let window =
            self.window_needed.filter(|weeks| *weeks > pooled && self.figures.verdict == Verdict::TooLittleData);
        text.extend(window.map(|weeks| format!(" Try a window of {weeks} weeks.")));
        let about = &self.explanation;
        text.extend(about.began.as_ref().map(|day| format!(" It began around {day}.")));
        text += &causes(&about.causes);
        text.extend(about.changed.iter().map(|arrival| arrival.sentence(self.figures.verdict)));
        text += match about.moved_together {
            Some(true) => " Several models moved together, which points to the agent or the environment.",
            Some(false) if self.model == ALL_MODELS => " It comes mostly from one model.",
            Some(false) => " The other models did not clearly move with it.",
            None => "",
        };
        let tokens = about.weekly_tokens.map(|tokens| match tokens {
            1e6.. => format!("{:.1} million tokens", tokens / 1e6),
            _ => format!("{} tokens", whole(tokens)),
        });
        let cost = tokens.into_iter().chain(about.weekly_usd.filter(|usd| *usd >= 0.005).map(dollars)).join(" and ");
        if !cost.is_empty() {
            text += &format!(" It costs about {cost} a week.");
        }
        text
    }
}
