//! Brings a store up to the rules, thresholds and pseudonyms of its writer.

use tokio::task::block_in_place;
use tracewheel_ingest::{TextMode, derive};
use tracewheel_store::{Manifest, Snapshot};

use super::attempts::Attempts;
use super::change::text_mode;
use super::sources::Accounts;
use super::writer::Writer;
use crate::Result;
use crate::access::mark_earlier_tokens;
use crate::recipe::{check_version, is_format_1, is_older};

impl Writer {
    /// Commits the settings, then derives each segment again that was made under others.
    pub(crate) async fn refresh(&self) -> Result<()> {
        let Snapshot { number, manifest: first, .. } = self.store.snapshot().await?;
        let mut attempts = Attempts::new(&self.store);
        // A reader, which has nothing to change, does not wait for its turn.
        while !self.is_fresh(&self.store.snapshot().await?.manifest)? {
            let base = attempts.begin().await?;
            let change = self.refreshed(base.manifest.clone()).await;
            attempts.commit(&base, change).await?;
        }
        // An idle store would keep the replaced files, with the secrets or names that were just taken out.
        let was_less_private = is_older(&first)? || self.recipe.naming.write_to(&mut first.clone())?;
        if was_less_private && number > 0 { self.purge().await } else { Ok(()) }
    }

    fn is_fresh(&self, manifest: &Manifest) -> Result<bool> {
        check_version(manifest)?;
        let mut wanted = manifest.clone();
        self.recipe.write_to(&mut wanted);
        self.recipe.naming.write_to(&mut wanted)?;
        Ok(wanted == *manifest && manifest.segments.iter().all(|segment| segment.recipe == self.recipe.name))
    }

    async fn refreshed(&self, mut manifest: Manifest) -> Result<(Manifest, ())> {
        if is_format_1(&manifest) {
            self.infer_text_mode(&mut manifest).await?;
            mark_earlier_tokens(&self.store, &mut manifest).await?;
        }
        self.recipe.write_to(&mut manifest);
        if self.recipe.naming.write_to(&mut manifest)? {
            Accounts::rename(&self.store, &mut manifest, &self.recipe.naming).await?;
        }
        let mode = text_mode(&manifest)?;
        if let Some(segment) = manifest.segments.iter_mut().find(|segment| segment.recipe != self.recipe.name) {
            let mut logs = self.restore(segment, None).await?;
            // Format 1 kept whole URLs and web queries even where it kept no text.
            if mode == TextMode::None && !logs.has_text() {
                logs.drop_text();
            }
            let derived = block_in_place(|| derive(&mut logs, &self.recipe.rules));
            *segment = self.write(&derived, &logs).await?;
        }
        Ok((manifest, ()))
    }
}
