//! `serve`: the server, and beside it the following of any paths and the checks for alerts.

use std::io;
use std::num::{NonZeroU16, NonZeroU32};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tracewheel_dashboards::Server;
use tracewheel_engine::{Engine, Receiver, Request};

use crate::input::stop_signal;
use crate::log::LogFormat;
use crate::print::{ingest_summary, note};
use crate::{ingest, link};

#[derive(Args)]
pub(crate) struct Serving {
    /// The memory that all running queries share
    #[arg(long, value_name = "MIB", default_value_t = Self::default().query_memory)]
    query_memory: NonZeroU32,
    /// The queries that run at once; others wait
    #[arg(long, value_name = "N", default_value_t = Self::default().max_queries)]
    max_queries: NonZeroU16,
    /// How long a shutdown waits for the requests and commits under way
    #[arg(long, value_name = "SECONDS", default_value_t = Self::default().drain_seconds)]
    drain_seconds: u32,
    /// The form of the log on standard error
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub(crate) log_format: LogFormat,
}

impl Default for Serving {
    fn default() -> Self {
        Self {
            query_memory: const { NonZeroU32::new(2048).unwrap() },
            max_queries: const { NonZeroU16::new(8).unwrap() },
            drain_seconds: 30,
            log_format: LogFormat::default(),
        }
    }
}

/// Serves on the first of the addresses that is free.
pub(crate) async fn run(engine: Engine, addresses: &[String], request: Request, serving: &Serving) -> Result<()> {
    let engine =
        Arc::new(engine.following().with_query_memory((serving.query_memory.get() as usize).saturating_mul(1 << 20)));
    let bind = async |address: &str| Server::bind(address, Arc::clone(&engine), serving.max_queries.into()).await;
    let server = first_free(addresses, bind).await?;
    let mut follower = JoinSet::<()>::new();
    if !request.paths.is_empty() {
        engine.refuse_demo().await?;
        let first = ingest::with_progress(&engine, &request).await?.answer;
        note(ingest_summary(&first));
        let (engine, request) = (Arc::clone(&engine), request.clone());
        follower.spawn(async move { ingest::follow(&engine, &request, first).await });
    }
    let deriver = Arc::clone(&engine);
    follower.spawn(async move { ingest::keep_deriving(&deriver).await });
    let watcher = Arc::clone(&engine);
    server.beside_queries(async move { watcher.keep_alerting(|failure| note(format!("warning: {failure}"))).await });
    let receiver = Receiver::new(engine, request.labels).await;

    let (signal, (stopping, stopped)) = (stop_signal()?, oneshot::channel());
    let patience = serving.drain_seconds;
    tokio::spawn(async move {
        signal.await;
        note("Stopping, once the requests under way are answered.");
        let _ = stopping.send(());
        tokio::time::sleep(Duration::from_secs(patience.into())).await;
        note(format!("error: some requests were not done after {patience} seconds, and are cut off"));
        // Returning would wait for the threads that are stuck. Commits are atomic, so none is left in part.
        std::process::exit(1);
    });
    note(format!("Listening on http://{}", server.address()?));
    link::announce(server.address()?, server.opening(), serving.log_format)?;
    server.run(receiver, async { _ = stopped.await }).await?;
    follower.shutdown().await;
    Ok(())
}

/// Each address is tried by binding it, so no other program can take it between a look and its use.
pub(crate) async fn first_free<T>(addresses: &[String], bind: impl AsyncFn(&str) -> io::Result<T>) -> io::Result<T> {
    let mut taken = None;
    for address in addresses {
        match bind(address.as_str()).await {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => taken = Some(error),
            bound => return bound,
        }
    }
    Err(taken.unwrap_or_else(|| io::Error::other("there is no address to listen on")))
}
