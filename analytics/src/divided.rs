//! Answers a question from some segments at a time, where its answer adds up over sets of whole sessions.
//!
//! So a question about a week reads only that week's segments, a commit costs it only the small ones, and one about
//! all history need not hold every session in memory.

use std::any::Any;
use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use tracewheel_store::tables::Session;
use tracewheel_store::{Row, Segment};

use crate::portion::Portion;
use crate::slice::{Dimension, Selection};
use crate::{Result, View, task};

/// A piece ends with the segment that gives it so many sessions.
const SESSIONS_AT_ONCE: u32 = 60_000;

/// What a question finds in some whole sessions.
pub(crate) trait Total: Any + Clone + Default + Send + Sync {
    /// With what it found in other sessions.
    fn plus(self, other: Self) -> Self;

    /// About what it takes in memory.
    fn bytes(&self) -> usize;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Division {
    /// For what does not add up.
    Whole,
    Portions,
    /// Each portion a piece at a time, for a query whose memory grows with its sessions. It should not join a table
    /// that is outside the segments, which each piece would read whole.
    Pieces,
}

/// The segments that a question reads.
pub(crate) struct Divided {
    /// It has them all, and may have no metrics.
    pub(crate) view: Arc<View>,
    portions: Vec<Portion>,
    division: Division,
}

impl View {
    /// The segments that can have a selection's rows, for a query that keeps within a session group.
    pub(crate) fn divided(&self, selection: &Selection<'_>, by: &[Dimension], division: Division) -> Result<Divided> {
        let view = selection.narrowed(by)?.unwrap_or_else(|| self.clone());
        Divided::new(view, if selection.looks_further(by) { Division::Whole } else { division })
    }
}

impl Divided {
    pub(crate) fn new(view: View, division: Division) -> Result<Self> {
        let division = if view.can_be_narrowed() { division } else { Division::Whole };
        let view = Arc::new(view);
        let portions =
            if division == Division::Whole { vec![Portion::whole(Arc::clone(&view))] } else { view.portions()? };
        Ok(Self { view, portions, division })
    }

    /// `question` must hold all that `work` depends on, beside its view.
    pub(crate) async fn total<T: Total>(
        &self,
        question: &str,
        work: impl Fn(Arc<View>) -> BoxFuture<'static, Result<T>> + Send + Sync + 'static,
    ) -> Result<T> {
        let (work, mut totals) = (Arc::new(work), Vec::new());
        for portion in &self.portions {
            let read = async {
                let pieces = self.pieces(&portion.view);
                if pieces.len() <= 1 {
                    return work(Arc::clone(&portion.view)).await;
                }
                let mut tasks = Vec::new();
                for piece in pieces {
                    let (view, work) = (Arc::clone(&portion.view), Arc::clone(&work));
                    tasks.push(task::apart(async move { work(Arc::new(view.for_sums(piece)?)).await }).boxed());
                }
                Ok(sum(stream::iter(tasks).buffered(task::AT_ONCE).try_collect().await?))
            };
            totals.push(Arc::unwrap_or_clone(portion.kept(question, T::bytes, read).await?));
        }
        Ok(sum(totals))
    }

    /// There are none unless it is read in pieces.
    fn pieces(&self, view: &View) -> Vec<Vec<Segment>> {
        if self.division != Division::Pieces {
            return Vec::new();
        }
        let (most, mut sessions) = (u64::from(view.settings.sessions_at_once.unwrap_or(SESSIONS_AT_ONCE)), 0);
        let fills_one = |segment: &Segment| {
            sessions += segment.files_of(Session::TABLE).map(|file| file.rows).sum::<u64>();
            let is_full = sessions >= most;
            if is_full {
                sessions = 0;
            }
            is_full
        };
        view.snapshot.manifest.segments.split_inclusive(fills_one).map(<[Segment]>::to_vec).collect()
    }
}

fn sum<T: Total>(totals: Vec<T>) -> T {
    totals.into_iter().reduce(T::plus).unwrap_or_default()
}
