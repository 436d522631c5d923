//! What a query engine reads through, so that a missing or damaged file is an error and never other rows.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use object_store::path::Path;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, GetResultPayload, ListResult, MultipartUpload, ObjectMeta, ObjectStore,
    ObjectStoreExt, PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
};

use crate::snapshot::{Files, latest_snapshot};
use crate::{DataFile, Snapshot, layout};

pub(crate) const MISSING: &str = "it is not there";
/// What one request lists on S3.
const LISTED_AT_ONCE: usize = 1000;
const ASKED_AT_ONCE: usize = 32;
const SNAPSHOTS_HELD: usize = 4;

#[derive(Debug)]
pub(crate) struct Checked {
    objects: Arc<dyn ObjectStore>,
    /// The files of the snapshots that are still in use.
    known: Mutex<Vec<Weak<Files>>>,
    /// It keeps alive the files of the last snapshots that were taken here, the latest last.
    held: Mutex<VecDeque<Arc<Files>>>,
}

fn failure(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::Generic { store: "store", source: error.into() }
}

/// DataFusion takes a file that is not found for an empty folder.
fn unless_missing<T>(file: &DataFile, result: Result<T>) -> Result<T> {
    result.map_err(|error| match error {
        Error::NotFound { .. } => failure(crate::Error::damaged(&file.path, MISSING)),
        other => other,
    })
}

/// A range of a file, out of the blocks that were read for it.
fn cut(blocks: &Range<u64>, bytes: &Bytes, range: &Range<u64>) -> Bytes {
    bytes.slice((range.start - blocks.start) as usize..(range.end - blocks.start) as usize)
}

impl Checked {
    pub(crate) fn new(objects: Arc<dyn ObjectStore>) -> Self {
        Self { objects, known: Mutex::default(), held: Mutex::default() }
    }

    pub(crate) async fn check_present(&self, snapshot: &Snapshot) -> crate::Result<()> {
        let files = self.learn(snapshot);
        // In a busy store most files are replaced ones, and asking for the live ones is quicker than listing all.
        let listing = self.objects.list(Some(&layout::DATA.into())).take(LISTED_AT_ONCE + 2 * files.len());
        let listed: Vec<ObjectMeta> = listing.try_collect().await?;
        let sizes: HashMap<&str, u64> = listed.iter().map(|file| (file.location.as_ref(), file.size)).collect();
        let mut unseen = Vec::new();
        for file in snapshot.manifest.files() {
            match sizes.get(file.path.as_str()) {
                Some(&size) => file.check_size(size)?,
                None => unseen.push(self.ask_for(file)),
            }
        }
        stream::iter(unseen).buffered(ASKED_AT_ONCE).try_collect().await
    }

    async fn ask_for(&self, file: &DataFile) -> crate::Result<()> {
        match self.objects.head(&file.location()).await {
            Err(Error::NotFound { .. }) => Err(crate::Error::damaged(&file.path, MISSING)),
            found => file.check_size(found?.size),
        }
    }

    fn learn<'a>(&self, snapshot: &'a Snapshot) -> &'a HashMap<String, DataFile> {
        let by_path = || snapshot.manifest.files().map(|file| (file.path.clone(), file.clone())).collect();
        let files = snapshot.files.get_or_init(by_path);
        let new = Arc::downgrade(&snapshot.files);
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|old| old.strong_count() > 0 && !old.ptr_eq(&new));
        known.push(new);
        files
    }

    /// A cluster's executor is told only a file's name, and looks the rest up in the latest commit.
    async fn file(&self, location: &Path) -> Result<Option<DataFile>> {
        let known = self.known_file(location);
        if known.is_some() || !layout::is_data_file(location) {
            return Ok(known);
        }
        let snapshot = latest_snapshot(&*self.objects, &self.to_string()).await.map_err(failure)?;
        let file = self.learn(&snapshot).get(location.as_ref()).cloned();
        if file.is_some() {
            let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
            held.push_back(snapshot.files);
            if held.len() > SNAPSHOTS_HELD {
                held.pop_front();
            }
        }
        Ok(file)
    }

    fn known_file(&self, location: &Path) -> Option<DataFile> {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().rev().find_map(|files| files.upgrade()?.get()?.get(location.as_ref()).cloned())
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.objects.fmt(formatter)
    }
}

#[async_trait]
impl ObjectStore for Checked {
    async fn get_opts(&self, location: &Path, options: GetOptions) -> Result<GetResult> {
        let Some(file) = self.file(location).await? else { return self.objects.get_opts(location, options).await };
        if options.head {
            let found = unless_missing(&file, self.objects.get_opts(location, options).await)?;
            return file.check_size(found.meta.size).map(|()| found).map_err(failure);
        }
        let range = options.range.as_ref().map_or(Ok(0..file.bytes), |range| range.as_range(file.bytes));
        let range = range.map_err(failure)?;
        let blocks = file.blocks_around(&range);
        let options = GetOptions { range: Some(blocks.clone().into()), ..options };
        let found = unless_missing(&file, self.objects.get_opts(location, options).await)?;
        let (meta, attributes) = (found.meta.clone(), found.attributes.clone());
        let bytes = found.bytes().await?;
        file.check_blocks(&blocks, &bytes).map_err(failure)?;
        let payload = GetResultPayload::Stream(stream::iter([Ok(cut(&blocks, &bytes, &range))]).boxed());
        Ok(GetResult { payload, meta, range, attributes })
    }

    async fn get_ranges(&self, location: &Path, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        let Some(file) = self.file(location).await? else { return self.objects.get_ranges(location, ranges).await };
        if ranges.iter().any(|range| range.end > file.bytes) {
            return Err(failure(format!("a read of {} passes its end", file.path)));
        }
        let wanted = ranges.iter().filter(|range| !range.is_empty());
        let mut spans: Vec<Range<u64>> = wanted.map(|range| file.blocks_around(range)).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, span| (next.start <= span.end).then(|| span.end = span.end.max(next.end)).is_some());
        let read = unless_missing(&file, self.objects.get_ranges(location, &spans).await)?;
        spans.iter().zip(&read).try_for_each(|(span, bytes)| file.check_blocks(span, bytes)).map_err(failure)?;
        let part = |range: &Range<u64>| {
            let index = spans.partition_point(|span| span.end <= range.start);
            if range.is_empty() { Bytes::new() } else { cut(&spans[index], &read[index], range) }
        };
        Ok(ranges.iter().map(part).collect())
    }

    async fn put_opts(&self, location: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        self.objects.put_opts(location, payload, options).await
    }

    async fn put_multipart_opts(&self, path: &Path, options: PutMultipartOptions) -> Result<Box<dyn MultipartUpload>> {
        self.objects.put_multipart_opts(path, options).await
    }

    fn delete_stream(&self, locations: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        self.objects.delete_stream(locations)
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.objects.list(prefix)
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.objects.list_with_delimiter(prefix).await
    }

    async fn copy_opts(&self, from: &Path, to: &Path, options: CopyOptions) -> Result<()> {
        self.objects.copy_opts(from, to, options).await
    }
}
