//! `outcomes git`, on a repository in which each session's work meets another fate.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::env;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::calls::bash;
use crate::harness::{Claude, Scratch, fields, rows};

/// 2026-11-02T12:00:00Z, when the logs begin.
const START: u64 = 1_793_620_800;

pub(crate) struct Shop {
    pub(crate) scratch: Scratch,
    now: Cell<u64>,
}

impl Shop {
    pub(crate) fn new() -> Self {
        let shop = Self { scratch: Scratch::new(), now: Cell::new(START) };
        shop.scratch.write("shop/README", "shop");
        shop.git("init --initial-branch=main");
        shop.commit("README", "start");
        shop
    }

    /// Each command is ten seconds after the last.
    pub(crate) fn git(&self, arguments: &str) -> String {
        let date = format!("{} +0000", self.now.replace(self.now.get() + 10));
        let mut git = Command::new("git");
        git.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path))).env("HOME", self.scratch.path("home"));
        git.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)]);
        git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]).args(arguments.split(' '));
        let output = git.current_dir(self.scratch.path("shop")).output().unwrap();
        assert!(output.status.success(), "git {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn wait(&self, hours: u64) {
        self.now.set(self.now.get() + hours * 3600);
    }

    pub(crate) fn stage(&self, file: &str, text: &str) {
        self.scratch.write(format!("shop/{file}"), format!("{text}\n"));
        self.git("add .");
    }

    /// What git prints.
    fn commit(&self, file: &str, text: &str) -> String {
        self.stage(file, text);
        self.git(&format!("commit -m {file}-{text}"))
    }

    fn log(&self, name: &str, printed: impl IntoIterator<Item = String>) {
        let calls = printed.into_iter().map(|printed| bash("git commit -m Fix").gives(&printed));
        self.scratch.add("logs", Claude::task(name).calls(calls));
    }

    /// A session commits twice to a branch and a file of its name, and somebody may fix that file.
    /// Meanwhile the main branch moves on.
    fn work(&self, name: &str, is_fixed: bool) {
        self.git(&format!("switch -c {name}"));
        self.log(name, [self.commit(name, "one"), self.commit(name, "two")]);
        if is_fixed {
            self.commit(name, "fixed");
        }
        self.git("switch main");
        self.commit("README", name);
    }

    fn land(&self, name: &str, way: &str) {
        match way {
            "merge" => self.git(&format!("merge --no-ff -m Merge-{name} {name}")),
            "rebase" => self.git(&format!("cherry-pick main..{name}")),
            _ => self.git(&format!("merge --squash {name}")) + &self.git(&format!("commit -m Squash-{name}")),
        };
        self.git(&format!("branch -D {name}"));
    }

    pub(crate) fn outcomes(&self) -> Value {
        let mut command = self.scratch.command("json", &["outcomes", "git", "shop"]);
        let output = command.envs(env::var_os("PATH").map(|path| ("PATH", path))).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

fn fates(answer: &Value) -> Value {
    let fate =
        |row: &Value| (row["project"].as_str().unwrap().into(), fields(row, "state landed_by reworked reverted"));
    json!(rows(answer).iter().map(fate).collect::<BTreeMap<String, _>>())
}

#[test]
fn each_way_of_landing_shows_rework_and_reverts() {
    let shop = Shop::new();
    let mut expected = json!({});
    for way in ["merge", "rebase", "squash"] {
        for (fate, is_fixed, is_reverted) in [("clean", false, false), ("fixed", true, false), ("undone", false, true)]
        {
            let name = format!("{way}-{fate}");
            shop.work(&name, is_fixed);
            shop.land(&name, way);
            if is_reverted {
                shop.git(if way == "merge" { "revert --no-edit -m 1 HEAD" } else { "revert --no-edit HEAD" });
            }
            expected[&name] = json!(["landed", way, is_fixed, is_reverted]);
        }
    }
    // A change after the work has landed is no rework.
    shop.commit("merge-clean", "later");
    shop.scratch.ingest_cleanly();
    let answer = shop.outcomes();
    assert_eq!(fates(&answer), expected);
    assert_eq!(fields(&answer["summary"], "landed reworked reverted added"), json!([9, 3, 3, 9]));
}

#[test]
fn amends_count_as_rework_only_from_outside_the_session() {
    let shop = Shop::new();
    let draft = shop.commit("own", "draft");
    shop.stage("own", "final");
    shop.log("own", [draft, shop.git("commit --amend -m Better")]);

    shop.log("other", [shop.commit("other", "draft")]);
    shop.stage("other", "final");
    shop.git("commit --amend --no-edit");

    shop.log("quietly-undone", [shop.commit("quiet", "one")]);
    shop.git("rm quiet");
    shop.git("commit -m Tidy");

    shop.scratch.ingest_cleanly();
    let expected = json!({
        "own": ["landed", "direct", false, false],
        "other": ["landed", "rebase", true, false],
        "quietly-undone": ["landed", "direct", false, true],
    });
    assert_eq!(fates(&shop.outcomes()), expected);
}

#[test]
fn open_work_is_null_until_it_lands_and_the_clone_is_only_read() {
    let shop = Shop::new();
    shop.work("open", false);
    shop.work("partly", false);
    shop.git("merge --no-ff -m Half partly~1");
    shop.log("foreign", ["[main 0123abc] Fix".to_owned()]);
    shop.scratch.write("shop/README", "not yet committed");
    shop.scratch.ingest_cleanly();

    let before = shop.scratch.files("shop");
    let expected = json!({
        "open": ["open", null, null, null],
        "partly": ["partly_landed", null, null, null],
        "foreign": ["unknown", null, null, null],
    });
    assert_eq!(fates(&shop.outcomes()), expected);
    assert!(shop.scratch.files("shop") == before, "the clone changed");
    let stored = "select source, passed, reworked, reverted from outcomes order by passed nulls first";
    assert_eq!(shop.scratch.sql(stored), json!([["git", null, null, null], ["git", null, null, null]]));

    let before = shop.scratch.files("store");
    shop.outcomes();
    assert!(shop.scratch.files("store") == before, "a second run wrote to the store");

    shop.git("restore README");
    shop.land("open", "squash");
    assert_eq!(fields(&shop.outcomes()["summary"], "added replaced unchanged"), json!([0, 1, 1]));
    assert_eq!(shop.scratch.sql(stored), json!([["git", null, null, null], ["git", true, false, false]]));
}

#[test]
fn a_squash_that_only_names_the_commit_leaves_rework_unknown() {
    let shop = Shop::new();
    shop.work("named", false);
    shop.git("merge --squash named");
    shop.stage("named", "changed while merging");
    shop.git("commit --no-edit");
    shop.scratch.ingest_cleanly();
    assert_eq!(fates(&shop.outcomes()), json!({"named": ["landed", "squash", null, false]}));
}
