//! One case, ready to be tried: fresh checkouts of its start, its hidden tests, and its check.

use std::path::Path;

use super::folder::{Desk, Folder};
use super::site::Prepared;
use super::versions::Versions;
use super::workshop::{Streams, Workshop};
use super::{Ending, Job};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Start,
    Reference,
}

pub(crate) struct Bench<'a> {
    workshop: &'a Workshop,
    prepared: &'a Prepared,
    pub(crate) job: &'a Job,
    pub(crate) versions: Versions,
    start: String,
    /// A trial with no hidden tests can do without it.
    reference: Result<Option<String>, String>,
}

impl<'a> Bench<'a> {
    /// Whatever is wrong with the hidden tests shows here, before an agent has been paid for.
    pub(super) fn new(workshop: &'a Workshop, prepared: &'a Prepared, job: &'a Job) -> Result<Self> {
        let (case, versions) = (&job.case, Versions::new(&prepared.origin)?);
        let start = match &case.start_patch {
            Some(patch) => versions.patched(&prepared.hash, "start_patch", patch)?,
            None => prepared.hash.clone(),
        };
        let reference = versions.reference(&prepared.origin, &start, case).map_err(|error| error.to_string());
        let bench = Self { workshop, prepared, job, versions, start, reference };
        if case.check.is_some()
            && !case.tests.is_empty()
            && let Some(reference) = bench.reference()?
        {
            let files = [bench.versions.files(&bench.start)?, bench.versions.files(reference)?].concat();
            let is_missing =
                |test: &&String| !files.iter().any(|file| Path::new(file).starts_with(test.trim_start_matches("./")));
            if let Some(test) = case.tests.iter().find(is_missing) {
                return Err(Error::Refused(format!("its reference has no test file `{test}`")));
            }
        }
        Ok(bench)
    }

    /// The reference's tree, if the case has one.
    pub(crate) fn reference(&self) -> Result<Option<&str>> {
        self.reference.as_ref().map(Option::as_deref).map_err(|reason| Error::Refused(reason.clone()))
    }

    fn lay_all(&self, desk: &Desk, from: &str, to: &str) -> Result<()> {
        self.versions.lay(&desk.checkout, [from, to], &self.versions.changed_paths(from, to)?)
    }

    /// A fresh checkout of the start. The start's patch is not committed, as it was not in the session that made it.
    pub(crate) fn desk(&self, folder: Folder) -> Result<Desk> {
        let mut desk = Desk::new(folder, &self.job.repository)?;
        self.prepared.furnish(&mut desk)?;
        self.lay_all(&desk, &self.prepared.hash, &self.start)?;
        Ok(desk)
    }

    /// The desk's files as a tree.
    pub(crate) fn snapshot(&self, desk: &Desk) -> Result<String> {
        self.versions.snapshot(&desk.checkout, &self.start)
    }

    pub(crate) fn run(&self, script: &str, desk: &Desk, name: &str, streams: Streams) -> Result<Ending> {
        Ok(self.workshop.run(script, desk, name, streams)?)
    }

    /// The hidden tests are the reference's, whatever was made of them at the desk.
    pub(crate) fn check(&self, command: &str, desk: &Desk) -> Result<Ending> {
        if let Ok(Some(reference)) = &self.reference {
            self.versions.lay(&desk.checkout, [self.start.as_str(), reference.as_str()], &self.job.case.tests)?;
        }
        self.run(command, desk, "check.txt", Streams::default())
    }

    /// At a desk of its own, so that nothing is left from an earlier try.
    pub(crate) fn check_at(&self, command: &str, side: Side) -> Result<Ending> {
        let desk = self.desk(Folder::new("tracewheel-check-", None)?)?;
        if side == Side::Reference
            && let Some(reference) = self.reference()?
        {
            self.lay_all(&desk, &self.start, reference)?;
        }
        self.check(command, &desk)
    }
}
