//! Lists and reads the files of an object store, unchecked.

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};

use crate::Result;

pub(crate) async fn list(objects: &dyn ObjectStore, folder: &str) -> Result<Vec<ObjectMeta>> {
    Ok(objects.list(Some(&folder.into())).try_collect().await?)
}

/// None for a file that is not there.
pub(crate) async fn read(objects: &dyn ObjectStore, path: &Path) -> Result<Option<Bytes>> {
    match objects.get(path).await {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        found => Ok(Some(found?.bytes().await?)),
    }
}
