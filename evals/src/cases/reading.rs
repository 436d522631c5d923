//! What cases need to be told about logs, which this crate cannot read.

use tracewheel_store::{FileText, TaskType};

/// What takes a knowledge of logs.
pub trait Reading: Sync {
    fn mask_secrets(&self, text: &str) -> String;
    /// The prompt without what the person's tools put around it. It may be empty.
    fn own_words<'a>(&self, prompt: &'a str) -> &'a str;
    /// Those words, or the whole prompt where it has none.
    fn quotable<'a>(&self, prompt: &'a str) -> &'a str {
        Some(self.own_words(prompt)).filter(|words| !words.is_empty()).unwrap_or(prompt)
    }
    /// `None` for a bare follow-up, such as "go on".
    fn task_type(&self, prompt: &str) -> Option<TaskType>;
    fn is_correction(&self, prompt: &str) -> bool;
    /// How surely a prompt holds the work before it to be at fault, from 0 to 1.
    fn blame(&self, prompt: &str) -> f64;
    /// What the person said, in the result of a call that they refused.
    fn refusal_reason<'a>(&self, result: &'a str) -> Option<&'a str>;
    /// The test, build or lint in a shell call's arguments, as a command whose exit code is the result.
    fn check_command(&self, arguments: &str) -> Option<String>;
    /// What a read showed of its file.
    fn shown_text(&self, arguments: &str, result: &str) -> Option<FileText>;
    /// Each change of an edit, with the path as the call spells it.
    fn changed_text(&self, arguments: &str) -> Vec<(String, FileText)>;
}

/// For tests. It knows one secret, and nothing else.
#[cfg(test)]
pub(crate) struct Plain;

#[cfg(test)]
impl Reading for Plain {
    fn mask_secrets(&self, text: &str) -> String {
        text.replace("hunter2", "[masked]")
    }
    fn own_words<'a>(&self, prompt: &'a str) -> &'a str {
        prompt
    }
    fn task_type(&self, _: &str) -> Option<TaskType> {
        None
    }
    fn is_correction(&self, _: &str) -> bool {
        false
    }
    fn blame(&self, _: &str) -> f64 {
        0.0
    }
    fn refusal_reason<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }
    fn check_command(&self, _: &str) -> Option<String> {
        None
    }
    fn shown_text(&self, _: &str, _: &str) -> Option<FileText> {
        None
    }
    fn changed_text(&self, _: &str) -> Vec<(String, FileText)> {
        Vec::new()
    }
}
