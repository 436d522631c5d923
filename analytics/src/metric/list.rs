//! Lists a view's metrics.

use super::Metric;
use crate::{Answer, Record, Result, View};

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
