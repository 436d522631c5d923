//! The error of an adapter.

pub(super) const UNMATCHED_RESULT: &str = "a tool result answers no call before it";

/// Why a line or a document was left out.
#[derive(Debug)]
pub(crate) enum Unreadable {
    Json(serde_json::Error),
    /// The cause, which must not quote the log's text.
    Bad(String),
    UnknownType(String),
    /// The log's version of its format, and the latest that the adapter knows. No later line of the file is read.
    Newer(u64, u64),
    /// The name of a partner file or of an archive's entry, and what is wrong with it.
    Within(String, Box<Self>),
}

impl Unreadable {
    pub(super) fn missing(field: &str) -> Self {
        Self::Bad(format!("the record has no `{field}`"))
    }

    pub(super) fn within(place: String, cause: impl Into<Self>) -> Self {
        Self::Within(place, Box::new(cause.into()))
    }

    /// Refuses a version that the adapter does not know, since the same fields may mean something else in it.
    pub(super) fn if_newer(version: Option<u64>, known: u64) -> Result<(), Self> {
        version.filter(|version| *version > known).map_or(Ok(()), |version| Err(Self::Newer(version, known)))
    }
}

impl From<serde_json::Error> for Unreadable {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error)
    }
}
