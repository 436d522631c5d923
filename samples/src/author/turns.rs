//! The course of each kind of turn.

use super::repository::File;
use super::templates::{DEPLOYMENT, FIELDS, PAGE};
use super::{Author, mishaps, prompts};
use crate::script::{Action, Call, Task};

/// What a turn is about.
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub(super) task: Task,
    pub(super) topic: &'static str,
    pub(super) field: &'static str,
    /// Factor on its reads and edits.
    size: f64,
}

impl Work {
    pub(super) fn fill(self, wording: &str) -> String {
        wording.replace("{topic}", self.topic).replace("{field}", self.field)
    }
}

impl Author<'_> {
    pub(super) fn new_work(&mut self, task: Task, topic: &'static str) -> Work {
        let size = (self.setting.size * self.dice.spread(0.5)).min(12.0);
        Work { task, topic, field: self.dice.pick(FIELDS), size }
    }

    pub(super) fn ask(&mut self, work: Work, wordings: &[&str]) {
        let wording = self.dice.pick(wordings);
        self.prompt(work.fill(wording));
    }

    /// Returns the file that it centred on, unless the person interrupted it.
    pub(super) fn turn(&mut self, work: Work) -> Option<File> {
        if self.steps.len() == 1 {
            self.find_bearings();
        }
        self.gather_context(work);
        let subject = self.survey(work);
        self.maybe_reread(&subject);
        for _ in 0..self.dice.count(0.1 * work.size * self.setting.clumsiness) {
            self.stumble(work.topic);
        }
        if self.dice.chance(0.03) {
            self.interrupt();
            return None;
        }
        match work.task {
            Task::Explore => {}
            Task::Review => {
                let summary = format!(" {} | 6 ++++--\n 1 file changed\n", subject.path);
                self.run("git diff --stat main", summary);
            }
            Task::Docs => self.edit(&File::new(&PAGE, work.topic.to_owned())),
            Task::Operate => self.deploy(work),
            Task::Fix if !self.has_edited && self.habits.chance(0.012) => {
                self.change_expectation(&subject);
                self.answer(work.fill("The {topic} test was out of date. It passes now."));
                return Some(subject);
            }
            Task::Fix | Task::Feature | Task::Refactor | Task::Test => self.change(work, &subject),
        }
        self.answer(work.fill(prompts::answer(work.task)));
        Some(subject)
    }

    /// Skills, tickets, the web and sub-agents.
    fn gather_context(&mut self, work: Work) {
        let Work { topic, field, .. } = work;
        if self.dice.chance(0.07) {
            let name = self.dice.pick(&["house-style", "release-checklist", "migrations"]);
            let body = format!("# {name}\n\nKeep changes small, and run the tests before you finish.\n");
            self.call(Call::ok(Action::Skill { name }, body));
        }
        if self.dice.chance(0.1) {
            let action = self.ticket();
            self.call(Call::ok(action, format!("Open: the {topic} {field} is out of range")));
        }
        if self.dice.chance(0.03) {
            let page = format!("The {topic} API takes a {field} between 1 and 999.\n");
            self.call(Call::ok(mishaps::guide(topic), page));
        }
        if self.setting.model.agent.branches_out() && self.dice.chance(0.06) {
            let mut helper = Author::new(self.setting, self.dice.split(), 0);
            helper.repository = self.repository.snapshot();
            let found = helper.survey(work);
            let report = format!("`{field}` is set in {}.", found.path);
            helper.answer(report.clone());
            let task = format!("Find where the {topic} {field} is set.");
            let is_logged = self.habits.chance(0.88);
            self.call(Call::ok(Action::Delegate { task, steps: helper.steps, is_logged }, report));
        }
    }

    /// Looks around, and returns the file that the work centres on.
    fn survey(&mut self, work: Work) -> File {
        let subject = self.some_source(work.topic);
        if self.dice.chance(0.1) {
            let pattern = format!("{}_{}", work.field, work.topic);
            self.call(Call::ok(Action::Search { pattern }, ""));
        }
        if self.dice.chance(0.6) {
            self.search(&subject);
        } else if self.dice.chance(0.3) {
            self.list(work.topic);
        }
        let mut batch = vec![self.reading(&subject)];
        let breadth = if matches!(work.task, Task::Explore | Task::Review) { 2.0 } else { 0.8 };
        for _ in 0..self.dice.count(breadth * work.size) {
            let topic = self.dice.pick(&self.setting.project.topics);
            let file = self.some_source(topic);
            if !self.shown.contains(&file.path) {
                batch.push(self.reading(&file));
            }
        }
        self.respond(batch);
        if self.dice.chance(0.006) {
            self.read_at_length();
        }
        if self.dice.chance(0.05 * self.setting.clumsiness) {
            self.read(&subject);
        }
        subject
    }

    fn change(&mut self, work: Work, subject: &File) {
        if work.task != Task::Fix && self.dice.chance(0.15) {
            self.plan(work, subject);
        }
        self.consult(work, subject);
        self.maybe_take_back_an_edit(subject);
        if matches!(work.task, Task::Feature | Task::Test) {
            self.add_files(work);
        }
        for _ in 0..self.dice.count(1.7 * work.size).max(1) {
            if work.task == Task::Test {
                let test = self.repository.test_of(subject);
                self.edit(&test);
            } else if self.dice.chance(0.7) {
                self.edit(subject);
            } else {
                let neighbour = self.some_source(work.topic);
                self.edit(&neighbour);
            }
        }
        if self.dice.chance(0.015) {
            self.edit(&File::new(&DEPLOYMENT, work.topic.to_owned()));
        }
        if self.dice.chance(0.86) {
            self.verify(subject);
        }
        if self.dice.chance(0.2) {
            self.commit(work.topic, work.field);
        }
    }

    fn add_files(&mut self, work: Work) {
        let toolchain = self.repository.toolchain;
        let template = if work.task == Task::Test { &toolchain.test } else { &toolchain.source };
        for _ in 0..self.dice.weighted(&[(0_usize, 55), (1, 35), (2, 7), (5, 3)]) {
            let Some(file) = self.repository.unused(template, work.topic) else {
                return;
            };
            self.create(&file);
            self.maybe_reread(&file);
            if self.dice.chance(0.05 * self.setting.clumsiness) {
                for _ in 0..3 + self.dice.below(6) {
                    self.edit_line(&file, 0);
                }
            }
        }
    }

    fn deploy(&mut self, work: Work) {
        let topic = work.topic;
        if self.dice.chance(0.3) {
            self.edit(&File::new(&DEPLOYMENT, topic.to_owned()));
        }
        self.run(format!("kubectl apply -f infra/{topic}.yaml"), format!("deployment.apps/{topic} configured\n"));
        self.run(
            format!("kubectl rollout status deployment/{topic}"),
            format!("deployment \"{topic}\" successfully rolled out\n"),
        );
    }
}
