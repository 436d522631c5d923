//! A store's handle, and the reading and writing of its data files.

use std::path::Path as FsPath;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use futures::{StreamExt, stream};
use object_store::memory::InMemory;
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt, PutMode};
use tokio::sync::OnceCell;

use crate::checked::{Checked, MISSING};
use crate::disk::{SyncedDisk, create_private_folder};
use crate::s3::{self, Bucket};
use crate::snapshot::{latest_snapshot, marked, survey};
use crate::{DataFile, Encoded, Error, Result, Row, Snapshot, decode, layout, objects};

#[derive(Clone, Debug)]
pub struct Store {
    pub(crate) objects: Arc<dyn ObjectStore>,
    checked: Arc<Checked>,
    pub(crate) place: String,
    is_marked: Arc<OnceCell<()>>,
    /// The files put since the last commit, where this is a writer's handle.
    uncommitted: Option<Arc<Mutex<Vec<Path>>>>,
}

impl Store {
    /// Opens the store in a folder, which is created if it is absent, or at `s3://bucket/prefix`.
    pub fn open(folder: &FsPath) -> Result<Self> {
        let place = folder.display().to_string();
        let failed = |reason: String| Error::Open { place: place.clone(), reason };
        if let Some(address) = place.strip_prefix(s3::SCHEME) {
            return Ok(Self::over(Arc::new(Bucket::new(address).map_err(failed)?), place));
        }
        if Self::is_remote(folder) {
            return Err(failed("a store is a folder or s3://bucket/prefix".to_owned()));
        }
        let folder = std::path::absolute(folder).map_err(|error| failed(error.to_string()))?;
        create_private_folder(&folder).map_err(|error| failed(error.to_string()))?;
        let disk = SyncedDisk::new(&folder).map_err(|error| failed(error.to_string()))?;
        Ok(Self::over(Arc::new(disk), place))
    }

    /// Opens a store that is there already, and creates nothing.
    pub async fn find(place: &FsPath) -> Result<Self> {
        let absent = || Error::Absent { place: place.display().to_string() };
        if !Self::is_remote(place) && matches!(place.try_exists(), Ok(false)) {
            return Err(absent());
        }
        let store = Self::open(place)?;
        // A damaged store is still a store, and the caller's first read names the damage.
        if matches!(store.latest().await, Ok(0)) { Err(absent()) } else { Ok(store) }
    }

    /// Whether a store's place is a URL, which has no folder for other files.
    pub fn is_remote(place: &FsPath) -> bool {
        place.to_string_lossy().contains("://")
    }

    /// A store that is gone when it is dropped.
    pub fn in_memory() -> Self {
        Self::over(Arc::new(InMemory::new()), "memory".to_owned())
    }

    /// A store at the root of any object store that can create a file only if it is absent.
    pub fn over(objects: Arc<dyn ObjectStore>, place: String) -> Self {
        let checked = Arc::new(Checked::new(Arc::clone(&objects)));
        Self { objects, checked, place, is_marked: Arc::default(), uncommitted: None }
    }

    /// A handle for one change at a time. The files that it puts and does not commit are deleted at
    /// once, since they may hold what another writer has just erased.
    pub fn for_writer(&self) -> Self {
        Self { uncommitted: Some(Arc::default()), ..self.clone() }
    }

    /// For a query engine. Every byte that is read is checked, if its file is in the latest commit or in
    /// a snapshot that has passed [`Self::check_present`].
    pub fn objects(&self) -> Arc<dyn ObjectStore> {
        self.checked.clone()
    }

    pub fn place(&self) -> &str {
        &self.place
    }

    /// The number of the latest commit.
    pub async fn latest(&self) -> Result<u64> {
        Ok(survey(&*self.objects).await?.0)
    }

    pub async fn snapshot(&self) -> Result<Snapshot> {
        latest_snapshot(&*self.objects, &self.place).await
    }

    /// Fails unless every file of the snapshot is there at its size. A query engine would read a
    /// missing file as no rows.
    pub async fn check_present(&self, snapshot: &Snapshot) -> Result<()> {
        self.checked.check_present(snapshot).await
    }

    pub(crate) async fn list(&self, folder: &str) -> Result<Vec<ObjectMeta>> {
        objects::list(&*self.objects, folder).await
    }

    /// None for a file that is not there.
    pub(crate) async fn read(&self, path: &Path) -> Result<Option<Bytes>> {
        objects::read(&*self.objects, path).await
    }

    /// Tries every file, and returns the first failure. One that is already gone is none.
    pub(crate) async fn delete(&self, paths: Vec<Path>) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let results: Vec<_> = self.objects.delete_stream(stream::iter(paths).map(Ok).boxed()).collect().await;
        let mut failures = results.into_iter().filter_map(Result::err);
        failures
            .find(|error| !matches!(error, object_store::Error::NotFound { .. }))
            .map_or(Ok(()), |error| Err(error.into()))
    }

    /// Writes a file durably. No reader sees it until a commit lists it.
    pub async fn put(&self, file: Encoded) -> Result<DataFile> {
        self.is_marked.get_or_try_init(|| self.mark_as_begun()).await?;
        let path = layout::new_data_file(&file.table);
        let entry = DataFile::of(&path, &file);
        if let Some(uncommitted) = &self.uncommitted {
            uncommitted.lock().unwrap_or_else(PoisonError::into_inner).push(path.clone());
        }
        self.objects.put(&path, file.bytes.into()).await?;
        Ok(entry)
    }

    /// Tells a first writer that crashed from a store that has lost its manifests.
    async fn mark_as_begun(&self) -> Result<()> {
        if marked(&*self.objects).await?.is_some() {
            return Ok(());
        }
        match self.objects.put_opts(&layout::mark(), "0\n".into(), PutMode::Create.into()).await {
            Ok(_) | Err(object_store::Error::AlreadyExists { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn take_uncommitted(&self) -> Vec<Path> {
        let take =
            |paths: &Mutex<Vec<Path>>| std::mem::take(&mut *paths.lock().unwrap_or_else(PoisonError::into_inner));
        self.uncommitted.as_deref().map(take).unwrap_or_default()
    }

    /// Gives up the change that a writer's handle has begun. What cannot be deleted is left to `sweep`.
    pub async fn discard(&self) {
        let _ = self.delete(self.take_uncommitted()).await;
    }

    /// A whole file, checked against its checksum so that damage is never copied forward.
    pub async fn get(&self, file: &DataFile) -> Result<Bytes> {
        let bytes = self.read(&file.location()).await?.ok_or_else(|| Error::damaged(&file.path, MISSING))?;
        file.check_size(bytes.len() as u64)?;
        file.check_whole(&bytes)?;
        Ok(bytes)
    }

    pub async fn rows<R: Row>(&self, files: impl IntoIterator<Item = &DataFile>) -> Result<Vec<R>> {
        let mut rows = Vec::new();
        for file in files {
            for batch in decode(self.get(file).await?)? {
                rows.extend(R::from_batch(&batch?));
            }
        }
        Ok(rows)
    }

    /// Reads a file to its last row.
    pub async fn verify(&self, file: &DataFile) -> Result<()> {
        let bytes = self.get(file).await?;
        let count = || decode(bytes)?.try_fold(0, |rows, batch| Result::<u64>::Ok(rows + batch?.num_rows() as u64));
        match count().map_err(|error| Error::damaged(&file.path, error))? {
            rows if rows == file.rows => Ok(()),
            rows => Err(Error::damaged(&file.path, format!("it has {rows} rows, not {}", file.rows))),
        }
    }
}
