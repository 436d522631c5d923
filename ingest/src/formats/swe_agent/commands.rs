//! An action is a line for the shell, in which the agent's own tools are commands. Here each becomes a call with
//! named arguments.

use serde_json::{Map, Value, json};

pub(super) const BASH: &str = "bash";
const EDITOR: &str = "str_replace_editor";
const END_OF_EDIT: &str = "\nend_of_edit";
const WINDOW: &str = "[File: ";

/// Each tool, and the names of its arguments in their order.
const SIGNATURES: [(&str, &[&str]); 12] = [
    ("create", &["path"]),
    ("edit", &["old_str", "new_str", "replace_all"]),
    ("find_file", &["pattern", "dir"]),
    ("goto", &["line_number"]),
    ("insert", &["new_str", "line_number"]),
    ("open", &["path", "line_number"]),
    ("scroll_down", &[]),
    ("scroll_up", &[]),
    ("search_dir", &["pattern", "dir"]),
    ("search_file", &["pattern", "path"]),
    (EDITOR, &["command", "path"]),
    ("submit", &[]),
];
/// These work on the open file, unless they name another.
const ON_OPEN_FILE: [&str; 6] = ["edit", "goto", "insert", "scroll_down", "scroll_up", "search_file"];

/// What the agent's tools remember between steps.
#[derive(Default)]
pub(super) struct Editor {
    pub(super) cwd: Option<String>,
    file: Option<String>,
    /// The numbered lines that the model was last shown, below their heading.
    window: String,
}

impl Editor {
    pub(super) fn note_state(&mut self, state: &Value) {
        for (known, field) in [(&mut self.cwd, "working_dir"), (&mut self.file, "open_file")] {
            if let Some(path) = state[field].as_str().filter(|path| *path != "n/a") {
                *known = Some(path.to_owned());
            }
        }
    }

    pub(super) fn note_window(&mut self, output: &str) {
        if let Some((_, window)) = output.split_once(WINDOW) {
            window.clone_into(&mut self.window);
        }
    }

    /// The tool, and its arguments unless there was no action.
    pub(super) fn call(&self, action: &str) -> (&'static str, Option<Value>) {
        let action = action.trim();
        let Some(word) = action.split_whitespace().next() else { return (BASH, None) };
        let Some((tool, names)) = SIGNATURES.into_iter().find(|(tool, _)| *tool == word) else {
            return (BASH, Some(json!({ "command": action })));
        };
        let rest = &action[word.len()..];
        let mut arguments = match (tool, rest.split_once(END_OF_EDIT), shlex::split(rest)) {
            ("edit", Some((edit, _)), _) => self.edit_of_lines(edit),
            // This edit replaces all of the window.
            ("edit", None, Some(words)) if words.len() == 1 => named(&["replacement_text"], words, false),
            (_, _, Some(words)) => named(names, words, tool == EDITOR),
            (_, _, None) => named(&["unparsed"], vec![rest.to_owned()], false),
        };
        if let Some(file) = self.file.as_deref().filter(|_| ON_OPEN_FILE.contains(&tool)) {
            arguments.entry("path").or_insert_with(|| file.into());
        }
        if tool == "create" {
            arguments.insert("file_text".to_owned(), "".into());
        }
        (tool, Some(arguments.into()))
    }

    /// `first:last`, and below it the lines to put there. Without the old lines, the new ones get a name that the
    /// rules do not read, so that the edit's size is unknown and not wrong.
    fn edit_of_lines(&self, edit: &str) -> Map<String, Value> {
        let (range, new) = edit.split_once('\n').unwrap_or((edit, ""));
        let (range, new) = (range.trim().to_owned(), new.to_owned());
        match self.shown(&range) {
            Some(old) => named(&["lines", "old_str", "new_str"], vec![range, old, new], false),
            None => named(&["lines", "replacement_text"], vec![range, new], false),
        }
    }

    /// These lines of the open file, if the window has them all.
    fn shown(&self, range: &str) -> Option<String> {
        let (heading, numbered) = self.window.split_once('\n')?;
        let (_, total) = heading.rsplit_once(" (").filter(|(path, _)| Some(*path) == self.file.as_deref())?;
        let (first, last) = range.split_once(':')?;
        let [first, last, total] = [first, last, total.split(' ').next()?].map(|number| number.parse::<usize>().ok());
        let wanted = first?..=last?.min(total?);
        let lines = numbered.lines().filter_map(|line| {
            let (number, text) = line.split_once(':')?;
            wanted.contains(&number.parse::<usize>().ok()?).then(|| format!("{text}\n"))
        });
        let lines: Vec<String> = lines.collect();
        (!lines.is_empty() && lines.len() - 1 == wanted.end() - wanted.start()).then(|| lines.concat())
    }
}

fn named(names: &[&str], words: Vec<String>, has_options: bool) -> Map<String, Value> {
    let (mut words, mut arguments) = (words.into_iter(), Map::new());
    for (name, word) in names.iter().zip(words.by_ref()) {
        arguments.insert((*name).to_owned(), word.into());
    }
    while let Some(option) = words.next().filter(|_| has_options) {
        let values = words.by_ref().take(if option == "--view_range" { 2 } else { 1 });
        arguments.insert(option.trim_start_matches('-').to_owned(), values.collect::<Vec<_>>().join(" ").into());
    }
    arguments
}
