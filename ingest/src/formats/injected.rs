//! Messages that a harness or another agent sends in the user's role.

/// The elements in which they are wrapped.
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

/// Whether the text holds such elements and nothing else. A person's words may stand beside one.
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
}
