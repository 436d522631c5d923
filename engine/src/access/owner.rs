//! The owner's key, and the mark of a store that has had a token.
//!
//! The manifest holds the key itself and not its hash, so whoever can read the store can have it.

use ring::hmac;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tracewheel_analytics::Answer;
use tracewheel_store::{Manifest, Store};

use super::tokens::{self, new_secret};
use crate::settings::{keep, stored};
use crate::{Engine, Result};

const SECTION: &str = "access";

/// It has no `Debug`, so that no log can show it by mistake.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnerKey(String);

impl OwnerKey {
    /// It takes as long wherever the two differ.
    pub fn matches(&self, secret: &str) -> bool {
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.0.as_bytes());
        hmac::verify(&key, secret.as_bytes(), hmac::sign(&key, self.0.as_bytes()).as_ref()).is_ok()
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Ownership {
    pub(super) owner_key: Option<OwnerKey>,
    /// It is never cleared, so revoking the last token does not open the store.
    pub(super) had_tokens: bool,
}

impl Ownership {
    pub(super) fn of(manifest: &Manifest) -> Result<Self> {
        stored(manifest, SECTION)
    }

    pub(super) fn mark_tokens(manifest: &mut Manifest) -> Result<()> {
        let marked = Self { had_tokens: true, ..Self::of(manifest)? };
        keep(manifest, SECTION, &marked);
        Ok(())
    }
}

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

/// Format 1 made no mark, so its tokens show only in the manifests that are still there.
pub(crate) async fn mark_earlier_tokens(store: &Store, manifest: &mut Manifest) -> Result<()> {
    if store.lately_had(tokens::SECTION).await? { Ownership::mark_tokens(manifest) } else { Ok(()) }
}

impl Engine {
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
        let writer = self.writer.lock().await;
        writer
            .amend(|manifest| {
                let mut ownership = Ownership::of(manifest)?;
                if replaces || ownership.owner_key.is_none() {
                    ownership.owner_key = Some(new.clone());
                }
                keep(manifest, SECTION, &ownership);
                Ok(())
            })
            .await?;
        Ok(Ownership::of(&self.store.snapshot().await?.manifest)?.owner_key.unwrap_or(new))
    }
}
