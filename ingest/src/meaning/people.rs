//! The tools whose result is a person's answer, and the agents that wait for a person's approval.

use super::tools::plain_name;

const PLAN_SUBMISSIONS: [&str; 2] = ["exitplanmode", "planexit"];
const QUESTIONS: [&str; 7] =
    ["askuserquestion", "askuser", "askfollowupquestion", "question", "requestuserinput", "enterplanmode", "planenter"];
const ASKING_AGENTS: [&str; 4] = ["claude-code", "codex", "gemini-cli", "opencode"];

pub(crate) fn submits_plan(tool: &str) -> bool {
    PLAN_SUBMISSIONS.contains(&&*plain_name(tool))
}

pub(crate) fn asks_person(tool: &str) -> bool {
    submits_plan(tool) || QUESTIONS.contains(&&*plain_name(tool))
}

pub(crate) fn asks_for_approval(agent: &str) -> bool {
    ASKING_AGENTS.contains(&agent)
}
