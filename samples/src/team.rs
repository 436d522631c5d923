//! A team's weeks, session by session.

mod plan;
mod review;
mod setting;
#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;

pub use plan::{Story, Team};
pub use review::{Session, Written};

use crate::dice::Dice;
use crate::roster::MODELS;
use crate::{author, writers};
use setting::Slot;

impl Team {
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
