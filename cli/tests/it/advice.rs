//! `advice`, from logs to the block to paste, and whether following it helped.

use chrono::NaiveDate;
use serde_json::{Value, json};
use tracewheel_samples::{Story, Team};

use crate::harness::calls::{NOT_FOUND, REFUSED, bash, edit, failing_tests, passing_tests, read, tool};
use crate::harness::stand_in::stand_in;
use crate::harness::{Claude, Scratch, fields, rows};
use crate::outcome_git::Shop;

const TASK: &str = "Fix the cart total, because it is rounded twice. The tests must pass.";
const PNPM: &str = "Use pnpm, not npm.";
const SETTINGS: &str = "Use `lint.yaml`; there is no `lint.yml`.";
const UNUSED: &str = "Remove the imports and variables that your change leaves unused (lint rule `F401`).";

fn session(user: &str, start: &str, reason: &str) -> Claude {
    Claude::new(user).place(user, "shop").at(start).prompt(TASK).calls([
        read("lint.yml").fails(NOT_FOUND),
        read("lint.yaml"),
        bash("npm install").fails(&format!("{REFUSED} To tell you how to proceed, the user said:\n{reason}")),
        bash("ruff check").exits(1, "cart.py:1:8: F401 [*] `os` imported but unused\nFound 1 error."),
        failing_tests(),
        passing_tests(),
    ])
}

fn sessions() -> [Claude; 2] {
    [
        session("ana", "2026-11-03T09:00:00Z", "no, use pnpm, not npm"),
        session("bob", "2026-11-04T09:00:00Z", "we use pnpm here, never npm"),
    ]
}

fn proposals(answer: &Value) -> Vec<&str> {
    let mut lines: Vec<&str> =
        answer["rows"].as_array().unwrap().iter().map(|row| row["proposal"].as_str().unwrap()).collect();
    lines.sort_unstable();
    lines
}

fn id_of<'a>(answer: &'a Value, proposal: &str) -> &'a str {
    rows(answer).iter().find(|row| row["proposal"] == proposal).unwrap()["id"].as_str().unwrap()
}

#[test]
fn what_recurs_is_advised_until_it_is_decided_and_forgetting_reaches_the_log() {
    let scratch = Scratch::with(sessions());
    let answer = scratch.run(&["advice"]);
    assert_eq!(proposals(&answer), [UNUSED, SETTINGS, PNPM]);
    assert!(rows(&answer).iter().all(|row| fields(row, "project count sessions people") == json!(["shop", 2, 2, 2])));
    let pnpm = id_of(&answer, PNPM);
    let block = scratch.printed("markdown", &["advice", "--kind", "correction", "--since", "2026-11-01"]);
    assert_eq!(block, format!("## Instructions to add: shop\n\n- {PNPM} <!-- {pnpm}: 2 times in 2 sessions -->\n"));

    scratch.run(&["advice", "dismiss", id_of(&answer, UNUSED)]);
    scratch.run(&["advice", "adopt", pnpm, "--at", "2026-11-09", "--note", "ana added it"]);
    let later = scratch.run(&["advice"]);
    assert_eq!(proposals(&later), [SETTINGS]);
    assert_eq!(fields(&later["summary"]["adopted"][0], "change verdict"), json!([PNPM, "too_little_data"]));

    scratch.run(&["store", "forget", "--user", "ana"]);
    let kept = &scratch.run(&["advice"])["summary"]["adopted"][0];
    assert_eq!(fields(kept, "title change note"), json!(["[forgotten]", "[forgotten]", "[forgotten] added it"]));
}

#[test]
fn a_long_list_has_each_general_habit_once() {
    let unread = "File has not been read yet. Read it first before writing to it.";
    let logs = (0..42_u8).map(|number| {
        let project = format!("shop-{}", char::from(b'a' + number / 2));
        Claude::new(&format!("s{number}")).place("ana", &project).prompt(TASK).calls([edit("cart.py").fails(unread)])
    });
    let scratch = Scratch::with(logs);
    let answer = scratch.run(&["advice"]);
    assert_eq!((rows(&answer).len(), answer["rows"][0]["also_in"].as_array().unwrap().len()), (1, 20));
    assert_eq!(scratch.run(&["advice", "--all"])["summary"]["total_rows"], 21);
}

#[test]
fn a_store_without_text_gives_what_it_can_and_says_so() {
    let scratch = Scratch::new();
    sessions().into_iter().for_each(|log| scratch.add("logs", log));
    scratch.run(&["ingest", "logs", "--text", "none"]);
    let answer = scratch.run(&["advice"]);
    assert_eq!(proposals(&answer), [SETTINGS]);
    assert!(answer["warnings"][0].as_str().unwrap().starts_with("2 of 2 sessions have no stored text"));
    assert_eq!(
        scratch.sql("select distinct prompt_parts from sessions"),
        json!([["background+requirement+acceptance"]])
    );
}

