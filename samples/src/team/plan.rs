//! What to generate: the size of a team's weeks, and the story planted in them.

use chrono::NaiveDate;

/// A synthetic team of twelve people, four models and six projects.
///
/// The same fields give the same bytes. `last_monday` changes only times and ids, so a demo shows
/// the same findings whenever it is run.
#[derive(Clone, Debug)]
pub struct Team {
    pub seed: u64,
    /// Monday of the last week.
    pub last_monday: NaiveDate,
    pub weeks: u32,
    /// For each model. Forks, and sessions that carry out another's plan, come on top.
    pub sessions_per_week: u32,
    pub story: Story,
}

impl Team {
    /// Twelve weeks that end in two weeks of failing edits.
    pub fn new(last_monday: NaiveDate) -> Self {
        Self { seed: 7, last_monday, weeks: 12, sessions_per_week: 60, story: Story::EditFailures { weeks: 2 } }
    }
}

/// What changes at the end. Sessions that a story does not touch are the same as under `Quiet`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Story {
    Quiet,
    /// In the last week, the affected model's share of hard projects goes from 20% to 70%.
    HarderWork,
    /// In the last week, one session of the affected model loops for 400 failed calls.
    Runaway,
    /// In the last `weeks`, the affected model's edits fail 3.5 times as often at the first try:
    /// enough for a small team's data to show it.
    EditFailures {
        weeks: u32,
    },
    /// In the last week, the affected model writes 1.8 times the output tokens.
    LongerOutput,
    /// In the last week, half of all sessions of all models run a new version of their agent, in
    /// which edits fail 3.5 times as often at the first try.
    AgentVersion,
    /// Most sessions look for `settings.yml`, which is spelled otherwise, and run `codegen`, which is not on the path.
    /// The first stops for the last `weeks`, as if the team had adopted advice against it. The second goes on.
    MendedMistake {
        weeks: u32,
    },
}
