//! `runs start`, with a shell script for an agent and a repository of two commits.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::alerts::{BAD_WEEK, add_regression};
use crate::harness::{Scratch, fields, rows};

/// Runs its prompt as a command, and logs one response.
const AGENT: &str = r#"
echo "$TRACEWHEEL_CASE" >> "$HOME/started"
event() { echo "{\"session_id\":\"$TRACEWHEEL_SESSION_ID\",\"timestamp\":$(date +%s),\"model\":\"atlas\",$1}"; }
{ event '"kind":"prompt","text":"Fix it"'; event '"kind":"model_call","input_tokens":90,"output_tokens":10'; } \
    > "$TRACEWHEEL_LOGS/events.jsonl"
eval "$(cat)"
"#;

/// `total` is wrong at the first commit. The second makes it right, and adds `test.sh`.
pub(crate) struct Shop {
    pub(crate) scratch: Scratch,
    first: String,
    pub(crate) second: String,
}

impl Shop {
    pub(crate) fn new() -> Self {
        let scratch = Scratch::new();
        let git = |arguments: &str| {
            let mut git = Command::new("git");
            git.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path))).env("HOME", scratch.path("home"));
            git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]).args(arguments.split(' '));
            let output = git.env("GIT_CONFIG_NOSYSTEM", "1").current_dir(scratch.path("shop")).output().unwrap();
            assert!(output.status.success(), "git {arguments}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap().trim().to_owned()
        };
        scratch.write("shop/total", "wrong\n");
        let first = ["init", "add .", "commit -m start", "rev-parse --short HEAD"].map(git)[3].clone();
        scratch.write("shop/total", "right\n");
        scratch.write("shop/test.sh", "grep -q right total\n");
        let second = ["add .", "commit -m fix", "rev-parse HEAD"].map(git)[2].clone();
        scratch.write("shop/total", "work in progress\n");
        scratch.write("agent.sh", AGENT);
        Self { scratch, first, second }
    }

    pub(crate) fn case(&self, id: &str, prompt: &str) -> Value {
        json!({"id": id, "prompt": prompt, "repository": "shop", "commit": self.first, "check": "grep -q right total"})
    }

    pub(crate) fn set(&self, cases: &[Value]) {
        self.scratch.write("evalset.jsonl", cases.iter().map(|case| format!("{case}\n")).collect::<String>());
    }

    pub(crate) fn command(&self, options: &str) -> Command {
        let agent = format!("sh '{}'", self.scratch.path("agent.sh").display());
        let mut command = self.scratch.command("json", &["runs", "start", "--agent", &agent]);
        command.args(options.split(' ')).envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn start(&self, options: &str) -> Value {
        let Output { stdout, stderr, .. } = self.command(options).output().unwrap();
        serde_json::from_slice(&stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&stderr)))
    }

    fn started(&self) -> String {
        fs::read_to_string(self.scratch.path("home/started")).unwrap_or_default().replace('\n', " ")
    }
}

/// A case with further fields.
pub(crate) fn with(mut case: Value, more: &Value) -> Value {
    case.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    case
}

/// A patch that creates a file.
pub(crate) fn creating(path: &str, text: &str) -> String {
    let lines: Vec<_> = text.lines().map(|line| format!("+{line}\n")).collect();
    format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{} @@\n{}", lines.len(), lines.concat())
}

/// A patch that does the work.
pub(crate) const FIX: &str = "--- a/total\n+++ b/total\n@@ -1 +1 @@\n-wrong\n+right\n";

pub(crate) fn verdicts(answer: &Value) -> Value {
    rows(answer).iter().map(|row| fields(row, "case_id passed")).collect()
}

#[test]
fn two_runs_are_stored_and_compared_and_the_work_tree_is_untouched() {
    let shop = Shop::new();
    let mut mined = shop.case("mined", "echo true > test.sh; [ $TRACEWHEEL_RUN = new ] && echo right > total");
    (mined["check"], mined["tests"]) = (json!("sh test.sh"), json!(["test.sh"]));
    mined["source"] = json!({"commit": shop.second});
    shop.set(&[
        shop.case("fragile", "[ $TRACEWHEEL_RUN = old ] && echo right > total"),
        shop.case("peek", &format!("git show {}:total > total", shop.second)),
        mined,
        json!({"id": "unfit", "prompt": "It has no commit."}),
    ]);
    let before = shop.scratch.files("shop");
    let old = shop.start("--yes --run old --tag prompt=v1");
    assert_eq!(verdicts(&old), json!([["fragile", true], ["peek", false], ["mined", false]]));
    assert_eq!(old["summary"]["unfit"], json!(["unfit"]));
    shop.start("--yes --run new --tag prompt=v2");
    assert!(shop.scratch.files("shop") == before && shop.scratch.files("tmp").is_empty());

    let diff = shop.scratch.run(&["runs", "diff", "old", "new"]);
    assert_eq!(
        rows(&diff).iter().map(|row| fields(row, "case_id change tokens_b")).collect::<Value>(),
        json!([["fragile", "broken", 100.0], ["mined", "fixed", 100.0], ["peek", "unchanged", 100.0]])
    );
    assert_eq!(diff["summary"]["measures"][3]["cases"], 3, "each trial was timed");
    let listed = shop.scratch.run(&["runs", "list"]);
    let listed = rows(&listed).iter().find(|row| row["run_id"] == "new").unwrap();
    assert_eq!(fields(listed, "trials passed dataset tags"), json!([3, 1, "evalset", ["prompt=v2"]]));

    let peek = shop.case("peek", &format!("git show {}:total > total", shop.second));
    shop.set(&[with(peek, &json!({"check": "true"}))]);
    assert_eq!(verdicts(&shop.start("--yes --run eased")), json!([["peek", true]]));
    let diff = shop.scratch.run(&["runs", "diff", "old", "eased"]);
    assert_eq!(fields(&diff["summary"], "cases fixed edited"), json!([0, 0, ["peek"]]));
}

