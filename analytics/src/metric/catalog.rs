//! The metrics that a view knows: the built-in ones, and the user's own.

use serde_json::json;

use super::Metric;
use crate::error::no_such;
use crate::slice::{self, plain_name};
use crate::{Answer, Error, QueryFile, Record, Result, View};

#[derive(Default)]
pub(crate) struct Catalog {
    metrics: Vec<Metric>,
    /// The name of each file of the user's that cannot be used, with the place and the cause.
    faults: Vec<(String, String)>,
}

impl Catalog {
    pub(crate) async fn load(view: &View) -> Result<Self> {
        let mut catalog = Self::default();
        for query in tracewheel_queries::metrics() {
            let faulty = |fault| Error::Usage(format!("{}.sql: {fault}", query.name));
            catalog.metrics.push(Metric::parse(query.name, query.sql, view).map_err(faulty)?);
        }
        for file in &view.settings.queries {
            let name = plain_name(&file.path.file_stem().unwrap_or_default().to_string_lossy());
            match view.screen(catalog.check(view, &name, file).await).await {
                Ok(metric) => catalog.metrics.push(metric),
                Err(fault) => catalog.faults.push((name, format!("{}: {fault}", file.path.display()))),
            }
        }
        Ok(catalog)
    }

    async fn check(&self, view: &View, name: &str, file: &QueryFile) -> Result<Metric, String> {
        if self.metrics.iter().any(|metric| metric.name == name) {
            return Err(format!("another metric is named `{name}`; rename the file"));
        }
        view.own_metric(name, file).await
    }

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

impl View {
    pub fn metrics(&self) -> &[Metric] {
        &self.catalog.metrics
    }

    pub async fn list_metrics(&self) -> Result<Answer> {
        let mut answer = Answer::default();
        for metric in self.metrics() {
            answer.rows.push(metric.describe(&self.columns(&metric.sql).await?)?);
        }
        answer.columns = answer.rows.iter().take(1).flat_map(Record::keys).cloned().collect();
        answer.warnings = self.catalog.faults.iter().map(|(_, fault)| fault.clone()).collect();
        Ok(answer)
    }
}
