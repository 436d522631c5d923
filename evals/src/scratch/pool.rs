//! Works through jobs on several threads, and hands each result over as it comes.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::block_in_place;

use super::process::GLANCE;
use super::site::Site;
use super::workshop::Workshop;
use super::{Bench, Job, WorkOptions};
use crate::Result;
use crate::set::EvalSet;

/// A job's index and result. Its thread waits until the third part is dropped.
type Done<T> = (usize, Result<T>, mpsc::Sender<()>);

/// Dropping it ends the commands that are running, and waits until their folders are gone.
pub(crate) struct Pool<T> {
    workshop: Arc<Workshop>,
    results: UnboundedReceiver<Done<T>>,
    latest: Option<mpsc::Sender<()>>,
    threads: Vec<JoinHandle<()>>,
}

/// It goes with the last of its jobs, and so do its dependencies.
#[derive(Default)]
struct Shared {
    site: Site,
    is_taken: AtomicBool,
}

struct Task {
    index: usize,
    job: Job,
    shared: Arc<Shared>,
}

/// Jobs with one setup and commit follow each other, so that few installs are on the disk at once.
fn tasks(jobs: &[Job]) -> Vec<Task> {
    let mut sites = HashMap::<_, (usize, Arc<Shared>)>::new();
    let mut placed = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        let key = (&job.repository, &job.commit, job.case.setup.as_ref().ok_or(index));
        let (first, shared) = sites.entry(key).or_insert_with(|| (index, Arc::default())).clone();
        placed.push((first, Task { index, job: job.clone(), shared }));
    }
    placed.sort_by_key(|(first, _)| *first);
    placed.into_iter().map(|(_, task)| task).collect()
}

impl<T: Send + 'static> Pool<T> {
    pub(crate) fn start(
        set: &EvalSet,
        options: &WorkOptions,
        jobs: &[Job],
        work: impl Fn(&Bench) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Self> {
        // With nothing to run, no container engine is needed.
        let container = options.container.clone().filter(|_| !jobs.is_empty());
        let workshop = Arc::new(block_in_place(|| Workshop::new(set, &WorkOptions { container, ..options.clone() }))?);
        let (queue, work) = (Arc::new(Mutex::new(tasks(jobs))), Arc::new(work));
        let (sender, results) = unbounded_channel();
        let mut pool = Self { workshop, results, latest: None, threads: Vec::new() };
        for _ in 0..options.jobs.min(jobs.len()) {
            let (workshop, queue, work, sender) = (pool.workshop.clone(), queue.clone(), work.clone(), sender.clone());
            pool.threads.push(thread::Builder::new().spawn(move || serve(&workshop, &queue, &*work, &sender))?);
        }
        Ok(pool)
    }

    /// A job's index and result. Its thread starts no other until this is called again, so a result is stored first.
    pub(crate) async fn next_result(&mut self) -> Option<(usize, Result<T>)> {
        self.latest = None;
        let (index, result, latest) = self.results.recv().await?;
        self.latest = Some(latest);
        Some((index, result))
    }
}

impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        self.workshop.stop.store(true, Ordering::SeqCst);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

fn serve<T>(
    workshop: &Workshop,
    queue: &Mutex<Vec<Task>>,
    work: &impl Fn(&Bench) -> Result<T>,
    results: &UnboundedSender<Done<T>>,
) {
    let goes_on = || !workshop.stop.load(Ordering::SeqCst);
    while goes_on() {
        let task = {
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            if queue.is_empty() {
                return;
            }
            let free = queue.iter().position(|task| !task.shared.is_taken.swap(true, Ordering::SeqCst));
            free.map(|place| queue.remove(place))
        };
        let Some(Task { index, job, shared }) = task else {
            thread::sleep(GLANCE);
            continue;
        };
        let prepared = shared.site.prepared(workshop, &job);
        let takes_turns = prepared.as_ref().is_ok_and(|prepared| prepared.is_linked);
        shared.is_taken.store(takes_turns, Ordering::SeqCst);
        let result = prepared.and_then(|prepared| work(&Bench::new(workshop, prepared, &job)?));
        if takes_turns {
            shared.is_taken.store(false, Ordering::SeqCst);
        }
        let (receipt, waiting) = mpsc::channel();
        let _ = results.send((index, result, receipt));
        while goes_on() && waiting.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {}
    }
}
