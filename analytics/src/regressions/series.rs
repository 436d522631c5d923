//! A store's sessions as the detector's input, for a simulation that deals them to weeks of its own.

use foldhash::HashMap;
use itertools::Itertools;

use super::questions::Questions;
use super::row::{Numbering, Row, kinds, number, of_kind};
use super::sums::with_work;
use crate::detector::{NO_MODEL, Observation, Series};
use crate::{Result, Slice, View};

impl View {
    /// Every series that a scan tests, the failure rate first. All sessions are in period 0, and each has the
    /// same number in every series.
    pub async fn series(&self) -> Result<Vec<Series>> {
        let mut all = Vec::new();
        for metric in self.tested_metrics() {
            all.push((metric, self.sums(metric, &Slice::default(), &with_work(metric, &[])).await?));
        }
        let (mut numbering, mut models, mut series) = (Numbering::default(), HashMap::default(), Vec::new());
        for (metric, sums) in &all {
            let rows = sums.rows().into_iter().filter(Row::is_counted).collect_vec();
            for kind in kinds(&rows) {
                let mut observations = Vec::new();
                for row in of_kind(&rows, kind) {
                    let model = row.model.map_or(NO_MODEL, |name| number(&mut models, name));
                    observations.push(Observation { model, ..numbering.observe(&row, row.work(metric), None) });
                }
                let question = Questions::Weekly.weight(&metric.name, kind);
                series.push(Series { measure: sums.measure, question, observations, accepted: Vec::new() });
            }
        }
        Ok(series)
    }
}
