//! The report of a whole run, which lists the instances that it resolved.
//!
//! A published run's list names no failures and a report can cover more than was ingested, so it makes no trials.
//! It is read with a trajectory, and gives that one its verdict.

use std::path::PathBuf;

use crate::HashSet;
use crate::formats::Unreadable;
use crate::formats::json::Shape;
use crate::read::{Collector, read_partner};

/// The lists in which SWE-bench's harness, sb-cli and OpenHands name the instances that they have judged.
const JUDGED: [&str; 5] = ["completed_ids", "unresolved_ids", "empty_patch_ids", "error_ids", "failed_ids"];

pub(crate) struct Resolved {
    passed: HashSet<String>,
    /// None for a published run, in which all were judged.
    judged: Option<HashSet<String>>,
}

impl Resolved {
    /// The first of these files that exists. A broken one is reported, and costs only the verdicts.
    pub(crate) fn read(files: &[PathBuf], out: &mut Collector) -> Option<Self> {
        let found = files.iter().find_map(|file| read_partner(file, Self::parse).transpose())?;
        found.map_err(|unreadable| out.skip_unreadable(&unreadable)).ok()
    }

    fn parse(text: &str) -> Result<Self, Unreadable> {
        let report: Shape = serde_json::from_str(text)?;
        if let Some(passed) = report.get("resolved_ids") {
            let judged = JUDGED.iter().filter_map(|list| report.get::<Vec<String>>(list)).flatten();
            return Ok(Self { passed, judged: Some(judged.collect()) });
        }
        let passed = report.get("resolved").ok_or_else(|| Unreadable::Bad("it lists no resolved instances".into()))?;
        Ok(Self { passed, judged: None })
    }

    pub(crate) fn has_passed(&self, instance: &str) -> Option<bool> {
        let has_passed = self.passed.contains(instance);
        (has_passed || self.judged.as_ref().is_none_or(|judged| judged.contains(instance))).then_some(has_passed)
    }
}
