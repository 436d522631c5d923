//! Finds the patterns of the whole store. A filter chooses among their hits later, so it changes no id and no wording.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use tracewheel_store::Segment;

use super::context::Context;
use super::corrections::{Corrections, Tone};
use super::costs::{Costs, server_tokens};
use super::failures::Failures;
use super::part::Part;
use super::pattern::{Pattern, Session};
use super::permissions::Permissions;
use crate::portion::hash_files;
use crate::{LogText, Result, View, kept};

/// The report reads fewer segments than this. The hits of a large store would push all else out of a server's memory.
const MOST_KEPT: usize = 40;
/// About what a hit takes in memory, and more than a session or a file's name does.
const HIT_BYTES: usize = 400;

pub(super) struct Mined {
    pub(super) patterns: Vec<Pattern>,
    pub(super) sessions: Vec<Arc<Session>>,
    /// By the turn that drew the pushback.
    pub(super) tones: HashMap<String, Tone>,
}

/// What the finders noted in some segments.
#[derive(Clone, Default)]
struct Found {
    corrections: Corrections,
    failures: Failures,
    permissions: Permissions,
    context: Context,
    sessions: Vec<Arc<Session>>,
}

impl Mined {
    /// Costs take about as long as the rest, and not every question needs them.
    pub(super) async fn of(view: &View, has_costs: bool) -> Result<Self> {
        let (segments, kept, mut all) = (&view.snapshot.manifest.segments, &view.settings.kept, Found::default());
        for segment in segments {
            let key = key(view, segment, has_costs);
            let found = match kept.get::<Found>(key) {
                Some(found) => found,
                None => {
                    let narrow = view.of_segments(vec![segment.clone()])?;
                    let part = Part::load(&narrow, has_costs).await?;
                    Arc::new(Found::of(&part, view.settings.log_text))
                }
            };
            if segments.len() <= MOST_KEPT {
                kept.put(key, found.bytes(), Arc::clone(&found));
            }
            all.append(Arc::unwrap_or_clone(found));
        }
        let servers = if has_costs { server_tokens(view).await? } else { HashMap::new() };
        let Found { mut corrections, failures, permissions, context, sessions } = all;
        let tones = std::mem::take(&mut corrections.tones);
        let all = [corrections.patterns(), failures.patterns(), permissions.patterns(), context.patterns(&servers)];
        Ok(Self { patterns: all.into_iter().flatten().collect(), sessions, tones })
    }
}

/// What a server keeps one segment's hits under.
fn key(view: &View, segment: &Segment, has_costs: bool) -> u128 {
    let mut hash = view.inputs_beside_segments();
    has_costs.hash(&mut hash);
    hash_files([segment], &mut hash);
    kept::key::<Found>(hash.digest128(), "")
}

impl Found {
    fn of(part: &Part, log_text: LogText) -> Self {
        let (costs, mut found) = (Costs::of(part), Self::default());
        found.corrections.add(part, &costs, log_text);
        found.context.add(part, &costs);
        for thread in part.threads.values() {
            found.failures.add(thread, log_text);
            found.permissions.add(thread);
            found.sessions.extend(thread.is_main.then(|| Arc::clone(&thread.root)));
        }
        found
    }

    fn append(&mut self, later: Self) {
        self.corrections.append(later.corrections);
        self.failures.append(later.failures);
        self.permissions.append(later.permissions);
        self.context.append(later.context);
        self.sessions.extend(later.sessions);
    }

    fn bytes(&self) -> usize {
        let Self { corrections, failures, permissions, context, sessions } = self;
        HIT_BYTES * (corrections.size() + failures.size() + permissions.size() + context.size() + sessions.len())
    }
}
