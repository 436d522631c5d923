//! Text from a log is untrusted: it must not steer a terminal, or become markup.

/// Control characters, line breaks aside, become harmless.
pub fn for_terminal(text: &str) -> String {
    let harmless = |c: char| match c {
        '\t' => Some(' '),
        '\r' => None,
        _ if c != '\n' && c.is_control() => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(c),
    };
    text.chars().filter_map(harmless).collect()
}

pub fn for_markdown(text: &str) -> String {
    let characters: Vec<char> = for_terminal(text).chars().collect();
    let is_in_word = |index: usize| {
        [index.wrapping_sub(1), index + 1].iter().all(|at| characters.get(*at).is_some_and(|c| c.is_alphanumeric()))
    };
    let escape = |(index, &c): (usize, &char)| match c {
        '\n' => " ".to_owned(),
        '<' => "&lt;".to_owned(),
        '_' if is_in_word(index) => c.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '&' | '~' | '#' => format!("\\{c}"),
        _ => c.to_string(),
    };
    characters.iter().enumerate().map(escape).collect()
}
