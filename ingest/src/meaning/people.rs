//! The tools whose result is a person's answer, and the agents that wait for a person's approval.

use super::tools::plain_name;

const PLAN_SUBMISSIONS: [&str; 2] = ["exitplanmode", "planexit"];
#[rustfmt::skip]
const QUESTIONS: &[&str] = &[
    "askuserquestion", "askuser", "askfollowupquestion", "question", "requestuserinput", "enterplanmode", "planenter",
    "askquestion", "askquestions", "vscodeaskquestions", "planmoderespond",
    "planmoderesponse", "exitspecmode", "attemptcompletion",
];
#[rustfmt::skip]
const ASKING_AGENTS: &[&str] = &[
    "claude-code", "codex", "gemini-cli", "opencode", "qwen-code", "copilot-cli", "cline", "roo-code", "kilo-code",
    "kimi-cli", "kimi-code", "droid",
];

pub(crate) fn submits_plan(tool: &str) -> bool {
    PLAN_SUBMISSIONS.contains(&&*plain_name(tool))
}

pub(crate) fn asks_person(tool: &str) -> bool {
    submits_plan(tool) || QUESTIONS.contains(&&*plain_name(tool))
}

pub(crate) fn asks_for_approval(agent: &str) -> bool {
    ASKING_AGENTS.contains(&agent)
}
