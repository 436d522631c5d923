pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot import {place}: {reason}")]
    Sheet { place: String, reason: String },

    #[error("cannot start the agent: its command {0}")]
    Agent(String),

    #[error(transparent)]
    Io(#[from] std::io::Error),

    #[error("cannot read the history of {place}: {reason}")]
    Git { place: String, reason: String },

    #[error("cannot use the eval set {place}: {reason}")]
    Set { place: String, reason: String },

    #[error("cannot export to {place}: {reason}")]
    Export { place: String, reason: String },

    #[error("cannot use the settings in `[judge]`: {0}")]
    JudgeSettings(String),

    #[error("{0}")]
    Refused(String),

    #[error(transparent)]
    Query(#[from] tracewheel_analytics::Error),
}

/// A request that makes no sense as it stands.
pub(crate) fn usage(reason: impl ToString) -> Error {
    tracewheel_analytics::Error::Usage(reason.to_string()).into()
}
