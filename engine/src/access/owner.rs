//! The keys that a server begins with and goes by.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use tracewheel_analytics::Answer;
use tracewheel_writer::sections::ACCESS;

use super::grant::new_secret;
use super::keys::{Keys, Seen};
use super::ownership::{OwnerKey, Ownership};
use crate::{Engine, Result};

/// How long a server goes by the keys that it last read.
const FRESH_FOR: Duration = Duration::from_secs(1);

/// How a server begins.
pub struct Opening {
    /// Whether every request needs a token or the key.
    pub demands_token: bool,
    /// Whether all that the server can show is synthetic.
    pub is_demo: bool,
    /// The key for the server's link. The demo needs none, and a store with tokens is entered with those.
    pub key: Option<OwnerKey>,
    /// Why the store could not keep that key, which then lasts only as long as the server.
    pub unsaved: Option<String>,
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
        let keys = Arc::new(Keys::of(&snapshot.manifest)?);
        Ok(Arc::clone(&seen.insert(Seen { keys, commit: snapshot.number, at }).keys))
    }

    /// Makes the owner's key if the server will need one. A store that cannot be written is still served.
    pub async fn open_to_requests(&self) -> Result<Opening> {
        let demands_token = Ownership::of(&self.store.snapshot().await?.manifest)?.had_tokens;
        let keys = self.keys().await?;
        // `serve` takes the eval set of the working folder, and that one can hold real prompts.
        let has_other_set = self.eval_set.exists() && !self.eval_set.starts_with(self.store.place());
        let is_demo = keys.is_demo && !demands_token && !has_other_set;
        let (key, unsaved) = if is_demo || keys.has_tokens() {
            (None, None)
        } else {
            match self.kept_key(false).await {
                Ok(key) => (Some(key), None),
                Err(error) => (Some(OwnerKey(new_secret()?)), Some(error.to_string())),
            }
        };
        // The first request may already bring the key.
        *self.access.keys.lock().await = None;
        Ok(Opening { demands_token, is_demo, key, unsaved })
    }

    /// Its one row has the key, as `token`. With `replaces`, the key so far stops working.
    pub async fn owner_key(&self, replaces: bool) -> Result<Answer> {
        let key = self.kept_key(replaces).await?;
        Ok(Answer::table(["token"], [vec![json!(key.reveal())]]))
    }

    /// It writes only to make a key. If two processes do so at once, both get the one that was committed first.
    async fn kept_key(&self, replaces: bool) -> Result<OwnerKey> {
        let kept = Ownership::of(&self.store.snapshot().await?.manifest)?.owner_key;
        if let Some(key) = kept.filter(|_| !replaces) {
            return Ok(key);
        }
        let new = OwnerKey(new_secret()?);
        let put_in = |ownership: &mut Ownership| {
            if replaces || ownership.owner_key.is_none() {
                ownership.owner_key = Some(new.clone());
            }
        };
        self.writer.lock().await.amend_section(ACCESS, put_in).await?;
        Ok(Ownership::of(&self.store.snapshot().await?.manifest)?.owner_key.unwrap_or(new))
    }
}
