//! Splits a shell command into words that keep their quotes, so that it can be put together again.

use std::sync::LazyLock;

use regex::Regex;

/// Outside quotes, these make a command more than a chain of programs.
const SPECIAL: [char; 10] = ['|', ';', '&', '<', '>', '(', ')', '`', '#', '\n'];

static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"'[^']*'|"[^"]*""#).expect("the pattern is a constant"));

/// The words of each step of `a && b`. `None` for a command of any other shape.
pub(super) fn steps(command: &str) -> Option<Vec<Vec<String>>> {
    let (mut steps, mut word) = (vec![Vec::new()], String::new());
    for piece in command.trim().split_inclusive(' ') {
        word.push_str(piece);
        // A quote is still open.
        if shlex::split(word.trim_end()).is_none() {
            continue;
        }
        match std::mem::take(&mut word).trim_end() {
            "" | "2>&1" => {}
            "&&" => steps.push(Vec::new()),
            whole if QUOTED.replace_all(whole, "").contains(SPECIAL) => return None,
            whole => steps.last_mut()?.push(whole.to_owned()),
        }
    }
    word.is_empty().then_some(steps)
}

pub(super) fn unquoted(word: &str) -> String {
    shlex::split(word).unwrap_or_default().concat()
}

/// No shell word can hold a null character.
pub(super) fn quoted(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned()
}
