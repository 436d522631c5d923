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

    /// The unit of evidence, the numerator and the denominator, as SQL over `rows`.
    pub(crate) fn expressions(self) -> [&'static str; 3] {
        match self {
            Self::Quotient => ["rows.root_session_id", "rows.numerator", "rows.denominator"],
            Self::Size => ["rows.root_session_id", "rows.value", "1"],
            Self::PerSubject => ["rows.subject", "case when rows.subject is not null then rows.numerator end", "1"],
            Self::Subjects => ["rows.subject", "case when rows.subject is not null then 0 end", "1"],
        }
    }
}
