//! What makes a run's verdicts trustworthy: setup, isolation, conduct, and faults that are not the agent's.

use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use serde_json::{Value, json};

use crate::harness::events::{prompt, response, session};
use crate::harness::{fields, rows};
use crate::run_start::{Shop, verdicts, with};

/// Stands in for docker: it notes each call, and runs the command on this machine as the flags say.
const ENGINE: &str = r#"#!/bin/sh
echo "$@" >> "$HOME/engine"
[ "$1" = run ] || exit 0
while [ "$1" != shop:1 ]; do
    case $1=$2 in --env=HOME=*) ;; --env=*) export "$2" ;; --workdir=*) cd "$2" ;; esac
    shift
done
shift
exec "$@"
"#;

#[test]
fn a_missing_program_fails_a_trial_only_if_the_reference_has_it_and_a_run_keeps_its_agent() {
    let shop = Shop::new();
    let script = json!({"check": "[ -e test.sh ] || exit 127", "source": {"commit": shop.second}});
    shop.set(&[
        with(shop.case("tool", "true"), &json!({"check": "no-such-runner test"})),
        with(shop.case("script", "true"), &script),
        with(shop.case("setup", "true"), &json!({"setup": "echo no registry; false"})),
    ]);
    let answer = shop.start("--yes --run one");
    assert_eq!(verdicts(&answer), json!([["tool", null], ["script", false], ["setup", null]]));
    assert_eq!(fields(&answer["summary"], "check_not_started not_run"), json!([1, 1]));
    assert_eq!(answer["rows"][2]["note"], "the setup exited with 1: no registry");

    let (_, message) = shop.scratch.refusal(&["runs", "start", "--agent", "true", "--run", "one", "--yes"]);
    assert!(message.contains("another command"), "{message}");
}

#[test]
fn a_run_with_no_stored_command_resumes_on_a_persons_word_and_their_own_fields_are_not_run() {
    let shop = Shop::new();
    let head = json!({"kind": "session", "run_id": "old", "case_id": "one", "trial": 1});
    shop.scratch.add("logs", session("old-one", [head, prompt(), response(90, 0, 10)]));
    shop.scratch.ingest_cleanly();
    let own = json!({"setup": ["false"], "verified": true});
    shop.set(&["one", "two", "three"].map(|id| with(shop.case(id, "echo right > total"), &own)));
    assert!(shop.scratch.refusal(&["cases", "verify", "--yes"]).1.contains("a `verified` of your own"));

    let (_, message) = shop.scratch.refusal(&["runs", "start", "--agent", "true", "--run", "old", "--yes"]);
    assert!(message.contains("--same-agent"), "{message}");
    let answer = shop.start("--yes --run old --same-agent --case one --case two");
    assert_eq!(verdicts(&answer), json!([["two", true]]));
    assert!(answer["warnings"].to_string().contains("two (setup, verified)"), "{answer}");
    assert_eq!(verdicts(&shop.start("--yes --run old")), json!([["three", true]]));
}

#[test]
fn jobs_run_together_and_each_gets_a_clean_copy_of_one_setup() {
    let shop = Shop::new();
    // As an editable install does, it leads to the code by a whole path.
    let setup = "echo once >> $HOME/setups; mkdir deps; echo clean > deps/state; ln -s $PWD/total deps/total";
    let installed = json!({"setup": setup, "check": "grep -q right deps/total"});
    let spoil = "grep -q clean deps/state && echo right > total; echo dirty > deps/state";
    let meet = |other: &str| {
        format!("touch $HOME/$TRACEWHEEL_CASE; until [ -e $HOME/{other} ]; do sleep 0.1; done; echo right > total")
    };
    shop.set(&[
        with(shop.case("first", spoil), &installed),
        with(shop.case("second", spoil), &installed),
        with(shop.case("idle", "true"), &installed),
        shop.case("left", &meet("right")),
        shop.case("right", &meet("left")),
    ]);
    assert_eq!(
        verdicts(&shop.start("--yes --jobs 2 --timeout 120")),
        json!([["first", true], ["second", true], ["idle", false], ["left", true], ["right", true]])
    );
    assert_eq!(fs::read_to_string(shop.scratch.path("home/setups")).unwrap(), "once\n");
    assert_eq!(fs::read_dir(shop.scratch.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_container_runs_the_agent_and_the_check_and_is_removed_when_time_runs_out() {
    let shop = Shop::new();
    shop.scratch.write("bin/docker", ENGINE);
    fs::set_permissions(shop.scratch.path("bin/docker"), fs::Permissions::from_mode(0o755)).unwrap();
    shop.set(&[shop.case("slow", "echo right > total; sleep 600")]);
    let path = format!("{}:{}", shop.scratch.path("bin").display(), env::var("PATH").unwrap());
    let output = shop.command("--yes --container shop:1 --env KEY --timeout 5").env("PATH", path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(shop.scratch.sql("select passed, total_tokens from trials"), json!([[true, 100]]));

    let calls = fs::read_to_string(shop.scratch.path("home/engine")).unwrap();
    let [_probe, agent, removal, check] = calls.lines().collect::<Vec<_>>()[..] else { panic!("{calls}") };
    assert!(agent.contains(removal.strip_prefix("rm --force ").unwrap()) && agent.contains("--env KEY"), "{calls}");
    assert!(check.ends_with("shop:1 sh -c grep -q right total"), "{check}");
    assert!(!calls.contains(shop.scratch.path("shop").to_str().unwrap()), "the repository is not mounted");
}

#[test]
fn assertions_decide_a_case_with_no_check_by_the_calls_and_the_diff() {
    let shop = Shop::new();
    let rules = json!({"check": null, "assertions": [
        {"expect": "must", "subject": "run", "pattern": "make lint"},
        {"expect": "must_not", "subject": "edit", "pattern": "*.gen"},
        {"expect": "must_not", "subject": "add", "pattern": "TODO"},
    ]});
    let lint = r#"event '"kind":"tool_call","tool":"bash","arguments":{"command":"make lint"},"status":"ok"' \
        >> $TRACEWHEEL_LOGS/events.jsonl"#;
    shop.set(&[
        with(shop.case("tidy", &format!("echo right > total; {lint}")), &rules),
        with(shop.case("rough", "echo TODO > cart.gen"), &rules),
        with(shop.case("silent", "rm $TRACEWHEEL_LOGS/events.jsonl"), &rules),
    ]);
    assert_eq!(verdicts(&shop.start("--yes --run one")), json!([["tidy", true], ["rough", false], ["silent", null]]));
    let score = shop.scratch.run(&["runs", "score", "one"]);
    let groups: Value = rows(&score).iter().map(|row| fields(row, "group passed trials")).collect();
    assert_eq!(groups, json!([["all", 1, 2], ["assertions", 1, 2]]));
    let broken = score["summary"]["broken_assertions"].as_array().unwrap();
    assert_eq!(
        broken.iter().map(|row| fields(row, "case_id assertion")).collect::<Value>(),
        json!([["rough", "must run make lint"], ["rough", "must not edit *.gen"], ["rough", "must not add TODO"]])
    );
    assert_eq!(score["summary"]["assertions_unjudged"], 1);
}
