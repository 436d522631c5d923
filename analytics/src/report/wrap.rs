//! A sentence as lines of a screen.

/// The columns that a terminal's report is wrapped to.
const WIDTH: usize = 100;

/// Breaks a line between words, with all but its first part indented.
pub fn wrapped(line: &str) -> Vec<String> {
    let mut parts = vec![" ".to_owned()];
    for word in line.split_whitespace() {
        match parts.last_mut() {
            Some(part) if part.chars().count() + word.chars().count() < WIDTH => part.extend([" ", word]),
            _ => parts.push(format!("    {word}")),
        }
    }
    parts
}
