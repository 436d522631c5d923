//! A folder as an object store whose writes survive a power cut.
//!
//! `object_store`'s own local store never syncs, so this one writes by itself and leaves the rest to it.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path as FsPath, PathBuf};

use async_trait::async_trait;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta, ObjectStore, PutMode,
    PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
};
use tokio::sync::Semaphore;

use crate::layout::{JOURNAL, MANIFESTS, STAGED};

/// Each write takes a thread, and each thread memory of its own.
static WRITES: Semaphore = Semaphore::const_new(6);

#[derive(Clone, Debug)]
pub(crate) struct SyncedDisk {
    root: PathBuf,
    files: LocalFileSystem,
}

impl SyncedDisk {
    pub(crate) fn new(folder: &FsPath) -> Result<Self> {
        Ok(Self { root: folder.to_owned(), files: LocalFileSystem::new_with_prefix(folder)? })
    }

    /// After a loss of power, an entry of the journal that came back could count twice, and a data file
    /// could hold what was erased.
    async fn delete_synced(&self, paths: Vec<Path>) -> Result<Vec<Result<Path>>> {
        let folders: BTreeSet<String> =
            paths.iter().filter_map(|path| Some(path.parts().next()?.as_ref().to_owned())).collect();
        if folders.contains(JOURNAL) {
            // The commit that has these entries may be another writer's, whose own sync is still to come.
            self.sync([MANIFESTS.to_owned()].into()).await?;
        }
        let results = self.files.delete_stream(stream::iter(paths).map(Ok).boxed()).collect().await;
        self.sync(folders).await.map(|()| results)
    }

    async fn sync(&self, folders: BTreeSet<String>) -> Result<()> {
        let folders: Vec<PathBuf> = folders.iter().map(|folder| self.root.join(folder)).collect();
        let sync = move || folders.iter().filter(|folder| folder.is_dir()).try_for_each(|folder| sync_folder(folder));
        tokio::task::spawn_blocking(sync).await?.map_err(|error| Error::Generic { store: "disk", source: error.into() })
    }
}

/// Creates a folder that only its owner can read, since a store holds source code.
pub fn create_private_folder(folder: &FsPath) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    folder.parent().filter(|parent| parent.is_dir()).map_or(Ok(()), sync_folder)
}

/// Writes a file that only its owner can read, in place of any that is there.
pub fn write_private_file(target: &FsPath, bytes: &[u8]) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    create_private_folder(folder)?;
    let mut staged = tempfile::Builder::new().prefix(STAGED).tempfile_in(folder)?;
    staged.write_all(bytes)?;
    staged.persist(target)?;
    Ok(())
}

/// Only its owner can read a file, so one that root or another user left would lock the store's owner out.
#[cfg(unix)]
fn hand_to_owner(root: &FsPath, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let owner = root.metadata()?;
    // Root reads anything, and often owns the volume that a service writes to.
    if owner.uid() == 0 || owner.uid() == new.metadata()?.uid() {
        return Ok(());
    }
    fchown(new, Some(owner.uid()), Some(owner.gid())).map_err(|error| {
        let cause = format!("the store belongs to user {}, who could not read it; run this as that user", owner.uid());
        io::Error::new(error.kind(), cause)
    })
}

/// A new file takes its permissions from its folder.
#[cfg(not(unix))]
fn hand_to_owner(_: &FsPath, _: &File) -> io::Result<()> {
    Ok(())
}

fn sync_folder(folder: &FsPath) -> io::Result<()> {
    // Windows cannot open a folder as a file, and journals its entries anyway.
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// The contents are synced before the name appears, so a crash leaves a whole file or only a staged one.
fn write(root: &FsPath, target: &FsPath, payload: &PutPayload, replace: bool) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    if !folder.is_dir() {
        create_private_folder(folder)?;
        if cfg!(unix) {
            hand_to_owner(root, &File::open(folder)?).inspect_err(|_| _ = fs::remove_dir(folder))?;
        }
    }
    let mut staged = tempfile::Builder::new().prefix(STAGED).tempfile_in(folder)?;
    hand_to_owner(root, staged.as_file())?;
    payload.iter().try_for_each(|part| staged.write_all(part))?;
    staged.as_file().sync_all()?;
    if replace { staged.persist(target) } else { staged.persist_noclobber(target) }?;
    sync_folder(folder)
}

impl fmt::Display for SyncedDisk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.fmt(formatter)
    }
}

#[async_trait]
impl ObjectStore for SyncedDisk {
    async fn put_opts(&self, location: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        let target = self.files.path_to_filesystem(location)?;
        let replace = options.mode == PutMode::Overwrite;
        let (root, path) = (self.root.clone(), target.display().to_string());
        let _turn = WRITES.acquire().await;
        match tokio::task::spawn_blocking(move || write(&root, &target, &payload, replace)).await? {
            Ok(()) => Ok(PutResult { e_tag: None, version: None }),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Err(Error::AlreadyExists { path, source: error.into() })
            }
            Err(error) => {
                let error = io::Error::new(error.kind(), format!("cannot write {path}: {error}"));
                Err(Error::Generic { store: "disk", source: error.into() })
            }
        }
    }

    async fn put_multipart_opts(&self, _: &Path, _: PutMultipartOptions) -> Result<Box<dyn MultipartUpload>> {
        Err(Error::NotSupported { source: "a multipart upload would not be synced".into() })
    }

    async fn get_opts(&self, location: &Path, options: GetOptions) -> Result<GetResult> {
        self.files.get_opts(location, options).await
    }

    async fn get_ranges(&self, location: &Path, ranges: &[std::ops::Range<u64>]) -> Result<Vec<bytes::Bytes>> {
        self.files.get_ranges(location, ranges).await
    }

    fn delete_stream(&self, locations: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        let disk = self.clone();
        let deleted = async move { disk.delete_synced(locations.try_collect().await?).await.map(stream::iter) };
        stream::once(deleted).try_flatten().boxed()
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.files.list(prefix)
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.files.list_with_delimiter(prefix).await
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        Err(Error::NotSupported { source: "a copy would not be synced".into() })
    }
}
