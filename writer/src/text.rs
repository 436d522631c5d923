//! Whether a store keeps text. The choice is in the manifest, so it binds every writer at each commit.

use std::collections::HashSet;

use arrow::array::Array;
use tokio::task::block_in_place;
use tracewheel_ingest::{TextMode, derive};
use tracewheel_store::tables::{Evidence, Turn};
use tracewheel_store::{Manifest, Row, Time, decode};

use crate::Result;
use crate::attempts::Attempts;
use crate::blanking::blank_quotes;
use crate::change::{TEXT_MODE, pruned_before};
use crate::sections::keep;
use crate::{Writer, prune};

impl Writer {
    /// What the journal has was accepted under the earlier choice, and keeps its text as the tables do.
    pub async fn choose_text(&self, mode: TextMode) -> Result<()> {
        self.derive_journal().await?;
        self.amend_section(TEXT_MODE, |kept: &mut TextMode| *kept = mode).await
    }

    /// It stops at the first text, so only a store without any is read to its end.
    pub async fn holds_text(&self, manifest: &Manifest) -> Result<bool> {
        for file in manifest.files_of(Evidence::TABLE) {
            for batch in decode(self.store.get(file).await?)? {
                let texts = &batch?[prune::TEXT];
                if texts.null_count() < texts.len() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Format 1 did not record the choice. A store shows it by having no text, though it read prompts
    /// that no pruning has reached.
    pub(crate) async fn infer_text_mode(&self, manifest: &mut Manifest) -> Result<()> {
        if self.holds_text(manifest).await? {
            return Ok(());
        }
        let (turns, limit) = (self.store.rows::<Turn>(manifest.files_of(Turn::TABLE)).await?, pruned_before(manifest)?);
        if turns.iter().any(|turn| turn.is_correction.is_some() && turn.started_at >= limit) {
            keep(manifest, TEXT_MODE, &TextMode::None);
        }
        Ok(())
    }

    /// Leaves the store as if it had never kept text, a segment a commit. Returns how many texts that drops.
    pub async fn drop_all_text(&self) -> Result<usize> {
        self.keep_no_text_before(Time::now()).await?;
        self.amend(|manifest| blank_quotes(manifest, |_| true)).await?;
        let (mut attempts, mut done, mut total) = (Attempts::new(&self.store), HashSet::new(), 0);
        // A busy server keeps adding segments, and this has to end.
        let mut most_left = 2 * self.store.snapshot().await?.manifest.segments.len();
        while most_left > 0 {
            let base = attempts.begin().await?;
            let change = self.without_text(base.manifest.clone(), &mut done).await;
            match attempts.commit(&base, change).await? {
                Some(None) => break,
                Some(Some(texts)) => (total, most_left) = (total + texts, most_left - 1),
                None => {}
            }
        }
        self.purge().await.map(|()| total)
    }

    /// Takes the first segment whose evidence is not among the files that are `done`. None if there is none.
    async fn without_text(
        &self,
        mut manifest: Manifest,
        done: &mut HashSet<String>,
    ) -> Result<(Manifest, Option<usize>)> {
        let mut left = manifest.segments.iter_mut();
        let Some(segment) =
            left.find(|segment| segment.files_of(Evidence::TABLE).any(|file| !done.contains(&file.path)))
        else {
            return Ok((manifest, None));
        };
        let mut logs = self.restore(segment, None).await?;
        let texts = logs.drop_text();
        let derived = block_in_place(|| derive(&mut logs, &self.derivation.rules));
        *segment = self.write(derived, &logs, &[]).await?;
        done.extend(segment.files_of(Evidence::TABLE).map(|file| file.path.clone()));
        Ok((manifest, Some(texts)))
    }
}
