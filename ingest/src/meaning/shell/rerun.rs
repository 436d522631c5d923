//! The part of a logged command that can be run again as a check.

use super::programs::Invocation;
use super::roles::Role;
use super::step::Joint;
use super::syntax::{parse, unwrapped};
use crate::Rules;

const LONGEST: usize = 1000;
/// What may stand beside a check, since it changes only the shell.
const PREPARATIONS: [&str; 3] = ["cd", "source", "."];

/// The script up to the pipe that hid its exit code, if that does nothing but check. The text is cut
/// and not rebuilt, so that its assignments, globs and quotes keep their meaning.
pub(crate) fn check_in(script: &str, rules: &Rules) -> Option<String> {
    let script = unwrapped(script);
    if script.len() > LONGEST {
        return None;
    }
    let ends = script.match_indices('|').map(|(at, _)| at).chain([script.len()]);
    let mut starts = ends.map(|end| script[..end].trim().trim_end_matches("2>&1").trim_end());
    starts.find(|start| only_checks(start, rules)).map(str::to_owned)
}

fn only_checks(script: &str, rules: &Rules) -> bool {
    // The parser does not look into substitutions, and a job in the background has no exit code.
    let is_opaque = ["$(", "`", "<", "[masked]"].iter().any(|mark| script.contains(mark)) || script.ends_with('&');
    if is_opaque || shlex::split(script).is_none() {
        return false;
    }
    let mut has_checked = false;
    for step in parse(script) {
        let Some(call) = Invocation::of(&step.words) else { continue };
        let is_check = matches!(Role::of(&step, &call, None, None, rules), Role::Check);
        let keeps_exit = step.joint == Joint::And || (step.joint == Joint::Then && !has_checked);
        if !keeps_exit || !(is_check || PREPARATIONS.contains(&call.program)) {
            return false;
        }
        has_checked |= is_check;
    }
    has_checked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_keeps_its_exit_code_and_does_nothing_else() {
        for (logged, kept) in [
            ("CI=1 pytest tests/*.py 2>&1 | tail -20", Some("CI=1 pytest tests/*.py")),
            ("cd web && npm test || true", Some("cd web && npm test")),
            ("go test -run 'A|B' ./... | grep FAIL", Some("go test -run 'A|B' ./...")),
            ("bash -lc 'cargo test | tail'", Some("cargo test")),
            ("pytest; echo done", None),
            ("rm -rf build && pytest", None),
            ("pytest && git push", None),
            ("pytest $(cat list)", None),
            ("git commit -m Fix", None),
        ] {
            assert_eq!(check_in(logged, &Rules::default()).as_deref(), kept, "{logged}");
        }
    }
}