#[test]
fn the_loop_goes_from_logs_through_a_regression_to_a_diff_of_two_runs() {
    let shop = Shop::new();
    let scratch = &shop.scratch;
    add_regression(scratch);
    let scan = scratch.run(&["regressions"]);
    assert_eq!((&scan["summary"]["week"], &scan["rows"][0]["verdict"]), (&json!(BAD_WEEK), &json!("regressed")));
    let listed = scratch.run(&["cases", "list"]);
    let turn = &rows(&listed)[0]["turn_id"];
    assert!(rows(&scan).iter().any(|row| row["examples"].as_array().unwrap().contains(turn)), "{listed}");

    // A Claude Code log has neither the repository's address nor the commit.
    let labels = ["--repository", "shop", "--commit", &shop.first, "--check", "grep -q right total"];
    scratch.run(&[&["cases", "add", turn.as_str().unwrap()], &labels[..]].concat());
    let case: Value = serde_json::from_slice(&fs::read(scratch.path("evalset.jsonl")).unwrap()).unwrap();
    let work = "grep -q 'cart total' && [ $TRACEWHEEL_RUN = new ] && echo right > total";
    scratch.write("agent.sh", AGENT.replace(r#"eval "$(cat)""#, work));
    shop.start("--yes --run old");
    shop.start("--yes --run new");
    let diff = scratch.run(&["runs", "diff", "old", "new", "--blind"]);
    assert_eq!(
        rows(&diff).iter().map(|row| fields(row, "case_id change")).collect::<Value>(),
        json!([[case["id"], "fixed"]])
    );
}

#[test]
fn nothing_runs_until_the_commands_are_accepted() {
    let shop = Shop::new();
    shop.set(&[shop.case("one", "true")]);
    for (answer, started) in [("", ""), ("n\n", ""), ("y\n", "one ")] {
        let mut child = shop.command("--run asked").stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(answer.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("grep -q right total"));
        assert_eq!((output.status.success(), &*shop.started()), (!started.is_empty(), started));
    }
}

#[test]
fn a_stopped_run_ends_its_agent_and_resumes() {
    let shop = Shop::new();
    let wait = "[ -e $HOME/go ] || { until [ -e $HOME/go ]; do sleep 0.1; done; touch $HOME/survived; }";
    shop.set(&[shop.case("first", "echo right > total"), shop.case("second", wait)]);
    let mut child = shop.command("--yes").spawn().unwrap();
    while !shop.started().contains("second") {
        assert!(child.try_wait().unwrap().is_none(), "the run ended early");
        thread::sleep(Duration::from_millis(50));
    }
    Command::new("sh").args(["-c", &format!("kill -s TERM {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    shop.scratch.write("home/go", "");

    assert_eq!(verdicts(&shop.start("--yes")), json!([["second", false]]));
    assert_eq!(shop.started(), "first second second ");
    assert!(!shop.scratch.path("home/survived").exists());
}

#[test]
fn a_trial_that_goes_wrong_costs_only_itself() {
    let shop = Shop::new();
    let reuse =
        "sed \"s/$TRACEWHEEL_SESSION_ID/same/\" $TRACEWHEEL_LOGS/events.jsonl; rm $TRACEWHEEL_LOGS/events.jsonl";
    let mut lost = shop.case("lost", "true");
    lost["commit"] = json!("0123456789");
    let silent = shop.case("silent", "rm $TRACEWHEEL_LOGS/events.jsonl; echo right > total");
    shop.set(&[lost, shop.case("slow", "sleep 600"), silent, shop.case("one", reuse), shop.case("two", reuse)]);
    let answer = shop.start("--yes --timeout 5");
    let notes = ["no commit", "ran out of time", "left no log", "the check exited with 1", "an earlier trial"];
    assert_eq!(rows(&answer).len(), notes.len());
    for (row, note) in rows(&answer).iter().zip(notes) {
        assert!(row["note"].as_str().unwrap().contains(note), "{row}");
    }
    assert_eq!(
        shop.scratch.sql("select case_id, passed, total_tokens from trials order by case_id"),
        json!([["one", false, 100], ["silent", true, null], ["slow", false, 100], ["two", false, null]])
    );

    shop.scratch.write("agent.sh", "no-such-agent");
    let output = shop.command("--yes --run typo --case one").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot start the agent"));
    assert_eq!(rows(&shop.scratch.run(&["runs", "list"])).len(), 1);
}

#[test]
fn only_the_checkouts_sessions_are_taken_from_an_agents_own_folder() {
    let shop = Shop::new();
    let log = |name: &str, cwd: &str| {
        format!(
            r#"sed "s|$TRACEWHEEL_SESSION_ID\"|{name}\",\"cwd\":\"{cwd}\"|" $TRACEWHEEL_LOGS/events.jsonl > $CODEX_HOME/sessions/{name}.jsonl"#
        )
    };
    let logs = [log("mine", "$PWD"), log("again", "$PWD"), log("other", "/elsewhere")].join("; ");
    shop.set(&[shop.case("one", &format!("mkdir -p $CODEX_HOME/sessions; {logs}; rm $TRACEWHEEL_LOGS/events.jsonl"))]);
    shop.start("--yes");
    assert_eq!(shop.scratch.sql("select native_session_id from sessions order by 1"), json!([["again"], ["mine"]]));
    assert_eq!(shop.scratch.sql("select case_id, total_tokens from trials"), json!([["one", 200]]));
}
