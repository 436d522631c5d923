//! Lets a commit to a large store cost a question only the segments that it changed.
//!
//! Commits go to small segments, and a large one seldom changes. So a question whose answer can be added up from any
//! sets of whole sessions is asked of two *portions*: the large segments, whose answer is kept, and the small ones.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use tracewheel_store::tables::{Judgement, Outcome, TurnKept};
use tracewheel_store::{Row, Segment};
use xxhash_rust::xxh3::Xxh3;

use crate::{INSTRUCTION_VERSIONS, Result, View, kept};

/// Some of a view's segments. A query on it must keep within a session group, and read no table of the store's own
/// bookkeeping, such as `sources`.
#[derive(Clone)]
pub(crate) struct Portion {
    /// It may have no metrics, and knows only the values of filters that were checked before it was made.
    pub(crate) view: Arc<View>,
    /// A hash of all that its queries read, if their results are kept.
    inputs: Option<u128>,
}

impl Portion {
    /// One of which nothing is kept.
    pub(crate) fn whole(view: Arc<View>) -> Self {
        Self { view, inputs: None }
    }

    /// What `work` gives, now or on the same segments before. `question` must hold all else that it depends on,
    /// beside the settings.
    pub(crate) async fn kept<T: Any + Send + Sync>(
        &self,
        question: &str,
        bytes: fn(&T) -> usize,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        let (kept, key) = (&self.view.settings.kept, self.inputs.map(|inputs| kept::key::<T>(inputs, question)));
        if let Some(found) = key.and_then(|key| kept.get(key)) {
            return Ok(found);
        }
        let found = Arc::new(work.await?);
        if let Some(key) = key {
            kept.put(key, bytes(&found), Arc::clone(&found));
        }
        Ok(found)
    }
}

impl View {
    /// One or two, which have each segment once.
    pub(crate) fn portions(&self) -> Result<Vec<Portion>> {
        let (kept, all) = (&self.settings.kept, &self.snapshot.manifest.segments);
        let (changing, settled): (Vec<_>, Vec<_>) = all.iter().partition(|segment| kept.is_changing(segment));
        if !kept.is_worth_keeping(&settled) || !self.can_be_narrowed() {
            return Ok(vec![Portion::whole(Arc::new(self.clone()))]);
        }
        let mut hash = self.inputs_beside_segments();
        hash_files(settled.iter().copied(), &mut hash);
        let sets = [(settled, Some(hash.digest128())), (changing, None)];
        let portion = |(segments, inputs): (Vec<_>, _)| {
            Ok(Portion { view: Arc::new(self.of_segments(segments.into_iter().cloned().collect_vec())?), inputs })
        };
        sets.into_iter().filter(|(segments, _)| !segments.is_empty()).map(portion).collect()
    }

    /// A hash of the settings and the tables that are joined to the segments' rows.
    pub(crate) fn inputs_beside_segments(&self) -> Xxh3 {
        let (settings, mut hash) = (&self.settings, Xxh3::new());
        let scope = (&settings.scope.projects, settings.scope.is_metrics_only);
        (&settings.baseline, settings.timezone.name(), scope, &settings.teams).hash(&mut hash);
        settings.change_that_matters().to_bits().hash(&mut hash);
        hash.write(format!("{:?}", (&settings.prices, &settings.guardrails, &self.thresholds)).as_bytes());
        self.snapshot.manifest.settings.get(INSTRUCTION_VERSIONS).hash(&mut hash);
        for (name, file) in &self.snapshot.manifest.tables {
            if [Outcome::TABLE, TurnKept::TABLE, Judgement::TABLE].iter().any(|table| name.starts_with(table)) {
                (name, &file.checksum).hash(&mut hash);
            }
        }
        hash
    }
}

/// Adds all that some segments hold to a hash.
pub(crate) fn hash_files<'a>(segments: impl IntoIterator<Item = &'a Segment>, hash: &mut Xxh3) {
    segments.into_iter().flat_map(|segment| segment.files.values()).for_each(|file| file.checksum.hash(hash));
}
