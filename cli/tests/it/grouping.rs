//! Groupings and filters, and what a mistyped name gets.

use crate::harness::calls::{NOT_FOUND, bad_edit, edit, read};
use crate::harness::{Claude, Codex, HEADLINE_METRICS, Scratch, fractions, rows};

const RATE: &str = "tool_failure_rate";

#[test]
fn weeks_and_days_are_those_of_the_chosen_zone() {
    // One failure in each. The numbers of calls are 1, 2 and 4, so a sum tells which sessions it holds.
    let session = |name, time, successes| {
        Claude::new(name).at(time).prompt("Fix it.").calls([bad_edit("a.py")]).calls(vec![edit("a.py"); successes])
    };
    let scratch = Scratch::with([
        session("sunday-night", "2021-01-03T23:30:00Z", 0),
        session("monday-morning", "2021-01-04T00:30:00Z", 1),
        session("december-in-week-one", "2024-12-30T12:00:00Z", 3),
    ]);
    let weeks = |zone| scratch.metric(RATE, "week", &["--timezone", zone]);
    assert_eq!(weeks("UTC"), fractions([("2020-W53", 1, 1), ("2021-W01", 1, 2), ("2025-W01", 1, 4)]));
    assert_eq!(weeks("Asia/Shanghai"), fractions([("2021-W01", 2, 3), ("2025-W01", 1, 4)]));
    assert_eq!(weeks("America/Los_Angeles"), fractions([("2020-W53", 2, 3), ("2025-W01", 1, 4)]));

    let days =
        |zone| scratch.metric(RATE, "day", &["--timezone", zone, "--since", "2021-01-04", "--until", "2022-01-01"]);
    assert_eq!(days("UTC"), fractions([("2021-01-04", 1, 2)]));
    assert_eq!(days("Asia/Shanghai"), fractions([("2021-01-04", 2, 3)]));
    let one_week = scratch.metric(RATE, "project", &["--timezone", "UTC", "--where", "week=2020-W53"]);
    assert_eq!(one_week, fractions([("sunday-night", 1, 1)]));
}

#[test]
fn a_rate_is_grouped_and_filtered_by_who_what_and_label() {
    let ana =
        Claude::new("ana").place("ana", "shop").prompt("Fix the crash.").calls([bad_edit("a.py"), bad_edit("a.py")]);
    let ben = Claude::new("ben").place("ben", "o'shop").model("us.anthropic.atlas-v1:0").prompt("Update the README.");
    let ben = ben.calls([read("b.md").fails(NOT_FOUND), read("a.md"), edit("a.md")]);
    let cho = Codex::task("ledger").patch("a.py").patch("a.py").patch("a.py").patch("a.py");
    let worst_first = [&ana.log.id, &ben.log.id, &cho.log.id].map(String::clone);
    let scratch = Scratch::new();
    scratch.add("logs", ana);
    scratch.add("logs", ben);
    scratch.add("trial", cho);
    scratch.ingest();
    scratch.run(&["ingest", "trial", "--user", "cho", "--run", "nightly", "--tag", "prompt=v2", "--tag", "os=linux"]);
    scratch.write("teams.toml", "[teams]\nweb = [\"ana\", \"ben\"]\n");
    let rate = |by, options: &[&str]| scratch.metric(RATE, by, &[&["--config", "teams.toml"], options].concat());

    assert_eq!(
        rate("model,agent,agent_version,effort", &[]),
        fractions([("atlas claude-code 2.1.200 null", 3, 5), ("borealis codex 0.130.0 high", 0, 4)])
    );
    assert_eq!(
        rate("user,project,task_type", &[]),
        fractions([("ana shop fix", 2, 2), ("ben o'shop docs", 1, 3), ("cho ledger fix", 0, 4)])
    );
    assert_eq!(rate("team,run,tag.prompt", &[]), fractions([("web null null", 3, 5), ("null nightly v2", 0, 4)]));
    assert_eq!(rate("tool,kind", &["--where", "team=web"]), fractions([("Edit edit", 2, 3), ("Read read", 1, 2)]));
    assert_eq!(rate("user", &["--where", "tag.os=linux"]), fractions([("cho", 0, 4)]));
    assert_eq!(rate("user", &["--where", "project=o'shop", "--where", "kind=read"]), fractions([("ben", 1, 2)]));
    assert_eq!(
        scratch.metric("retry_rate", "error_class", &[]),
        fractions([("edit_mismatch", 1, 2), ("not_found", 0, 1)])
    );

    // Only failures have a class, so the classes share one denominator and add up to the rate.
    assert_eq!(rate("error_class", &[]), fractions([("edit_mismatch", 2, 9), ("not_found", 1, 9)]));

    let sessions = scratch.run(&["metric", RATE, "--by", "session"]);
    assert_eq!(rows(&sessions).iter().map(|row| row["session"].as_str().unwrap()).collect::<Vec<_>>(), worst_first);
}

#[test]
fn a_mistyped_name_is_wrong_usage_and_gets_the_valid_ones() {
    let claude = Claude::task("claude").calls([edit("a.py")]);
    let scratch = Scratch::with([claude.log, Codex::task("codex").patch("a.py").log]);
    let (groupings, models) = (["model", "project", "task_type"], ["atlas", "borealis"]);
    let cases: [(&[&str], &[&str]); 6] = [
        (&["metric", "rerty_rate"], &HEADLINE_METRICS),
        (&["metric", RATE, "--by", "modle"], &groupings),
        (&["metric", RATE, "--where", "modle=atlas"], &groupings),
        (&["metric", RATE, "--where", "model=atlsa"], &models),
        (&["ratios", "--baseline", "atlsa"], &models),
        (&["sql", "select modle from sessions"], &["model"]),
    ];
    for (arguments, valid) in cases {
        let (code, message) = scratch.refusal(arguments);
        assert_eq!(code, 2, "{arguments:?}: {message}");
        assert!(valid.iter().all(|name| message.contains(name)), "{arguments:?}: {message}");
    }
}
