//! Tells options from operands.

/// Options that take a value, and so hide a subcommand.
#[rustfmt::skip]
pub(super) const VALUE_OPTIONS: &[&str] = &[
    "-C", "-c", "-f", "-F", "--filter", "--dir", "--cwd", "--prefix", "--workspace", "--git-dir", "-pl", "-p",
    "--directory", "--project", "--env-file", "--profile",
];

pub(super) fn is_option(word: &str) -> bool {
    word.starts_with('-') && word.len() > 1
}
