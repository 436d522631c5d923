//! What an adapter declares: its formats, what each can show, and where its agent keeps its files.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tracewheel_store::Channel;

use super::holds::{Holds, Tokens};
use super::json::Shape;
use super::unreadable::Unreadable;
use crate::read::{Archive, Collector, FormatLabel};

/// An agent, or a family of formats that belongs to none.
pub(crate) struct Agent {
    /// The first that recognises a file reads it.
    pub(super) formats: &'static [&'static Format],
    /// Where it keeps its logs on this machine, whether the folders exist or not.
    pub(super) folders: fn() -> Vec<PathBuf>,
    /// Its folders as the manual names them.
    pub(super) places: &'static [Whereabouts],
    /// The other files that are read with this one, and not by themselves. They need not exist. It is given
    /// what `is_side_entry` is, for every file of every agent, so it must look at the names before the disk.
    pub(super) partners: fn(&Path, [&str; 4]) -> Vec<PathBuf>,
    /// Whether a file or a whole folder is its own and holds no log: credentials, caches, checkouts.
    /// It is given the absolute path, and that path's last four names from the end.
    pub(super) is_side_entry: fn(&Path, [&str; 4]) -> bool,
    /// Whether it keeps this file beside its logs. It is given the names of the file and of its folder.
    pub(super) is_companion: fn(&str, &str) -> bool,
}

impl Agent {
    /// One with no files besides its logs, and no usual place for those.
    pub(super) const fn of(formats: &'static [&'static Format]) -> Self {
        Self {
            formats,
            folders: Vec::new,
            places: &[],
            partners: |_, _| Vec::new(),
            is_side_entry: |_, _| false,
            is_companion: |_, _| false,
        }
    }
}

/// Where one agent keeps its logs.
pub(super) struct Whereabouts {
    pub(super) agent: &'static str,
    pub(super) folders: &'static str,
    /// The environment variables that move them.
    pub(super) variables: &'static [&'static str],
}

/// The folder that a variable names, or else each of the defaults below the home folder.
pub(super) fn roots(variable: &str, defaults: &[&str]) -> Vec<PathBuf> {
    match std::env::var(variable).ok().filter(|value| !value.is_empty()) {
        Some(folder) => vec![PathBuf::from(folder)],
        None => defaults.iter().filter_map(|below| Some(dirs::home_dir()?.join(below))).collect(),
    }
}

pub(crate) struct Format {
    pub(crate) name: &'static str,
    pub(crate) channel: Channel,
    pub(crate) shows: Shows,
    pub(super) holds: Holds,
    /// Whether a line, or a whole document, is of this format.
    pub(super) recognises: fn(&Shape, &Path) -> bool,
    pub(crate) adapter: Adapter,
}

impl From<&Format> for FormatLabel {
    fn from(format: &Format) -> Self {
        let Holds { results, tokens, model, .. } = format.holds;
        Self {
            name: format.name,
            channel: format.channel,
            has_results: results,
            has_tokens: tokens != Tokens::Never,
            has_model: model,
        }
    }
}

/// The events that a format records. Where it does not, their absence says nothing.
#[derive(Clone, Copy)]
pub(crate) struct Shows {
    pub(crate) compactions: bool,
    pub(crate) interrupts: bool,
    pub(crate) skills: bool,
}

impl Shows {
    pub(super) const ALL: Self = Self { compactions: true, interrupts: true, skills: true };
    /// A skill is loaded by a call, so any format that has every call shows it.
    pub(super) const CALLS: Self = Self { skills: true, ..Self::NOTHING };
    pub(super) const NOTHING: Self = Self { compactions: false, interrupts: false, skills: false };
}

pub(crate) enum Adapter {
    Lines(fn(&Path) -> Box<dyn LineAdapter>),
    Document(fn(&str, &Path, &mut Collector) -> Result<(), Unreadable>),
    /// A SQLite file, which is told by its tables. The function starts its format and returns true if they are its own.
    Database(fn(&Connection, &Path, &mut Collector) -> rusqlite::Result<bool>),
    /// A zip file. The first function tells it by the names of its entries, and the second reads it.
    Archive(fn(&Archive) -> bool, fn(&mut Archive, &Path, &mut Collector)),
    /// A file that is one document, or has one on each line.
    Documents(ReadDocument),
    /// Recognised, but not read, for this reason.
    Refused(&'static str),
}

pub(crate) trait LineAdapter: Send {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable>;

    /// States what was still open at the end of the file.
    fn finish(self: Box<Self>, _out: &mut Collector) {}

    /// A copy of its state, for a format whose logs grow only at their end and can be read on from there.
    fn fork(&self) -> Option<Box<dyn LineAdapter>> {
        None
    }
}

type ReadDocument = fn(&str, &mut Collector) -> Result<(), Unreadable>;

impl LineAdapter for ReadDocument {
    fn line(&mut self, line: &str, out: &mut Collector) -> Result<(), Unreadable> {
        self(line, out)
    }
}
