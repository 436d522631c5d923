//! Attaches verdicts from a sheet or from git to the stored sessions.

use std::path::Path;

use tokio::task::block_in_place;
use tracewheel_analytics::{Answer, record};
use tracewheel_evals::outcomes::{Changes, Found, Sessions, SheetOptions, from_git, from_sheet, merge};
use tracewheel_store::tables::{Event, LineHashes, Session};
use tracewheel_store::{Manifest, Row};

use crate::{Engine, Error, Result};

impl Engine {
    /// The answer's rows are the sheet's rows that were not used. With `is_strict`, one rejected row keeps all out.
    pub async fn import_outcomes(&self, file: &Path, options: &SheetOptions, is_strict: bool) -> Result<Answer> {
        let (sessions, _) = self.sessions().await?;
        let mut found = block_in_place(|| from_sheet(file, options, self.settings.zone(), &sessions))?;
        if is_strict && found.answer.summary.get("rejected").is_some_and(|rejected| *rejected != 0) {
            found.outcomes.clear();
        }
        let changes = self.writer.lock().await.add_outcomes(&found.outcomes, merge).await?;
        Ok(with_changes(found.answer, changes))
    }

    /// With no `branch`, the main one is the remote's default or has a usual name. Work that has not landed
    /// after `wait_days` is abandoned.
    pub async fn outcomes_from_git(&self, repository: &Path, branch: Option<&str>, wait_days: u32) -> Result<Answer> {
        let (sessions, manifest) = self.sessions().await?;
        let sessions = sessions.with_edits(self.store.rows(manifest.files_of(LineHashes::TABLE)).await?);
        let (Found { outcomes, answer }, turns) =
            block_in_place(|| from_git(repository, branch, wait_days, &sessions))?;
        let changes = self.writer.lock().await.add_kept(&outcomes, &turns, merge).await?;
        Ok(with_changes(answer, changes))
    }

    /// The stored sessions, and the manifest that they were read from.
    async fn sessions(&self) -> Result<(Sessions, Manifest)> {
        self.derive_journal().await?;
        let manifest = self.store.snapshot().await?.manifest;
        let sessions = self.store.rows(manifest.files_of(Session::TABLE)).await?;
        if sessions.is_empty() {
            return Err(Error::Refused(format!("{} holds no sessions; ingest their logs first", self.store.place())));
        }
        let events = self.store.rows(manifest.files_of(Event::TABLE)).await?;
        Ok((Sessions::new(sessions, events), manifest))
    }
}

fn with_changes(mut answer: Answer, Changes { added, replaced, unchanged, outdated }: Changes) -> Answer {
    answer.summary.extend(record! {"added": added, "replaced": replaced, "unchanged": unchanged, "outdated": outdated});
    answer
}
