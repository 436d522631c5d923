//! Running the questions' SQL on Apache Ballista.
//!
//! A query is planned and optimised here, as it is without a cluster. Only running it moves.

// With this, one run of Clippy with all features reads both backends.
#[cfg(all(clippy, feature = "cluster"))]
#[allow(dead_code)]
mod absent;
mod address;
#[cfg_attr(feature = "cluster", path = "ballista/mod.rs")]
#[cfg_attr(not(feature = "cluster"), path = "absent.rs")]
mod backend;

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::Once;

use datafusion::prelude::SessionContext;
use tracewheel_store::Store;

pub use address::Cluster;

use crate::{Result, Settings};

impl Cluster {
    /// Runs a scheduler until the process ends. `listening` is told its address.
    pub async fn schedule(listen: SocketAddr, listening: fn(&Self)) -> Result<()> {
        backend::schedule(listen, listening).await
    }

    /// Runs an executor of this cluster until it is told to stop.
    pub async fn execute(self, listen: SocketAddr, cores: Option<NonZeroUsize>) -> Result<()> {
        backend::execute(self, listen, cores).await
    }
}

/// A context whose queries run on the cluster, if there is one.
pub(crate) fn attach(context: SessionContext, settings: &Settings, store: &Store) -> Result<SessionContext> {
    static TOLD: Once = Once::new();
    match &settings.cluster {
        // Its tables hide rows by code that only this process has.
        Some(_) if settings.scope.is_limited() => {
            TOLD.call_once(|| tracing::warn!("tokens limited to projects are answered here, not on the cluster"));
            Ok(context)
        }
        Some(cluster) => backend::attach(&context, cluster, store),
        None => Ok(context),
    }
}
