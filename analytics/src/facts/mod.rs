//! Sequence logic, run once over each batch of whole sessions so that no question has to sort calls.

mod slot;

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::compute::cast;
use arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::execution::SessionState;
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::execution_plan::reset_plan_states;
use datafusion::physical_plan::{ExecutionPlan, collect};
use datafusion::prelude::{SessionConfig, SessionContext};
use itertools::Itertools;
use tokio::sync::Mutex;
use tracewheel_store::tables;
use xxhash_rust::xxh3::xxh3_64;

use self::slot::Slot;
use crate::aggregate::{ROLLUPS, input_band};
use crate::{Result, Thresholds};

/// A table in memory.
#[derive(Clone, Debug)]
pub struct TableRows {
    pub name: &'static str,
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
}

/// The steps of `queries/facts`, under one set of thresholds. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    steps: Vec<(&'static str, String)>,
    /// Planning costs as much as running a large batch, so it is done once, over tables that are refilled.
    planned: Arc<Mutex<Option<Plans<Physical>>>>,
}

type Physical = Arc<dyn ExecutionPlan>;

#[derive(Debug)]
struct Plans<P> {
    state: SessionState,
    inputs: Vec<Arc<Slot>>,
    /// Each step's plan, and the table that it fills.
    steps: Vec<(P, Arc<Slot>)>,
}

impl Facts {
    pub fn new(thresholds: &Thresholds) -> Self {
        let band = input_band();
        let fill = |sql: &str| thresholds.fill(sql).replace("$input_band", &band);
        let steps = tracewheel_queries::facts().into_iter().map(|step| (step.name, fill(step.sql)));
        let steps = steps.chain(ROLLUPS.iter().map(|rollup| (rollup.name, rollup.sql(thresholds))));
        Self { steps: steps.collect(), planned: Arc::default() }
    }

    /// Differs whenever the same base tables could give other facts.
    pub fn rules_hash(&self) -> u64 {
        let lines = self.steps.iter().flat_map(|(_, sql)| sql.lines());
        xxh3_64(lines.map(str::trim).filter(|line| !line.starts_with("--")).join("\n").as_bytes())
    }

    /// The stored facts of some whole sessions. Base tables that are not given are empty.
    pub async fn derive(&self, base: &[TableRows]) -> Result<Vec<TableRows>> {
        let mut planned = self.planned.lock().await;
        let plans = match planned.take() {
            Some(plans) => plans,
            None => self.plan().await?.optimized().await?,
        };
        let stored = plans.run(base).await?;
        *planned = Some(plans);
        Ok(stored)
    }

    /// The stored facts' names and schemas.
    pub async fn tables(&self) -> Result<Vec<(&'static str, SchemaRef)>> {
        let outputs = self.plan().await?.steps.into_iter().map(|(_, output)| (output.name, output.schema.clone()));
        Ok(outputs.filter(|(name, _)| is_stored(name)).collect())
    }

    async fn plan(&self) -> Result<Plans<LogicalPlan>> {
        // A batch is small, and the other cores are parsing the next one. Dynamic filters would outlive a run.
        let config = config()
            .with_target_partitions(1)
            .set_bool("datafusion.optimizer.enable_dynamic_filter_pushdown", false)
            .set_usize("datafusion.optimizer.max_passes", 1);
        let context = SessionContext::new_with_config(config);
        let inputs = tables::public().into_iter().map(|table| Slot::register(&context, table.name, table.schema));
        let inputs = inputs.try_collect()?;
        let mut steps = Vec::new();
        for (name, sql) in &self.steps {
            let frame = context.sql(sql).await?;
            let fields =
                frame.schema().fields().iter().map(|field| Field::new(field.name(), field.data_type().clone(), true));
            let output = Slot::register(&context, name, Arc::new(Schema::new(fields.collect_vec())))?;
            steps.push((frame.into_unoptimized_plan(), output));
        }
        Ok(Plans { state: context.state(), inputs, steps })
    }
}

impl Plans<LogicalPlan> {
    /// No table has statistics, so each join holds its left side in memory, as the SQL is written.
    async fn optimized(self) -> Result<Plans<Physical>> {
        let mut steps = Vec::new();
        for (plan, output) in self.steps {
            steps.push((self.state.create_physical_plan(&plan).await?, output));
        }
        Ok(Plans { state: self.state, inputs: self.inputs, steps })
    }
}

impl Plans<Physical> {
    /// Leaves every table empty again.
    async fn run(&self, base: &[TableRows]) -> Result<Vec<TableRows>> {
        for table in &self.inputs {
            let given = base.iter().find(|given| given.name == table.name);
            table.refill(given.map(|given| given.batches.clone()).unwrap_or_default());
        }
        let task = self.state.task_ctx();
        for (plan, output) in &self.steps {
            let batches = collect(reset_plan_states(Arc::clone(plan))?, Arc::clone(&task)).await?;
            output.refill(batches.iter().map(|batch| conform(batch, &output.schema)).try_collect()?);
        }
        self.inputs.iter().for_each(|table| drop(table.refill(Vec::new())));
        let outputs = self.steps.iter().map(|(_, output)| TableRows {
            name: output.name,
            schema: output.schema.clone(),
            batches: output.refill(Vec::new()),
        });
        Ok(outputs.filter(|table| is_stored(table.name)).collect())
    }
}

/// The ending of the stored tables that only spare questions from reading every call.
pub(crate) const SUMS: &str = "_sums";

fn is_stored(name: &str) -> bool {
    name.ends_with("_facts") || name.ends_with(SUMS)
}

pub(crate) fn stored_names() -> impl Iterator<Item = &'static str> {
    let steps = tracewheel_queries::facts().into_iter().map(|step| step.name);
    steps.chain(ROLLUPS.iter().map(|rollup| rollup.name)).filter(|name| is_stored(name))
}

/// Text is of one type everywhere, as it is in the store.
pub(crate) fn config() -> SessionConfig {
    SessionConfig::new()
        .set_bool("datafusion.sql_parser.map_string_types_to_utf8view", false)
        // DataFusion 55's two planners disagree on whether `x is not true` can be null, and this check then fails.
        .set_bool("datafusion.execution.skip_physical_aggregate_schema_check", true)
}

/// The optimiser can change a column's type from the one that was planned.
fn conform(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let columns = batch.columns().iter().zip(schema.fields()).map(|(column, field)| cast(column, field.data_type()));
    Ok(RecordBatch::try_new(schema.clone(), columns.try_collect()?)?)
}
