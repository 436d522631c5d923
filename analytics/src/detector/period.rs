//! The observations of one period, by series and model.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::{Either, Itertools};
use rayon::prelude::*;

use super::{NO_MODEL, Observation};

/// A model with under this part of a period's rows gets a copy of its own. Its line may outlive the others by
/// many periods, and should not keep all their rows in memory.
const LEAST_SHARE: f64 = 0.15;

pub(crate) struct Period {
    pub(super) number: u32,
    /// For each series, the rows of each model, and under `None` those of all.
    pub(super) series: Vec<BTreeMap<Option<u32>, Rows>>,
}

/// One line's observations of one period. Most lines share those of all models, which halves a scan's memory.
#[derive(Default)]
pub(super) struct Rows {
    all: Arc<Vec<Observation>>,
    /// Which of them are its own, unless all are.
    places: Option<Vec<u32>>,
}

impl Rows {
    fn of_all(all: Vec<Observation>) -> Self {
        Self { all: Arc::new(all), places: None }
    }

    fn part(&self, mut places: Vec<u32>) -> Self {
        if (places.len() as f64) < LEAST_SHARE * self.all.len() as f64 {
            return Self::of_all(places.iter().map(|place| self.all[*place as usize]).collect());
        }
        places.shrink_to_fit();
        Self { all: Arc::clone(&self.all), places: Some(places) }
    }

    /// The rows that it shares, which are exactly its own only for the line of all models.
    pub(super) fn all(&self) -> &[Observation] {
        &self.all
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &Observation> {
        match &self.places {
            Some(places) => Either::Left(places.iter().map(|place| &self.all[*place as usize])),
            None => Either::Right(self.all.iter()),
        }
    }

    pub(super) fn sessions(&self) -> usize {
        self.iter().dedup_by(|a, b| a.is_of_same_session(b)).count()
    }
}

impl Period {
    pub(crate) fn new(number: u32, series: Vec<Vec<Observation>>) -> Self {
        let by_model = |all: Vec<Observation>| {
            let mut places: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
            for (place, row) in (0..).zip(&all).filter(|(_, row)| row.model != NO_MODEL) {
                places.entry(row.model).or_default().push(place);
            }
            let all = Rows::of_all(all);
            let mut lines: BTreeMap<_, _> =
                places.into_iter().map(|(model, own)| (Some(model), all.part(own))).collect();
            lines.extend((!all.all.is_empty()).then_some((None, all)));
            lines
        };
        Self { number, series: series.into_par_iter().map(by_model).collect() }
    }

    pub(crate) fn rows(&self, series: usize) -> &[Observation] {
        self.series[series].get(&None).map_or(&[], Rows::all)
    }
}
