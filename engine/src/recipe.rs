//! The settings and the version that stored rows depend on. The store keeps them, so every reader and writer uses the same.

use serde_json::json;
use tracewheel_analytics::{Facts, Thresholds};
use tracewheel_ingest::{Logs, RULES_VERSION, Rules};
use tracewheel_store::{Manifest, Store};

use crate::pseudonyms::Naming;
use crate::settings::{keep, stored};
use crate::{Error, Result, Settings};

/// The mark, among a store's settings, of one that holds synthetic data.
pub(crate) const DEMO_MARK: &str = "demo";
const RULES: &str = "rules";
const THRESHOLDS: &str = "thresholds";
const VERSION: &str = "rules_version";

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub(crate) rules: Rules,
    pub(crate) thresholds: Thresholds,
    pub(crate) facts: Facts,
    pub(crate) naming: Naming,
    /// Marks the segments that were derived this way.
    pub(crate) name: String,
}

impl Recipe {
    /// A section of the settings replaces the stored one.
    pub(crate) fn of(manifest: &Manifest, settings: &Settings) -> Result<Self> {
        check_version(manifest)?;
        let rules: Rules = settings.rules.clone().map_or_else(|| stored(manifest, RULES), Ok)?;
        let thresholds = settings.thresholds.clone().map_or_else(|| stored(manifest, THRESHOLDS), Ok)?;
        let facts = Facts::new(&thresholds);
        let naming = Naming::of(manifest, settings.pseudonyms.as_ref())?;
        let name = format!("{:016x}{:016x}{}", rules.recipe(), facts.recipe(), naming.fingerprint);
        Ok(Self { rules, thresholds, facts, naming, name })
    }

    /// Whether what was stored under the recipe of this name has today's pseudonyms.
    pub(crate) fn has_pseudonyms(&self, name: &str) -> bool {
        name.ends_with(&self.naming.fingerprint)
    }

    /// Gives evidence that was stored under the recipe of this name the meaning that today's rules give it.
    pub(crate) fn update(&self, logs: &mut Logs, name: &str) -> Result<()> {
        if name != self.name {
            logs.reinterpret(&self.rules)?;
        }
        // Evidence that has its pseudonyms already needs no key, which a reader may lack.
        if self.has_pseudonyms(name) { Ok(()) } else { self.naming.apply(logs) }
    }

    pub(crate) fn write_to(&self, manifest: &mut Manifest) {
        keep(manifest, RULES, &self.rules);
        keep(manifest, THRESHOLDS, &self.thresholds);
        manifest.settings.insert(VERSION.to_owned(), json!(RULES_VERSION));
    }
}

impl Settings {
    /// What the store holds to now, which another process may have changed since these were applied.
    pub(crate) fn stored_recipe(&self, manifest: &Manifest) -> Result<Recipe> {
        let mut settings = self.clone();
        settings.yield_to(manifest)?;
        Recipe::of(manifest, &settings)
    }

    /// Takes out the sections that would change the store for everyone, and returns their names.
    pub(crate) fn yield_to(&mut self, manifest: &Manifest) -> Result<Vec<&'static str>> {
        let kept = Recipe::of(manifest, &Self::default())?;
        let differing = [
            ("[rules]", self.rules.take().is_some_and(|rules| rules != kept.rules)),
            ("[thresholds]", self.thresholds.take().is_some_and(|thresholds| thresholds != kept.thresholds)),
            ("[pseudonyms]", self.pseudonyms.take_if(|_| kept.naming.fingerprint.is_empty()).is_some()),
        ];
        Ok(differing.into_iter().filter_map(|(section, differs)| differs.then_some(section)).collect())
    }
}

/// An older binary would derive the sessions again by worse rules, and drop the evidence that it does not know.
pub(crate) fn check_version(manifest: &Manifest) -> Result<()> {
    match stored::<u32>(manifest, VERSION)? {
        found if found > RULES_VERSION => Err(Error::NewerRules { found }),
        _ => Ok(()),
    }
}

/// Real data in the demo's store would be counted with the synthetic, and lost at the next demo.
pub(crate) fn refuse_demo(store: &Store, manifest: &Manifest) -> Result<()> {
    if manifest.settings.contains_key(DEMO_MARK) {
        return Err(Error::Refused(format!("{} holds the demo's data; give real logs another store", store.place())));
    }
    Ok(())
}

pub(crate) fn is_older(manifest: &Manifest) -> Result<bool> {
    Ok(stored::<u32>(manifest, VERSION)? < RULES_VERSION)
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
        let found = (RULES_VERSION, format!("{:016x}", Facts::new(&Thresholds::default()).recipe()));
        assert_eq!(
            found,
            (4, "dae584bee22b6949".to_owned()),
            "raise RULES_VERSION if it was released, and note both here"
        );
    }
}
