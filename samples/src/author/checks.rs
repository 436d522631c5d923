//! Runs of the tests, and what the agent does about a red one.

use super::Author;
use super::repository::File;
use crate::script::{Action, Call};

impl Author<'_> {
    pub(super) fn run_tests(&mut self, subject: &File, passes: bool) {
        let toolchain = self.repository.toolchain;
        let launcher = if self.setting.uses_runner { &toolchain.runner } else { &toolchain.direct };
        let passed = 9 * self.setting.project.name.len();
        let (summary, complaint) = if passes { (toolchain.green, "") } else { (toolchain.red, launcher.complaint) };
        let output = [launcher.echo, summary, complaint]
            .concat()
            .replace("{name}", &subject.name)
            .replace("{n}", &passed.to_string())
            .replace("{total}", &(passed + 1).to_string())
            .replace("{seconds}", &format!("{:.2}", 2.0 * self.dice.spread(0.3)));
        // A pipe hides the exit code, and leaves only the summary line to tell the result.
        if self.dice.chance(0.5) {
            self.run(format!("{} 2>&1 | tail -20", launcher.command), output.as_str());
            self.maybe_rerun(launcher.command, &output);
        } else {
            let exit_code = if passes { 0 } else { launcher.red_exit_code };
            self.call(Call::ok(Action::Shell { command: launcher.command.into(), exit_code }, output));
        }
    }

    /// Runs the tests and mends `subject` until they pass. Now and then it mends the test instead.
    pub(super) fn verify(&mut self, subject: &File) {
        let mut passes = !self.dice.chance(0.2 * self.setting.clumsiness);
        self.run_tests(subject, passes);
        for _ in 0..5 {
            if passes {
                return;
            }
            let follows_code = self.dice.chance(0.04);
            if follows_code {
                self.remark("The test expects the old value. I will update it.");
                let test = self.repository.test_of(subject);
                self.edit(&test);
            } else {
                self.edit_line(subject, 0);
            }
            passes = follows_code || self.dice.chance(0.65);
            self.run_tests(subject, passes);
        }
    }

    /// Makes a red test expect what the code does, and leaves the code alone.
    pub(super) fn change_expectation(&mut self, subject: &File) {
        self.run_tests(subject, false);
        let test = self.repository.test_of(subject);
        self.read(&test);
        let old = self.repository.body(&test)[0].clone();
        let new = self.repository.invent_line(&test);
        self.repository.body(&test)[0].clone_from(&new);
        self.remark("The code looks right, so the test must be out of date.");
        self.call(Call::ok(Action::Edit { path: test.path.clone(), line: test.line_number(0), old, new }, ""));
        self.run_tests(subject, true);
    }
}
