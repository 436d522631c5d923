//! Attaches verdicts from a sheet or from git to the stored sessions.

use std::path::Path;

use tokio::task::block_in_place;
use tracewheel_analytics::{Answer, record};
use tracewheel_evals::outcomes::{Changes, Found, Sessions, SheetOptions, from_git, from_sheet, merge};
use tracewheel_store::Row;
use tracewheel_store::tables::{Event, Session};

use crate::{Engine, Error, Result};

impl Engine {
    /// The answer's rows are the sheet's rows that were not used. With `is_strict`, one rejected row keeps all out.
    pub async fn import_outcomes(&self, file: &Path, options: &SheetOptions, is_strict: bool) -> Result<Answer> {
        let sessions = self.sessions().await?;
        let mut found = block_in_place(|| from_sheet(file, options, self.settings.zone(), &sessions))?;
        if is_strict && found.answer.summary.get("rejected").is_some_and(|rejected| *rejected != 0) {
            found.outcomes.clear();
        }
        self.attach(found).await
    }

    /// With no `branch`, the main one is the remote's default or has a usual name.
    pub async fn outcomes_from_git(&self, repository: &Path, branch: Option<&str>) -> Result<Answer> {
        let sessions = self.sessions().await?;
        self.attach(block_in_place(|| from_git(repository, branch, &sessions))?).await
    }

    async fn sessions(&self) -> Result<Sessions> {
        self.derive_journal().await?;
        let manifest = self.store.snapshot().await?.manifest;
        let sessions = self.store.rows(manifest.files_of(Session::TABLE)).await?;
        if sessions.is_empty() {
            return Err(Error::Refused(format!("{} holds no sessions; ingest their logs first", self.store.place())));
        }
        Ok(Sessions::new(sessions, self.store.rows(manifest.files_of(Event::TABLE)).await?))
    }

    async fn attach(&self, Found { outcomes, mut answer }: Found) -> Result<Answer> {
        let Changes { added, replaced, unchanged, outdated } =
            self.writer.lock().await.add_outcomes(&outcomes, merge).await?;
        answer
            .summary
            .extend(record! {"added": added, "replaced": replaced, "unchanged": unchanged, "outdated": outdated});
        Ok(answer)
    }
}
