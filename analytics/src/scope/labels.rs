//! Which of the user's own metrics can be shown to someone who may see no paths, commands or text.
//!
//! A query can put any text into a grouping, a warning or an error, so what counts is what it reads.

use arrow::datatypes::{DataType, Field};
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use datafusion::prelude::Expr;

use super::limits::is_label;
use crate::view::read_only;
use crate::{Metric, View};

/// What a metric's query gives besides labels and numbers.
const MADE: [&str; 2] = ["subject", "warnings"];

fn is_private(field: &Field) -> bool {
    let kind = field.data_type();
    let is_figure = kind.is_numeric() || kind.is_temporal() || matches!(kind, DataType::Boolean | DataType::Null);
    !is_figure && !is_label(field.name())
}

impl View {
    /// A fault quotes the query, which is private too.
    pub(crate) async fn screen(&self, own: Result<Metric, String>) -> Result<Metric, String> {
        if !self.settings.scope.is_metrics_only {
            return own;
        }
        match own {
            Ok(metric) if matches!(self.reads_private(&metric.sql).await, Ok(false)) => Ok(metric),
            Ok(_) => Err("it reads paths, commands or text, so it needs a full token or the owner's key".to_owned()),
            Err(_) => Err("it cannot be used; a full token or the owner's key is told why".to_owned()),
        }
    }

    async fn reads_private(&self, sql: &str) -> Result<bool> {
        let frame = self.context.sql_with_options(sql, read_only()).await?;
        // `select *` brings columns along that no answer uses, and the optimiser then leaves them unread.
        let fields = frame.schema().fields().iter().zip(frame.schema().columns());
        let used = fields.filter(|(field, _)| !is_private(field) || MADE.contains(&field.name().as_str()));
        let used: Vec<Expr> = used.map(|(_, column)| Expr::Column(column)).collect();

        let mut is_found = false;
        frame.select(used)?.into_optimized_plan()?.apply_with_subqueries(|step| {
            if let LogicalPlan::TableScan(scan) = step {
                is_found |= scan.projected_schema.fields().iter().any(|field| is_private(field));
            }
            Ok(TreeNodeRecursion::Continue)
        })?;
        Ok(is_found)
    }
}
