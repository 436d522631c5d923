//! One query on the cluster, from sending it to its last row or its cancellation.

use std::sync::Arc;
use std::time::Duration;

use arrow::array::{RecordBatch, RecordBatchOptions};
use arrow::compute::cast;
use arrow::datatypes::{Schema, SchemaRef};
use ballista::prelude::SessionConfigExt;
use ballista_core::config as keys;
use ballista_core::execution_plans::DistributedQueryExec;
use ballista_core::serde::BallistaCodec;
use datafusion::common::{DataFusionError, Result, not_impl_datafusion_err};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use datafusion::prelude::SessionConfig;
use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use tokio::sync::mpsc;

use super::limits::{MESSAGE_BYTES, STACK_BYTES};
use super::scheduler::Scheduler;

const RESENDS: usize = 2;
const CANCELLED: &str = "failed: Cancelled";
const CANCEL_EVERY: Duration = Duration::from_millis(500);
const CANCEL_TIME: Duration = Duration::from_secs(60);

/// Infers a job's wire format from the codec's, since Ballista does not export that type.
type InFormatOf<Format> = (DistributedQueryExec<Format>, BallistaCodec<Format>);

#[derive(Clone, Debug)]
pub(super) struct Job {
    pub(super) scheduler: Scheduler,
    pub(super) plan: LogicalPlan,
    pub(super) schema: SchemaRef,
    pub(super) config: SessionConfig,
    pub(super) session_id: String,
}

impl PartitionStream for Job {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let (sender, mut receiver) = mpsc::channel(1);
        // A task outlives the stream, so it can cancel the job. Only its own result says that the rows were all there.
        let task = tokio::spawn(self.clone().run(sender));
        let end = stream::once(task).filter_map(|ended| async {
            ended.unwrap_or_else(|error| Err(DataFusionError::ExecutionJoin(Box::new(error)))).err().map(Err)
        });
        let batches = stream::poll_fn(move |context| receiver.poll_recv(context)).map(Ok);
        Box::pin(RecordBatchStreamAdapter::new(Arc::clone(&self.schema), batches.chain(end)))
    }
}

impl Job {
    /// The scheduler cancels every running job when it loses an executor. A job has no rows until it has ended.
    async fn run(self, reader: mpsc::Sender<RecordBatch>) -> Result<()> {
        for _ in 0..RESENDS {
            match self.clone().send(&reader).await {
                Err(error) if error.message().ends_with(CANCELLED) => {}
                ended => return ended,
            }
        }
        self.send(&reader).await
    }

    async fn send(self, reader: &mpsc::Sender<RecordBatch>) -> Result<()> {
        let Self { scheduler, plan, schema, config, session_id } = self;
        let config = for_job(config, scheduler.executors().await?);
        let job = DistributedQueryExec::new(scheduler.url(), config.ballista_config(), plan, session_id);
        let (job, _): InFormatOf<_> = (job, BallistaCodec::default());
        let mut batches = encode(&job, config)?;

        let forward = async {
            while let Some(batch) = batches.try_next().await.map_err(|error| explain(&scheduler, &error))? {
                if reader.send(conform(&batch, &schema)?).await.is_err() {
                    break;
                }
            }
            Ok(())
        };
        let stopped = tokio::select! {
            ended = forward => return ended,
            () = reader.closed() => Ok(()),
            error = scheduler.lost() => Err(error),
        };
        tokio::spawn(tokio::time::timeout(CANCEL_TIME, async move {
            // The job has no id until it is accepted, and cannot be cancelled while it is planned.
            let insist = async {
                loop {
                    if let Some(id) = job.job_id() {
                        scheduler.cancel(id).await;
                    }
                    tokio::time::sleep(CANCEL_EVERY).await;
                }
            };
            tokio::select! { _ = batches.next() => {}, () = insist => {} }
        }));
        stopped
    }
}

/// These options travel with the job. They hold no credentials.
fn for_job(config: SessionConfig, executors: usize) -> SessionConfig {
    let partitions = config.target_partitions().max(2).saturating_mul(executors);
    config
        .with_target_partitions(partitions)
        // The plan is optimised already, and the scheduler is to run just that.
        .set_usize("datafusion.optimizer.max_passes", 0)
        .set_bool(keys::BALLISTA_ADAPTIVE_PLANNER_ENABLED, false)
        // Hash joins as in the embedded engine, and all partitioned: the scheduler would change a
        // broadcast join's partitioning after the steps above it had relied on it.
        .set_bool("datafusion.optimizer.prefer_hash_join", true)
        .set_usize("datafusion.optimizer.hash_join_single_partition_threshold", 0)
        .set_usize("datafusion.optimizer.hash_join_single_partition_threshold_rows", 0)
        .set_usize(keys::BALLISTA_BROADCAST_JOIN_THRESHOLD_BYTES, 0)
        // Polling learns the job's id at once, and notices a scheduler that dies.
        .set_bool(keys::BALLISTA_CLIENT_PULL, true)
        .set_usize(keys::BALLISTA_CLIENT_IO_RETRY_WAIT_TIME_MS, 500)
        .set_usize(keys::BALLISTA_CLIENT_GRPC_MAX_MESSAGE_SIZE, MESSAGE_BYTES as usize)
}

/// The stream sends the job when it is first polled.
fn encode(job: &dyn ExecutionPlan, config: SessionConfig) -> Result<SendableRecordBatchStream> {
    let context = Arc::new(TaskContext::default().with_session_config(config));
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let encoded = thread.spawn_scoped(scope, || job.execute(0, context))?.join();
        encoded.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(|error| {
            let cause = error.message();
            not_impl_datafusion_err!("this query cannot be sent to a cluster: {}", cause.lines().next().unwrap_or(""))
        })
    })
}

fn explain(scheduler: &Scheduler, error: &DataFusionError) -> DataFusionError {
    match error.message() {
        cause if cause.contains("recursion limit reached") => {
            not_impl_datafusion_err!("this query is nested too deeply for a cluster; run it without --cluster")
        }
        cause => scheduler.failure(format!("could not run it: {cause}")),
    }
}

/// The names and types that the embedded engine would give.
fn conform(batch: &RecordBatch, schema: &Schema) -> Result<RecordBatch> {
    let columns = batch.columns().iter().zip(schema.fields()).map(|(column, field)| cast(column, field.data_type()));
    let fields = schema.fields().iter().map(|field| field.as_ref().clone().with_nullable(true)).collect_vec();
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), columns.try_collect()?, &options)?)
}
