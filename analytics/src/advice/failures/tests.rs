use std::sync::Arc;

use tracewheel_store::tables::ToolCall;
use tracewheel_store::{CheckResult, ErrorClass, Kind, Status};

use super::Failures;
use crate::LogText;
use crate::advice::part::{Step, Thread};
use crate::advice::pattern::Session;

fn run(line: &str) -> Step {
    let target = line.split(' ').take_while(|word| !word.starts_with('-')).collect::<Vec<_>>().join(" ");
    let (targets, commands) = (vec![target.clone()], vec![line.to_owned()]);
    let call = ToolCall { kind: Kind::Shell, status: Status::Ok, target, targets, commands, ..ToolCall::default() };
    Step { call, command: Some(line.to_owned()), result: None }
}

/// The last call of the session is its next try.
fn fails(line: &str, output: &str) -> Step {
    let mut step = Step { result: Some(format!("Exit code 1\n{output}")), ..run(line) };
    (step.call.status, step.call.error_class) = (Status::Failed, Some(ErrorClass::NonzeroExit));
    step
}

fn red(line: &str, output: &str) -> Step {
    let mut step = Step { result: Some(output.to_owned()), ..run(line) };
    step.call.check_result = Some(CheckResult::Failed);
    step
}

fn read(path: &str, error: Option<&str>) -> Step {
    let (target, status) = (format!("/shop/{path}"), if error.is_some() { Status::Failed } else { Status::Ok });
    let (targets, error_class) = (vec![target.clone()], error.map(|_| ErrorClass::NotFound));
    let call = ToolCall { kind: Kind::Read, status, error_class, target, targets, ..ToolCall::default() };
    Step { call, command: None, result: error.map(str::to_owned) }
}

/// What three sessions that each take these steps lead to.
fn proposals(steps: impl Fn() -> Vec<Step>) -> Vec<String> {
    let mut failures = Failures::default();
    for session in 0..3 {
        let mut steps = steps();
        let last = steps.len() as i64;
        for (step, number) in steps.iter_mut().zip(1..) {
            (step.call.call_number, step.call.response_number) = (number, number);
            step.call.next_try_number = (step.call.status == Status::Failed).then_some(last);
        }
        let root = Arc::new(Session { id: session.to_string(), ..Session::default() });
        failures.add(&Thread { root, cwd: Some("/shop".to_owned()), steps, ..Thread::default() }, LogText::default());
    }
    failures.patterns().into_iter().filter_map(|pattern| Some(pattern.proposal?.text.words)).collect()
}

#[test]
fn a_proposal_names_what_worked() {
    let missing = || vec![read("lint.yml", Some("File does not exist.")), read("lint.yaml", None)];
    assert_eq!(proposals(missing), ["Use `lint.yaml`; there is no `lint.yml`."]);

    let unready = || vec![fails("npm run gen", "sh: 1: orval: not found"), run("npm ci"), run("npm run gen")];
    assert_eq!(proposals(unready), ["In a fresh checkout, run `npm ci` first; until then `orval` is missing."]);

    let hidden = || vec![fails("ruff check", "bash: ruff: command not found"), run("uv run ruff check src")];
    assert_eq!(proposals(hidden), ["Run `uv run ruff`; `ruff` by itself is not found."]);

    let other = || vec![fails("deploy", "error: region 7 is closed"), run("deploy --region auto 2>&1 | tail -3")];
    assert_eq!(
        proposals(other),
        ["In place of `deploy`, use `deploy --region auto`; otherwise it fails with “error: region … is closed”."]
    );

    let moved = || vec![read("src/tax.rs", Some("File does not exist.")), read("src/tax/mod.rs", None), run("ls")];
    assert_eq!(proposals(moved), ["Use `src/tax/mod.rs`; there is no `src/tax.rs`."]);

    let renamed = || vec![fails("python a.py", "bash: python: command not found"), run("python3 a.py")];
    assert_eq!(proposals(renamed), ["Run `python3`; `python` by itself is not found."]);

    let bare = || vec![fails("python a.py", "No module named 'yaml'"), run("uv run python a.py")];
    assert_eq!(proposals(bare), ["Use `uv run python`, which finds the project's modules."]);

    let flag = || vec![fails("git show --short", "fatal: unrecognized argument: --short")];
    assert_eq!(proposals(flag), ["Do not pass `--short` to `git show`; it has no such option here."]);
}

#[test]
fn no_way_around_a_guard_is_advised() {
    for (tried, worked) in [
        ("git push origin fees", "git push origin +fees"),
        ("git branch -d old", "git branch -D old"),
        ("git checkout main", "git checkout -- . && git checkout main"),
        ("git commit", "HUSKY=0 git commit"),
        ("gh pr merge", "gh pr merge --admin"),
        ("curl example.com", "curl -k example.com"),
        ("pip install httpx", "pip install --break-system-packages httpx"),
        ("alembic upgrade head", "alembic downgrade base"),
    ] {
        assert!(proposals(|| vec![fails(tried, "error: refused"), run(worked)]).is_empty(), "{worked}");
    }
    for before in ["aws s3 sync a b", "make clean build", "npm install -g orval"] {
        assert!(proposals(|| vec![fails("gen", "error: refused"), run(before), run("gen")]).is_empty(), "{before}");
    }
}

#[test]
fn ordinary_work_and_rash_ways_out_are_no_advice() {
    let none: [&str; 0] = [];
    assert_eq!(proposals(|| vec![red("pytest", "error: 3 != 4\n1 failed"), run("pytest")]), none);
    assert_eq!(proposals(|| vec![fails("git merge", "CONFLICT in a.py\nfailed"), run("git merge --continue")]), none);
    assert_eq!(proposals(|| vec![fails("git push", "error: rejected"), run("git push --force")]), none);
    assert_eq!(proposals(|| vec![read("src", Some("EISDIR: illegal operation"))]), none);
    assert_eq!(proposals(|| vec![read("new.py", Some("File does not exist.")), read("new.py", None)]), none);
}
