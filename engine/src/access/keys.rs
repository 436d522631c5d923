//! All that lets a request in, as a running server knows it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::owner::Ownership;
use super::tokens::{self, Grant, Tokens};
use crate::recipe::DEMO_MARK;
use crate::settings::stored;
use crate::{Engine, Result};

/// How long a server goes by the keys that it last read.
const FRESH_FOR: Duration = Duration::from_secs(1);

/// The tokens and the owner's key of one commit.
pub struct Keys {
    tokens: Tokens,
    ownership: Ownership,
    pub is_demo: bool,
}

impl Keys {
    pub fn has_tokens(&self) -> bool {
        !self.tokens.is_empty()
    }

    pub fn ever_had_tokens(&self) -> bool {
        self.has_tokens() || self.ownership.had_tokens
    }

    /// A token's name and grant.
    pub fn token(&self, secret: &str) -> Option<(&str, &Grant)> {
        self.tokens.find(secret)
    }

    pub fn is_owners(&self, secret: &str) -> bool {
        self.ownership.owner_key.as_ref().is_some_and(|key| key.matches(secret))
    }
}

/// The keys of one commit, and when that was last known to be the latest.
pub(super) struct Seen {
    keys: Arc<Keys>,
    commit: u64,
    at: Instant,
}

impl Engine {
    /// At most a second old. A manifest is read only if there has been a commit since.
    pub async fn keys(&self) -> Result<Arc<Keys>> {
        let mut seen = self.access.keys.lock().await;
        let at = Instant::now();
        if let Some(seen) = seen.as_mut() {
            if at - seen.at >= FRESH_FOR && self.store.latest().await? == seen.commit {
                seen.at = at;
            }
            if at - seen.at < FRESH_FOR {
                return Ok(Arc::clone(&seen.keys));
            }
        }
        let snapshot = self.store.snapshot().await?;
        let keys = Arc::new(Keys {
            tokens: stored(&snapshot.manifest, tokens::SECTION)?,
            ownership: Ownership::of(&snapshot.manifest)?,
            is_demo: snapshot.manifest.settings.contains_key(DEMO_MARK),
        });
        Ok(Arc::clone(&seen.insert(Seen { keys, commit: snapshot.number, at }).keys))
    }
}
