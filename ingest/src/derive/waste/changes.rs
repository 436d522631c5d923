//! When the files last changed, or may have.

use tracewheel_store::{ErrorClass, Kind, Status};

use super::step::{Step, file_key};
use crate::HashMap;

/// The `seq` of the latest call, in any session of the family, that gave a reason to look again.
#[derive(Default)]
pub(super) struct Changes {
    files: HashMap<u64, i64>,
    pub(super) any_file: i64,
    /// A command or a sub-agent can change any file unseen.
    pub(super) unseen: i64,
}

impl Changes {
    pub(super) fn add(&mut self, Step { call, intent, has_edited, .. }: Step) {
        let is_edit = matches!(intent.kind, Kind::Edit | Kind::Write);
        // After these refusals, to read the file again is the right thing to do.
        let needs_a_look =
            matches!(call.error_class, Some(ErrorClass::NotRead | ErrorClass::StaleFile | ErrorClass::EditMismatch));
        if needs_a_look || (is_edit && (has_edited || call.status == Status::Unknown)) {
            let paths = intent.targets.iter().chain(intent.edits.iter().map(|edit| &edit.path));
            self.files.extend(paths.map(|path| (file_key(path), call.seq)));
            self.any_file = call.seq;
        }
        let acts_unseen = match intent.kind {
            Kind::Shell => !intent.gist.is_passive,
            Kind::Edit | Kind::Write => intent.command.is_some(),
            Kind::Mcp | Kind::Subagent | Kind::Other => true,
            _ => false,
        };
        if acts_unseen && call.status != Status::Denied {
            self.unseen = call.seq;
        }
    }

    pub(super) fn of_file(&self, file: u64) -> i64 {
        self.files.get(&file).copied().unwrap_or_default()
    }

    pub(super) fn of_anything(&self) -> i64 {
        self.any_file.max(self.unseen)
    }
}
