mod likeness;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use chrono::{Datelike, Days, NaiveDate};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::roster::HARD_PROJECTS;
use crate::{AFFECTED_MODEL, SETTINGS, Story, Team, Written};

fn team(story: Story, sessions_per_week: u32) -> Team {
    let monday = NaiveDate::from_ymd_opt(2026, 11, 2).unwrap();
    Team { weeks: 1, sessions_per_week, story, ..Team::new(monday) }
}

/// Writes the team to a scratch folder and returns its files by relative path.
fn generate(team: &Team) -> (Written, BTreeMap<PathBuf, String>) {
    let root = TempDir::new().unwrap();
    let written = team.write(root.path()).unwrap();
    let mut files = BTreeMap::new();
    for file in WalkDir::new(root.path()).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
        let text = fs::read_to_string(file.path()).unwrap();
        files.insert(file.path().strip_prefix(root.path()).unwrap().to_owned(), text);
    }
    (written, files)
}

#[test]
fn the_seed_decides_the_bytes() {
    let team = team(Story::Quiet, 4);
    let first = generate(&team);
    assert_eq!(first, generate(&team));
    assert_ne!(first.0.totals, generate(&Team { seed: 8, ..team }).0.totals);
}

#[test]
fn the_date_changes_ids_but_not_what_happens() {
    let team = team(Story::Quiet, 4);
    let (before, _) = generate(&team);
    let (after, _) = generate(&Team { last_monday: team.last_monday + Days::new(7), ..team });
    assert_eq!(before.totals, after.totals);
    assert_ne!(before.sessions[0].id, after.sessions[0].id);
}

#[test]
fn every_session_has_a_log_a_team_and_a_working_day() {
    let (written, files) = generate(&Team { weeks: 3, ..team(Story::Quiet, 3) });
    assert!(written.sessions.len() >= 3 * 3 * 4);
    for session in written.sessions {
        let name = format!("{}.jsonl", session.id);
        assert!(files.keys().any(|path| path.to_string_lossy().ends_with(&name)));
        assert!(SETTINGS.contains(&session.user));
        assert!(session.started_at.weekday().number_from_monday() <= 5);
        assert!((43..=45).contains(&session.started_at.iso_week().week()));
    }
}

#[test]
fn a_runaway_adds_one_turn_of_400_failures() {
    let quiet = generate(&team(Story::Quiet, 2)).0.totals;
    let runaway = generate(&team(Story::Runaway, 2)).0.totals;
    assert_eq!(runaway.turns, quiet.turns + 1);
    assert_eq!(runaway.failed_calls, quiet.failed_calls + 400);
}

#[test]
fn each_story_moves_its_own_figure() {
    let (quiet, quiet_files) = generate(&team(Story::Quiet, 30));

    let (edits, files) = generate(&team(Story::EditFailures { weeks: 1 }, 30));
    assert!(edits.totals.failed_calls > quiet.totals.failed_calls);
    let mut codex = files.iter().filter(|(path, _)| path.starts_with("codex"));
    assert!(codex.all(|(path, text)| quiet_files.get(path) == Some(text)));

    let (version, _) = generate(&team(Story::AgentVersion, 30));
    assert!(version.totals.failed_calls > quiet.totals.failed_calls);

    let (longer, _) = generate(&team(Story::LongerOutput, 30));
    assert!(longer.totals.output_tokens > quiet.totals.output_tokens);

    let hard_sessions = |written: &Written| {
        let sessions = written.sessions.iter();
        sessions
            .filter(|session| session.model == AFFECTED_MODEL)
            .filter(|session| HARD_PROJECTS.iter().any(|hard| hard.name == session.project))
            .count()
    };
    let (harder, _) = generate(&team(Story::HarderWork, 30));
    assert!(hard_sessions(&harder) > hard_sessions(&quiet) + 5);
}
