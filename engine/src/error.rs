pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the settings in {place}: {reason}")]
    Settings { place: String, reason: String },

    #[error("found no log in {places}. Tracewheel reads: {formats}")]
    NoLogs { places: String, formats: String },

    #[error("{0}")]
    Refused(String),

    /// A sender went beyond its projects.
    #[error("{0}")]
    Forbidden(String),

    /// A server that may answer later.
    #[error("{0}")]
    Unreachable(String),

    #[error(transparent)]
    Io(#[from] std::io::Error),

    #[error(transparent)]
    Store(#[from] tracewheel_store::Error),

    #[error(transparent)]
    Write(tracewheel_writer::Error),

    #[error(transparent)]
    Evals(tracewheel_evals::Error),

    #[error(transparent)]
    Query(#[from] tracewheel_analytics::Error),
}

impl Error {
    pub fn is_disk_full(&self) -> bool {
        matches!(self, Self::Store(error) if error.is_disk_full())
    }

    pub fn is_absent_store(&self) -> bool {
        matches!(self, Self::Store(tracewheel_store::Error::Absent { .. }))
    }
}

/// A question's fault keeps its class, whichever crate asked it.
impl From<tracewheel_evals::Error> for Error {
    fn from(error: tracewheel_evals::Error) -> Self {
        match error {
            tracewheel_evals::Error::Query(error) => Self::Query(error),
            tracewheel_evals::Error::Refused(reason) => Self::Refused(reason),
            other => Self::Evals(other),
        }
    }
}

/// A writer's fault keeps its class where callers tell that class apart.
impl From<tracewheel_writer::Error> for Error {
    fn from(error: tracewheel_writer::Error) -> Self {
        match error {
            tracewheel_writer::Error::Refused(reason) => Self::Refused(reason),
            tracewheel_writer::Error::Forbidden(reason) => Self::Forbidden(reason),
            tracewheel_writer::Error::Store(error) => Self::Store(error),
            tracewheel_writer::Error::Query(error) => Self::Query(error),
            other => Self::Write(other),
        }
    }
}

impl From<arrow::error::ArrowError> for Error {
    fn from(error: arrow::error::ArrowError) -> Self {
        Self::Store(error.into())
    }
}
