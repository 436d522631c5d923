//! An object store in memory that fails, or pauses, when it is told to.

use std::fmt;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use object_store::memory::InMemory;
use object_store::path::Path;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta, ObjectStore, ObjectStoreExt,
    PutMode, PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
};
use tokio::sync::oneshot;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Call {
    Read,
    Put,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    /// The call has no effect.
    Before,
    /// It has its effect, and reports an error.
    After,
    /// The client tries a put again that had landed, and so finds its own file.
    Repeated,
    /// This put and all later ones fail.
    FullDisk,
    /// The call panics.
    Panic,
}

#[derive(Debug, Default)]
struct Plan {
    calls: Vec<Call>,
    fault: Option<(usize, Fault)>,
    pause: Option<(&'static str, oneshot::Sender<oneshot::Sender<()>>)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Faulty {
    pub(super) inner: Arc<InMemory>,
    plan: Arc<Mutex<Plan>>,
}

fn injected() -> Error {
    Error::Generic { store: "faulty", source: "an injected fault".into() }
}

impl Faulty {
    /// A copy of the files.
    pub(super) fn fork(&self) -> Self {
        Self { inner: Arc::new(self.inner.fork()), plan: Arc::default() }
    }

    /// Counts calls from here, and returns those so far.
    pub(super) fn plan(&self, fault: Option<(usize, Fault)>) -> Vec<Call> {
        std::mem::replace(&mut *self.plan.lock().unwrap(), Plan { fault, ..Plan::default() }).calls
    }

    /// Stops before the next put into a folder, and hands over what lets it go on.
    pub(super) fn pause_at(&self, folder: &'static str) -> oneshot::Receiver<oneshot::Sender<()>> {
        let (sender, paused) = oneshot::channel();
        self.plan.lock().unwrap().pause = Some((folder, sender));
        paused
    }

    fn count(&self, call: Call) -> Option<Fault> {
        let mut plan = self.plan.lock().unwrap();
        let number = plan.calls.len();
        plan.calls.push(call);
        let strikes = |&(at, fault): &(usize, Fault)| match fault {
            Fault::FullDisk => call == Call::Put && number >= at,
            _ => number == at,
        };
        let fault = plan.fault.filter(strikes).map(|(_, fault)| fault);
        drop(plan);
        assert!(fault != Some(Fault::Panic), "an injected panic");
        fault
    }
}

impl fmt::Display for Faulty {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("faulty")
    }
}

#[async_trait]
impl ObjectStore for Faulty {
    async fn put_opts(&self, path: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        let pause = self.plan.lock().unwrap().pause.take_if(|(folder, _)| path.as_ref().starts_with(*folder));
        if let Some((_, paused)) = pause {
            let (resume, resumed) = oneshot::channel();
            paused.send(resume).unwrap();
            resumed.await.unwrap();
        }
        let fault = self.count(Call::Put);
        if matches!(fault, Some(Fault::Before | Fault::FullDisk)) {
            return Err(injected());
        }
        let is_conditional = options.mode == PutMode::Create;
        let result = self.inner.put_opts(path, payload, options).await?;
        match fault {
            Some(Fault::After) => Err(injected()),
            Some(_) if is_conditional => {
                Err(Error::AlreadyExists { path: path.to_string(), source: "repeated".into() })
            }
            _ => Ok(result),
        }
    }

    async fn get_opts(&self, path: &Path, options: GetOptions) -> Result<GetResult> {
        match self.count(Call::Read) {
            Some(_) => Err(injected()),
            None => self.inner.get_opts(path, options).await,
        }
    }

    fn delete_stream(&self, paths: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        let store = self.clone();
        let delete = move |path: Result<Path>| {
            let (fault, inner) = (store.count(Call::Delete), Arc::clone(&store.inner));
            async move {
                let path = path?;
                if fault != Some(Fault::Before) {
                    inner.delete(&path).await?;
                }
                fault.map_or(Ok(path), |_| Err(injected()))
            }
        };
        paths.then(delete).boxed()
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        match self.count(Call::Read) {
            Some(_) => stream::iter([Err(injected())]).boxed(),
            None => self.inner.list(prefix),
        }
    }

    async fn put_multipart_opts(&self, _: &Path, _: PutMultipartOptions) -> Result<Box<dyn MultipartUpload>> {
        panic!("a store makes no multipart upload")
    }

    async fn list_with_delimiter(&self, _: Option<&Path>) -> Result<ListResult> {
        panic!("a store lists whole folders")
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        panic!("a store copies nothing")
    }
}
