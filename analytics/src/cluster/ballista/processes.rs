//! Ballista's scheduler and executor, set up to read Tracewheel's stores.

use std::error::Error as StdError;
use std::io::Write;
use std::net::{SocketAddr, TcpListener};
use std::num::NonZeroUsize;
use std::sync::Arc;

use ballista_core::config::TaskSchedulingPolicy;
use ballista_core::serde::BallistaCodec;
use ballista_core::utils::default_session_builder;
use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use ballista_scheduler::cluster::{BallistaCluster, ClusterStateEvent};
use ballista_scheduler::config::{SchedulerConfig, TaskDistributionPolicy};
use ballista_scheduler::metrics::default_metrics_collector;
use ballista_scheduler::scheduler_process::start_grpc_service_with_listener;
use ballista_scheduler::scheduler_server::SchedulerServer;
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::prelude::SessionContext;
use futures::StreamExt;

use super::files::Stores;
use super::joins::WholeRightSide;
use super::limits::{MESSAGE_BYTES, STACK_BYTES};
use super::sizes::BySizes;
use super::tasks::WithoutMetrics;
use crate::{Cluster, Error, Result};

/// Executors ask for work. A scheduler that hands it out counts their free cores, and loses for good
/// those of the tasks that it takes back when another executor dies.
const POLICY: TaskSchedulingPolicy = TaskSchedulingPolicy::PullStaged;
/// A query waits for a dead executor until it is given up, which by default takes three minutes.
const HEARTBEAT_SECONDS: u64 = 2;
const SILENCE_SECONDS: u64 = 15;
/// How long a finished job's rows wait for its client.
const KEPT_SECONDS: u64 = 600;
/// How long the scheduler remembers it, with the name of each file that it read. Its client asks every 50 ms.
const REMEMBERED_SECONDS: u64 = 120;
/// The tasks of a cancelled job run on after its rows were deleted. What they write is deleted at this age.
const LEFT_OVER_SECONDS: u64 = 3600;

type Outcome<T = ()> = Result<T, Box<dyn StdError + Send + Sync>>;

pub(crate) async fn schedule(listen: SocketAddr, listening: fn(&Cluster)) -> Result<()> {
    run("the scheduler".to_owned(), async move || {
        let listener = bind(listen)?;
        let cluster = Cluster { host: host(listen), port: listener.local_addr()?.port() };
        let runtime = reading_stores().build_arc()?;
        let config = Arc::new(SchedulerConfig {
            external_host: cluster.host.clone(),
            bind_host: cluster.host.clone(),
            bind_port: cluster.port,
            scheduling_policy: POLICY,
            task_distribution: TaskDistributionPolicy::RoundRobin,
            executor_timeout_seconds: SILENCE_SECONDS,
            no_executors_grace_period_seconds: SILENCE_SECONDS,
            expire_dead_executor_interval_seconds: HEARTBEAT_SECONDS,
            finished_job_data_clean_up_interval_seconds: KEPT_SECONDS,
            finished_job_state_clean_up_interval_seconds: REMEMBERED_SECONDS,
            grpc_server_max_decoding_message_size: MESSAGE_BYTES,
            grpc_server_max_encoding_message_size: MESSAGE_BYTES,
            grpc_client_max_message_size: MESSAGE_BYTES,
            override_session_builder: Some(Arc::new(move |config| {
                let state = SessionStateBuilder::new_from_existing(default_session_builder(config)?);
                let state = state.with_runtime_env(Arc::clone(&runtime)).with_query_planner(Arc::new(BySizes));
                Ok(state.with_physical_optimizer_rule(Arc::new(WholeRightSide)).build())
            })),
            ..SchedulerConfig::default()
        });
        let (state, metrics) = (BallistaCluster::new_from_config(&config).await?, default_metrics_collector()?);
        let mut server =
            SchedulerServer::new(config.scheduler_endpoint(), state, BallistaCodec::default(), config, metrics);
        server.init().await?;
        // A job that is sent again depends on none of the dead executor's rows.
        let (mut events, watcher) = (server.cluster_state_events().await?, server.clone());
        tokio::spawn(async move {
            while let Some(event) = events.next().await {
                if matches!(event, ClusterStateEvent::RemovedExecutor { .. }) {
                    for job in watcher.state.task_manager.get_running_job_cache().keys() {
                        // It fails only once the scheduler has stopped.
                        let _ = watcher.cancel_job(job.clone()).await;
                    }
                }
            }
        });
        listener.set_nonblocking(true)?;
        listening(&cluster);
        Ok(start_grpc_service_with_listener(tokio::net::TcpListener::from_std(listener)?, server).await?)
    })
    .await
}

