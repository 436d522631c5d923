//! Erases a user or a session. One commit takes their rows out and sets their tombstones; a purge
//! then deletes every earlier file. If it is cut short in between, asking again finishes it.

use std::collections::HashSet;

use itertools::Itertools;
use tokio::task::block_in_place;
use tracewheel_ingest::{Tombstones, derive};
use tracewheel_store::tables::{Evidence, Judgement, Link, Outcome, Session, Tombstone, TurnKept};
use tracewheel_store::{Encoded, Manifest, Row, Segment, decode};

use crate::attempts::until_committed;
use crate::blanking::{blank_out, blank_quotes};
use crate::overlap::whole_groups;
use crate::sources::replace;
use crate::{Accounts, Writer, segments};
use crate::{Error, Result, sections};

/// What to forget, by its id in the store.
#[derive(Clone, Debug)]
pub enum Subject {
    User(String),
    Session(String),
}

#[derive(Debug, Default)]
pub struct Forgotten {
    pub sessions: Vec<Session>,
    pub files: usize,
}

impl Writer {
    /// The subject's sessions, with their sub-agents. A subject that the store never had is taken for a typing mistake.
    pub async fn sessions_of(&self, manifest: &Manifest, subject: &Subject) -> Result<Vec<Session>> {
        let mut sessions: Vec<Session> = self.store.rows(manifest.files_of(Session::TABLE)).await?;
        let tombstones = self.limits(manifest).await?.tombstones;
        let (roots, was_forgotten, unknown) = match subject {
            Subject::User(user) => {
                let own = sessions.iter().filter(|session| session.user_id.as_ref() == Some(user));
                let roots = own.map(|session| session.root_session_id.clone()).collect();
                (
                    roots,
                    tombstones.has_user(user),
                    "no stored session has that user; `metric active_users --by user` lists them",
                )
            }
            Subject::Session(id) => {
                let is_root = |session: &Session| session.root_session_id == *id;
                if let Some(part) = sessions.iter().find(|session| session.session_id == *id && !is_root(session)) {
                    let root = &part.root_session_id;
                    return Err(Error::Refused(format!("`{id}` is a sub-agent of `{root}`, and goes only with it")));
                }
                let roots: HashSet<String> = sessions.iter().any(is_root).then(|| id.clone()).into_iter().collect();
                (roots, tombstones.has_session(id), "no stored session has that id; give a whole `session_id`")
            }
        };
        if roots.is_empty() && !was_forgotten {
            return Err(tracewheel_analytics::Error::NotFound(format!("nothing was forgotten: {unknown}")).into());
        }
        sessions.retain(|session| roots.contains(&session.root_session_id));
        Ok(sessions)
    }

    pub async fn forget(&self, subject: &Subject) -> Result<Forgotten> {
        self.derive_journal().await?;
        let forgotten = until_committed(&self.store, |manifest| self.without(manifest, subject)).await?;
        self.purge().await.map(|()| forgotten)
    }

    async fn without(&self, mut manifest: Manifest, subject: &Subject) -> Result<(Manifest, Forgotten)> {
        let sessions = self.sessions_of(&manifest, subject).await?;
        let before = self.limits(&manifest).await?.tombstones;
        let mut tombstones = Tombstones::clone(&before);
        let mut roots: HashSet<String> = sessions.iter().map(|session| session.root_session_id.clone()).collect();
        if let Subject::User(user) = subject {
            tombstones.add_user(user);
            roots.extend(self.silent_roots(&manifest, &tombstones).await?);
        }
        for segment in std::mem::take(&mut manifest.segments) {
            manifest.segments.extend(self.erase_from(segment, &roots, &mut tombstones).await?);
        }
        self.retain(&mut manifest, |row: &Outcome| !roots.contains(&row.root_session_id)).await?;
        self.retain(&mut manifest, |row: &TurnKept| !roots.contains(&row.root_session_id)).await?;
        self.retain(&mut manifest, |row: &Judgement| !roots.contains(&row.root_session_id)).await?;
        let files = Accounts::forget(&self.store, &mut manifest, &tombstones).await?;
        let (Subject::User(name) | Subject::Session(name)) = subject;
        if let Some(ledger) = manifest.settings.get_mut(sections::ALERTS) {
            blank_out(ledger, &sessions.iter().map(|session| &*session.session_id).chain([&**name]).collect_vec());
        }
        blank_quotes(&mut manifest, |session| roots.contains(session))?;
        if let Some(log) = manifest.settings.get_mut(tracewheel_analytics::ADVICE_LOG) {
            blank_out(log, &[name.as_str()]);
        }
        let rows = tombstones.rows();
        if rows != before.rows() {
            manifest.tables.insert(Tombstone::TABLE.to_owned(), self.store.put(Encoded::from_rows(&rows)?).await?);
        }
        Ok((manifest, Forgotten { sessions, files }))
    }

    /// The logs of forgotten users that hold no conversation, and so have no row in `sessions`.
    async fn silent_roots(&self, manifest: &Manifest, tombstones: &Tombstones) -> Result<HashSet<String>> {
        let mut roots = HashSet::new();
        for segment in &manifest.segments {
            let sessions: Vec<Session> = self.store.rows(segment.files.get(Session::TABLE)).await?;
            let known: HashSet<&str> = sessions.iter().map(|session| &*session.root_session_id).collect();
            let links: Vec<Link> = self.store.rows(segment.files.get(Link::TABLE)).await?;
            if links.iter().all(|link| known.contains(&*link.root_session_id)) {
                continue;
            }
            for file in segment.files_of(Evidence::TABLE) {
                let bytes = self.store.get(file).await?;
                block_in_place(|| {
                    decode(bytes)?.try_for_each(|batch| -> Result<()> {
                        let rows = Evidence::from_batch(&batch?).into_iter();
                        let theirs =
                            rows.filter(|row| !known.contains(&*row.root_session_id) && tombstones.has_user_of(row));
                        roots.extend(theirs.map(|row| row.root_session_id));
                        Ok(())
                    })
                })?;
            }
        }
        Ok(roots)
    }

    /// What is left of a segment. The sessions that share history with the erased ones are derived again.
    async fn erase_from(
        &self,
        segment: Segment,
        roots: &HashSet<String>,
        tombstones: &mut Tombstones,
    ) -> Result<Vec<Segment>> {
        let links: Vec<Link> = self.store.rows(segment.files.get(Link::TABLE)).await?;
        let related = whole_groups(links, |link| roots.contains(&link.root_session_id));
        if related.is_empty() {
            return Ok(vec![segment]);
        }
        let mut logs = self.restore(&segment, Some(&related)).await?;
        let derived = block_in_place(|| {
            let derived = derive(&mut logs, &self.derivation.rules);
            tombstones.add_roots(roots, &logs, &derived);
            tombstones.erase(&mut logs);
            derive(&mut logs, &self.derivation.rules)
        });
        let mut left = Vec::from_iter(segments::rewrite(&self.store, &[segment], &related).await?);
        if !logs.is_empty() {
            left.push(self.write(derived, &logs, &[]).await?);
        }
        Ok(left)
    }

    async fn retain<R: Row + Clone + PartialEq>(
        &self,
        manifest: &mut Manifest,
        stays: impl Fn(&R) -> bool,
    ) -> Result<()> {
        let stored: Vec<R> = self.store.rows(manifest.tables.get(R::TABLE)).await?;
        let kept = stored.iter().filter(|row| stays(row)).cloned().collect_vec();
        replace(&self.store, manifest, "", &stored, &kept).await
    }
}
