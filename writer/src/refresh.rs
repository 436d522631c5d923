//! Brings a store up to the rules, thresholds and pseudonyms of its writer.

use tokio::task::block_in_place;
use tracewheel_ingest::{TextMode, derive};
use tracewheel_store::{Manifest, Snapshot};

use crate::Result;
use crate::attempts::Attempts;
use crate::change::text_mode;
use crate::derivation::{check_version, is_format_1, is_older};
use crate::sections::{ACCESS, TOKENS};
use crate::sources::Accounts;
use crate::writer::Writer;

impl Writer {
    /// Commits the settings, then derives each segment again that was made under others.
    pub async fn refresh(&self) -> Result<()> {
        let Snapshot { number, manifest: first, .. } = self.store.snapshot().await?;
        let mut attempts = Attempts::new(&self.store);
        // A reader, which has nothing to change, does not wait for its turn.
        while !self.is_fresh(&self.store.snapshot().await?.manifest)? {
            let base = attempts.begin().await?;
            let change = self.refreshed(base.manifest.clone()).await;
            attempts.commit(&base, change).await?;
        }
        // An idle store would keep the replaced files, with the secrets or names that were just taken out.
        let was_less_private = is_older(&first)? || self.derivation.naming.write_to(&mut first.clone())?;
        if was_less_private && number > 0 { self.purge().await } else { Ok(()) }
    }

    fn is_fresh(&self, manifest: &Manifest) -> Result<bool> {
        check_version(manifest)?;
        let mut wanted = manifest.clone();
        self.derivation.write_to(&mut wanted);
        self.derivation.naming.write_to(&mut wanted)?;
        Ok(wanted == *manifest && manifest.segments.iter().all(|segment| segment.rules_hash == self.derivation.hash))
    }

    async fn refreshed(&self, mut manifest: Manifest) -> Result<(Manifest, ())> {
        if is_format_1(&manifest) {
            self.infer_text_mode(&mut manifest).await?;
            // Format 1 did not note that it had tokens, so they show only in the manifests that are still there.
            if self.store.lately_had(TOKENS).await? {
                manifest.settings.insert(ACCESS.to_owned(), serde_json::json!({"had_tokens": true}));
            }
        }
        self.derivation.write_to(&mut manifest);
        if self.derivation.naming.write_to(&mut manifest)? {
            Accounts::rename(&self.store, &mut manifest, &self.derivation.naming).await?;
        }
        let mode = text_mode(&manifest)?;
        if let Some(segment) = manifest.segments.iter_mut().find(|segment| segment.rules_hash != self.derivation.hash) {
            let mut logs = self.restore(segment, None).await?;
            // Format 1 kept whole URLs and web queries even where it kept no text.
            if mode == TextMode::None && !logs.has_text() {
                logs.drop_text();
            }
            let derived = block_in_place(|| derive(&mut logs, &self.derivation.rules));
            *segment = self.write(derived, &logs, &[]).await?;
        }
        Ok((manifest, ()))
    }
}
