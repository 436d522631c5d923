//! Draws a session's setting. This is the only place where a story has any effect.

use chrono::NaiveTime;

use super::plan::{Story, Team};
use crate::dice::Dice;
use crate::roster::{AFFECTED_MODEL, Agent, EASY_PROJECTS, HARD_PROJECTS, Model, Release, USERS};
use crate::script::{Millis, Mistakes, Place, Setting, Task};

const HOUR: Millis = 3_600_000;
const DAY: Millis = 24 * HOUR;

/// The agents are upgraded well before any story starts, so that the upgrade explains nothing.
const UPGRADE_WEEKS_AGO: u32 = 7;

/// Each task with its branch prefix, and its weight.
const TASKS: [((Task, &str), usize); 8] = [
    ((Task::Fix, "fix"), 34),
    ((Task::Feature, "feat"), 28),
    ((Task::Explore, "spike"), 9),
    ((Task::Refactor, "refactor"), 9),
    ((Task::Test, "test"), 7),
    ((Task::Review, "review"), 5),
    ((Task::Docs, "docs"), 4),
    ((Task::Operate, "ops"), 4),
];

const PLACES: [(Place, usize); 4] =
    [(Place::Root, 78), (Place::SubFolder, 6), (Place::InnerWorktree, 8), (Place::OuterWorktree, 8)];

/// A session's place in the team's calendar.
pub(super) struct Slot {
    pub(super) weeks_ago: u32,
    pub(super) model: &'static Model,
    pub(super) index: u32,
}

pub(super) fn draw(team: &Team, slot: &Slot, dice: &mut Dice) -> Setting {
    let model = slot.model;
    let is_affected = model.name == AFFECTED_MODEL;
    let is_last_week = slot.weeks_ago == 0;
    let strikes = |story: Story| team.story == story && is_affected && is_last_week;

    // Everyone has one hard and one easy project, and uses every model, so like meets like.
    let user = dice.weighted(&USERS);
    let is_hard = dice.chance(if strikes(Story::HarderWork) { 0.7 } else { 0.2 });
    let (project, difficulty) = if is_hard {
        (&HARD_PROJECTS[user % HARD_PROJECTS.len()], 2.0)
    } else {
        (&EASY_PROJECTS[user % EASY_PROJECTS.len()], 1.0)
    };

    let is_early_adopter = dice.chance(0.5);
    let has_faulty_agent = team.story == Story::AgentVersion && is_last_week && is_early_adopter;
    let release = if has_faulty_agent {
        Release::Faulty
    } else if slot.weeks_ago < UPGRADE_WEEKS_AGO + u32::from(is_early_adopter) {
        Release::Current
    } else {
        Release::Old
    };
    let has_faulty_model = is_affected && matches!(team.story, Story::EditFailures { weeks } if slot.weeks_ago < weeks);
    let regression = if has_faulty_agent || has_faulty_model { 3.5 } else { 1.0 };
    let verbosity = if strikes(Story::LongerOutput) { 1.8 } else { 1.0 };

    let (effort, diligence) = dice.weighted(&[(("medium", 1.0), 7), (("high", 1.3), 3)]);
    let (task, prefix) = dice.weighted(&TASKS);
    let topic = dice.pick(&project.topics);
    let trouble = difficulty * (0.9 + 0.03 * user as f64) * dice.spread(0.25);
    Setting {
        model,
        version: model.agent.version(release),
        effort,
        user: format!("dev{user:02}"),
        project,
        branch: format!("{prefix}/{topic}-{}", dice.hex(5)),
        place: dice.twin().weighted(&PLACES),
        task,
        topic,
        started_at: start(team, slot, dice),
        size: difficulty * dice.spread(0.45),
        appetite: model.appetite * diligence * verbosity * dice.spread(0.15),
        edit_risk: (model.edit_risk * trouble * regression).min(0.8),
        clumsiness: model.clumsiness * trouble,
        is_runaway: strikes(Story::Runaway) && slot.index == 0,
        mistakes: match team.story {
            Story::MendedMistake { weeks } if slot.weeks_ago < weeks => Mistakes::OnlyUnmended,
            Story::MendedMistake { .. } => Mistakes::Both,
            _ => Mistakes::Neither,
        },
        has_wiki: model.agent == Agent::ClaudeCode && user <= 4,
        uses_runner: user % 3 != 1,
        // Only the old version does, so that the weeks in which a story plays have true counts.
        logs_placeholders: model.agent == Agent::ClaudeCode && matches!(release, Release::Old),
    }
}

/// Monday to Friday, from 08:00 to 16:00 UTC.
fn start(team: &Team, slot: &Slot, dice: &mut Dice) -> Millis {
    let last_monday = team.last_monday.and_time(NaiveTime::MIN).and_utc().timestamp_millis();
    let monday = last_monday - Millis::from(slot.weeks_ago) * 7 * DAY;
    let day = monday + dice.pick(&[0, DAY, 2 * DAY, 3 * DAY, 4 * DAY]);
    day + 8 * HOUR + dice.below(8 * HOUR as usize) as Millis
}
