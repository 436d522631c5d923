//! The rows of some periods in some segments, and queries on them that run side by side.

use std::any::Any;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use itertools::Itertools;

use super::history::History;
use super::observed::Observed;
use super::sums::{BY_WEEK, Sums};
use crate::aggregate::ERROR_CLASS;
use crate::metric::Metric;
use crate::portion::Portion;
use crate::slice::{Detail, is_on};
use crate::{Result, Slice, View, task};

pub(super) struct Part {
    pub(super) whole: Arc<View>,
    /// It has only the part's segments.
    pub(super) view: Arc<View>,
    /// Together they have the same segments.
    pub(super) portions: Vec<Portion>,
    pub(super) slice: Slice,
}

/// What a pass gave for each portion.
pub(super) type Passed<T> = BoxFuture<'static, Result<Vec<Arc<Vec<T>>>>>;

/// Whether a metric's sums can be read a few segments at a time. A user's own may hold a session against any other, or
/// count something that is in several.
pub(super) fn adds_up(metric: &Metric) -> bool {
    metric.is_local && (metric.file.is_none() || metric.formula.is_some())
}

impl Part {
    /// The sums of the metrics of one pass.
    pub(super) fn sums(&self, detail: Detail, metrics: &[&Metric], labels: &'static [&'static str]) -> Passed<Sums> {
        self.pass(
            detail,
            metrics,
            labels,
            String::new(),
            |sums| sums,
            |all| all.iter().map(|one| one.aggregate.bytes()).sum(),
        )
    }

    /// The same, as the detector takes them.
    pub(super) fn observed(&self, metrics: &[&Metric], history: History) -> Passed<Observed> {
        // Whoever filters on the class of error has chosen which failures to compare.
        let has_agents_own = !self.slice.filters.iter().any(|filter| is_on(filter, ERROR_CLASS));
        let observe = move |sums: Vec<Sums>| Observed::of(&sums, &history, has_agents_own);
        self.pass(Detail::Counted, metrics, &BY_WEEK, format!("{history:?}"), observe, |all| {
            all.iter().map(Observed::bytes).sum()
        })
    }

    /// `more` tells what else `then` depends on.
    fn pass<T: Any + Send + Sync>(
        &self,
        detail: Detail,
        metrics: &[&Metric],
        labels: &'static [&'static str],
        more: String,
        then: impl Fn(Vec<Sums>) -> Vec<T> + Copy + Send + Sync + 'static,
        bytes: fn(&Vec<T>) -> usize,
    ) -> Passed<T> {
        let portions = match metrics {
            _ if metrics.iter().all(|metric| adds_up(metric)) => self.portions.clone(),
            _ if metrics.iter().all(|metric| metric.is_local) => vec![Portion::whole(Arc::clone(&self.view))],
            _ => vec![Portion::whole(Arc::clone(&self.whole))],
        };
        let asked =
            Arc::new((metrics.iter().copied().cloned().collect_vec(), self.slice.clone(), labels, detail, more));
        let read = move |portion: Portion| {
            let asked = Arc::clone(&asked);
            task::apart(async move {
                let (metrics, slice, ..) = &*asked;
                let work = async {
                    Ok(then(portion.view.sums_in(detail, &metrics.iter().collect_vec(), slice, labels).await?))
                };
                portion.kept(&format!("{asked:?}"), bytes, work).await
            })
        };
        try_join_all(portions.into_iter().map(read)).boxed()
    }
}
