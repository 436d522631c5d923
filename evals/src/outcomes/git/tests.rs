//! The rules of matching by content, on repositories that the tests build.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;
use tracewheel_store::tables::{LineHashes, Session, TurnKept};
use tracewheel_store::{Operation, Time};

use super::verdict::DAY;
use crate::outcomes::{Sessions, from_git};

/// 2026-01-01T00:00:00Z.
const START: i64 = 1_767_225_600;

/// A repository and a store. Each edit or command is a minute after the last.
struct Shop {
    folder: TempDir,
    sessions: BTreeMap<String, Session>,
    edits: Vec<LineHashes>,
    now: i64,
}

fn code(author: &str, numbers: Range<u32>) -> String {
    numbers.map(|number| format!("{author}_total_{number} = price_of_item({number})\n")).collect()
}

impl Shop {
    fn new() -> Self {
        let mut shop =
            Self { folder: TempDir::new().unwrap(), sessions: BTreeMap::new(), edits: Vec::new(), now: START };
        fs::create_dir(shop.path("shop")).unwrap();
        shop.git(&["init", "--initial-branch=trunk"]);
        shop.commit(".gitignore", "*.log\n", "Start");
        shop.commit("cart.py", &code("old", 0..5), "Add the cart");
        shop
    }

    fn path(&self, below: &str) -> PathBuf {
        self.folder.path().join(below)
    }

    fn git(&mut self, arguments: &[&str]) {
        self.now += 60;
        let date = format!("{} +0000", self.now);
        let mut git = Command::new("git");
        git.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path))).env("HOME", self.folder.path());
        git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_AUTHOR_DATE", &date).env("GIT_COMMITTER_DATE", &date);
        git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]).args(arguments);
        let output = git.current_dir(self.path("shop")).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    }

    fn commit(&mut self, file: &str, text: &str, message: &str) {
        fs::write(self.path("shop").join(file), text).unwrap();
        self.git(&["add", "."]);
        self.git(&["commit", "-m", message]);
    }

    /// Ends with a commit on the branch that is checked out.
    fn wait(&mut self, days: i64) {
        self.now += days * DAY;
        self.git(&["commit", "--allow-empty", "-m", "Go on"]);
    }

    /// A turn is a session's name, perhaps with a slash and a number.
    fn edit(&mut self, turn: &str, file: &str, old: &str, new: &str) -> &mut LineHashes {
        self.now += 60;
        let (name, started_at) = (turn.split('/').next().unwrap().to_owned(), Some(Time(self.now * 1000)));
        self.sessions.entry(name.clone()).or_insert_with(|| Session {
            session_id: name.clone(),
            root_session_id: name.clone(),
            project: Some("shop".to_owned()),
            cwd: Some("/w/shop".to_owned()),
            started_at,
            ..Session::default()
        });
        self.edits.push(LineHashes {
            root_session_id: name,
            turn_id: Some(turn.to_owned()),
            seq: self.now,
            started_at,
            path: format!("/w/shop/{file}"),
            operation: Operation::Update,
            is_whole: false,
            added: new.lines().map(LineHashes::hash).collect(),
            removed: old.lines().map(LineHashes::hash).collect(),
        });
        self.edits.last_mut().unwrap()
    }

    fn create(&mut self, turn: &str, file: &str, text: &str) {
        let edit = self.edit(turn, file, "", text);
        (edit.operation, edit.is_whole) = (Operation::Create, true);
    }

    /// Each session's state, lines written and lines landed, and the turns.
    fn trace(&self, clone: &str) -> (Value, Vec<TurnKept>) {
        let sessions = Sessions::new(self.sessions.values().cloned().collect(), Vec::new());
        let (found, turns) = from_git(&self.path(clone), None, 14, &sessions.with_edits(self.edits.clone())).unwrap();
        let mut fates = json!({});
        for row in &found.answer.rows {
            fates[row["session_id"].as_str().unwrap()] =
                json!([row["state"], row["lines_written"], row["lines_landed"]]);
        }
        (fates, turns)
    }
}

#[test]
fn only_new_lines_that_a_turn_leaves_in_the_repository_count() {
    let mut shop = Shop::new();
    let cart = code("old", 0..5) + &code("whole", 0..4);
    shop.edit("whole", "cart.py", "", &cart).is_whole = true;
    shop.create("whole", "run.log", &code("ignored", 0..9));
    shop.create("whole", "plan.md", &code("plan", 0..9));
    shop.edit("whole", "cart.py", "price_of_item(0)", "cost_of_item(0)");
    shop.commit("cart.py", &cart, "Extend the cart");

    // The first turn leaves six lines, and the second replaces four of them.
    shop.create("drafts/1", "tax.py", &code("draft", 0..6));
    shop.edit("drafts/1", "tax.py", &code("draft", 0..2), &code("second", 0..2));
    shop.edit("drafts/2", "tax.py", &code("draft", 2..6), &code("third", 0..4));
    shop.commit("tax.py", &(code("second", 0..2) + &code("third", 0..4)), "Add the tax");

    let (fates, turns) = shop.trace("shop");
    assert_eq!(fates, json!({"whole": ["landed", 4, 4], "drafts": ["landed", 10, 6]}));
    let lines: Vec<_> = turns.iter().map(|turn| (&*turn.turn_id, turn.lines_written, turn.lines_landed)).collect();
    assert_eq!(lines, [("drafts/1", 6, Some(2)), ("drafts/2", 4, Some(4)), ("whole", 4, Some(4))]);
}

