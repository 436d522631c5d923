//! What the commits whose manifests are still there can tell of a store's past.

use crate::{Manifest, Result, Store, layout};

impl Store {
    /// Whether one of those commits had this section of settings. A damaged manifest tells nothing.
    pub async fn lately_had(&self, section: &str) -> Result<bool> {
        for file in self.list(layout::MANIFESTS).await? {
            let path = file.location;
            let Some(bytes) = self.read(&path).await? else { continue };
            if Manifest::decode(&bytes, &path, &self.place).is_ok_and(|past| past.settings.contains_key(section)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
