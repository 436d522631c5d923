//! Spells a script as an agent's own log. Writers add ids and wording, and decide nothing else.

mod claude_code;
mod codex;
mod logs;
mod spelling;

use crate::dice::Dice;
use crate::roster::Agent;
use crate::script::{Script, Setting};
use logs::Logs;

pub(crate) fn render(setting: &Setting, script: &Script, ids: Dice) -> Logs {
    match setting.model.agent {
        Agent::ClaudeCode => claude_code::render(setting, script, ids),
        Agent::Codex => codex::render(setting, &script.steps, ids),
    }
}
