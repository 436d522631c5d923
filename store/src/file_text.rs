//! What a call shows of a file's text or does to it, in words that every agent's tools share.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileText {
    /// A read showed these lines, the first of which has the number `first`.
    Lines {
        first: usize,
        lines: Vec<String>,
    },
    /// A read showed all of the file.
    Whole(String),
    /// Unless `is_everywhere`, the old text stood in one place only.
    Replace {
        old: String,
        new: String,
        is_everywhere: bool,
    },
    Write(String),
    Delete,
}
