//! The rows of some periods, and queries on them that run side by side.

use std::sync::Arc;

use datafusion::common::runtime::SpawnedTask;
use datafusion::error::DataFusionError;
use futures::FutureExt;
use futures::future::BoxFuture;
use itertools::Itertools;

use super::sums::Sums;
use crate::metric::Metric;
use crate::{Result, Slice, View};

pub(super) struct Part {
    pub(super) whole: Arc<View>,
    /// It may lack the sessions that lie wholly outside the periods.
    pub(super) view: Arc<View>,
    pub(super) slice: Slice,
}

impl Part {
    pub(super) fn with(&self, slice: Slice) -> Self {
        Self { whole: Arc::clone(&self.whole), view: Arc::clone(&self.view), slice }
    }

    /// The sums of the metrics of one pass. Once it is polled it runs as a task of its own, since one query
    /// leaves the other cores idle while it is planned and while its rows are sorted.
    pub(super) fn sums(&self, metrics: &[&Metric], labels: &[&str]) -> BoxFuture<'static, Result<Vec<Sums>>> {
        // A user's own metric may hold a session against any other, and then it sees them all.
        let view = Arc::clone(if metrics.iter().all(|metric| metric.is_local) { &self.view } else { &self.whole });
        let (metrics, slice) = (metrics.iter().copied().cloned().collect_vec(), self.slice.clone());
        let labels = labels.iter().map(ToString::to_string).collect_vec();
        let read = async move {
            let (metrics, labels) = (metrics.iter().collect_vec(), labels.iter().map(String::as_str).collect_vec());
            view.sums_of(&metrics, &slice, &labels).await
        };
        let stopped = |error| DataFusionError::ExecutionJoin(Box::new(error));
        async move { SpawnedTask::spawn(read).join_unwind().await.map_err(stopped)? }.boxed()
    }
}
