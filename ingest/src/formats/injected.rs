//! Messages that a harness or another agent sends in the user's role.

/// The elements in which a harness wraps its messages.
const ELEMENTS: [&str; 9] = [
    "codex_internal_context",
    "environment_context",
    "hook_prompt",
    "subagent_notification",
    "system-reminder",
    "task-notification",
    "teammate-message",
    "turn_aborted",
    "user_shell_command",
];

/// The elements that agents other than Claude Code and Codex put before or after a person's words.
const AROUND_PROMPTS: [&str; 13] = [
    "attached_files",
    "current_datetime",
    "environment_details",
    "git-context",
    "hook_context",
    "ide_selection",
    "info-msg",
    "reminder",
    "system",
    "system-notification",
    "system_notification",
    "system_reminder",
    "timestamp",
];
/// The elements in which agents wrap a person's words themselves.
const QUOTES: [&str; 6] = ["answer", "feedback", "task", "user_input", "user_message", "user_query"];
/// How agents' own messages begin, where no element marks them.
const OPENINGS: [&str; 6] = [
    "[ERROR] You did not use a tool",
    "[OpenClaw heartbeat poll]",
    "[Subagent Context]",
    "[TASK RESUMPTION]",
    "Briefly inform the user about the task result",
    "The task appears incomplete",
];

/// What a person typed, without all that these agents add to it. None if the whole message is the agent's.
pub(super) fn typed_words(text: &str) -> Option<&str> {
    let added = || ELEMENTS.iter().chain(&AROUND_PROMPTS);
    let mut rest = text.trim();
    while let Some((_, after)) = added().find_map(|name| split_element(rest, name)) {
        rest = after.trim_start();
    }
    while let Some(before) = added().find_map(|name| before_element(rest, name)) {
        rest = before.trim_end();
    }
    let quoted = QUOTES.iter().filter_map(|name| split_element(rest, name)).find(|(_, after)| after.is_empty());
    let words = quoted.map_or(rest, |(inner, _)| inner.trim());
    (!words.is_empty() && !OPENINGS.iter().any(|opening| words.starts_with(opening))).then_some(words)
}

/// What is inside the element that opens the text, and what follows it.
fn split_element<'a>(text: &'a str, name: &str) -> Option<(&'a str, &'a str)> {
    let rest = text.strip_prefix('<')?.strip_prefix(name).filter(|rest| rest.starts_with(['>', ' ']))?;
    rest.split_once('>')?.1.split_once(&format!("</{name}>"))
}

fn before_element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let open = text.strip_suffix('>')?.strip_suffix(name)?.strip_suffix("</")?;
    Some(open.rsplit_once(&format!("<{name}>"))?.0)
}

/// Whether the text holds [`ELEMENTS`] and nothing else. A person's words may stand beside one.
pub(super) fn is_from_harness(text: &str) -> bool {
    let first = after_element(text.trim_start());
    std::iter::successors(first, |rest| after_element(rest)).any(str::is_empty)
}

fn after_element(text: &str) -> Option<&str> {
    let (name, rest) = text.strip_prefix('<')?.split_once(['>', ' '])?;
    let name = ELEMENTS.iter().find(|known| **known == name)?;
    Some(rest.split_once(&format!("</{name}>"))?.1.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_message_without_typed_words_is_from_the_harness() {
        let note = "<system-reminder>The list is empty.</system-reminder>\n";
        assert!(is_from_harness(&format!("{note}<teammate-message from=\"a\">Done.</teammate-message>")));
        for typed in [format!("{note}Fix the cart."), format!("Explain {note}"), "<div>a</div>".into(), String::new()] {
            assert!(!is_from_harness(&typed), "{typed}");
        }
    }

    #[test]
    fn typed_words_are_parted_from_what_stands_around_them() {
        for (logged, typed) in [
            ("<timestamp>Monday</timestamp>\n<user_query>\nFix <b>it</b>\n</user_query>", Some("Fix <b>it</b>")),
            ("<task>Fix it</task>\n<environment_details>\n# Files\n</environment_details>", Some("Fix it")),
            ("<task>a</task> is not parsed", Some("<task>a</task> is not parsed")),
            ("<systems>a</systems>", Some("<systems>a</systems>")),
            ("<system_notification>It ended.</system_notification>", None),
            ("<user_query>Briefly inform the user about the task result.</user_query>", None),
            ("[Subagent Context] Count the files.", None),
        ] {
            assert_eq!(typed_words(logged), typed, "{logged}");
        }
    }
}
