//! Words as a shell must be given them.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;

/// One line for this system's shell.
pub(crate) fn line(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| quoted(word.as_ref())).join(" ")
}

pub(crate) fn quoted(word: &str) -> String {
    if cfg!(windows) {
        return if word.contains([' ', '&', '(', ';']) { format!("\"{word}\"") } else { word.to_owned() };
    }
    // Only a NUL cannot be quoted, and no argument, variable or path holds one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// A path that means the same in any working folder.
pub(crate) fn absolute(path: &Path) -> Result<String> {
    let whole = std::path::absolute(path).with_context(|| path.display().to_string())?;
    Ok(whole.to_str().with_context(|| format!("{} is not Unicode; rename it", whole.display()))?.to_owned())
}
