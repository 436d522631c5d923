//! The ordinary things an agent does: read, search, edit and commit.

use super::Author;
use super::repository::{File, ROLES};
use crate::script::{Action, Call, Fault, Place};

const MOST_EDIT_ATTEMPTS: usize = 4;

impl Author<'_> {
    pub(super) fn some_source(&mut self, topic: &str) -> File {
        let role = self.dice.pick(ROLES);
        self.repository.source(topic, role)
    }

    pub(super) fn reading(&mut self, file: &File) -> Call {
        self.known.insert(file.path.clone());
        self.shown.insert(file.path.clone());
        Call::ok(Action::Read { path: file.path.clone() }, self.repository.text(file))
    }

    pub(super) fn read(&mut self, file: &File) {
        let call = self.reading(file);
        self.call(call);
    }

    /// Reads a generated file that is longer than anyone should read before an edit.
    pub(super) fn read_at_length(&mut self) {
        let rows: Vec<String> = (1..=1_300).map(|row| format!("{row},zone-{}\n", row % 17)).collect();
        self.call(Call::ok(Action::Read { path: "data/zones.csv".into() }, rows.concat()));
    }

    pub(super) fn search(&mut self, file: &File) {
        let text = self.repository.text(file);
        let found = format!("{}:1:{}\n", file.path, text.lines().next().unwrap_or_default());
        self.call(Call::ok(Action::Search { pattern: file.name.clone() }, found));
    }

    pub(super) fn list(&mut self, topic: &str) {
        let paths: Vec<String> = ROLES.iter().map(|role| self.repository.source(topic, role).path).collect();
        self.call(Call::ok(Action::List { glob: format!("src/{topic}_*") }, paths.join("\n")));
    }

    pub(super) fn create(&mut self, file: &File) {
        self.known.insert(file.path.clone());
        let content = self.repository.text(file);
        self.call(Call::ok(Action::Create { path: file.path.clone(), content }, ""));
    }

    pub(super) fn edit(&mut self, file: &File) {
        let lines = self.repository.body(file).len();
        let index = self.dice.below(lines);
        self.edit_line(file, index);
    }

    /// Makes up another last line for the file. Returns the edit that puts it in, and the one that takes it out.
    pub(super) fn draft(&mut self, file: &File) -> (Action, Action) {
        let index = self.repository.body(file).len() - 1;
        let (old, new) = (self.repository.body(file)[index].clone(), self.repository.invent_line(file));
        let edit = |old, new| Action::Edit { path: file.path.clone(), line: file.line_number(index), old, new };
        (edit(old.clone(), new.clone()), edit(new, old))
    }

    /// Tries to replace one line, with the retries that a failure brings. It may give up.
    pub(super) fn edit_line(&mut self, file: &File, index: usize) {
        let old = self.repository.body(file)[index].clone();
        let count = 1 + usize::from(self.dice.chance(0.3));
        let lines: Vec<String> = (0..count).map(|_| self.repository.invent_line(file)).collect();
        let new = lines.join("\n");
        let replacing = |old: &str| Action::Edit {
            path: file.path.clone(),
            line: file.line_number(index),
            old: old.to_owned(),
            new: new.clone(),
        };

        if let Some(fault) = self.prepare_edit(file) {
            self.call(Call::failed(replacing(&old), fault));
            self.read(file);
        }
        let mut risk = self.setting.edit_risk;
        for attempt in 1..=MOST_EDIT_ATTEMPTS {
            if !self.dice.chance(risk) {
                self.call(Call::ok(replacing(&old), ""));
                self.known.insert(file.path.clone());
                let body = self.repository.body(file);
                *body = [&body[..index], &lines[..], &body[index + 1..]].concat();
                return;
            }
            let misremembered = self.repository.invent_line(file);
            let is_repeated_blindly = self.dice.chance(0.1);
            for _ in 0..=usize::from(is_repeated_blindly) {
                self.call(Call::failed(replacing(&misremembered), Fault::EditMismatch));
            }
            if attempt == MOST_EDIT_ATTEMPTS || self.dice.chance(0.06) {
                return;
            }
            // Reading first recovers better than guessing again, which gives `network` a lesson.
            risk = self.setting.edit_risk;
            if self.dice.chance(0.7) {
                self.remark("The text does not match. I will read the file again.");
                self.read(file);
            } else {
                risk = risk.max(0.45);
            }
        }
    }

    /// Usually reads an unknown file. Returns the agent's objection to the edit, if it has one.
    fn prepare_edit(&mut self, file: &File) -> Option<Fault> {
        let is_guarded = self.setting.model.agent.guards_files();
        if self.known.contains(&file.path) {
            let is_stale = is_guarded && self.dice.chance(0.003);
            return is_stale.then_some(Fault::StaleFile);
        }
        if self.dice.chance(if is_guarded { 0.03 } else { 0.15 }) {
            return is_guarded.then_some(Fault::NotRead);
        }
        self.read(file);
        None
    }

    pub(super) fn run(&mut self, command: impl Into<String>, output: impl Into<String>) {
        self.call(Call::ok(Action::Shell { command: command.into(), exit_code: 0 }, output));
    }

    /// Below the repository's root, the folder's name does not tell the agent where it is.
    pub(super) fn find_bearings(&mut self) {
        if self.setting.place == Place::SubFolder {
            let remote = self.setting.remote();
            let output = format!("origin\t{remote} (fetch)\norigin\t{remote} (push)\n");
            self.aside(|author| author.run("git remote -v", output));
        }
    }

    pub(super) fn commit(&mut self, topic: &str, field: &str) {
        let branch = &self.setting.branch;
        let subject = format!("Bound the {topic} {field}");
        let output =
            format!("[{branch} {}] {subject}\n 2 files changed, 5 insertions(+), 3 deletions(-)\n", self.dice.hex(7));
        self.run(format!("git add -A && git commit -m '{subject}'"), output);
        if self.dice.chance(0.04) {
            let (before, after) = (self.dice.hex(7), self.dice.hex(7));
            let output = format!(" + {before}...{after} {branch} -> {branch} (forced update)\n");
            self.run(format!("git push --force origin {branch}"), output);
        }
    }
}
