//! A trial's calls, and how many of those that its case expects were made.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use tracewheel_analytics::{Record, record};

use crate::set::{Case, ExpectedCall};

/// The argument that holds a command. Others, such as a description, can name one that was not run.
const COMMAND: [&str; 2] = ["command", "cmd"];

#[derive(Debug, Deserialize)]
pub struct Call {
    pub(super) root_session_id: String,
    tool: String,
    kind: String,
    targets: Vec<String>,
    /// None where the text was not kept.
    arguments: Option<String>,
    pub(super) status: String,
    /// The programs that it ran, without their arguments.
    commands: Option<Vec<String>>,
    /// The files that it changed, from the session's working folder.
    pub(super) edited: Option<Vec<String>>,
}

impl Call {
    /// Whether it is a command that contains the pattern. `None` where only the text that was not kept could tell.
    pub(super) fn runs(&self, pattern: &str) -> Option<bool> {
        let programs = self.commands.as_deref().unwrap_or_default();
        if programs.iter().any(|program| program.contains(pattern)) {
            return Some(true);
        }
        if programs.is_empty() && self.kind != "shell" {
            return Some(false);
        }
        let text = self.arguments.as_ref()?;
        let arguments: Value = serde_json::from_str(text).unwrap_or_default();
        Some(match COMMAND.iter().find_map(|name| arguments.get(name)).unwrap_or(&arguments) {
            Value::String(command) => command.contains(pattern),
            Value::Array(words) => words.iter().filter_map(Value::as_str).join(" ").contains(pattern),
            _ => text.contains(pattern),
        })
    }

    fn is_tool_of(&self, expected: &ExpectedCall) -> bool {
        expected.tool.as_ref().is_none_or(|tool| tool.eq_ignore_ascii_case(&self.tool))
            && expected.kind.as_ref().is_none_or(|kind| kind.eq_ignore_ascii_case(&self.kind))
    }

    fn is_all_of(&self, expected: &ExpectedCall) -> bool {
        let arguments = |text: &String| serde_json::from_str(text).unwrap_or_else(|_| Value::from(&**text));
        self.is_tool_of(expected)
            && expected.target.as_ref().is_none_or(|target| self.targets.iter().any(|own| is_text(own, target)))
            && expected
                .arguments
                .as_ref()
                .is_none_or(|wanted| self.arguments.as_ref().is_some_and(|text| holds(&arguments(text), wanted)))
    }
}

/// A case's paths are relative, since each checkout is in another folder.
fn is_text(found: &str, wanted: &str) -> bool {
    found == wanted || found.starts_with('/') && found.strip_suffix(wanted).is_some_and(|rest| rest.ends_with('/'))
}

/// An object may have more fields than are wanted.
fn holds(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (_, Value::Null) => true,
        (Value::Object(_), Value::Object(wanted)) => wanted.iter().all(|(name, wanted)| holds(&found[name], wanted)),
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(found, wanted)| holds(found, wanted))
        }
        (Value::String(found), Value::String(wanted)) => is_text(found, wanted),
        (Value::Number(_), Value::Number(_)) if found.is_f64() || wanted.is_f64() => found.as_f64() == wanted.as_f64(),
        _ => found == wanted,
    }
}

/// The most expected calls that can each be given a call of their own. `fits` lists each one's candidates.
fn most_matched(fits: &[Vec<usize>], calls: usize) -> usize {
    fn place(expected: usize, fits: &[Vec<usize>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
        fits[expected].iter().any(|&call| {
            let is_free = !std::mem::replace(&mut tried[call], true)
                && owners[call].is_none_or(|owner| place(owner, fits, owners, tried));
            if is_free {
                owners[call] = Some(expected);
            }
            is_free
        })
    }
    let mut owners = vec![None; calls];
    (0..fits.len()).filter(|expected| place(*expected, fits, &mut owners, &mut vec![false; calls])).count()
}

/// From each trial's case and calls. One whose wanted arguments were not kept is on neither side.
pub(super) fn accuracy<'a>(logged: impl Iterator<Item = (&'a Case, Vec<&'a Call>)>) -> Record {
    let (mut tools, mut whole) = ((0, 0), (0, 0));
    for (case, made) in logged {
        let tally = |(matched, of): (usize, usize), is_match: fn(&Call, &ExpectedCall) -> bool| {
            let fits = |expected| made.iter().positions(|call| is_match(call, expected)).collect();
            let fits = case.expected_calls.iter().map(fits).collect_vec();
            (matched + most_matched(&fits, made.len()), of + fits.len())
        };
        tools = tally(tools, Call::is_tool_of);
        let is_blank = !made.is_empty() && made.iter().all(|call| call.arguments.is_none());
        if !is_blank || case.expected_calls.iter().all(|expected| expected.arguments.is_none()) {
            whole = tally(whole, Call::is_all_of);
        }
    }
    let share = |(matched, of): (usize, usize)| (of > 0).then(|| matched as f64 / of as f64);
    record! {"expected_calls": tools.1, "tool_accuracy": share(tools), "tool_call_accuracy": share(whole)}
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_loose_expectation_gives_way_to_a_strict_one() {
        assert_eq!(most_matched(&[vec![0, 1], vec![0]], 2), 2);
        assert_eq!(most_matched(&[vec![0], vec![0], vec![]], 2), 1);
    }

    #[test]
    fn arguments_may_have_more_fields_and_absolute_paths() {
        let found = json!({"path": "/tmp/x/src/cart.py", "limit": 10.0, "all": true});
        assert!(holds(&found, &json!({"path": "src/cart.py", "limit": 10})));
        assert!(!holds(&found, &json!({"path": "art.py"})));
        assert!(!holds(&found, &json!({"offset": 1})));
    }
}
