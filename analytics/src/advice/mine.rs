//! Finds the patterns of the whole store. A filter chooses among their hits later, so it changes no id and no wording.

use std::collections::HashMap;
use std::sync::Arc;

use super::context::Context;
use super::corrections::{Corrections, Tone};
use super::costs::Costs;
use super::failures::Failures;
use super::part::Part;
use super::pattern::{Pattern, Session};
use super::permissions::Permissions;
use crate::{Result, View};

pub(super) struct Mined {
    pub(super) patterns: Vec<Pattern>,
    pub(super) sessions: Vec<Arc<Session>>,
    /// By the turn that drew the pushback.
    pub(super) tones: HashMap<String, Tone>,
}

impl Mined {
    /// Costs take about as long as the rest, and not every question needs them.
    pub(super) async fn of(view: &View, has_costs: bool) -> Result<Self> {
        let costs = if has_costs { Costs::load(view).await? } else { Costs::default() };
        let (mut corrections, mut failures) = (Corrections::default(), Failures::default());
        let (mut permissions, mut context) = (Permissions::default(), Context::default());
        let (log_text, mut sessions) = (view.settings.log_text, Vec::new());
        for segment in &view.snapshot.manifest.segments {
            let narrow = view.of_segments(vec![segment.clone()])?;
            let part = Part::load(&narrow, has_costs).await?;
            corrections.add(&part, &costs, log_text);
            context.add(&part, &costs);
            for thread in part.threads.values() {
                failures.add(thread, log_text);
                permissions.add(thread);
                sessions.extend(thread.is_main.then(|| Arc::clone(&thread.root)));
            }
        }
        let tones = std::mem::take(&mut corrections.tones);
        let all = [corrections.patterns(), failures.patterns(), permissions.patterns(), context.patterns()];
        Ok(Self { patterns: all.into_iter().flatten().collect(), sessions, tones })
    }
}
