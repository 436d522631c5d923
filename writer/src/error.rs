use tracewheel_ingest::RULES_VERSION;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the settings in {place}: {reason}")]
    Settings { place: String, reason: String },

    #[error(
        "the store was derived by a newer Tracewheel (rules version {found}, and this has {RULES_VERSION}): upgrade Tracewheel"
    )]
    NewerRules { found: u32 },

    #[error("{0}")]
    Refused(String),

    /// A sender went beyond its projects.
    #[error("{0}")]
    Forbidden(String),

    #[error(transparent)]
    Io(#[from] std::io::Error),

    #[error(transparent)]
    Store(#[from] tracewheel_store::Error),

    #[error(transparent)]
    Query(#[from] tracewheel_analytics::Error),
}

impl From<arrow::error::ArrowError> for Error {
    fn from(error: arrow::error::ArrowError) -> Self {
        Self::Store(error.into())
    }
}
