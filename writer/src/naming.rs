//! Whether a store keeps people's names, and the key that replaces them if it does not.
//!
//! The manifest keeps the key's fingerprint. Whoever lacks the key can read the store but not write
//! to it, since that would let real names in, or give one person two pseudonyms.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tracewheel_ingest::{Logs, Pseudonyms, read_text};
use tracewheel_store::Manifest;

use crate::sections::{keep, stored};
use crate::{Error, Result};

const SECTION: &str = "pseudonyms";
/// Names are easy to guess, so a pseudonym is only as strong as its key.
const SHORTEST_KEY_BYTES: usize = 32;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PseudonymSettings {
    /// From the settings file's own folder.
    key_file: PathBuf,
    #[serde(skip)]
    key: Option<Pseudonyms>,
}

impl PseudonymSettings {
    pub fn read_key(&mut self, settings_file: &Path) -> Result<(), String> {
        let path = settings_file.with_file_name("").join(&self.key_file);
        let wrong = |cause: &dyn std::fmt::Display| format!("[pseudonyms]: {}: {cause}", path.display());
        let key = read_text(&path).map_err(|error| wrong(&error))?;
        if key.trim().len() < SHORTEST_KEY_BYTES {
            return Err(wrong(&"a key needs at least 32 characters; make one with `openssl rand -hex 32`"));
        }
        self.key = Some(Pseudonyms::new(key.trim().as_bytes()));
        Ok(())
    }
}

/// How a store names people.
#[derive(Clone, Debug)]
pub struct Naming {
    /// Empty for a store of real names.
    pub fingerprint: String,
    key: Option<Pseudonyms>,
}

fn wrong(reason: &str) -> Error {
    Error::Settings { place: "`[pseudonyms]`".to_owned(), reason: reason.to_owned() }
}

pub(crate) fn keeps_pseudonyms(manifest: &Manifest) -> Result<bool> {
    Ok(!stored::<String>(manifest, SECTION)?.is_empty())
}

impl Naming {
    pub(crate) fn of(manifest: &Manifest, settings: Option<&PseudonymSettings>) -> Result<Self> {
        let key = settings.and_then(|settings| settings.key.clone());
        let kept: String = stored(manifest, SECTION)?;
        let fingerprint = key.as_ref().map_or_else(|| kept.clone(), Pseudonyms::fingerprint);
        if !kept.is_empty() && kept != fingerprint {
            return Err(wrong("the store's pseudonyms were made with another key"));
        }
        Ok(Self { fingerprint, key })
    }

    /// None for a store of real names.
    pub(crate) fn key(&self) -> Result<Option<&Pseudonyms>> {
        if self.key.is_none() && !self.fingerprint.is_empty() {
            return Err(wrong("the store keeps pseudonyms, and this needs their key; give settings with `key_file`"));
        }
        Ok(self.key.as_ref())
    }

    pub(crate) fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// Returns whether the store kept real names until now. It can have changed since it was opened.
    pub(crate) fn write_to(&self, manifest: &mut Manifest) -> Result<bool> {
        let kept: String = stored(manifest, SECTION)?;
        if !kept.is_empty() && kept != self.fingerprint {
            return Err(wrong("the store has taken up pseudonyms since this began; start again with their key"));
        }
        keep(manifest, SECTION, &self.fingerprint);
        Ok(kept != self.fingerprint)
    }

    /// The `user_id` under which the store keeps this person.
    pub fn user(&self, name: &str) -> Result<String> {
        if Pseudonyms::is_pseudonym(name) {
            return Ok(name.to_owned());
        }
        Ok(self.key()?.map_or_else(|| name.to_owned(), |key| key.of_user(name)))
    }

    /// The `path` under which `sources` keeps this file.
    pub fn path(&self, path: &str) -> String {
        self.key.as_ref().map_or_else(|| path.to_owned(), |key| key.in_path(path))
    }

    pub(crate) fn text(&self, text: &str) -> String {
        self.key.as_ref().map_or_else(|| text.to_owned(), |key| key.in_text(text).into_owned())
    }

    pub(crate) fn apply(&self, logs: &mut Logs) -> Result<()> {
        Ok(self.key()?.map_or(io::Result::Ok(()), |key| logs.pseudonymise(key))?)
    }
}
