//! Which model the others are held against. The scan, `ratios` and the report all ask here.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{RangeBounds, RangeInclusive};

use itertools::Itertools;

use crate::detector::BASELINE_PERIODS;
use crate::slice::{self, Selection, key_of};
use crate::{Record, Result, Slice, View, Week};

/// The turns of each model, by week.
#[derive(Clone, Debug, Default)]
pub(crate) struct ModelUse {
    weeks: BTreeMap<Week, BTreeMap<String, u64>>,
    /// The turns whose logs name no model.
    pub(crate) unnamed: BTreeMap<Week, u64>,
}

/// A week, a model unless the logs name none, and the number of turns.
pub(super) type Turns = (Week, Option<String>, u64);

impl View {
    /// Filters that turns cannot have, such as one on the tool, are passed over.
    pub(crate) async fn model_use(&self, slice: &Slice) -> Result<ModelUse> {
        const TURNS: &str = "select * from turn_facts";
        let all = Selection::new(self, TURNS, &Slice::default()).await?;
        let filters = slice.filters.iter().filter(|filter| all.dimension(key_of(filter)).is_ok()).cloned().collect();
        let mut selection = Selection::new(self, TURNS, &Slice { filters, ..slice.clone() }).await?;
        let dimensions: Vec<_> = ["week", "model"].iter().map(|name| selection.dimension(name)).try_collect()?;
        let slice::Grouping { keys, names, labels } = selection.group_by(&dimensions, slice::label);
        let sql = format!(
            "select {labels} count(*) as turns from (select {keys} 1 as one {}) group by {names} one",
            selection.clauses()
        );
        let turns = |row: &Record| {
            let (week, model) = (row["label0"].as_str()?.parse().ok()?, row["label1"].as_str().map(str::to_owned));
            Some((week, model, row["turns"].as_u64().unwrap_or(0)))
        };
        Ok(self.summed(&selection, &sql, 2).await?.iter().filter_map(turns).collect())
    }

    /// The filters that do not choose a time, and the others.
    pub(crate) async fn part_by_time(&self, filters: &[String]) -> Result<(Vec<String>, Vec<String>)> {
        let all = Selection::new(self, "select * from turn_facts", &Slice::default()).await?;
        Ok(filters.iter().cloned().partition(|filter| !all.dimension(key_of(filter)).is_ok_and(|by| by.is_time())))
    }

    /// The baseline for the work of a slice, under the rule of the scan. It may have no work there.
    pub(super) async fn baseline_of(&self, slice: &Slice) -> Result<Option<String>> {
        let within = self.model_use(slice).await?;
        let Some((first, last)) = within.span() else { return Ok(None) };
        let (filters, times) = self.part_by_time(&slice.filters).await?;
        let is_from_the_start = slice.since.is_none() && times.is_empty();
        let all =
            if is_from_the_start { within } else { self.model_use(&Slice { filters, ..Slice::default() }).await? };
        Ok(all.baseline(self.settings.baseline.as_deref(), first, last).map(str::to_owned))
    }
}

impl FromIterator<Turns> for ModelUse {
    fn from_iter<I: IntoIterator<Item = Turns>>(all: I) -> Self {
        let mut found = Self::default();
        for (week, model, turns) in all {
            *match model {
                Some(model) => found.weeks.entry(week).or_default().entry(model).or_default(),
                None => found.unnamed.entry(week).or_default(),
            } += turns;
        }
        found
    }
}

impl ModelUse {
    /// Takes in the turns of other weeks.
    pub(super) fn extend(&mut self, other: Self) {
        self.weeks.extend(other.weeks);
        self.unnamed.extend(other.unnamed);
    }

    pub(super) fn during(&self, weeks: RangeInclusive<Week>) -> impl Iterator<Item = Turns> {
        let named = self.weeks.range(weeks.clone());
        let named = named.flat_map(|(week, own)| own.iter().map(|(model, turns)| (*week, Some(model.clone()), *turns)));
        named.chain(self.unnamed.range(weeks).map(|(week, turns)| (*week, None, *turns)))
    }

    /// The first and the last week with work.
    pub(crate) fn span(&self) -> Option<(Week, Week)> {
        self.weeks.keys().next().copied().zip(self.weeks.keys().next_back().copied())
    }

    /// The weeks in which a model worked.
    pub(crate) fn weeks_of<'a>(&'a self, model: &'a str) -> impl Iterator<Item = (Week, u64)> + 'a {
        self.weeks.iter().filter_map(move |(week, turns)| Some((*week, *turns.get(model)?)))
    }

    pub(crate) fn turns(&self, weeks: impl RangeBounds<Week>) -> BTreeMap<&str, u64> {
        summed(self.weeks.range(weeks).map(|(_, turns)| turns))
    }

    /// The turns of the latest four weeks with work before one.
    pub(crate) fn turns_before(&self, week: Week) -> BTreeMap<&str, u64> {
        summed(self.weeks.range(..week).rev().take(BASELINE_PERIODS).map(|(_, turns)| turns))
    }

    /// For the weeks from `first` to `last`: the `chosen` model once it has worked, or else the one with most
    /// turns in the weeks before, or failing that, in these.
    pub(crate) fn baseline(&self, chosen: Option<&str>, first: Week, last: Week) -> Option<&str> {
        let chosen = chosen.and_then(|name| self.turns(..=last).into_keys().find(|model| *model == name));
        chosen.or_else(|| most_used(self.turns_before(first))).or_else(|| most_used(self.turns(first..=last)))
    }
}

fn summed<'a>(weeks: impl Iterator<Item = &'a BTreeMap<String, u64>>) -> BTreeMap<&'a str, u64> {
    let mut sums = BTreeMap::new();
    weeks.flatten().for_each(|(model, turns)| *sums.entry(model.as_str()).or_default() += turns);
    sums
}

fn most_used(turns: BTreeMap<&str, u64>) -> Option<&str> {
    turns.into_iter().min_by_key(|(model, turns)| (Reverse(*turns), *model)).map(|(model, _)| model)
}
