//! The metrics that a view knows: the built-in ones, and the user's own.

use serde_json::json;

use super::Metric;
use crate::error::no_such;
use crate::slice::{self, plain_name};
use crate::{Error, Record, Result};

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    pub(super) metrics: Vec<Metric>,
    /// The name of each file of the user's that cannot be used, with the place and the cause.
    pub(super) faults: Vec<(String, String)>,
}

impl Catalog {
    pub(crate) fn find(&self, name: &str) -> Result<&Metric> {
        let plain = plain_name(name);
        self.metrics.iter().find(|metric| metric.name == plain).ok_or_else(|| {
            match self.faults.iter().find(|(faulty, _)| *faulty == plain) {
                Some((_, fault)) => Error::Usage(fault.clone()),
                None => Error::NoMetric(no_such("metric", name, self.metrics.iter().map(|metric| &metric.name))),
            }
        })
    }
}

impl Metric {
    /// Its header, and the groupings that rows with these columns allow.
    pub(super) fn describe(&self, columns: &[String]) -> Result<Record> {
        let mut described: Record = serde_json::from_value(json!(self))?;
        described.insert("groupings".to_owned(), slice::available(columns).collect());
        Ok(described)
    }
}
