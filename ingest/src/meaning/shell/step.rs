//! One simple command of a script, and how it follows the one before.

/// How a command follows the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Joint {
    #[default]
    Then,
    And,
    Or,
    Pipe,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Step {
    pub(crate) joint: Joint,
    /// The program and its arguments, unquoted, without the assignments before them.
    pub(crate) words: Vec<String>,
    pub(crate) heredoc: Option<String>,
    /// The file that standard output goes to, and whether it is appended to.
    pub(crate) output: Option<(String, bool)>,
    /// Standard error goes to a file, or nowhere.
    pub(crate) hides_errors: bool,
    pub(crate) is_in_background: bool,
}
