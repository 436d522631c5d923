//! Slash commands, in logs that have them only as the text that was typed.

/// The command's name. A prompt can also begin with a path.
pub(super) fn command(typed: &str) -> Option<&str> {
    let name = typed.strip_prefix('/')?.split(char::is_whitespace).next()?;
    (!name.is_empty() && !name.contains('/')).then_some(name)
}
