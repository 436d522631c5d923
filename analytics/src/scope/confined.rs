//! Tables that hold only some projects' sessions.
//!
//! A SQL view would not do. The optimiser moves a user's expression below the view's own filter, where
//! a failing cast quotes another project's text, and `explain analyze` counts the rows that were hidden.
//! So the rows are chosen inside a stream, which the optimiser cannot see into.

use std::collections::HashSet;
use std::sync::Arc;

use arrow::array::{AsArray, BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::SchemaRef;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::internal_datafusion_err;
use datafusion::datasource::{MemTable, TableType, provider_as_source};
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, SessionState, TaskContext};
use datafusion::functions::string::expr_fn::lower;
use datafusion::logical_expr::expr_rewriter::unnormalize_col;
use datafusion::logical_expr::{BinaryExpr, LogicalPlan, LogicalPlanBuilder, Operator, TableProviderFilterPushDown};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use datafusion::physical_plan::{ExecutionPlan, execute_stream};
use datafusion::prelude::{DataFrame, Expr, col, lit};
use futures::{TryFutureExt, TryStreamExt, future};
use itertools::Itertools;
use tokio::sync::OnceCell;
use tracewheel_store::tables::ROOT_COLUMN;

use super::Scope;

/// What every stored table of a view passes through.
#[derive(Debug)]
pub(crate) struct Confinement {
    scope: Scope,
    /// The sessions of all projects.
    sessions: Arc<dyn TableProvider>,
    roots: OnceCell<Arc<HashSet<String>>>,
}

impl Confinement {
    pub(crate) fn new(scope: &Scope, sessions: Arc<dyn TableProvider>) -> Arc<Self> {
        Arc::new(Self { scope: scope.clone(), sessions, roots: OnceCell::new() })
    }

    /// A table as the scope may see it. One whose rows belong to no session is empty for a limited one.
    pub(crate) fn of(self: &Arc<Self>, whole: Arc<dyn TableProvider>) -> Result<Arc<dyn TableProvider>> {
        Ok(match whole.schema().index_of(ROOT_COLUMN) {
            _ if !self.scope.is_limited() => whole,
            Ok(root) => Arc::new(Confined { whole, root, confinement: Arc::clone(self) }),
            Err(_) => Arc::new(MemTable::try_new(whole.schema(), vec![Vec::new()])?),
        })
    }

    /// The root sessions of the scope's projects. They are read once.
    async fn roots(&self, state: &SessionState) -> Result<Arc<HashSet<String>>> {
        let read = || async {
            let allowed = self.scope.projects.iter().map(|project| lit(project.to_lowercase()));
            let is_allowed = lower(col("project")).in_list(allowed.collect(), false);
            let plan = scan(&self.sessions)?.filter(is_allowed)?.project([col(ROOT_COLUMN)])?.build()?;
            let batches = DataFrame::new(state.clone(), plan).collect().await?;
            let roots = batches.iter().flat_map(|batch| batch.column(0).as_string::<i32>()).flatten();
            Ok(Arc::new(roots.map(str::to_owned).collect()))
        };
        self.roots.get_or_try_init(read).await.cloned()
    }
}

fn scan(table: &Arc<dyn TableProvider>) -> Result<LogicalPlanBuilder> {
    LogicalPlanBuilder::scan("whole", provider_as_source(Arc::clone(table)), None)
}

#[derive(Debug)]
struct Confined {
    whole: Arc<dyn TableProvider>,
    /// The place of the root session among the columns.
    root: usize,
    confinement: Arc<Confinement>,
}

/// Whether a filter can run on hidden rows, to skip files by their statistics: it must be unable to fail.
fn is_harmless(filter: &Expr) -> bool {
    use Operator::{Eq, Gt, GtEq, Lt, LtEq};
    matches!(filter, Expr::BinaryExpr(BinaryExpr { left, op: Eq | Lt | LtEq | Gt | GtEq, right })
        if matches!((&**left, &**right), (Expr::Column(_), Expr::Literal(..))))
}

#[async_trait]
impl TableProvider for Confined {
    fn schema(&self) -> SchemaRef {
        self.whole.schema()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(&self, filters: &[&Expr]) -> Result<Vec<TableProviderFilterPushDown>> {
        use TableProviderFilterPushDown::{Inexact, Unsupported};
        Ok(filters.iter().map(|filter| if is_harmless(filter) { Inexact } else { Unsupported }).collect())
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        _: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let all = self.schema();
        let wanted = projection.cloned().unwrap_or_else(|| (0..all.fields().len()).collect());
        let mut plan = scan(&self.whole)?;
        for filter in filters.iter().filter(|filter| is_harmless(filter)) {
            plan = plan.filter(unnormalize_col(filter.clone()))?;
        }
        let columns = plan.schema().columns();
        let column = |index: usize| Expr::Column(columns[index].clone());
        let read = wanted.iter().map(|index| column(*index)).chain([column(self.root).alias("confining_root")]);

        let state = state.as_any().downcast_ref::<SessionState>();
        let state = state.ok_or_else(|| internal_datafusion_err!("the session has no state"))?;
        let rows = Rows {
            state: Arc::new(state.clone()),
            plan: plan.project(read)?.build()?,
            schema: Arc::new(all.project(&wanted)?),
            roots: self.confinement.roots(state).await?,
        };
        Ok(Arc::new(StreamingTableExec::try_new(rows.schema.clone(), vec![Arc::new(rows)], None, [], false, None)?))
    }
}

#[derive(Clone, Debug)]
struct Rows {
    state: Arc<SessionState>,
    /// It gives the columns of `schema`, and then the root session.
    plan: LogicalPlan,
    schema: SchemaRef,
    roots: Arc<HashSet<String>>,
}

impl PartitionStream for Rows {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// It plans anew each time: a recursive query reads a table again, and a physical plan runs once.
    fn execute(&self, context: Arc<TaskContext>) -> SendableRecordBatchStream {
        let Self { state, plan, schema, roots } = self.clone();
        let whole = async move { execute_stream(state.create_physical_plan(&plan).await?, context) };
        let allowed = whole.try_flatten_stream().and_then(move |batch| future::ready(keep(&batch, &roots)));
        Box::pin(RecordBatchStreamAdapter::new(schema, allowed))
    }
}

fn keep(batch: &RecordBatch, roots: &HashSet<String>) -> Result<RecordBatch> {
    let last = batch.num_columns() - 1;
    let is_allowed = BooleanArray::from_unary(batch.column(last).as_string::<i32>(), |root| roots.contains(root));
    Ok(filter_record_batch(batch, &is_allowed)?.project(&(0..last).collect_vec())?)
}
