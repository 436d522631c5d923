//! The error of an adapter.

/// Why a line or a document was left out.
#[derive(Debug)]
pub(crate) enum Unreadable {
    Json(serde_json::Error),
    /// The cause, which must not quote the log's text.
    Bad(String),
    UnknownType(String),
}

impl From<serde_json::Error> for Unreadable {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error)
    }
}
