//! Who may use a server, and the engine as each of them may see it.

mod grant;
mod keys;
mod owner;
mod ownership;
mod tokens;

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};

use tokio::sync::Mutex;
use tracewheel_analytics::{Kept, Memory, Scope};
use tracewheel_store::Row;
use tracewheel_store::tables::Session;

pub use grant::{Grant, Role};
pub use keys::Keys;
pub(crate) use keys::Seen;
pub use owner::Opening;
pub use ownership::OwnerKey;

use crate::present::Present;
use crate::{Access, Engine, Result};

/// The engine of each scope holds a view and a few scans. One that is dropped only has to make them again.
const SCOPES_KEPT: usize = 16;

impl Engine {
    /// One limit for all queries that run at once, whomever they are for. An eighth as much holds kept results.
    pub fn with_query_memory(mut self, bytes: usize) -> Self {
        self.settings.memory = Memory::shared(bytes);
        self.settings.kept = Kept::up_to(bytes / 8);
        Self { view: Mutex::default(), access: Access::default(), ..self }
    }

    /// The engine that answers the holder of a grant. One that is limited to projects has only their
    /// sessions, no eval set and no ledger of alerts, since those two are of the whole store.
    pub fn for_grant(self: &Arc<Self>, grant: &Grant) -> Arc<Self> {
        let scope = Scope { projects: grant.projects.clone(), is_metrics_only: grant.role != Role::Full };
        if scope == self.settings.scope {
            return Arc::clone(self);
        }
        let mut kept = self.access.narrowed.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept.iter().position(|engine| engine.settings.scope == scope);
        let engine = known.and_then(|place| kept.remove(place)).unwrap_or_else(|| Arc::new(self.narrowed(scope)));
        kept.push_front(Arc::clone(&engine));
        kept.truncate(SCOPES_KEPT);
        engine
    }

    /// Whom this engine answers.
    pub fn scope(&self) -> &Scope {
        &self.settings.scope
    }

    fn narrowed(&self, scope: Scope) -> Self {
        // An empty path names no file, which reads as an empty set and cannot be written.
        let eval_set = if scope.is_limited() { PathBuf::new() } else { self.eval_set.clone() };
        let mut settings = self.settings.clone();
        settings.scope = scope;
        Self {
            store: self.store.clone(),
            settings,
            eval_set,
            naming: self.naming.clone(),
            writer: Arc::clone(&self.writer),
            journal: Arc::clone(&self.journal),
            tails: None,
            view: Mutex::default(),
            scans: Arc::default(),
            access: Access::default(),
        }
    }

    /// A mistyped project would give a token that sees nothing. It is only a warning, as logs may follow.
    async fn unknown_projects(&self, grant: &Grant) -> Result<Vec<String>> {
        let mut unknown = grant.projects.clone();
        let Present { store, snapshot, .. } = self.present().await?;
        for file in snapshot.manifest.files_of(Session::TABLE) {
            if unknown.is_empty() {
                break;
            }
            let sessions: Vec<Session> = store.rows([file]).await?;
            let known: Vec<String> =
                sessions.iter().filter_map(|session| session.project.as_deref()).map(str::to_lowercase).collect();
            unknown.retain(|project| !known.contains(&project.to_lowercase()));
        }
        Ok(unknown.iter().map(|project| format!("The store has no session of `{project}` yet.")).collect())
    }
}
