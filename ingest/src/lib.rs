//! From log files to Tracewheel's rows.
//!
//! ```text
//! discover ─▶ read ─▶ formats ─▶ meaning, mask ─▶ evidence ─▶ derive ─▶ rows
//! ```
//!
//! An adapter in `formats` states what a log says. `meaning` decides, once for all formats, what a
//! call did. The result is *evidence*: masked records that merge in any order. `derive` turns the
//! evidence of related sessions into the public tables, so the same logs always give the same rows.
//!
//! This crate knows nothing of SQL or metrics.

mod batch;
mod derive;
mod discover;
mod evidence;
mod formats;
mod groups;
mod hashing;
mod journal;
mod log_file;
mod mask;
mod meaning;
mod pseudonyms;
mod read;
mod related_files;
mod rules;

pub use batch::{BATCH_LIMIT_BYTES, BATCH_VERSION, BadBatch, Batch, FileAccount, Packer, Sent, check_machine};
pub use derive::{Derived, Tombstones, derive};
pub use discover::{Found, discover};
pub use evidence::{Labels, Logs};
pub use formats::{LocalAgent, agent_variables, format_names, local_agent_folders, local_agents, source_tables};
pub use journal::EntryLabel;
pub use log_file::LogFile;
pub use mask::mask;
pub use meaning::{
    SHARED_INSTRUCTIONS, blame, changed_text, check_command, command_line, command_outline, hook_message,
    instructions_file, instructions_hash, is_correction, own_words, refusal_reason, shown_text, task_type, typed_words,
};
pub use pseudonyms::Pseudonyms;
pub use read::{Encoding, FileRead, Reader, Signal, Tails, TextMode, read_text};
pub use rules::{RULES_VERSION, Rules};

use hashing::{HashMap, HashSet, hash, hash_all};
