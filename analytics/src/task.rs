//! Lets queries run side by side. One alone leaves the other cores idle while it is planned and its rows are sorted.

use datafusion::common::runtime::SpawnedTask;
use datafusion::error::DataFusionError;

use crate::Result;

/// How many run side by side. Each holds its rows until they are added up.
pub(crate) const AT_ONCE: usize = 3;

/// Once it is polled, the work runs as a task of its own. That stops if this is dropped.
pub(crate) async fn apart<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    SpawnedTask::spawn(work).join_unwind().await.map_err(|error| DataFusionError::ExecutionJoin(Box::new(error)))?
}
