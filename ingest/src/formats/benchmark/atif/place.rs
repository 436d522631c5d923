//! Which session a trajectory file belongs to.
//!
//! It follows from the file's path and `session_id` alone. A reference to a file has both, so a parent
//! can name the session of a sub-agent whose file has not been read.

use std::path::Path;

use tracewheel_store::SessionRole;

use crate::evidence::Head;
use crate::formats::benchmark::harbor::{trial_above, trial_head};
use crate::formats::ids::is_uuid;
use crate::formats::paths::{folder, name, stem};

pub(super) struct Place {
    pub(super) head: Head,
    pub(super) is_trial: bool,
    /// 0 for a session's first file, and n for its continuation `….cont-<n>.json`.
    pub(super) part: u32,
    /// The step of a trial that has several.
    pub(super) stage: String,
}

impl Place {
    pub(super) fn of(path: &Path, session: Option<&str>) -> Self {
        let stem = stem(path);
        let (stem, part) = continued(&stem, ".cont-");
        let is_in_trial = matches!(&*name(folder(path)), "agent" | "artifacts");
        let helper = stem.strip_prefix("trajectory.");
        if !is_in_trial || (stem != "trajectory" && helper.is_none()) {
            return Self { head: alone(path, stem, session), is_trial: false, part, stage: String::new() };
        }
        let (trial, stage) = trial_above(folder(path));
        let (trial, stage) = (trial_head(trial), stage.unwrap_or_default());
        let head = match helper {
            None => trial,
            Some(helper) => Head {
                id: [&*trial.id, &stage, helper]
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join("/"),
                role: if helper.starts_with("summarization") { SessionRole::Compaction } else { SessionRole::Subagent },
                parent: Some(trial.id.clone()),
                ..trial
            },
        };
        Self { head, is_trial: true, part, stage }
    }
}

/// A file outside a trial. Its name is part of the id, as a sub-agent may have its parent's `session_id`.
fn alone(path: &Path, stem: &str, session: Option<&str>) -> Head {
    let Some(session) = session.map(|session| continued(session, "-cont-").0) else {
        return Head { id: format!("atif:{}/{stem}", name(folder(path))), ..Head::default() };
    };
    // A copy under another name has the same steps.
    let copies_from = is_uuid(session).then(|| format!("atif:{session}")).into_iter().collect();
    Head { id: format!("atif:{session}/{stem}"), copies_from, ..Head::default() }
}

/// A name without the ending of a continuation, and that continuation's number.
fn continued<'a>(name: &'a str, ending: &str) -> (&'a str, u32) {
    let split = name.rsplit_once(ending).and_then(|(first, part)| Some((first, part.parse::<u16>().ok()?.into())));
    split.unwrap_or((name, 0))
}
