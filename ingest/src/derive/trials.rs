//! An agent's own logs of a benchmark trial. They count only where the trial's trajectory, which is
//! made from them, does not tell of the same work.

use itertools::Itertools;
use tracewheel_store::{Channel, SessionRole, Time};

use super::member::Member;
use crate::evidence::Head;

/// The heads as they are stored, each with the `index` of its member. What stands in for them depends
/// on which files have arrived.
pub(super) struct Joined(Vec<(usize, Head)>);

impl Joined {
    pub(super) fn apply(members: &mut [Member]) -> Self {
        let mut joined = Self(Vec::new());
        let logs = members.iter().map(|member| &member.log.head).filter(|head| head.channel != Channel::Otlp);
        let ties = logs.flat_map(|head| head.ties.iter().map(move |tie| (tie, &head.id))).collect_vec();
        let mut trials = Vec::new();
        for (trial, member) in members.iter().enumerate().filter(|_| !ties.is_empty()) {
            let tied = ties.iter().filter(|(tie, _)| **tie == member.log.head.id);
            let own = tied.filter_map(|(_, id)| members.iter().find(|own| own.log.head.id == **id));
            trials.push((trial, own.map(|own| own.root.clone()).unique().collect_vec()));
        }
        for (trial, roots) in trials.into_iter().filter(|(_, roots)| !roots.is_empty()) {
            joined.join(trial, roots, members);
        }
        joined
    }

    pub(super) fn restore(self, members: &mut [Member]) {
        // A head that was changed twice was first kept as it is stored.
        for (index, head) in self.0.into_iter().rev() {
            if let Some(member) = members.iter_mut().find(|member| member.index == index) {
                member.log.head = head;
            }
        }
    }

    /// Makes one root session of the trial and of what only its agent's logs tell.
    fn join(&mut self, trial: usize, roots: Vec<String>, members: &mut [Member]) {
        let (has_trajectory, steps) = (!members[trial].log.records.is_empty(), members[trial].times().collect_vec());
        let stated = members[trial].log.head.clone();
        let mut untold: Vec<(Option<Time>, String)> = Vec::new();
        for root in roots {
            let family = members.iter().filter(|member| member.root == root);
            let span = family.flat_map(Member::times).minmax().into_option();
            let overlaps = |(start, end): (Time, Time)| steps.iter().any(|at| (start..=end).contains(at));
            if has_trajectory && (steps.is_empty() || span.is_none_or(overlaps)) {
                for member in members.iter_mut().filter(|member| member.root == root) {
                    member.counts.fill(false);
                    member.root.clone_from(&stated.id);
                }
            } else if members.iter().any(|member| member.root == root && !member.log.records.is_empty()) {
                untold.push((span.map(|(start, _)| start), root));
            }
        }
        let Some((_, first)) = untold.iter().min() else { return };
        let has_log = members.iter().any(|member| member.log.head.id == *first);
        let host = if has_log && !has_trajectory { first } else { &stated.id };

        for (place, member) in members.iter_mut().enumerate() {
            if place != trial && !untold.iter().any(|(_, root)| *root == member.root) {
                continue;
            }
            self.0.push((member.index, member.log.head.clone()));
            member.root.clone_from(host);
            let head = &mut member.log.head;
            head.trial.clone_from(&stated.trial);
            if head.id == *host {
                head.verdict.clone_from(&stated.verdict);
                head.tags.extend(stated.tags.clone());
            } else if head.parent.is_none() {
                (head.parent, head.role, head.verdict) = (Some(host.clone()), SessionRole::Subagent, None);
            }
        }
    }
}
