//! The JSON API, the OTLP transports and the web pages. Every route asks the engine; none computes a number.

mod access;
mod api;
mod error;
mod log;
mod otlp;
mod pages;
mod prometheus;
mod push;
mod queries;

use std::io;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;

use axum::Router;
use axum::http::Method;
use axum::routing::get;
use tokio::net::TcpListener;
use tracewheel_engine::{Engine, Opening, Receiver};

use access::{Gate, Need, Needs};
pub use api::{Question, Questions};
use queries::{Queries, Threads};

/// A bound address, on which nothing is answered yet.
pub struct Server {
    listener: TcpListener,
    gate: Arc<Gate>,
    threads: Threads,
}

impl Server {
    /// An address beyond loopback is taken only if the store has a token, since the API shows source code.
    pub async fn bind(address: &str, engine: Arc<Engine>, queries_at_once: NonZeroUsize) -> io::Result<Self> {
        let failed =
            |kind, cause: &dyn std::fmt::Display| io::Error::new(kind, format!("cannot listen on {address}: {cause}"));
        let found = tokio::net::lookup_host(address).await.map_err(|error| failed(error.kind(), &error))?;
        let found: Vec<SocketAddr> = found.collect();
        let has_tokens = engine.keys().await.map_err(io::Error::other)?.has_tokens();
        if !has_tokens && !found.iter().all(|address| address.ip().is_loopback()) {
            return Err(failed(
                io::ErrorKind::InvalidInput,
                &"a store without tokens is served on loopback only; make one with `tracewheel tokens create`",
            ));
        }
        let listener = TcpListener::bind(&*found).await.map_err(|error| failed(error.kind(), &error))?;

        let at_root = [("/healthz", Need::Nothing), ("/access", Need::Nothing), ("/metrics", Need::Read)];
        let at_root = at_root.map(|(route, need)| (Method::GET, route.to_owned(), need));
        let needs = Needs(api::needs().chain(at_root).collect());
        let (queries, threads) = Queries::start(queries_at_once)?;
        let opening = engine.open_to_requests().await.map_err(io::Error::other)?;
        let demands_token = (has_tokens || opening.demands_token).into();
        let gate = Gate { engine, queries, needs, opening, demands_token };
        Ok(Self { listener, gate: Arc::new(gate), threads })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    pub fn opening(&self) -> &Opening {
        &self.gate.opening
    }

    /// Runs other work that queries on the queries' threads, for as long as the server runs.
    pub fn beside_queries(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.gate.queries.runtime.spawn(work);
    }

    /// Serves until `stop` completes, and then finishes the requests and commits under way.
    pub async fn run(self, receiver: Arc<Receiver>, stop: impl Future<Output = ()> + Send + 'static) -> io::Result<()> {
        let routes = Router::new()
            .route("/healthz", get(async || "ok\n"))
            .route("/access", get(access::describe))
            .route("/metrics", prometheus::route())
            .nest(api::ROOT, api::routes())
            .merge(otlp::routes(Arc::clone(&receiver)))
            .merge(push::routes(Arc::clone(&receiver)))
            .fallback(get(pages::page))
            .layer(axum::middleware::from_fn_with_state(self.gate, access::admit));
        axum::serve(self.listener, routes).with_graceful_shutdown(stop).await?;
        receiver.drain().await;
        drop(self.threads);
        Ok(())
    }
}
