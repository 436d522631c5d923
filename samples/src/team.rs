//! A team's weeks, session by session.

mod review;
mod setting;
#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;

use chrono::NaiveDate;

pub use review::Session;

use crate::dice::Dice;
use crate::roster::{MODELS, Model};
use crate::totals::Totals;
use crate::{author, writers};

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
}

/// What the written logs hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    /// Root sessions, forks included, oldest first.
    pub sessions: Vec<Session>,
    pub totals: Totals,
}

/// A session's place in the team's calendar.
struct Slot {
    weeks_ago: u32,
    model: &'static Model,
    index: u32,
}

impl Team {
    /// Twelve weeks that end in two weeks of failing edits.
    pub fn new(last_monday: NaiveDate) -> Self {
        Self { seed: 7, last_monday, weeks: 12, sessions_per_week: 60, story: Story::EditFailures { weeks: 2 } }
    }

    /// Writes the logs to `claude/projects` and `codex/sessions` below `folder`.
    pub fn write(&self, folder: &Path) -> io::Result<Written> {
        let mut written = Written::default();
        for weeks_ago in 0..self.weeks {
            for (number, model) in MODELS.iter().enumerate() {
                for index in 0..self.sessions_per_week {
                    // A stream for each slot keeps a change to one session out of all others.
                    let stream = (u64::from(weeks_ago) << 36) | ((number as u64) << 32) | u64::from(index);
                    let slot = Slot { weeks_ago, model, index };
                    self.write_session(&slot, stream, folder, &mut written)?;
                }
            }
        }
        written.sessions.sort_by_key(|session| session.started_at);
        Ok(written)
    }

    fn write_session(&self, slot: &Slot, stream: u64, folder: &Path, written: &mut Written) -> io::Result<()> {
        let mut dice = Dice::new(self.seed, stream);
        let setting = setting::draw(self, slot, &mut dice);
        let script = author::compose(&setting, dice.split());
        // Ids depend on the date, or teams of different weeks would pass for copies of each other.
        let ids = Dice::new(self.seed ^ setting.started_at.cast_unsigned(), stream);
        let logs = writers::render(&setting, &script, ids);
        logs.write(folder)?;
        for (id, steps) in logs.session_ids.into_iter().zip([&script.steps, &script.sequel]) {
            written.totals.count(steps);
            written.sessions.push(review::review(id, &setting, steps, &mut dice));
        }
        Ok(())
    }
}
