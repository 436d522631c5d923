//! `store verify`, `compact`, `prune` and `forget`.

use std::path::Path;

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};
use tracewheel_analytics::{Answer, record, time_span};
use tracewheel_ingest::EntryLabel;
use tracewheel_store::{self as store, Manifest, Store, Time};
use tracewheel_writer::{Pruned, Writer};

use crate::present::Present;
use crate::{Engine, Result, Subject};

const DAY_MS: i64 = 86_400_000;

/// Which text is old.
#[derive(Clone, Debug)]
pub enum Age {
    /// From before the start of a day, a week or an instant.
    Before(String),
    Days(u32),
    /// Also text that has no time, and of URLs all but the host.
    All,
}

/// Reads every file of the latest commit and of the journal. The answer has a row for each that is missing or damaged.
/// It needs no [`Engine`], which a damaged store may not give, and it changes nothing.
pub async fn verify(place: &Path) -> Result<Answer> {
    let store = Store::find(place).await?;
    let (mut faults, mut manifest, mut commit) = (Vec::new(), Manifest::default(), None);
    match store.snapshot().await {
        Ok(snapshot) => (commit, manifest) = (Some(snapshot.number), snapshot.manifest),
        Err(store::Error::Damaged { file, reason }) => faults.push((file, reason)),
        Err(error) => return Err(error.into()),
    }
    for file in manifest.files() {
        let reason = match store.verify(file).await {
            Ok(()) => continue,
            Err(store::Error::Damaged { reason, .. }) => reason,
            Err(error) => format!("it cannot be read: {error}"),
        };
        // A writer may have replaced and deleted it meanwhile.
        if store.snapshot().await?.manifest.files().any(|listed| listed == file) {
            faults.push((file.path.clone(), reason));
        }
    }
    for entry in manifest.pending(&store.entries().await?) {
        match store.read_entries(std::slice::from_ref(&entry)).await {
            // A commit has taken it in meanwhile.
            Err(store::Error::Conflict) => {}
            Err(error) => faults.push((entry.path, format!("it cannot be read: {error}"))),
            Ok(files) => {
                faults.extend(EntryLabel::decode(&files[0]).err().map(|error| (entry.path, error.to_string())))
            }
        }
    }
    let summary = record! {
        "place": store.place(),
        "commit": commit,
        "files": manifest.files().count(),
        "rows": manifest.files().map(|file| file.rows).sum::<u64>(),
        "bytes": manifest.bytes(),
        "damaged": faults.len(),
    };
    let rows = faults.into_iter().map(|(file, problem)| vec![json!(file), json!(problem)]);
    Ok(Answer { summary, ..Answer::table(["file", "problem"], rows) })
}

/// Frees space without writing. It needs no [`Engine`], since opening one may have to write.
pub async fn delete_replaced(place: &Path) -> Result<()> {
    Ok(Store::find(place).await?.delete_replaced().await?)
}

fn instant(time: Option<Time>) -> Value {
    let time = time.and_then(|time| DateTime::from_timestamp_millis(time.0));
    json!(time.map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true)))
}

impl Engine {
    /// With `deletes_now`, replaced files do not wait for their readers.
    pub async fn compact(&self, deletes_now: bool) -> Result<Answer> {
        let writer = self.writer.lock().await;
        // First, since a full disk has no room for a merged file.
        self.store.sweep().await?;
        if deletes_now {
            self.store.delete_replaced().await?;
        }
        let before = self.store.snapshot().await?.manifest;
        let mut warnings = Vec::new();
        let mut unless_full = |outcome: tracewheel_writer::Result<usize>| match outcome.map_err(crate::Error::from) {
            Err(error) if deletes_now && error.is_disk_full() => {
                warnings =
                    vec!["The replaced files are deleted, but the disk is still too full to merge the others.".into()];
                Ok(0)
            }
            outcome => outcome,
        };
        unless_full(writer.derive_journal().await.map(|()| 0))?;
        let merges = unless_full(writer.compact(deletes_now).await)?;
        if deletes_now {
            unless_full(writer.purge().await.map(|()| 0))?;
        }
        let after = self.store.snapshot().await?.manifest;
        let summary = record! {
            "merges": merges,
            "segments_before": before.segments.len(),
            "segments": after.segments.len(),
            "files_before": before.files().count(),
            "files": after.files().count(),
            "bytes_before": before.bytes(),
            "bytes": after.bytes(),
        };
        Ok(Answer { summary, warnings, ..Answer::default() })
    }

    pub async fn prune(&self, age: &Age) -> Result<Answer> {
        let limit = match age {
            Age::Before(date) => Some(Time(time_span(date, self.settings.zone())?.start)),
            Age::Days(days) => Some(Time(Time::now().0 - i64::from(*days) * DAY_MS)),
            Age::All => None,
        };
        let (writer, before) = (self.writer.lock().await, self.store.snapshot().await?.manifest);
        let pruned = match limit {
            Some(limit) => writer.prune(limit).await?,
            None => Pruned { texts: writer.drop_all_text().await?, untimed: 0 },
        };
        let summary = record! {
            "before": instant(limit),
            "texts_dropped": pruned.texts,
            "texts_without_time": pruned.untimed,
            "bytes_before": before.bytes(),
            "bytes": self.store.snapshot().await?.manifest.bytes(),
        };
        Ok(Answer { summary, ..Answer::default() })
    }

    /// The answer has a row for each session that is erased, or with `is_dry_run` would be.
    pub async fn forget(&self, subject: Subject, is_dry_run: bool) -> Result<Answer> {
        let subject = match subject {
            Subject::User(name) => Subject::User(self.naming.user(&name)?),
            session => session,
        };
        let (sessions, files) = if is_dry_run {
            let Present { store, snapshot, derivation, .. } = self.present().await?;
            (Writer::new(store, derivation).sessions_of(&snapshot.manifest, &subject).await?, None)
        } else {
            let writer = self.writer.lock().await;
            writer.forget(&subject).await.map(|forgotten| (forgotten.sessions, Some(forgotten.files)))?
        };
        let summary = record! {"is_dry_run": is_dry_run, "sessions": sessions.len(), "source_paths": files};
        let rows = sessions.into_iter().map(|session| {
            let started_at = instant(session.started_at);
            vec![
                json!(session.session_id),
                json!(session.role),
                json!(session.user_id),
                json!(session.project),
                started_at,
            ]
        });
        Ok(Answer { summary, ..Answer::table(["session_id", "role", "user_id", "project", "started_at"], rows) })
    }
}
