//! What a format's logs hold and what they cannot show. The tables and the manual both follow it.

#[derive(Clone, Copy)]
pub(crate) struct Holds {
    /// How calls ended. Without it a session counts for adoption and edits, and stays out of the other rates.
    pub(super) results: bool,
    pub(super) tokens: Tokens,
    pub(super) model: bool,
    pub(super) times: Times,
    /// What else it cannot show, as the manual words it.
    pub(super) lacks: &'static str,
    pub(super) tried_on: Tried,
}

/// The strings are the manual's.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub(super) enum Tokens {
    #[strum(serialize = "yes")]
    ByResponse,
    /// Some counts are known only for a whole turn or session; see `Collector::total`.
    #[strum(serialize = "totals")]
    Totals,
    #[strum(serialize = "no")]
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub(super) enum Times {
    #[strum(serialize = "yes")]
    ByRecord,
    /// Enough to put a turn in its week, but not always to say how long it took.
    #[strum(serialize = "partly")]
    Partly,
    #[strum(serialize = "no")]
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub(super) enum Tried {
    #[strum(serialize = "real logs")]
    RealLogs,
    /// Only on files that were made up after the agent's source or a description.
    #[strum(serialize = "samples only")]
    Samples,
}

impl Holds {
    /// For a format that is recognised and refused.
    pub(super) const UNREAD: Self = Self::sampled("");

    /// Results, tokens, model and times, in a format that was tried on what its agent really wrote.
    pub(super) const fn real(lacks: &'static str) -> Self {
        Self { tried_on: Tried::RealLogs, ..Self::sampled(lacks) }
    }

    /// Results, tokens, model and times, in a format that was tried only on samples.
    pub(super) const fn sampled(lacks: &'static str) -> Self {
        let (tokens, times) = (Tokens::ByResponse, Times::ByRecord);
        Self { results: true, tokens, model: true, times, lacks, tried_on: Tried::Samples }
    }
}
