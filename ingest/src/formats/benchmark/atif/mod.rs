//! The Agent Trajectory Interchange Format, which Harbor writes for every agent that it runs.

mod file;
mod place;
mod producers;
mod steps;
mod wire;

use itertools::Itertools;
use tracewheel_store::{Channel, SessionRole};

use self::file::{File, adopt, child};
use self::place::Place;
use self::steps::Conversation;
use self::wire::{Agent, Step, Trajectory};
use crate::evidence::Head;
use crate::formats::holds::{Holds, Times};
use crate::formats::json::Str;
use crate::formats::paths::folder;
use crate::formats::{Adapter, Format, Shows};
use crate::read::{Collector, Reason, Thread};

pub(crate) static ATIF: Format = Format {
    name: "ATIF trajectory",
    channel: Channel::File,
    shows: Shows::CALLS,
    holds: Holds {
        times: Times::Partly,
        ..Holds::real("Durations; sub-agents that Harbor omits; any status for Terminus")
    },
    recognises: |shape, _| {
        let is_atif = shape.get::<Str>("schema_version").is_some_and(|version| version.starts_with("ATIF"));
        is_atif && !shape.is_array && shape.has("steps")
    },
    adapter: Adapter::Document(|text, path, out| {
        let trajectory: Trajectory = serde_json::from_str(text)?;
        let session = trajectory.session_id.as_deref();
        let place = Place::of(path, session);
        out.restart_marks(place.part);
        let file = File { path, session, place };
        let thread = file.read(&trajectory, file.place.head.clone(), out);

        // A continuation that is not named like one cannot know its session. As a child it still counts toward it.
        if let Some(next) = trajectory.continued_trajectory_ref.as_deref() {
            let next = Place::of(&folder(path).join(next), session).head;
            adopt(thread, next, SessionRole::Subagent, None, out);
        }
        Ok(())
    }),
};

impl File<'_> {
    fn read(&self, trajectory: &Trajectory, head: Head, out: &mut Collector) -> Thread {
        let (agent, id) = (&trajectory.agent, head.id.clone());
        let thread = out.thread(head);
        describe(out.head(thread), agent, trajectory.session_id.as_deref());

        let mut steps = Vec::new();
        for step in &trajectory.steps {
            match serde_json::from_str::<Step>(step.get()) {
                // The file that it was copied from has it.
                Ok(step) if step.is_copied_context == Some(true) => {}
                Ok(step) if matches!(&*step.source, "system" | "user" | "agent") => steps.push(step),
                Ok(_) => out.skip(Reason::BadRecord, "a step's `source` is not `system`, `user` or `agent`"),
                Err(error) => out.skip_unreadable(&error.into()),
            }
        }
        let by_sidechain = steps.iter().into_group_map_by(|step| sidechain(step));
        for (sidechain, steps) in by_sidechain.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            let mut own = thread;
            if let Some(name) = sidechain {
                own = adopt(thread, child(&id, &name), SessionRole::Subagent, None, out);
                describe(out.head(own), agent, Some(&name));
            }
            out.restart_marks(self.place.part);
            Conversation::new(self, agent, own).read(&steps, out);
        }
        for (index, embedded) in trajectory.subagent_trajectories.iter().flatten().enumerate() {
            let head = child(&id, embedded.trajectory_id.as_deref().unwrap_or(&index.to_string()));
            adopt(thread, head.clone(), SessionRole::Subagent, None, out);
            self.read(embedded, head, out);
        }
        thread
    }
}

/// Claude Code's sub-agent that took a step, where the steps of all are in one list.
fn sidechain(step: &Step) -> Option<String> {
    let name = || step.extra.get(&["agent_id"]).unwrap_or_else(|| "sidechain".to_owned());
    (step.extra.get(&["is_sidechain"]) == Some(true)).then(name)
}

fn describe(head: &mut Head, agent: &Agent, native_id: Option<&str>) {
    let owned = |text: &Option<Str>| text.as_deref().map(str::to_owned);
    // Claude Code's are sets, in which the first is not the one at the start.
    let only = |field: &str| agent.extra.get::<[String; 1]>(&[field]).map(|[only]| only);
    head.native_id = native_id.map(str::to_owned);
    head.agent = owned(&agent.name);
    head.agent_version = owned(&agent.version);
    head.model = owned(&agent.model_name);
    head.cwd = agent.extra.get(&["cwd"]).or_else(|| only("cwds"));
    head.branch = agent.extra.get(&["git", "branch"]).or_else(|| only("git_branches"));
    head.commit = agent.extra.get(&["git", "commit_hash"]);
    head.repository = agent.extra.get(&["git", "repository_url"]);
}