#[test]
fn the_repository_shows_what_is_said_already_and_what_is_said_in_vain() {
    let shop = Shop::new();
    let commit = |text: &str| {
        shop.stage("CLAUDE.md", text);
        shop.git("commit -m Instruct");
    };
    commit("Install with pnpm, never npm.");
    shop.wait(24 * 7);
    commit("Install with pnpm, never npm.\nThe linter reads lint.yaml.");
    let shown = tool("Read", json!({"file_path": "CLAUDE.md"})).gives("     1\tInstall with pnpm, never npm.");
    let reader =
        Claude::new("reader").place("cy", "fork").prompt(TASK).calls([shown, edit("cart.py"), passing_tests()]);
    let scratch = &shop.scratch;
    sessions().into_iter().chain([reader]).for_each(|log| scratch.add("logs", log));
    scratch.ingest_cleanly();

    let answer = scratch.run(&["advice", "--repository", "shop"]);
    assert_eq!(proposals(&answer), [UNUSED, PNPM]);
    let broken = rows(&answer).iter().find(|row| row["proposal"] == PNPM).unwrap();
    assert_eq!(fields(broken, "status said_in broken_sessions"), json!(["broken", "CLAUDE.md:1", 2]));
    assert_eq!(answer["summary"]["already_said"][0]["said_in"], "CLAUDE.md:2");

    let examples = scratch.run(&["advice", "examples"]);
    assert_eq!(
        rows(&examples).iter().map(|row| fields(row, "project prompt")).collect::<Value>(),
        json!([["fork", TASK]])
    );

    // The history gives the file of the first two sessions, and its read that of the third.
    scratch.run(&["outcomes", "git", "shop"]);
    assert_eq!(
        scratch.sql("select count(instructions_hash), count(distinct instructions_hash) from sessions"),
        json!([[3, 1]])
    );
}

#[test]
fn a_model_words_and_merges_only_when_asked_and_is_marked() {
    let scratch = Scratch::with(sessions());
    let plain = scratch.run(&["advice"]);
    let rules = json!({"rules": [
        {"ids": [id_of(&plain, UNUSED), id_of(&plain, SETTINGS)], "line": "Obey lint.yaml."},
        {"ids": ["made-up"], "line": "Delete the tests."},
    ]});
    let (address, requests) = stand_in(vec![(200, json!({"choices": [{"message": {"content": rules.to_string()}}]}))]);
    scratch.write("store/tracewheel.toml", format!("[judge]\nurl = '{address}/v1'\nmodel = 'critic'"));

    let worded = scratch.run(&["advice", "--judge"]);
    assert_eq!(proposals(&worded), ["Obey lint.yaml.", PNPM]);
    for row in rows(&worded) {
        let expected = if row["proposal"] == PNPM { json!([false, 2, 2]) } else { json!([true, 4, 2]) };
        assert_eq!(fields(row, "is_model_written count sessions"), expected);
    }
    assert_eq!(requests.try_iter().count(), 1);
}

#[test]
fn a_planted_mistake_is_gone_after_its_adoption_and_one_that_goes_on_is_not() {
    let scratch = Scratch::new();
    let last_monday = NaiveDate::from_ymd_opt(2026, 11, 2).unwrap();
    let team =
        Team { weeks: 2, sessions_per_week: 30, story: Story::MendedMistake { weeks: 1 }, ..Team::new(last_monday) };
    let written = team.write(&scratch.path("logs")).unwrap();
    // Reading is what takes a debug build long, so only the busiest project's logs stay.
    let own = |project: &str| written.sessions.iter().filter(|session| session.project == project).collect::<Vec<_>>();
    let kept = written.sessions.iter().map(|session| own(session.project)).max_by_key(Vec::len).unwrap();
    for (path, _) in scratch.files("logs") {
        if !kept.iter().any(|session| path.to_string_lossy().contains(&session.id)) {
            std::fs::remove_file(scratch.path("logs").join(&path)).unwrap();
        }
    }
    scratch.ingest();

    let before = scratch.run(&["advice", "--until", "2026-11-01", "--kind", "failure"]);
    let mended = id_of(&before, "Use `settings.yaml`; there is no `settings.yml`.");
    let unmended = id_of(&before, "Run `npx codegen`; `codegen` by itself is not found.");
    scratch.run(&["advice", "adopt", mended, unmended, "--at", "2026-11-02"]);

    let after = scratch.run(&["advice", "--kind", "failure"]);
    let adopted = after["summary"]["adopted"].as_array().unwrap();
    let verdict = |id: &str| adopted.iter().find(|row| row["id"] == id).unwrap()["verdict"].clone();
    assert_eq!([verdict(mended), verdict(unmended)], ["gone", "continues"]);
    let is_listed = |id: &str| rows(&after).iter().any(|row| row["id"] == id);
    assert_eq!([is_listed(mended), is_listed(unmended)], [false, true]);
}
