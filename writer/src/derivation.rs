//! The settings and the version that stored rows depend on. The store keeps them, so every reader and writer uses the same.

use serde_json::json;
use tracewheel_analytics::{Facts, Thresholds};
use tracewheel_ingest::{Logs, RULES_VERSION, Rules};
use tracewheel_store::Manifest;

use crate::naming::{Naming, PseudonymSettings, keeps_pseudonyms};
use crate::sections::{keep, stored};
use crate::{Error, Result};

const RULES: &str = "rules";
const THRESHOLDS: &str = "thresholds";
const VERSION: &str = "rules_version";
/// It is there from the start of an upgrade until the key has been applied to all that the store holds.
pub(crate) const NAMING_PENDING: &str = "naming_pending";

/// The sections of a settings file that stored rows depend on.
#[derive(Clone, Default)]
pub struct Wanted {
    pub rules: Option<Rules>,
    pub thresholds: Option<Thresholds>,
    pub pseudonyms: Option<PseudonymSettings>,
}

/// All that decides which rows come of some evidence.
#[derive(Clone, Debug)]
pub struct Derivation {
    pub rules: Rules,
    pub thresholds: Thresholds,
    pub facts: Facts,
    pub naming: Naming,
    /// Marks the segments that were derived this way.
    pub hash: String,
    /// The mark of new segments. It differs only while naming is pending and the key is not here, so that whoever
    /// has the key derives them again.
    pub written_hash: String,
}

impl Derivation {
    /// A section of the settings replaces the stored one.
    pub fn of(manifest: &Manifest, settings: &Wanted) -> Result<Self> {
        check_version(manifest)?;
        let rules: Rules = settings.rules.clone().map_or_else(|| stored(manifest, RULES), Ok)?;
        let thresholds = settings.thresholds.clone().map_or_else(|| stored(manifest, THRESHOLDS), Ok)?;
        let facts = Facts::new(&thresholds);
        let naming = Naming::of(manifest, settings.pseudonyms.as_ref())?;
        let hash = format!("{:016x}{:016x}{}", rules.rules_hash(), facts.rules_hash(), naming.fingerprint);
        let is_keyless = !naming.has_key() && is_naming_pending(manifest)?;
        let written_hash = if is_keyless { format!("keyless-{hash}") } else { hash.clone() };
        Ok(Self { rules, thresholds, facts, naming, hash, written_hash })
    }

    /// Whether deriving again would do nothing for a segment with this hash.
    pub(crate) fn is_current(&self, hash: &str) -> bool {
        hash == self.hash || hash == self.written_hash
    }

    /// Whether what was stored under the rules of this hash has today's pseudonyms.
    pub(crate) fn has_pseudonyms(&self, hash: &str) -> bool {
        hash.ends_with(&self.naming.fingerprint)
    }

    /// Gives evidence that was stored under the rules of this hash the meaning that today's rules give it.
    pub(crate) fn update(&self, logs: &mut Logs, hash: &str) -> Result<()> {
        if !self.is_current(hash) {
            logs.reinterpret(&self.rules)?;
        }
        // Evidence that has its pseudonyms needs no key, which a reader may lack. Newer rules can find more names.
        let is_named = self.has_pseudonyms(hash) && (hash == self.hash || !self.naming.has_key());
        if is_named { Ok(()) } else { self.naming.apply(logs) }
    }

    pub(crate) fn write_to(&self, manifest: &mut Manifest) {
        keep(manifest, RULES, &self.rules);
        keep(manifest, THRESHOLDS, &self.thresholds);
        manifest.settings.insert(VERSION.to_owned(), json!(RULES_VERSION));
    }
}

/// An older binary would derive the sessions again by worse rules, and drop the evidence that it does not know.
pub(crate) fn check_version(manifest: &Manifest) -> Result<()> {
    match stored::<u32>(manifest, VERSION)? {
        found if found > RULES_VERSION => Err(Error::NewerRules { found }),
        _ => Ok(()),
    }
}

pub(crate) fn is_older(manifest: &Manifest) -> Result<bool> {
    Ok(stored::<u32>(manifest, VERSION)? < RULES_VERSION)
}

/// Newer rules find more names, and only the key can replace them.
pub(crate) fn is_naming_pending(manifest: &Manifest) -> Result<bool> {
    Ok(manifest.settings.contains_key(NAMING_PENDING) || (is_older(manifest)? && keeps_pseudonyms(manifest)?))
}

pub(crate) fn is_format_1(manifest: &Manifest) -> bool {
    !manifest.settings.contains_key(VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With the same version and other facts, two binaries would take turns at deriving a store again.
    #[test]
    fn other_facts_come_with_another_rules_version() {
        let found = (RULES_VERSION, format!("{:016x}", Facts::new(&Thresholds::default()).rules_hash()));
        assert_eq!(
            found,
            (6, "f39f0759f82ea95e".to_owned()),
            "raise RULES_VERSION if it was released, and note both here"
        );
    }
}
