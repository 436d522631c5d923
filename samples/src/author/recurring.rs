//! Two mistakes that recur in every project, for `advice` to find.

use super::Author;
use crate::script::{Action, Call, Fault, Outcome};

impl Author<'_> {
    /// A last turn, so that the rest of the session is what it would have been without it.
    pub(super) fn repeat_mistakes(&mut self, looks_for_old_settings: bool) {
        self.prompt("Check the project's settings, and regenerate the client.".to_owned());
        if self.dice.chance(0.6) && looks_for_old_settings {
            self.call(Call::failed(Action::Read { path: "settings.yml".into() }, Fault::NotFound));
        }
        self.call(Call::ok(Action::Read { path: "settings.yaml".into() }, "client: generated\n"));
        if self.dice.chance(0.6) {
            let action = Action::Shell { command: "codegen client".into(), exit_code: 127 };
            self.call(Call::new(action, Outcome::Failed(Fault::NonzeroExit), "bash: codegen: command not found\n"));
        }
        self.run("npx codegen client", "Wrote 3 files\n");
        self.answer("The settings are right, and the client is up to date.".to_owned());
    }
}
