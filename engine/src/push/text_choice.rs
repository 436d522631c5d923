//! Whether this machine sends text. It is the one thing that a sender keeps on its disk.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use tracewheel_ingest::TextMode;
use tracewheel_store::write_private_file;

use crate::{Error, Result};

const EXPLANATION: &str =
    "While this file is here, `tracewheel ingest --to` sends no text. `--text full` deletes it.\n";

/// The place of a file that is there while no text is to be sent.
pub struct TextChoice(pub PathBuf);

impl TextChoice {
    pub fn set(&self, mode: TextMode) -> Result<()> {
        let written = match mode {
            TextMode::None if self.get()? == TextMode::None => Ok(()),
            TextMode::None => write_private_file(&self.0, EXPLANATION.as_bytes()),
            TextMode::Full => fs::remove_file(&self.0),
        };
        match written {
            Err(error) if mode == TextMode::Full && error.kind() == ErrorKind::NotFound => Ok(()),
            written => written.map_err(|error| self.failed(&error)),
        }
    }

    pub(super) fn get(&self) -> Result<TextMode> {
        let is_there = self.0.try_exists().map_err(|error| self.failed(&error))?;
        Ok(if is_there { TextMode::None } else { TextMode::Full })
    }

    fn failed(&self, error: &io::Error) -> Error {
        Error::Refused(format!("cannot keep the choice of --text in {}: {error}", self.0.display()))
    }
}
