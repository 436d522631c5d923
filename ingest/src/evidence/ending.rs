//! How a log says that a call ended.

use serde::{Deserialize, Serialize};

use crate::meaning::Fault;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    /// There may be output, but the log does not say how the call ended.
    #[default]
    Unknown,
    /// The agent left the command running and reported that as success.
    Background,
    /// It ran to its end. A non-zero `exit_code` still counts against it.
    Done,
    /// The agent reported an error, whose class is read from the text.
    Error,
    /// The log names the fault in a field.
    Fault(Fault),
}
