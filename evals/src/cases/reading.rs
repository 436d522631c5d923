//! What cases need to be told about logs, which this crate cannot read.

use tracewheel_store::TaskType;

/// What takes a knowledge of logs.
pub trait Reading: Sync {
    fn mask_secrets(&self, text: &str) -> String;
    /// `None` for a bare follow-up, such as "go on".
    fn task_type(&self, prompt: &str) -> Option<TaskType>;
    fn is_correction(&self, prompt: &str) -> bool;
    /// The test, build or lint in a shell call's arguments, as a command whose exit code is the result.
    fn check_command(&self, arguments: &str) -> Option<String>;
}
