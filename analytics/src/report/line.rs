//! One statement of the report, as a terminal and a page both need it.

use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Line {
    /// Whole sentences.
    pub(super) text: String,
    /// Of the finding, the limit or the advice that it tells of.
    pub(super) id: Option<String>,
    /// A sentence with the command that shows more. A page has a link in its place.
    #[serde(skip)]
    pub(super) command: Option<String>,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Line {
    pub(super) fn about(id: &str, text: String) -> Self {
        Self { text, id: Some(id.to_owned()), command: None }
    }

    pub(super) fn printed(self) -> String {
        match self.command {
            Some(command) => format!("{} {command}", self.text),
            None => self.text,
        }
    }
}
