//! Where the person has a say: approvals, questions, plans and pushback.

use super::repository::File;
use super::turns::Work;
use super::{Author, prompts};
use crate::script::{Action, Call, Millis, Outcome};

#[derive(Clone, Copy)]
enum Pushback {
    Correction,
    FailureReport,
    Rejection,
}

const PUSHBACK: [((Pushback, &[&str]), usize); 3] = [
    ((Pushback::Correction, prompts::CORRECTIONS), 3),
    ((Pushback::FailureReport, prompts::FAILURE_REPORTS), 5),
    ((Pushback::Rejection, prompts::REJECTIONS), 2),
];

impl Author<'_> {
    /// How long the person takes to let a call go on. Most are allowed without asking.
    pub(super) fn wait(&mut self, call: &Call) -> Millis {
        let may_need_approval =
            matches!(call.action, Action::Edit { .. } | Action::Create { .. } | Action::Shell { .. });
        let median = match (&call.action, call.outcome) {
            (Action::Plan { .. }, _) if self.setting.model.agent.consults() => 60_000.0,
            (Action::Question { .. }, _) | (Action::Edit { .. }, Outcome::Denied) => 30_000.0,
            (_, Outcome::Ok) if may_need_approval && self.habits.chance(0.15) => 15_000.0,
            _ => return 0,
        };
        ((median * self.habits.spread(1.2)) as Millis).clamp(5_000, 900_000)
    }

    /// Before the edits, the agent may ask a question, and the person may turn down a first try.
    pub(super) fn consult(&mut self, work: Work, subject: &File) {
        if !self.setting.model.agent.consults() {
            return;
        }
        self.sometimes(0.08, |author| {
            let (wording, choices) = author.dice.pick(prompts::QUESTIONS);
            let choice = author.dice.pick(&choices);
            author.call(Call::ok(Action::Question { text: work.fill(wording), choices }, choice));
        });
        self.sometimes(0.05 * self.setting.clumsiness, |author| {
            let (edit, _) = author.draft(subject);
            let reason = work.fill(author.dice.pick(prompts::REASONS));
            author.call(Call::new(edit, Outcome::Denied, reason));
        });
    }

    pub(super) fn plan(&mut self, work: Work, subject: &File) {
        let consults = self.setting.model.agent.consults();
        let mut text = format!("Bound `{}` in {}\nRun the tests", work.field, subject.path);
        if consults && self.dice.chance(0.22) {
            let action = Action::Plan { text: text.clone(), clears_context: false };
            self.call(Call::new(action, Outcome::Denied, "Keep the current default."));
            text.insert_str(0, "Keep the current default\n");
        }
        let clears_context = consults && self.first_session.is_none() && self.habits.chance(0.45);
        self.call(Call::ok(Action::Plan { text: text.clone(), clears_context }, ""));
        if clears_context {
            self.hand_over(format!("# {}\n\n{text}", work.fill(prompts::requests(work.task)[0])));
            self.find_bearings();
            self.aside(|author| author.read(subject));
        }
    }

    /// A short turn, in which the person objects to a change of `subject` and the agent mends it.
    pub(super) fn push_back(&mut self, work: Work, subject: &File) {
        let (kind, wordings) = self.dice.weighted(&PUSHBACK);
        self.ask(work, wordings);
        let answer = match kind {
            Pushback::Correction => {
                self.edit(subject);
                self.verify(subject);
                "I have changed how the {topic} code treats `{field}`."
            }
            Pushback::FailureReport => {
                self.edit(subject);
                self.verify(subject);
                "My change missed a {topic} with no `{field}`. It is handled now."
            }
            Pushback::Rejection => {
                self.repository.restore(subject);
                self.run(format!("git restore {}", subject.path), "");
                self.read(subject);
                "The {topic} code is as it was."
            }
        };
        self.answer(work.fill(answer));
        self.pause();
    }
}
