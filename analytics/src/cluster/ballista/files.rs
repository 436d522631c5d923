//! How a cluster finds a store's files.
//!
//! A plan names each file as `tracewheel://PLACE/data/...`, with the store's place in hexadecimal.
//! Every executor opens that place with its own credentials. A stock Ballista knows no such scheme
//! and refuses the job, where it would take a missing file for one without rows.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use bytes::Bytes;
use datafusion::common::{Result, exec_datafusion_err, exec_err};
use datafusion::execution::object_store::ObjectStoreRegistry;
use futures::stream::{self, BoxStream, StreamExt};
use object_store::path::Path;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta, ObjectStore,
    PutMultipartOptions, PutOptions, PutPayload, PutResult,
};
use tracewheel_store::Store;
use url::Url;

const SCHEME: &str = "tracewheel";

pub(super) fn url_of(store: &Store) -> Result<String> {
    let place = std::path::Path::new(store.place());
    let place = if Store::is_remote(place) { place.to_owned() } else { std::path::absolute(place)? };
    Ok(format!("{SCHEME}://{}", hex::encode(place.to_string_lossy().as_bytes())))
}

/// The stores that jobs have named, each opened once so that its connections are kept.
#[derive(Debug, Default)]
pub(super) struct Stores(Mutex<HashMap<String, Arc<dyn ObjectStore>>>);

impl ObjectStoreRegistry for Stores {
    fn register_store(&self, _: &Url, _: Arc<dyn ObjectStore>) -> Option<Arc<dyn ObjectStore>> {
        None
    }

    fn get_store(&self, url: &Url) -> Result<Arc<dyn ObjectStore>> {
        let host = url.host_str().filter(|_| url.scheme() == SCHEME);
        let place = host.and_then(|host| String::from_utf8(hex::decode(host).ok()?).ok());
        let place = place.ok_or_else(|| exec_datafusion_err!("{url} is not a Tracewheel store"))?;
        let mut opened = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(files) = opened.get(&place) {
            return Ok(Arc::clone(files));
        }
        let path = std::path::Path::new(&place);
        if !Store::is_remote(path) && !path.is_dir() {
            return exec_err!("the folder {place} is not on every machine of the cluster; keep the store on S3");
        }
        let store = Store::open(path).map_err(|error| exec_datafusion_err!("{error}"))?;
        Ok(Arc::clone(opened.entry(place).or_insert(Arc::new(DataFiles(store)))))
    }
}

/// Reads a store's Parquet files by name, and does nothing else.
#[derive(Debug)]
struct DataFiles(Store);

fn refused() -> Error {
    Error::NotSupported { source: "a cluster only reads a store's data files".into() }
}

fn check_name(location: &Path) -> Result<(), Error> {
    let is_data = location.as_ref().starts_with("data/") && location.extension() == Some("parquet");
    if is_data { Ok(()) } else { Err(refused()) }
}

impl fmt::Display for DataFiles {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.place().fmt(formatter)
    }
}

#[async_trait]
impl ObjectStore for DataFiles {
    async fn get_opts(&self, location: &Path, options: GetOptions) -> Result<GetResult, Error> {
        check_name(location)?;
        self.0.objects().get_opts(location, options).await
    }

    /// The trait's own would also read the columns that lie between those of the query.
    async fn get_ranges(&self, location: &Path, ranges: &[Range<u64>]) -> Result<Vec<Bytes>, Error> {
        check_name(location)?;
        self.0.objects().get_ranges(location, ranges).await
    }

    fn list(&self, _: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta, Error>> {
        stream::iter([Err(refused())]).boxed()
    }

    async fn list_with_delimiter(&self, _: Option<&Path>) -> Result<ListResult, Error> {
        Err(refused())
    }

    async fn put_opts(&self, _: &Path, _: PutPayload, _: PutOptions) -> Result<PutResult, Error> {
        Err(refused())
    }

    async fn put_multipart_opts(&self, _: &Path, _: PutMultipartOptions) -> Result<Box<dyn MultipartUpload>, Error> {
        Err(refused())
    }

    fn delete_stream(&self, _: BoxStream<'static, Result<Path, Error>>) -> BoxStream<'static, Result<Path, Error>> {
        stream::iter([Err(refused())]).boxed()
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<(), Error> {
        Err(refused())
    }
}
