//! Runs a case's commands in scratch checkouts, for `runs start` and `cases verify`.
//!
//! A [`Pool`] takes jobs in turn. The jobs of one commit share a *site*, where the setup ran once. Each job gets a
//! [`Bench`], which knows the case's start and its reference, and makes a fresh [`Desk`] for each try.

mod bench;
mod checkout;
mod container;
mod ending;
mod folder;
mod job;
mod pool;
mod process;
mod site;
mod versions;
mod workshop;

pub(crate) use bench::{Bench, Side};
pub use ending::Ending;
pub(crate) use folder::{Desk, Folder};
pub use job::{Job, WorkOptions};
pub(crate) use pool::Pool;
pub(crate) use versions::Changes;
pub(crate) use workshop::Streams;
