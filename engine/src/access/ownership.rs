//! The owner's key, and the mark of a store that has had a token.
//!
//! The manifest holds the key itself and not its hash, so whoever can read the store can have it.

use ring::hmac;
use serde::{Deserialize, Serialize};
use tracewheel_store::Manifest;
use tracewheel_writer::Result;
use tracewheel_writer::sections::{ACCESS, keep, stored};

/// It has no `Debug`, so that no log can show it by mistake.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnerKey(pub(super) String);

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
        stored(manifest, ACCESS)
    }

    pub(super) fn mark_tokens(manifest: &mut Manifest) -> Result<()> {
        let marked = Self { had_tokens: true, ..Self::of(manifest)? };
        keep(manifest, ACCESS, &marked);
        Ok(())
    }
}
