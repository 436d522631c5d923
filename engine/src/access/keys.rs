//! All that lets a request in, as a running server knows it.

use std::sync::Arc;
use std::time::Instant;

use tracewheel_store::Manifest;
use tracewheel_writer::sections::{DEMO, TOKENS, stored};

use super::grant::{Grant, Tokens};
use super::ownership::Ownership;
use crate::Result;

/// The tokens and the owner's key of one commit.
pub struct Keys {
    tokens: Tokens,
    ownership: Ownership,
    pub is_demo: bool,
}

impl Keys {
    pub(super) fn of(manifest: &Manifest) -> Result<Self> {
        let is_demo = manifest.settings.contains_key(DEMO);
        Ok(Self { tokens: stored(manifest, TOKENS)?, ownership: Ownership::of(manifest)?, is_demo })
    }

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
pub(crate) struct Seen {
    pub(super) keys: Arc<Keys>,
    pub(super) commit: u64,
    pub(super) at: Instant,
}
