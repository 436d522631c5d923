//! The reasons for which a sheet's row gives no verdict.

/// Why a row is not used.
#[derive(Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Problem {
    Unmatched(String),
    Ambiguous(String),
    Invalid(String),
    NoVerdict(String),
    Superseded(String),
}

impl Problem {
    pub(super) fn detail(&self) -> &str {
        let (Self::Unmatched(detail)
        | Self::Ambiguous(detail)
        | Self::Invalid(detail)
        | Self::NoVerdict(detail)
        | Self::Superseded(detail)) = self;
        detail
    }

    pub(super) fn in_column(self, name: &str) -> Self {
        match self {
            Self::Ambiguous(detail) => Self::Ambiguous(format!("{name}: {detail}")),
            other => Self::Invalid(format!("{name}: {}", other.detail())),
        }
    }
}
