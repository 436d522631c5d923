//! A made-up working tree, so that a read shows what earlier edits left behind.

use std::collections::BTreeMap;

use super::templates::{self, FIELDS, Template, Toolchain};
use crate::dice::Dice;
use crate::roster::Project;

/// Every topic has a source file and a test for each of these.
pub(super) const ROLES: &[&str] = &["service", "handler", "store", "model", "rules", "client"];
/// Files of these roles exist only once they are created.
const NEW_ROLES: &[&str] = &["limits", "defaults", "cache", "events", "export", "audit", "policy"];

pub(super) struct File {
    pub(super) name: String,
    pub(super) path: String,
    template: &'static Template,
}

impl File {
    pub(super) fn new(template: &'static Template, name: String) -> Self {
        Self { path: template.path.replace("{name}", &name), name, template }
    }

    /// The line number of the editable line at `index`.
    pub(super) fn line_number(&self, index: usize) -> usize {
        self.template.head.lines().count() + index + 1
    }
}

pub(super) struct Repository {
    pub(super) toolchain: &'static Toolchain,
    dice: Dice,
    /// The editable lines of each file, made up when it is first looked at.
    bodies: BTreeMap<String, Vec<String>>,
}

impl Repository {
    pub(super) fn new(project: &Project, dice: Dice) -> Self {
        Self { toolchain: templates::toolchain(project.language), dice, bodies: BTreeMap::new() }
    }

    /// The same files, for a sub-agent to read.
    pub(super) fn snapshot(&mut self) -> Self {
        Self { toolchain: self.toolchain, dice: self.dice.split(), bodies: self.bodies.clone() }
    }

    pub(super) fn source(&self, topic: &str, role: &str) -> File {
        File::new(&self.toolchain.source, format!("{topic}_{role}"))
    }

    pub(super) fn test_of(&self, source: &File) -> File {
        File::new(&self.toolchain.test, source.name.clone())
    }

    /// A file that does not exist yet, while there are names left.
    pub(super) fn unused(&self, template: &'static Template, topic: &str) -> Option<File> {
        NEW_ROLES
            .iter()
            .map(|role| File::new(template, format!("{topic}_{role}")))
            .find(|file| !self.bodies.contains_key(&file.path))
    }

    /// A line that would suit the file.
    pub(super) fn invent_line(&mut self, file: &File) -> String {
        invent_line(file.template, &mut self.dice)
    }

    pub(super) fn body(&mut self, file: &File) -> &mut Vec<String> {
        let dice = &mut self.dice;
        self.bodies
            .entry(file.path.clone())
            .or_insert_with(|| (0..3).map(|_| invent_line(file.template, dice)).collect())
    }

    /// Drops the edits of a file.
    pub(super) fn restore(&mut self, file: &File) {
        self.bodies.remove(&file.path);
    }

    pub(super) fn text(&mut self, file: &File) -> String {
        let head = file.template.head.replace("{name}", &file.name);
        format!("{head}{}\n{}", self.body(file).join("\n"), file.template.tail)
    }
}

fn invent_line(template: &Template, dice: &mut Dice) -> String {
    let number = (100 + dice.below(900)).to_string();
    dice.pick(template.lines).replace("{field}", dice.pick(FIELDS)).replace("{n}", &number)
}
