//! Applies the trained weights: to a prompt's text when it is read, and to its context when turns are derived.

use std::array;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tracewheel_store::Pushback;
use tracewheel_store::TaskType::{self, Docs, Explore, Feature, Fix, Operate, Other, Refactor, Review, Test};

use super::features::{Features, key};
use crate::HashMap;

const TASKS: [TaskType; 9] = [Explore, Fix, Feature, Refactor, Test, Review, Docs, Operate, Other];
const FOLLOW_UP: usize = TASKS.len();
const KINDS: [Pushback; 3] = [Pushback::Correction, Pushback::FailureReport, Pushback::Rejection];
const FIRST_KIND: usize = FOLLOW_UP + 1;
const COLUMNS: usize = FIRST_KIND + KINDS.len();

/// Each row of the file has a feature's key, little-endian, then a signed byte for each column.
static WEIGHTS: LazyLock<HashMap<u32, [i8; COLUMNS]>> = LazyLock::new(|| {
    let (rows, _) = include_bytes!("weights.bin").as_chunks::<ROW_BYTES>();
    let entry = |row: &[u8; ROW_BYTES]| -> (u32, [i8; COLUMNS]) {
        (u32::from_le_bytes([row[0], row[1], row[2], row[3]]), array::from_fn(|at| row[KEY_BYTES + at].cast_signed()))
    };
    rows.iter().map(entry).collect()
});
const KEY_BYTES: usize = 4;
const ROW_BYTES: usize = KEY_BYTES + COLUMNS;
/// Weights and logits count in tenths.
const STEPS: f64 = 10.0;
/// A prompt with fewer features is scaled as if it had this many, or one word would decide too much.
const FEWEST_FEATURES: usize = 8;
/// A logit that no context can outweigh.
const NEVER: i16 = -1000;

/// What a prompt's text says. It is stored, since the text may not be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Scores {
    /// The chance in percent of each task type, and last of a follow-up.
    tasks: [u8; FIRST_KIND],
    /// The logit of each kind of pushback against none.
    pushback: [i16; KINDS.len()],
}

/// What the turn before a prompt did.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    pub(crate) was_interrupted: bool,
    pub(crate) was_denied: bool,
    pub(crate) only_talked: bool,
    pub(crate) has_edited: bool,
    /// The prompt's own turn edits one of the same files.
    pub(crate) is_edited_again: bool,
}

impl Scores {
    pub(crate) fn of(prompt: &str) -> Self {
        let found = Features::of(prompt);
        let (fixed, words, cues) = (total(&[key(["bias"]), found.gist]), total(&found.words), total(&found.cues));
        let (word_share, cue_share) = (share(&found.words), share(&found.cues));
        let logits: [f64; COLUMNS] =
            array::from_fn(|at| (fixed[at] + words[at] * word_share + cues[at] * cue_share + 0.5).floor());
        let all_tasks: f64 = logits[..FIRST_KIND].iter().copied().map(odds).sum();
        Self {
            tasks: array::from_fn(|at| (100.0 * odds(logits[at]) / all_tasks + 0.5).floor() as u8),
            pushback: array::from_fn(|at| if found.is_document { NEVER } else { logits[FIRST_KIND + at] as i16 }),
        }
    }

    /// `None` where a follow-up is likelier than any one type.
    pub(crate) fn own_task_type(&self) -> Option<TaskType> {
        TASKS.get(first_largest(&self.tasks)).copied()
    }

    /// The chance of a follow-up goes to the type before. What the agent went on to do has no say, or the
    /// type would absorb the regressions that it is meant to expose.
    pub(crate) fn task_type(&self, before: TaskType) -> TaskType {
        let kept = |at: usize| if TASKS[at] == before { self.tasks[FOLLOW_UP] } else { 0 };
        let chances: [u8; FOLLOW_UP] = array::from_fn(|at| self.tasks[at].saturating_add(kept(at)));
        TASKS[first_largest(&chances)]
    }

    /// The chance of any pushback, by the words alone.
    pub(super) fn pushback_chance(&self) -> f64 {
        let all: f64 = self.pushback.into_iter().map(f64::from).map(odds).sum();
        1.0 - 1.0 / (1.0 + all)
    }

    pub(crate) fn pushback(&self, context: Context) -> Option<Pushback> {
        let signs = [
            ("interrupted", context.was_interrupted),
            ("denied", context.was_denied),
            ("talked", context.only_talked),
            ("edited", context.has_edited),
            ("edits-again", context.is_edited_again),
        ];
        let keys: Vec<u32> =
            signs.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| key(["context", name])).collect();
        let added = total(&keys);
        let logits: [f64; KINDS.len()] = array::from_fn(|at| f64::from(self.pushback[at]) + added[FIRST_KIND + at]);
        (logits.into_iter().map(odds).sum::<f64>() > 1.0).then(|| KINDS[first_largest(&logits)])
    }
}

fn total(keys: &[u32]) -> [f64; COLUMNS] {
    let mut sums = [0.0; COLUMNS];
    for weights in keys.iter().filter_map(|wanted| WEIGHTS.get(wanted)) {
        for (sum, weight) in sums.iter_mut().zip(weights) {
            *sum += f64::from(*weight);
        }
    }
    sums
}

/// Keeps a long prompt from scoring higher for its length alone.
fn share(keys: &[u32]) -> f64 {
    1.0 / (keys.len().max(FEWEST_FEATURES) as f64).sqrt()
}

fn odds(logit: f64) -> f64 {
    (logit / STEPS).exp()
}

fn first_largest<T: PartialOrd>(values: &[T]) -> usize {
    (0..values.len()).fold(0, |best, at| if values[at] > values[best] { at } else { best })
}
