//! What each closed period did to the detector, kept so that a later scan need not read that period again.
//!
//! A checkpoint is a file in the cache folder, named by a hash of all that it depends on: this program, the
//! settings, and the store's files of its period and of every period before. So none is ever out of date,
//! and one that is missing or damaged only costs time. It holds models' names and counts, and no other name.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::baseline::{ModelUse, Turns};
use super::history::{Accepted, Models};
use super::source::Source;
use crate::detector::Step;
use crate::portion::hash_files;
use crate::slice::can_narrow;
use crate::{Metric, View, Week, cache};

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    /// The name of each model number that the steps have.
    models: BTreeMap<u32, String>,
    steps: Vec<Step>,
    /// The turns of each week and model.
    used: Vec<(String, Option<String>, u64)>,
}

/// The file of each period that has any segment. It is empty where nothing may be kept.
#[derive(Default)]
pub(super) struct Checkpoints(BTreeMap<u32, PathBuf>);

impl Checkpoints {
    pub(super) fn new(source @ Source { whole: view, history, filters, .. }: &Source, accepted: &[Accepted]) -> Self {
        let folder = view.settings.cache.as_ref().filter(|_| source.is_divisible());
        let Some((folder, mut hash)) = folder.zip(shared_inputs(view, &view.tested_metrics())) else {
            return Self::default();
        };
        filters.hash(&mut hash);
        let mut files = BTreeMap::new();
        for period in history.periods() {
            for one in accepted.iter().filter(|one| history.period_of(one.from) == Some(period)) {
                (period, &one.metric, &one.model).hash(&mut hash);
            }
            let span = history.span(period);
            let segments = view.snapshot.manifest.segments.iter().filter(|segment| segment.may_reach(&span));
            let segments = segments.collect_vec();
            if !segments.is_empty() {
                span.hash(&mut hash);
                hash_files(segments, &mut hash);
                files.insert(period, folder.join("weeks").join(format!("{:032x}", hash.digest128())));
            }
        }
        Self(files)
    }

    /// Adds its turns to `all_used`.
    pub(super) fn get(&self, period: u32, models: &mut Models, all_used: &mut ModelUse) -> Option<Vec<Step>> {
        let bytes = fs::read(self.0.get(&period)?).ok()?;
        let (_, text) = bytes.split_first_chunk().filter(|(sum, text)| **sum == xxh3_64(text).to_le_bytes())?;
        let Checkpoint { models: names, mut steps, used } = serde_json::from_slice(text).ok()?;
        for model in steps.iter_mut().filter_map(|step| step.model.as_mut()) {
            *model = models.number(names.get(model)?);
        }
        let used = used.into_iter().map(|(week, model, turns)| Some((week.parse().ok()?, model, turns)));
        all_used.extend(used.collect::<Option<_>>()?);
        Some(steps)
    }

    pub(super) fn put(&self, period: u32, steps: Vec<Step>, models: &Models, used: impl Iterator<Item = Turns>) {
        let Some(file) = self.0.get(&period) else { return };
        let named =
            steps.iter().filter_map(|step| step.model).map(|model| (model, models.name(Some(model)).to_owned()));
        let used = used.map(|(week, model, turns)| (week.to_string(), model, turns)).collect();
        if let Err(error) = write(file, &Checkpoint { models: named.collect(), steps, used }) {
            tracing::debug!("{} was not written: {error}", file.display());
        }
    }

    pub(super) fn sweep(&self) {
        if let Some(folder) = self.0.values().next().and_then(|file| file.parent()) {
            cache::sweep(folder);
        }
    }
}

impl View {
    /// A hash of all that a scan up to a week reads, limits and acknowledgements included. Work that is logged
    /// after that week leaves it as it is. There is none where later work could change the scan. `filters` are
    /// those of the scan and of its limits.
    pub fn scan_inputs(&self, week: Week, filters: &[String]) -> Option<u128> {
        let mut hash = shared_inputs(self, &self.metrics().iter().collect_vec()).filter(|_| can_narrow(filters))?;
        let (manifest, until) = (&self.snapshot.manifest, i64::MIN..week.span(self.settings.timezone).end);
        // A file that cannot be used is no metric, but a limit's warning tells its fault.
        (&manifest.settings, &self.settings.queries).hash(&mut hash);
        let segments = manifest.segments.iter().filter(|segment| segment.may_reach(&until));
        hash_files(segments, &mut hash);
        Some(hash.digest128())
    }
}

/// A file that is cut short, or read while it is written, fails its checksum.
fn write(file: &Path, checkpoint: &Checkpoint) -> io::Result<()> {
    let text = serde_json::to_vec(checkpoint)?;
    file.parent().map(fs::create_dir_all).transpose()?;
    fs::write(file, [&xxh3_64(&text).to_le_bytes()[..], &text].concat())
}

/// The hash of what every period depends on. There is none where a period can depend on another's sessions.
fn shared_inputs(view: &View, metrics: &[&Metric]) -> Option<Xxh3> {
    if !view.can_be_narrowed() || metrics.iter().any(|metric| !metric.is_local) {
        return None;
    }
    let program = std::env::current_exe().and_then(fs::metadata).ok()?;
    let mut hash = view.inputs_beside_segments();
    (program.len(), program.modified().ok()?).hash(&mut hash);
    metrics.iter().for_each(|metric| format!("{metric:?}").hash(&mut hash));
    Some(hash)
}
