//! The sections of settings that a store keeps in its manifest.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tracewheel_store::{Manifest, Store};

use crate::{Error, Result};

/// The owner's key, and whether the store has ever had a token.
pub const ACCESS: &str = "access";
/// The ledger of findings.
pub const ALERTS: &str = "alerts";
/// It is there in a store that holds synthetic data.
pub const DEMO: &str = "demo";
pub const TOKENS: &str = "tokens";

pub fn stored<T: DeserializeOwned + Default>(manifest: &Manifest, section: &str) -> Result<T> {
    let found = manifest.settings.get(section).map(T::deserialize).transpose();
    let failed =
        |error: serde_json::Error| Error::Settings { place: "the store".to_owned(), reason: error.to_string() };
    Ok(found.map_err(failed)?.unwrap_or_default())
}

/// Defaults are not kept, so that a store follows when they improve.
pub fn keep<T: Serialize + Default + PartialEq>(manifest: &mut Manifest, section: &str, value: &T) {
    manifest.settings.remove(section);
    manifest.settings.extend((*value != T::default()).then(|| (section.to_owned(), json!(value))));
}

/// Real data in the demo's store would be counted with the synthetic, and lost at the next demo.
pub fn refuse_demo(store: &Store, manifest: &Manifest) -> Result<()> {
    if manifest.settings.contains_key(DEMO) {
        return Err(Error::Refused(format!("{} holds the demo's data; give real logs another store", store.place())));
    }
    Ok(())
}
