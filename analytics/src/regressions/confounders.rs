//! What else differs between the work of two models, and whether a difference holds once that is matched too.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::arrivals::{Label, Sessions};
use super::finding::Figures;
use super::likeness::{Likeness, Pair};
use super::row::{Row, of_kind};
use super::sentence::dimension_in_words;
use super::sides::{Loaded, counted};
use crate::detector::{Comparison, LEAST_SESSIONS, Measure, Verdict};
use crate::metric::MOST_LEFT_OUT;
use crate::words::{listed, versions};

/// Something differs if this share of one side's work would have to move for the two to be alike in it.
const LEAST_DISTANCE: f64 = 0.3;
/// A value is named if it has this share of its side's work.
const LEAST_NAMED: f64 = 0.02;
pub(super) const LEFT_OUT: &str = "what the logs leave out";

#[derive(Clone, Debug, Serialize)]
pub(crate) struct AlsoChanged {
    /// `agent`, `agent_version`, `effort`, `instructions`, `tag.KEY`, `user` or `week`.
    pub(crate) dimension: String,
    /// Whether enough like work is alike in it too.
    pub(crate) is_separable: bool,
    pub(crate) sentence: String,
}

impl AlsoChanged {
    /// The dimension, as it follows "cannot be told apart from".
    pub(crate) fn name(&self) -> String {
        match &*self.dimension {
            "user" => "the people who used them".to_owned(),
            other => format!("the {}", dimension_in_words(other)),
        }
    }
}

/// Each known value's share of a side, if at least half of the side has one.
fn shares<'a>(side: &[Row<'a>], label: &Label<'a>) -> Option<BTreeMap<&'a str, f64>> {
    let mut sizes: BTreeMap<&str, f64> = BTreeMap::new();
    for (value, size) in side.iter().filter_map(|row| Some((label(row)?, row.denominator))) {
        *sizes.entry(value).or_default() += size;
    }
    let (known, all) = (sizes.values().sum::<f64>(), side.iter().map(|row| row.denominator).sum::<f64>());
    (known > 0.0 && 2.0 * known >= all).then(|| sizes.into_iter().map(|(value, size)| (value, size / known)).collect())
}

/// The share of one side that would have to move to other values for it to be like the other.
pub(super) fn distance<K: Ord>([one, other]: &[BTreeMap<K, f64>; 2]) -> f64 {
    one.iter().map(|(value, share)| (share - other.get(value).unwrap_or(&0.0)).max(0.0)).sum()
}

/// Everything that the sides of some rows could differ in, beside the model and the work.
fn labels<'a>(sides: Pair<'_, 'a>, likeness: &Likeness, sessions: &'a Sessions) -> Vec<(String, Label<'a>)> {
    let mut labels = sessions.labels(sides.into_iter().flatten());
    if !likeness.by_user && !likeness.by_case {
        labels.push(("user".to_owned(), Box::new(|row| row.user)));
    }
    labels
}

/// `work` is a metric that nearly all work has a value of.
pub(super) fn also_changed(work: &Loaded, models: [&str; 2], sessions: &Sessions) -> Vec<AlsoChanged> {
    let rows = counted(&work.sums);
    let sides = rows.each_ref().map(Vec::as_slice);
    let (likeness, mut found) = (Likeness::of(sides, &[], sessions), Vec::<AlsoChanged>::new());
    for (dimension, label) in labels(sides, &likeness, sessions) {
        let [Some(one), Some(other)] = sides.map(|side| shares(side, &label)) else { continue };
        let (both, agent_differs) = ([one, other], found.iter().any(|one| one.dimension == "agent"));
        if distance(&both) < LEAST_DISTANCE || (dimension == "agent_version" && agent_differs) {
            continue;
        }
        let observed = likeness.observe(work.metric, sides, sessions, &label);
        let (measure, matching) = (work.sums[0].measure, likeness.matching(work.sums[0].measure.scale));
        let matched = Comparison::of(measure, matching, &observed).sessions();
        let is_separable = matched.iter().all(|sessions| *sessions >= LEAST_SESSIONS);
        let mut changed = AlsoChanged { dimension, is_separable, sentence: String::new() };
        changed.sentence = sentence(&changed, models, &both);
        found.push(changed);
    }
    found
}

fn sentence(changed: &AlsoChanged, [from, to]: [&str; 2], shares: &[BTreeMap<&str, f64>; 2]) -> String {
    let [before, after] = shares.each_ref().map(|shares| {
        let common = shares.iter().filter(|(_, share)| **share >= LEAST_NAMED);
        let common = common.sorted_by(|a, b| b.1.total_cmp(a.1)).map(|(value, _)| *value);
        match &*changed.dimension {
            "agent_version" => versions(shares.keys().copied()),
            _ if shares.len() > 1 => format!("mostly {}", listed(common.take(1))),
            _ => listed(common),
        }
    });
    match &*changed.dimension {
        "user" => "The two were mostly used by different people.".to_owned(),
        "instructions" => "The two mostly worked under different instructions files.".to_owned(),
        _ => format!("T{} differs: {before} for {from}, and {after} for {to}.", &changed.name()[1..]),
    }
}

/// What a clear difference between two models may be due to instead.
pub(super) fn rival(
    loaded: &Loaded,
    figures: &Figures,
    changed: &[AlsoChanged],
    sessions: &Sessions,
) -> Option<String> {
    if !figures.is_clear() {
        return None;
    }
    if loaded.left_out().iter().any(|share| *share > MOST_LEFT_OUT) {
        return Some(LEFT_OUT.to_owned());
    }
    if changed.is_empty() {
        return None;
    }
    let all = counted(&loaded.sums);
    let likeness = Likeness::of(all.each_ref().map(Vec::as_slice), &[], sessions);
    let rows = all.each_ref().map(|side| of_kind(side, figures.kind.as_deref()));
    let sides = rows.each_ref().map(Vec::as_slice);
    let Measure { scale, is_higher_worse } = loaded.sums[0].measure;
    let measure = Measure { scale, is_higher_worse: is_higher_worse == (figures.verdict == Verdict::Regressed) };
    let labels = labels(sides, &likeness, sessions);
    for other in changed {
        let Some((_, label)) = labels.iter().find(|(name, _)| *name == other.dimension) else { continue };
        // The difference must still be likely among work that is alike in this dimension too.
        let observed = likeness.observe(loaded.metric, sides, sessions, label);
        if !Comparison::of(measure, likeness.matching(scale), &observed).is_likely_worse(0.0) {
            return Some(other.name());
        }
    }
    None
}
