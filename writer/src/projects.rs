//! Keeps a sender within its projects. A project is derived, and new evidence can change it, so
//! sessions are checked both as they are stored and as they would become.

use std::collections::BTreeSet;

use itertools::Itertools;
use tokio::task::block_in_place;
use tracewheel_ingest::Logs;
use tracewheel_store::tables::Session;
use tracewheel_store::{Row, Segment, Store};

use crate::overlap::MatchKeys;
use crate::{Error, Result};

/// The projects that evidence may be of. An empty set allows every project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Projects(pub BTreeSet<String>);

impl Projects {
    pub fn is_limited(&self) -> bool {
        !self.0.is_empty()
    }

    /// The refusal does not say which project it was: the sender may not know of it.
    pub(crate) fn check<'a>(&self, sessions: impl IntoIterator<Item = &'a Session>) -> Result<()> {
        let is_own = |project: &str| self.0.iter().any(|own| own.to_lowercase() == project.to_lowercase());
        let is_allowed = |session: &Session| session.project.as_deref().is_some_and(is_own);
        if !self.is_limited() || sessions.into_iter().all(is_allowed) {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "this token sends only sessions of {}, and the request has or continues one of another project or of none",
            self.0.iter().join(", ")
        )))
    }

    /// Checks the stored sessions that would be derived again together with `logs`.
    pub(crate) async fn check_related(&self, store: &Store, segments: &[Segment], logs: &Logs) -> Result<()> {
        if !self.is_limited() {
            return Ok(());
        }
        let keys = block_in_place(|| MatchKeys::of(logs));
        for segment in segments {
            let roots = keys.roots_in(store, segment).await?;
            if !roots.is_empty() {
                let sessions: Vec<Session> = store.rows(segment.files.get(Session::TABLE)).await?;
                self.check(sessions.iter().filter(|session| roots.contains(&session.root_session_id)))?;
            }
        }
        Ok(())
    }
}
