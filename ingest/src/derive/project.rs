//! The project that all sessions of a family count under.

use super::frequent::most_common;
use super::timeline::{Entry, Family};
use crate::HashSet;
use crate::evidence::Body;
use crate::meaning::{Whereabouts, project_name, resolve};

pub(super) fn project(timeline: &[Entry], family: &Family) -> Option<String> {
    let main = family.main;
    let repository = main.repository.as_deref().or(main.local_repository.as_deref());
    let mut place =
        Whereabouts { repository, cwd: main.cwd.as_deref(), branch: main.branch.as_deref(), shown_remote: None };
    if repository.is_none() {
        // A trial's working folder is the harness's, and says nothing of which work is alike.
        if main.trial.dataset.is_some() {
            return main.trial.dataset.clone();
        }
        place.shown_remote = shown_remote(timeline, family);
    }
    project_name(place, family.rules)
}

/// Only calls in the session's own folder count, since a folder below it can be another repository.
fn shown_remote<'a>(timeline: &[Entry<'a>], family: &Family) -> Option<&'a str> {
    let is_at_home = |cwd: &str| Some(resolve(None, cwd)) == family.main.cwd;
    let mut asking: HashSet<&str> = HashSet::default();
    let mut remotes = Vec::new();
    for record in timeline.iter().filter(|entry| entry.head.id == family.main.id).map(|entry| entry.record) {
        match &record.body {
            Body::Call(call)
                if call.intent.command.as_ref().is_some_and(|command| command.shows_remote)
                    && call.cwd.as_deref().is_none_or(is_at_home) =>
            {
                asking.insert(&record.key);
            }
            Body::Reply(reply) if asking.contains(record.key.as_str()) => {
                remotes.extend(reply.signals.as_ref().and_then(|signals| signals.remote.as_deref()));
            }
            _ => {}
        }
    }
    most_common(remotes.into_iter())
}
