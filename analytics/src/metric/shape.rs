//! The shapes that a metric's rows can have.

/// What the generic code needs of every row.
const NEEDED: [&str; 3] = ["root_session_id", "session_id", "agent"];

/// What a metric's rows give, which their columns tell. Null stands for what the source cannot show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A `numerator` and a `denominator`, each summed.
    Quotient,
    /// A `value`, which gets a mean, a median and a 95th percentile.
    Size,
    /// A `numerator`, summed and divided by the number of distinct values of `subject`.
    PerSubject,
    /// Only a `subject`, whose distinct values are counted.
    Subjects,
}

impl Shape {
    pub(crate) fn of(columns: &[String]) -> Result<Self, String> {
        let has = |name: &str| columns.iter().any(|column| column == name);
        if let Some(missing) = NEEDED.iter().find(|name| !has(name)) {
            return Err(format!("the query lacks the column `{missing}`; select `*` from a facts table"));
        }
        match (has("numerator"), has("denominator"), has("subject"), has("value")) {
            (true, true, ..) => Ok(Self::Quotient),
            (true, _, true, _) => Ok(Self::PerSubject),
            (false, false, true, _) => Ok(Self::Subjects),
            (false, false, false, true) => Ok(Self::Size),
            _ => Err("the query must select a `numerator` and a `denominator`, or a `value`".to_owned()),
        }
    }

    /// Whether the unit of evidence is a row's `subject`, and not its root session.
    pub(crate) fn has_subjects(self) -> bool {
        matches!(self, Self::PerSubject | Self::Subjects)
    }

    /// As SQL over the rows.
    pub(crate) fn numerator(self) -> &'static str {
        match self {
            Self::Quotient => "numerator",
            Self::Size => "value",
            Self::PerSubject => "case when subject is not null then numerator end",
            Self::Subjects => "case when subject is not null then 0 end",
        }
    }

    pub(crate) fn denominator(self) -> &'static str {
        if self == Self::Quotient { "denominator" } else { "1" }
    }
}
