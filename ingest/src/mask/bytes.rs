//! What the rules ask of the bytes around a match.

/// How far a flag may stand from the name of its program.
const COMMAND_BYTES: usize = 256;

pub(super) fn stretch_before(text: &str, at: usize) -> &[u8] {
    &text.as_bytes()[at.saturating_sub(COMMAND_BYTES)..at]
}

pub(super) const fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}
