//! Invented calls and results, each with what a reader would make of it.

mod agents;
mod checks;
mod failures;
mod names;

use serde_json::json;

use super::{Intent, Signals, judge};
use crate::Rules;
use crate::evidence::Reply;

fn intent(tool: &str, command: &str) -> Intent {
    Intent::of(tool, Some(&json!({"command": command}).to_string()), Some("/w/shop"), &Rules::default())
}

/// The status, then the error class and the check's result where there is one.
fn verdict(intent: &Intent, mut reply: Reply, output: &str) -> String {
    reply.signals = Some(Signals::of(output, reply.ending, reply.exit_code, intent.may_check(), &Rules::default()));
    let found = judge(intent, Some(&reply));
    // A stored reply is read again without its call.
    reply.signals = Some(Signals::of(output, reply.ending, reply.exit_code, true, &Rules::default()));
    assert_eq!(judge(intent, Some(&reply)), found, "{output}");
    let class = found.error_class.map(|class| class.to_string());
    let check = found.check_result.map(|result| result.to_string());
    [Some(found.status.to_string()), class, check].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// Each row is what was given, what was found and what is right.
#[track_caller]
fn assert_rows<'a>(rows: impl IntoIterator<Item = (String, String, &'a str)>) {
    let wrong = rows.into_iter().filter(|(_, found, right)| found.as_str() != *right);
    let wrong: Vec<String> = wrong.map(|(given, found, right)| format!("{given}: `{found}`, not `{right}`")).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// Each row is a command, its exit code, its output and the right verdict.
#[track_caller]
fn assert_commands(rows: &[(&str, i64, &str, &str)]) {
    assert_rows(rows.iter().map(|&(command, code, output, right)| {
        (format!("{command} => {output:?}"), verdict(&intent("Bash", command), Reply::exited(code), output), right)
    }));
}
