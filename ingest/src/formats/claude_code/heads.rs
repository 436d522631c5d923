//! The agent's name, and the heads of its sub-agents.

use tracewheel_store::SessionRole;

use crate::evidence::Head;

pub(crate) const AGENT: &str = "claude-code";

/// A sub-agent of a main session, or another beside a sub-agent.
pub(super) fn subagent_of(session: &Head, agent: &str) -> Head {
    let main = session.parent.as_ref().unwrap_or(&session.id);
    Head {
        id: format!("{main}/{agent}"),
        role: match agent {
            _ if agent.starts_with("acompact") => SessionRole::Compaction,
            _ if agent.starts_with("aprompt_suggestion") => SessionRole::Warmup,
            _ => SessionRole::Subagent,
        },
        parent: Some(main.clone()),
        // A helper replays its parent's messages, with new times and other cache counts.
        copies_from: [main.clone()].into(),
        ..Head::new(AGENT, agent)
    }
}
