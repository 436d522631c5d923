//! What questions about stored text need to be told of log formats, which this crate cannot read.

/// The default takes every text as it is, and finds nothing in a call.
#[derive(Clone, Copy, Debug)]
pub struct LogText {
    /// A prompt without what the person's tools put around it. It may be empty.
    pub own_words: fn(&str) -> &str,
    /// What a person typed in a prompt. None for a slash command, a plan or an issue.
    pub typed_words: fn(&str) -> Option<&str>,
    /// What a person gave as the reason for a refusal, from the call's result.
    pub refusal_reason: fn(&str) -> Option<&str>,
    /// What a hook that stopped a call told the model, from the call's result.
    pub hook_message: fn(&str) -> Option<&str>,
    /// The command line in a shell call's arguments.
    pub command_line: fn(&str) -> Option<String>,
}

impl Default for LogText {
    fn default() -> Self {
        Self {
            own_words: str::trim,
            typed_words: whole,
            refusal_reason: nothing,
            hook_message: nothing,
            command_line: |_| None,
        }
    }
}

fn whole(text: &str) -> Option<&str> {
    Some(text)
}

fn nothing(_: &str) -> Option<&str> {
    None
}
