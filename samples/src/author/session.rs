//! The course of a session: which turns it has, and whether a second session follows.

use std::mem;

use super::{Author, prompts};
use crate::dice::Dice;
use crate::script::{Mistakes, Script, Setting, Task};

const MOST_TURNS: usize = 12;

pub(crate) fn compose(setting: &Setting, dice: Dice) -> Script {
    let mut author = Author::new(setting, dice, setting.started_at);
    let mut work = author.new_work(setting.task, setting.topic);
    let mut wordings = prompts::requests(work.task);
    for _ in 0..MOST_TURNS {
        author.ask(work, wordings);
        let subject = author.turn(work);
        author.pause();
        let is_finished = subject.is_some();
        if let Some(subject) = subject.filter(|_| matches!(work.task, Task::Fix | Task::Feature | Task::Refactor)) {
            author.sometimes(0.16 * setting.clumsiness, |author| author.push_back(work, &subject));
        }
        if is_finished && !author.dice.chance(0.56) {
            break;
        }
        if !is_finished {
            wordings = prompts::AFTER_INTERRUPT;
        } else if author.dice.chance(0.08 * setting.clumsiness) {
            wordings = prompts::CORRECTIONS;
        } else if author.dice.chance(0.3) {
            wordings = prompts::FOLLOW_UPS;
        } else {
            let other = author.dice.pick(&[Task::Fix, Task::Test, Task::Docs, Task::Explore]);
            let task = if author.dice.chance(0.85) { setting.task } else { other };
            let topic = author.dice.pick(&setting.project.topics);
            work = author.new_work(task, topic);
            wordings = prompts::requests(task);
        }
    }

    if setting.model.agent.branches_out() && author.first_session.is_none() && author.dice.chance(0.03) {
        author.begin_sequel();
        let work = author.new_work(setting.task, setting.topic);
        author.ask(work, prompts::requests(work.task));
        author.turn(work);
        author.pause();
    }
    let latest = mem::take(&mut author.steps);
    let (mut steps, sequel) = match author.first_session.take() {
        Some(steps) => (steps, latest),
        None => (latest, Vec::new()),
    };

    // Last, so that the rest of the session is what it would have been without it.
    if setting.is_runaway {
        let work = author.new_work(Task::Fix, setting.topic);
        author.ask(work, prompts::requests(work.task));
        let file = author.some_source(work.topic);
        author.run_away(&file);
        steps.append(&mut author.steps);
    }
    // After a hand-over or a fork the clock has moved on in the other session.
    if setting.mistakes != Mistakes::Neither && sequel.is_empty() {
        author.repeat_mistakes(setting.mistakes == Mistakes::Both);
        steps.append(&mut author.steps);
    }
    Script { steps, sequel }
}
