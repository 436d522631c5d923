//! Finds the latest commit, and holds the store as of it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use object_store::ObjectStore;

use crate::objects::{list, read};
use crate::{DataFile, Error, Manifest, Result, Time, layout};

/// A snapshot's files by path, once it is queried.
pub(crate) type Files = OnceLock<HashMap<String, DataFile>>;

/// The store as of one commit.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// 0 before the first commit.
    pub number: u64,
    pub manifest: Manifest,
    pub(crate) taken_at: Time,
    pub(crate) files: Arc<Files>,
}

impl Snapshot {
    /// The same commit with other files, for reading.
    pub fn with(&self, manifest: Manifest) -> Self {
        Self { number: self.number, manifest, taken_at: self.taken_at, files: Arc::default() }
    }
}

/// The number of the latest commit, and those of the manifests that are there.
pub(crate) async fn survey(objects: &dyn ObjectStore) -> Result<(u64, Vec<u64>)> {
    let mark = marked(objects).await?;
    let listed = list(objects, layout::MANIFESTS).await?;
    let numbers: Vec<u64> = listed.iter().filter_map(|file| layout::manifest_number(&file.location)).collect();
    if let Some(latest) = numbers.iter().copied().chain(mark).max() {
        return Ok((latest, numbers));
    }
    // The mark is written before the first data file, so it is read again after the listing.
    let has_data = list(objects, layout::DATA).await?.iter().any(|file| layout::is_data_file(&file.location));
    if has_data && marked(objects).await?.is_none() {
        return Err(Error::damaged(layout::MANIFESTS, "there are data files, but no manifest that lists them"));
    }
    Ok((0, numbers))
}

/// A commit that was made. The mark is written after it, so there can be later ones.
pub(crate) async fn marked(objects: &dyn ObjectStore) -> Result<Option<u64>> {
    let Some(bytes) = read(objects, &layout::mark()).await? else { return Ok(None) };
    let number = String::from_utf8_lossy(&bytes).trim().parse();
    number.map(Some).map_err(|_| Error::damaged(layout::mark(), "it holds no number; delete it"))
}

/// `place` names the store in errors.
pub(crate) async fn latest_snapshot(objects: &dyn ObjectStore, place: &str) -> Result<Snapshot> {
    let taken_at = Time::now();
    let mut number = survey(objects).await?.0;
    while number > 0 {
        let path = layout::manifest(number);
        if let Some(bytes) = read(objects, &path).await? {
            let manifest = Manifest::decode(&bytes, &path, place)?;
            return Ok(Snapshot { number, manifest, taken_at, files: Arc::default() });
        }
        // Later commits may have had it deleted. Falling back to an earlier one would lose rows without a word.
        let later = survey(objects).await?.0;
        if later <= number {
            return Err(Error::damaged(path, format!("it is not there, though {} says it was", layout::mark())));
        }
        number = later;
    }
    Ok(Snapshot { number, manifest: Manifest::default(), taken_at, files: Arc::default() })
}
