//! Tokens as a store keeps them, and what each allows.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use ring::digest::{SHA256, digest};
use ring::rand::{SystemRandom, generate};
use serde::{Deserialize, Serialize};

use crate::Result;

const PREFIX: &str = "twt_";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Adds sessions, and reads nothing.
    Send,
    /// Reads metrics, but no transcripts, paths, commands or SQL.
    Read,
    Full,
}

/// What a token allows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub role: Role,
    /// An empty set allows every project.
    pub projects: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Token {
    #[serde(flatten)]
    pub(super) grant: Grant,
    pub(super) created_at: String,
    /// A token is 256 random bits, so it needs no salt or slow hash.
    pub(super) sha256: String,
}

/// A store's tokens, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tokens(pub(super) BTreeMap<String, Token>);

impl Tokens {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A token's name and grant. Only hashes are compared, so the time taken tells nothing of a token.
    pub(super) fn find(&self, secret: &str) -> Option<(&str, &Grant)> {
        let hash = sha256(secret);
        self.0.iter().find(|(_, token)| token.sha256 == hash).map(|(name, token)| (&**name, &token.grant))
    }
}

/// The owner's key has the same form, so masking knows both.
pub(super) fn new_secret() -> Result<String> {
    let random = generate::<[u8; 32]>(&SystemRandom::new());
    let random = random.map_err(|_| io::Error::other("the system gave no random bytes"))?;
    Ok(format!("{PREFIX}{}", hex::encode(random.expose())))
}

pub(super) fn sha256(secret: &str) -> String {
    hex::encode(digest(&SHA256, secret.as_bytes()).as_ref())
}
