//! The links and fingerprints of the stored segments, held between commits. Files never change, so
//! what is known of one stays true.

use std::collections::{HashMap, HashSet};

use arrow::array::AsArray;
use arrow::datatypes::UInt64Type;
use tokio::task::block_in_place;
use tracewheel_store::{DataFile, Segment, Store, decode};

use crate::Result;

pub(crate) const FINGERPRINT: &str = "fingerprint";
const LINK: &str = "link";
/// This many take 16 MiB. Only segments from the times of the new records are searched, and those are few.
const MOST_FINGERPRINTS: usize = 2 << 20;

pub(crate) type Hashes = foldhash::HashSet<u64>;

/// Sorted hashes, by the path of their file.
#[derive(Default)]
pub(crate) struct Index {
    links: HashMap<String, Vec<u64>>,
    fingerprints: HashMap<String, Vec<u64>>,
}

impl Index {
    pub(crate) fn keep_only(&mut self, segments: &[Segment]) {
        let files = segments.iter().flat_map(|segment| segment.files.values());
        let live: HashSet<&String> = files.map(|file| &file.path).collect();
        self.links.retain(|path, _| live.contains(path));
        self.fingerprints.retain(|path, _| live.contains(path));
    }

    pub(crate) async fn has_link(&mut self, store: &Store, file: &DataFile, links: &Hashes) -> Result<bool> {
        if !self.links.contains_key(&file.path) {
            self.links.insert(file.path.clone(), hashes(store, file, LINK).await?);
        }
        Ok(share(&self.links[&file.path], links))
    }

    /// True for a file that there is no room for.
    pub(crate) async fn may_have_fingerprint(
        &mut self,
        store: &Store,
        file: &DataFile,
        fingerprints: &Hashes,
    ) -> Result<bool> {
        if !self.fingerprints.contains_key(&file.path) {
            // Making room would read every file twice once more than fit are searched in turn.
            if self.fingerprints.values().map(Vec::len).sum::<usize>() + file.rows as usize > MOST_FINGERPRINTS {
                return Ok(true);
            }
            self.fingerprints.insert(file.path.clone(), hashes(store, file, FINGERPRINT).await?);
        }
        Ok(share(&self.fingerprints[&file.path], fingerprints))
    }
}

async fn hashes(store: &Store, file: &DataFile, column: &str) -> Result<Vec<u64>> {
    let bytes = store.get(file).await?;
    block_in_place(|| {
        let mut hashes = Vec::with_capacity(file.rows as usize);
        for batch in decode(bytes)? {
            hashes.extend(batch?[column].as_primitive::<UInt64Type>().iter().flatten());
        }
        hashes.sort_unstable();
        Ok(hashes)
    })
}

/// Goes through the smaller of the two.
fn share(sorted: &[u64], keys: &Hashes) -> bool {
    if sorted.len() < keys.len() {
        return sorted.iter().any(|hash| keys.contains(hash));
    }
    keys.iter().any(|key| sorted.binary_search(key).is_ok())
}