#[cfg(unix)]
#[test]
fn a_file_behind_a_link_makes_no_ignored_file_count() {
    let mut shop = Shop::new();
    shop.create("linked", "tax.py", &code("tax", 0..4));
    shop.create("linked", "run.log", &code("ignored", 0..9));
    shop.create("linked", "cache/rates.py", &code("cached", 0..9));
    shop.commit("tax.py", &code("tax", 0..4), "Add the tax");
    std::os::unix::fs::symlink(shop.path("elsewhere"), shop.path("shop/cache")).unwrap();
    assert_eq!(shop.trace("shop").0, json!({"linked": ["landed", 4, 4]}));
}

#[test]
fn lines_are_followed_through_a_formatter_and_a_move() {
    let mut shop = Shop::new();
    shop.create("formatted", "names.js", "const first = 'cart'\nconst second = 'tax'\n");
    shop.commit("names.js", "\tconst first  = \"cart\";\r\n\tconst second = \"tax\";\r\n", "Add names");
    shop.create("moved", "draft.py", &code("moved", 0..5));
    shop.commit("final.py", &code("moved", 0..5), "Add totals");
    shop.git(&["mv", "final.py", "totals.py"]);
    shop.commit("totals.py", &code("moved", 0..4), "Rename");
    shop.wait(31);

    let (fates, turns) = shop.trace("shop");
    assert_eq!(fates, json!({"formatted": ["landed", 2, 2], "moved": ["landed", 5, 5]}));
    assert_eq!(turns.iter().map(|turn| turn.lines_retained).collect::<Vec<_>>(), [Some(2), Some(4)]);
}

#[test]
fn chance_and_a_rival_attempt_land_nothing_and_a_stale_main_branch_abandons_nothing() {
    let mut shop = Shop::new();
    let common = "import os\nexcept Exception:\nreturn None\n";
    shop.edit("chance", "cart.py", "", &(code("chance", 0..7) + common));
    shop.commit("cart.py", &(code("old", 0..5) + &code("person", 0..7) + common), "Other work");
    for name in ["first", "second"] {
        shop.create(name, "tax.py", &(code("shared", 0..4) + &code(name, 0..6)));
    }
    shop.commit("tax.py", &(code("shared", 0..4) + &code("first", 0..6)), "Take the first");
    shop.create("foreign", "main.py", &code("foreign", 0..5));
    shop.sessions.get_mut("foreign").unwrap().project = Some("other".to_owned());
    shop.create("continued", "coupon.py", &code("continued", 0..5));
    shop.git(&["switch", "-c", "side"]);
    shop.commit("coupon.py", &code("continued", 0..5), "Begin the coupon");
    shop.wait(20);

    let expected = |lost: Value| {
        json!({
            "first": ["landed", 10, 10], "second": lost, "chance": lost,
            "foreign": ["unknown", null, null], "continued": ["open", 5, null],
        })
    };
    assert_eq!(shop.trace("shop").0, expected(json!(["open", 10, null])));
    shop.git(&["switch", "trunk"]);
    shop.wait(0);
    assert_eq!(shop.trace("shop").0, expected(json!(["abandoned", 10, 0])));
}

#[test]
fn a_record_of_sessions_lands_none_whose_lines_the_commit_lacks() {
    let mut shop = Shop::new();
    for name in ["named", "recorded", "discarded", "bystander"] {
        shop.create(name, &format!("{name}.py"), &code(name, 0..5));
    }
    shop.create("slight", "slight.py", &code("slight", 0..2));
    shop.commit("named.py", &code("person", 0..5), "Rewrite\n\nAgent-Session: named");
    // One line of five would prove nothing without the trailer.
    for (file, text) in [
        ("recorded.py", code("recorded", 0..1) + &code("person", 5..10)),
        ("discarded.py", code("person", 10..15)),
        ("slight.py", code("person", 15..20)),
    ] {
        shop.commit(file, &text, &format!("Rewrite {file}\n\nEntire-Checkpoint: a1b2c3"));
    }
    shop.git(&["switch", "-c", "records"]);
    let listed = ["recorded", "discarded", "bystander", "slight"].map(|name| format!("Entire-Session: {name}"));
    shop.commit("record.json", "{}", &format!("Checkpoint: a1b2c3\n\n{}", listed.join("\n")));
    shop.git(&["switch", "trunk"]);
    shop.wait(15);
    let expected = json!({
        "named": ["landed", 5, 0], "recorded": ["landed", 5, 1], "slight": ["landed", 2, 0],
        "discarded": ["abandoned", 5, 0], "bystander": ["abandoned", 5, 0],
    });
    assert_eq!(shop.trace("shop").0, expected);
}

#[test]
fn a_shallow_clone_says_nothing_of_the_work_before_it() {
    let mut shop = Shop::new();
    shop.edit("early", "cart.py", "", &code("early", 0..5));
    shop.wait(1);
    shop.edit("late", "cart.py", "", &code("late", 0..5));
    shop.wait(15);
    fs::create_dir(shop.path("shallow")).unwrap();
    let address = format!("file://{}", shop.path("shop").display());
    shop.git(&["clone", "--depth", "2", &address, "../shallow/shop"]);
    assert_eq!(shop.trace("shallow/shop").0, json!({"early": ["unknown", null, null], "late": ["abandoned", 5, 0]}));
}
