//! What the rows so far have said that later rows need.

use tracewheel_store::Time;

use super::responses::Responses;
use crate::HashMap;
use crate::read::Thread;

#[derive(Clone, Default)]
pub(super) struct Transcript {
    pub(super) is_stream: bool,
    /// The sub-agent that the file is named for, in case its rows do not say.
    pub(super) file_agent: Option<String>,
    /// The native id of the last main session seen.
    pub(super) session: Option<String>,
    /// The last row's session and sub-agent, which the next row nearly always shares.
    pub(super) current: Option<(Option<String>, Thread)>,
    /// Early versions write sub-agents into the main file with no id, so their rows are followed by `parentUuid`.
    pub(super) nameless_agents: HashMap<String, String>,
    pub(super) version: Option<String>,
    pub(super) cwd: Option<String>,
    /// By the last row that named the permission mode.
    pub(super) skips_approval: bool,
    pub(super) running: HashMap<String, Running>,
    pub(super) responses: Responses,
}

/// A call that has no result yet.
#[derive(Clone, Default)]
pub(super) struct Running {
    pub(super) tool: String,
    /// When it began to run, after any approval, where a progress record shows that.
    pub(super) since: Option<Time>,
}
