//! Lists a view's metrics.

use std::sync::Arc;

use super::Metric;
use crate::{Answer, Record, Result, View, kept};

impl View {
    pub fn metrics(&self) -> &[Metric] {
        &self.catalog.metrics
    }

    pub async fn list_metrics(&self) -> Result<Answer> {
        // Finding the groupings takes planning every query, and no commit changes them.
        let (question, mut answer) = (format!("{:?}", self.metrics()), Answer::default());
        let key = kept::key::<Vec<Record>>(0, &question);
        if let Some(rows) = self.settings.kept.get::<Vec<Record>>(key) {
            answer.rows = rows.to_vec();
        } else {
            for metric in self.metrics() {
                answer.rows.push(metric.describe(&self.columns(&metric.sql).await?)?);
            }
            self.settings.kept.put(key, 2 * question.len(), Arc::new(answer.rows.clone()));
        }
        answer.columns = answer.rows.iter().take(1).flat_map(Record::keys).cloned().collect();
        answer.warnings = self.catalog.faults.iter().map(|(_, fault)| fault.clone()).collect();
        Ok(answer)
    }
}
