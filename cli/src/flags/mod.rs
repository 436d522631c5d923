//! The command line. The comments on its commands and flags are its help text.

mod command;
mod global;
mod reading;
mod slice;

pub(crate) use command::{ADDRESS, Command, Flags};
pub(crate) use global::{Format, Global};
pub(crate) use reading::{Text, tag};
pub(crate) use slice::SliceFlags;