pub(crate) async fn execute(cluster: Cluster, listen: SocketAddr, cores: Option<NonZeroUsize>) -> Result<()> {
    run(format!("the executor for {cluster}"), async move || {
        // Ballista binds the port itself, but cannot choose a free one, and is silent on one that is taken.
        let port = bind(listen)?.local_addr()?.port();
        let mut folder = tempfile::Builder::new();
        // Rows on their way between tasks can hold source code.
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = folder.prefix("tracewheel-executor-").tempdir()?;
        let runtime = reading_stores().with_temp_file_path(folder.path()).build_arc()?;
        // The folder for spills must not be swept up with old jobs.
        let jobs = folder.path().join("jobs");
        std::fs::create_dir(&jobs)?;
        let config = ExecutorProcessConfig {
            bind_host: host(listen),
            external_host: Some(host(listen)),
            port,
            // It takes no orders, so nothing listens for them.
            grpc_port: port,
            task_scheduling_policy: POLICY,
            scheduler_host: cluster.host,
            scheduler_port: cluster.port,
            vcores: cores.map_or(0, NonZeroUsize::get),
            work_dir: Some(jobs.to_string_lossy().into_owned()),
            job_data_ttl_seconds: LEFT_OVER_SECONDS,
            job_data_clean_up_interval_seconds: KEPT_SECONDS,
            executor_heartbeat_interval_seconds: HEARTBEAT_SECONDS,
            grpc_max_decoding_message_size: MESSAGE_BYTES,
            grpc_max_encoding_message_size: MESSAGE_BYTES,
            // Ballista's own list lacks the functions of arrays.
            override_function_registry: Some(Arc::new((&SessionContext::new().state()).into())),
            override_execution_engine: Some(Arc::new(WithoutMetrics)),
            override_runtime_producer: Some(Arc::new(move |_| Ok(Arc::clone(&runtime)))),
            ..ExecutorProcessConfig::default()
        };
        Ok(start_executor_process(Arc::new(config)).await?)
    })
    .await
}

/// Ballista tells a client only that its job failed, and logs why.
struct BallistaErrors;

impl log::Log for BallistaErrors {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("ballista")
    }

    fn log(&self, record: &log::Record) {
        // It orders executors to drop a cancelled job's tasks, though those that ask for work take no orders.
        let message = record.args().to_string();
        if self.enabled(record.metadata()) && !message.starts_with("Fail to cancel tasks") {
            // There is nowhere else to say that this failed.
            let _ = writeln!(std::io::stderr(), "error: {message}");
        }
    }

    fn flush(&self) {}
}

/// Runs a server on threads with large stacks.
async fn run(name: String, server: impl AsyncFnOnce() -> Outcome + Send + 'static) -> Result<()> {
    if log::set_logger(&BallistaErrors).is_ok() {
        log::set_max_level(log::LevelFilter::Error);
    }
    let served = tokio::task::spawn_blocking(move || {
        tokio::runtime::Builder::new_multi_thread()
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()?
            .block_on(server())
    });
    let served = served.await.unwrap_or_else(|error| Err(error.into()));
    served.map_err(|error| Error::Cluster(format!("{name} stopped: {error}")))
}

fn reading_stores() -> RuntimeEnvBuilder {
    RuntimeEnvBuilder::new().with_object_store_registry(Arc::new(Stores::default()))
}

fn bind(address: SocketAddr) -> Outcome<TcpListener> {
    if address.ip().is_unspecified() {
        return Err("--listen is also the address that the others are told, so give this machine's own".into());
    }
    Ok(TcpListener::bind(address).map_err(|error| format!("cannot listen on {address}: {error}"))?)
}

/// As it stands before a port.
fn host(address: SocketAddr) -> String {
    if address.is_ipv6() { format!("[{}]", address.ip()) } else { address.ip().to_string() }
}
