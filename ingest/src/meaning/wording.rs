//! The words inside a call's arguments and result, without the agent's wrapping.

use serde_json::Value;

use super::arguments::{command_of, parse_arguments};
use super::errors::is_refusal;

/// How an agent opens the result of a call that a hook stopped, and what it writes just before the hook's words.
const HOOKS: [(&str, &str); 3] = [("PreToolUse:", "]: "), ("Blocked by hook", ": "), ("Blocked: ", ": ")];

/// What a hook that stopped a call told the model.
pub fn hook_message(result: &str) -> Option<&str> {
    let text = result.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    let text = text.trim_start_matches("Error: ").trim();
    let mut hooks = HOOKS.into_iter().filter(|(opening, _)| text.starts_with(*opening));
    let message = hooks.find_map(|(_, mark)| Some(text.split_once(mark)?.1.trim()));
    message
        .or_else(|| is_refusal(text).then_some(text))
        .filter(|message| !message.is_empty() && *message != "No stderr output")
}

/// The command line in a shell call's arguments.
pub fn command_line(logged: &str) -> Option<String> {
    let arguments = parse_arguments(logged);
    let command = command_of(&arguments);
    match &*command {
        Value::Array(words) => match words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
            [_, "-c" | "-lc", script] => Some(script.to_owned()),
            ref words => shlex::try_join(words.iter().copied()).ok(),
        },
        script => script.as_str().map(str::to_owned),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_hooks_own_words_are_its_message() {
        assert_eq!(hook_message("PreToolUse:Write hook error: [./check.py]: Add a title."), Some("Add a title."));
        assert_eq!(hook_message("Permission to use Bash with command rm x has been denied."), None);
    }

    #[test]
    fn a_command_is_found_in_each_form() {
        for logged in [
            r#"{"command":"ls -l"}"#,
            r#"{"command":["bash","-lc","ls -l"]}"#,
            r#"{"cmd":["ls","-l"]}"#,
            r#"{"commands":["ls -l"]}"#,
        ] {
            assert_eq!(command_line(logged).as_deref(), Some("ls -l"), "{logged}");
        }
    }
}
