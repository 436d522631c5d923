//! Finds the faults of a user's own metric file, each with its line, before anything depends on it.

use arrow::datatypes::DataType;
use datafusion::common::tree_node::TreeNode;
use datafusion::error::DataFusionError;
use datafusion::logical_expr::{Expr, LogicalPlan, Volatility};
use itertools::Itertools;

use super::{Metric, Shape};
use crate::error::no_such;
use crate::slice;
use crate::view::read_only;
use crate::{Error, QueryFile, View};

impl View {
    pub(super) async fn own_metric(&self, name: &str, file: &QueryFile) -> Result<Metric, String> {
        let mut metric = Metric::parse(name, file.text.as_ref()?, self)?;
        metric.file = Some(file.path.clone());
        let line_with = |text: &str| metric.sql.lines().position(|line| line.contains(text)).map(|index| index + 1);
        let at = |line: Option<usize>, fault: String| format!("line {}: {fault}", line.unwrap_or(metric.query_line()));
        let placed = |error: DataFusionError| at(line_of(&error), self.blame(error).to_string());

        let frame = self.context.sql_with_options(&metric.sql, read_only()).await.map_err(placed)?;
        if let Some(unknown) = frame.logical_plan().get_parameter_names().map_err(placed)?.into_iter().min() {
            return Err(at(line_with(&unknown), format!("`{unknown}` is neither a threshold nor `$timezone`")));
        }
        let fields = frame.schema().fields();
        let columns = fields.iter().map(|field| field.name().clone()).collect_vec();
        let shape = Shape::of(&columns).map_err(|fault| at(None, fault))?;
        let summed: &[&str] = match shape {
            Shape::Size => &["value"],
            _ => &["numerator", "denominator"],
        };
        for field in fields.iter().filter(|field| summed.contains(&field.name().as_str())) {
            let (name, kind) = (field.name(), field.data_type());
            if !(kind.is_numeric() || matches!(kind, DataType::Boolean | DataType::Null)) {
                return Err(at(line_with(&format!("as {name}")), format!("`{name}` must be a number or a boolean")));
            }
        }
        let groupings = || slice::available(&columns);
        if let Some(unknown) = metric.splits.iter().find(|split| groupings().all(|name| name != *split)) {
            return Err(at(line_with("splits"), no_such("grouping", unknown, groupings())));
        }
        let is_local = is_local(frame.logical_plan());
        // Types that do not fit each other show only here.
        frame.into_optimized_plan().map_err(placed)?;
        // The table's own columns can make the rows another shape than the query's figures suggest.
        let formula = metric.formula.take().filter(|formula| formula.shape() == shape);
        Ok(Metric { is_local, formula, ..metric })
    }

    /// Names the user's file in an error that only the data brings out, such as a division by zero.
    pub(super) fn blame_file(&self, metric: &Metric, error: Error) -> Error {
        match (&metric.file, error) {
            (Some(file), Error::Query(error)) => match self.blame(error) {
                Error::Usage(fault) => {
                    Error::Usage(format!("{}: line {}: {fault}", file.display(), metric.query_line()))
                }
                other => other,
            },
            (_, error) => error,
        }
    }
}

impl Metric {
    /// Where the query begins, which stands for a fault that has no line of its own.
    pub(super) fn query_line(&self) -> usize {
        1 + self.sql.lines().map(str::trim).take_while(|line| line.starts_with("--") || line.is_empty()).count()
    }
}

/// Whether a plan only picks rows of one facts table, keeps their time, and works out each row from itself alone.
fn is_local(plan: &LogicalPlan) -> bool {
    let looks_further = |part: &Expr| {
        Ok(match part {
            Expr::ScalarFunction(call) => call.func.signature().volatility != Volatility::Immutable,
            Expr::Alias(alias) => alias.name == "started_at",
            other => matches!(
                other,
                Expr::ScalarSubquery(_) | Expr::InSubquery(_) | Expr::Exists(_) | Expr::SetComparison(_)
            ),
        })
    };
    let is_local_step = match plan {
        LogicalPlan::TableScan(scan) => scan.table_name.table().ends_with("_facts"),
        other => matches!(other, LogicalPlan::Projection(_) | LogicalPlan::Filter(_) | LogicalPlan::SubqueryAlias(_)),
    };
    is_local_step
        && plan.expressions().iter().all(|expression| matches!(expression.exists(looks_further), Ok(false)))
        && plan.inputs().into_iter().all(is_local)
}

/// The planner gives a span. The parser names the line only in its message.
fn line_of(error: &DataFusionError) -> Option<usize> {
    let spanned = error.diagnostic().and_then(|diagnostic| diagnostic.span).map(|span| span.start.line as usize);
    spanned.or_else(|| error.to_string().rsplit_once("Line: ")?.1.split(',').next()?.parse().ok())
}
