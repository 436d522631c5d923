//! The observations of one period, by series and model.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::block::Block;

pub(crate) struct Period {
    pub(crate) number: u32,
    /// For each series, the rows of each model, and under `None` those of all.
    pub(super) series: Vec<BTreeMap<Option<u32>, Vec<Block>>>,
}

impl Period {
    pub(crate) fn new(number: u32, series: Vec<Vec<Block>>) -> Self {
        let by_model = |blocks: Vec<Block>| {
            let mut lines: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for block in blocks.into_iter().filter(|block| block.outline.rows > 0) {
                block.by_model().for_each(|(model, own)| lines.entry(Some(model)).or_default().push(own));
                lines.entry(None).or_default().push(block);
            }
            lines
        };
        Self { number, series: series.into_par_iter().map(by_model).collect() }
    }

    pub(crate) fn rows(&self, series: usize) -> &[Block] {
        self.series[series].get(&None).map_or(&[], Vec::as_slice)
    }
}
