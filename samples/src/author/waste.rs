//! Calls that succeed, and that the agent could have spared.

use super::Author;
use super::repository::File;
use crate::script::Call;

impl Author<'_> {
    /// For a file that was just shown or written.
    pub(super) fn maybe_reread(&mut self, file: &File) {
        self.sometimes(0.05 * self.setting.clumsiness, |author| author.read(file));
    }

    /// Runs the tests again, only to see another slice of the same output.
    pub(super) fn maybe_rerun(&mut self, command: &str, output: &str) {
        self.sometimes(0.12 * self.setting.clumsiness, |author| {
            let counts: Vec<&str> =
                output.lines().filter(|line| line.contains("passed") || line.contains("failed")).collect();
            author.run(format!("{command} 2>&1 | grep -E 'passed|failed'"), counts.join("\n"));
        });
    }

    pub(super) fn maybe_take_back_an_edit(&mut self, file: &File) {
        self.sometimes(0.03 * self.setting.clumsiness, |author| {
            let (edit, reverse) = author.draft(file);
            author.call(Call::ok(edit, ""));
            author.remark("That is the wrong place for it. I will put the line back.");
            author.call(Call::ok(reverse, ""));
        });
    }
}
