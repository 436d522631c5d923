//! Brings a store up to the rules, thresholds and pseudonyms of its writer.

use tokio::task::block_in_place;
use tracewheel_ingest::{TextMode, derive};
use tracewheel_store::{Manifest, Snapshot};

use crate::Result;
use crate::attempts::Attempts;
use crate::change::text_mode;
use crate::derivation::{NAMING_PENDING, check_version, is_format_1, is_naming_pending, is_older};
use crate::sections::{ACCESS, TOKENS, keep};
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
        let was_less_private =
            is_older(&first)? || self.owes_naming(&first)? || self.derivation.naming.write_to(&mut first.clone())?;
        if was_less_private && number > 0 { self.purge().await } else { Ok(()) }
    }

    fn is_fresh(&self, manifest: &Manifest) -> Result<bool> {
        check_version(manifest)?;
        let mut wanted = manifest.clone();
        self.derivation.write_to(&mut wanted);
        self.derivation.naming.write_to(&mut wanted)?;
        Ok(wanted == *manifest && self.has_derived_all(manifest) && !self.owes_naming(manifest)?)
    }

    fn has_derived_all(&self, manifest: &Manifest) -> bool {
        manifest.segments.iter().all(|segment| self.derivation.is_current(&segment.rules_hash))
    }

    fn owes_naming(&self, manifest: &Manifest) -> Result<bool> {
        Ok(self.derivation.naming.has_key() && is_naming_pending(manifest)?)
    }

    async fn refreshed(&self, mut manifest: Manifest) -> Result<(Manifest, ())> {
        if is_format_1(&manifest) {
            self.infer_text_mode(&mut manifest).await?;
            // Format 1 did not note that it had tokens, so they show only in the manifests that are still there.
            if self.store.lately_had(TOKENS).await? {
                manifest.settings.insert(ACCESS.to_owned(), serde_json::json!({"had_tokens": true}));
            }
        }
        // Once the version is written, nothing else shows that the pseudonyms are an older one's.
        let is_pending = is_naming_pending(&manifest)?;
        keep(&mut manifest, NAMING_PENDING, &is_pending);
        self.derivation.write_to(&mut manifest);
        if self.derivation.naming.write_to(&mut manifest)? {
            Accounts::rename(&self.store, &mut manifest, &self.derivation.naming).await?;
        }
        let mode = text_mode(&manifest)?;
        let stale = manifest.segments.iter_mut().find(|segment| !self.derivation.is_current(&segment.rules_hash));
        if let Some(segment) = stale {
            let mut logs = self.restore(segment, None).await?;
            // Format 1 kept whole URLs and web queries even where it kept no text.
            if mode == TextMode::None && !logs.has_text() {
                logs.drop_text();
            }
            let derived = block_in_place(|| derive(&mut logs, &self.derivation.rules));
            *segment = self.write(derived, &logs, &[]).await?;
        }
        if self.owes_naming(&manifest)? && self.has_derived_all(&manifest) {
            Accounts::rename(&self.store, &mut manifest, &self.derivation.naming).await?;
            manifest.settings.remove(NAMING_PENDING);
        }
        Ok((manifest, ()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tracewheel_analytics::Facts;
    use tracewheel_ingest::{Labels, Logs, Pseudonyms};
    use tracewheel_store::tables::{Session, Source};
    use tracewheel_store::{Row, Store, Time};

    use super::*;
    use crate::{Derivation, PseudonymSettings, Wanted};

    const KEY: &str = "0123456789abcdef0123456789abcdef";

    async fn latest(store: &Store) -> Manifest {
        store.snapshot().await.unwrap().manifest
    }

    /// It derives no facts, which would take nearly all of the time.
    async fn open(store: &Store, pseudonyms: Option<PseudonymSettings>) -> Writer {
        let derivation = Derivation::of(&latest(store).await, &Wanted { pseudonyms, ..Wanted::default() }).unwrap();
        let writer = Writer::new(store.clone(), Derivation { facts: Facts::default(), ..derivation });
        writer.refresh().await.unwrap();
        writer
    }

    fn path(user: &str) -> String {
        format!("/w/.cursor/projects/Users-{user}-shop/a.jsonl")
    }

    /// A store that keeps pseudonyms, in which an older version missed a name in a session and in a path.
    async fn older_store(fingerprint: String) -> Store {
        let store = Store::in_memory();
        let writer = open(&store, None).await;
        let labels = Labels { user: Some("ana".to_owned()), ..Labels::default() };
        let sources = vec![Source { path: path("ana"), ..Source::default() }];
        let logs = Logs::of_silent_trial("s", Time(1_772_452_800_000), labels);
        writer.merge(logs, &Accounts { sources, skips: Vec::new() }).await.unwrap();
        let make_older = |manifest: &mut Manifest| -> Result<()> {
            manifest.settings.clear();
            keep(manifest, "pseudonyms", &fingerprint);
            manifest.segments[0].rules_hash = format!("older{fingerprint}");
            Ok(())
        };
        writer.amend(make_older).await.unwrap();
        store
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn the_names_that_an_older_version_missed_go_at_the_first_open_with_the_key() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("key"), KEY).unwrap();
        let mut settings: PseudonymSettings = serde_json::from_value(json!({"key_file": "key"})).unwrap();
        settings.read_key(&folder.path().join("settings.toml")).unwrap();
        let key = Pseudonyms::new(KEY.as_bytes());
        let ana = key.of_user("ana");
        for begins_without_key in [false, true] {
            let store = older_store(key.fingerprint()).await;
            if begins_without_key {
                open(&store, None).await;
                let upgraded = latest(&store).await;
                open(&store, None).await;
                assert!(latest(&store).await == upgraded, "a later reader has nothing to write");
            }
            open(&store, Some(settings.clone())).await;
            let named = latest(&store).await;
            let sessions: Vec<Session> = store.rows(named.files_of(Session::TABLE)).await.unwrap();
            let sources: Vec<Source> = store.rows(named.files_of(Source::TABLE)).await.unwrap();
            assert_eq!(sessions[0].user_id.as_ref(), Some(&ana));
            assert_eq!(sources.into_iter().map(|source| source.path).collect::<Vec<_>>(), [path(&ana)]);
            assert!(!is_naming_pending(&named).unwrap());
        }
    }
}
