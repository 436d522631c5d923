//! The text that a read showed and that an edit wrote, exactly enough to do a session's edits again.

use serde_json::Value;
use tracewheel_store::FileText;

use super::arguments::{COMMAND, CONTENT, NEW_TEXT, OLD_TEXT, PATCH, PATH, parse_arguments, replacements, text};

const BEGIN_PATCH: &str = "*** Begin Patch\n";
const EVERYWHERE: [&str; 3] = ["replace_all", "replaceAll", "allow_multiple"];
const NUMBER_ENDS: [&str; 6] = ["→", "\t", "| ", ": ", "|", ":"];
/// Lines that an agent may put before a listing.
const HEADING_LINES: usize = 3;
/// From here on, agents cut a file and a line without saying so.
const MOST_LINES: usize = 2000;
const LONGEST_LINE_BYTES: usize = 2000;

/// What a read's numbered listing shows. None for any other result.
pub fn shown_text(arguments: &str, result: &str) -> Option<FileText> {
    let mut rest = result.lines().peekable();
    for _ in 0..HEADING_LINES {
        rest.next_if(|line| numbered(line).is_none());
    }
    let first = numbered(rest.peek()?)?.0;
    let mut lines: Vec<String> = Vec::new();
    while let Some((_, line)) = rest
        .peek()
        .copied()
        .and_then(numbered)
        .filter(|(number, line)| first.checked_add(lines.len()) == Some(*number) && line.len() < LONGEST_LINE_BYTES)
    {
        lines.push(line.to_owned());
        rest.next();
    }
    let arguments = parse_arguments(arguments);
    let names_only_a_file =
        arguments.as_object().is_some_and(|fields| fields.len() == 1) && text(&arguments, PATH).is_some();
    let note = rest.find(|line| !line.is_empty());
    let has_ended = note.is_none_or(|note| note == "<system-reminder>");
    if names_only_a_file && has_ended && first == 1 && lines.len() < MOST_LINES {
        // Some tools number what follows the last line break, and others do not.
        lines.pop_if(|line| line.is_empty());
        return Some(FileText::Whole(lines.iter().flat_map(|line| [line.as_str(), "\n"]).collect()));
    }
    // A listing that was cut can end in the middle of a line.
    lines.pop_if(|_| !has_ended);
    (first > 0 && lines.iter().any(|line| !line.is_empty())).then_some(FileText::Lines { first, lines })
}

fn numbered(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let content = NUMBER_ENDS.into_iter().find_map(|end| rest.strip_prefix(end));
    Some((digits.parse().ok()?, content.or(rest.is_empty().then_some(""))?))
}

/// Each change of an edit, with the path as the call spells it. A file whose changes are not all shown has none.
pub fn changed_text(arguments: &str) -> Vec<(String, FileText)> {
    let arguments = parse_arguments(arguments);
    if let Some(path) = text(&arguments, PATH) {
        let parts = replacements(&arguments);
        let changes: Option<Vec<_>> = parts.iter().map(|part| Some((path.to_owned(), change(part)?))).collect();
        return changes.unwrap_or_default();
    }
    let given = PATCH.iter().chain(COMMAND).find_map(|name| arguments.get(name)).unwrap_or(&arguments);
    let words = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
    let patch = words.iter().find_map(|word| word.as_str()?.split_once(BEGIN_PATCH));
    patch.and_then(|(_, patch)| of_patch(patch)).unwrap_or_default()
}

fn change(part: &Value) -> Option<FileText> {
    let is_everywhere = EVERYWHERE.into_iter().any(|name| part[name] == true)
        || part["expected_replacements"].as_u64().is_some_and(|count| count > 1);
    match (text(part, OLD_TEXT), text(part, NEW_TEXT)) {
        (Some(""), Some(new)) => Some(FileText::Write(new.to_owned())),
        (Some(old), Some(new)) => Some(FileText::Replace { old: old.to_owned(), new: new.to_owned(), is_everywhere }),
        _ => text(part, CONTENT).map(|content| FileText::Write(content.to_owned())),
    }
}

/// The changes of a patch in Codex's form. None for a patch that was cut, moves a file, or adds lines without showing where.
fn of_patch(patch: &str) -> Option<Vec<(String, FileText)>> {
    let hunk = || FileText::Replace { old: String::new(), new: String::new(), is_everywhere: false };
    let mut changes: Vec<(String, FileText)> = Vec::new();
    for line in patch.split_once("*** End Patch")?.0.lines().filter(|line| *line != "*** End of File") {
        if let Some((verb, path)) = line.strip_prefix("*** ").and_then(|header| header.split_once(": ")) {
            let change = match verb {
                "Add File" => FileText::Write(String::new()),
                "Update File" => hunk(),
                "Delete File" => FileText::Delete,
                _ => return None,
            };
            changes.push((path.trim().to_owned(), change));
        } else if line.starts_with("@@") {
            let path = changes.last()?.0.clone();
            changes.push((path, hunk()));
        } else {
            let (sign, rest) = if line.is_empty() { (" ", "") } else { line.split_at_checked(1)? };
            let sides = match (&mut changes.last_mut()?.1, sign) {
                (FileText::Write(new) | FileText::Replace { new, .. }, "+") => vec![new],
                (FileText::Replace { old, .. }, "-") => vec![old],
                (FileText::Replace { old, new, .. }, " ") => vec![old, new],
                _ => return None,
            };
            for side in sides {
                side.extend([rest, "\n"]);
            }
        }
    }
    changes.retain(|(_, change)| *change != hunk());
    let is_placed = |change: &FileText| !matches!(change, FileText::Replace { old, .. } if old.is_empty());
    changes.iter().all(|(_, change)| is_placed(change)).then_some(changes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(old: &str, new: &str, is_everywhere: bool) -> FileText {
        FileText::Replace { old: old.to_owned(), new: new.to_owned(), is_everywhere }
    }

    #[test]
    fn a_listing_is_the_whole_file_only_if_nothing_can_have_cut_it() {
        let (file, part) = (r#"{"file_path":"a"}"#, r#"{"file_path":"a","limit":2}"#);
        let whole = Some(FileText::Whole("a\n b\n".to_owned()));
        let lines = |lines: &[&str]| {
            Some(FileText::Lines { first: 1, lines: lines.iter().map(|line| (*line).to_owned()).collect() })
        };
        assert_eq!(shown_text(file, "     1→a\n     2→ b\n     3→\n\n<system-reminder>\nMind it."), whole);
        assert_eq!(shown_text(file, "1\ta\n2\t b"), whole);
        assert_eq!(shown_text(part, "1\ta\n2\t b"), lines(&["a", " b"]));
        assert_eq!(shown_text(file, "<file>\n00001| a\n00002| b\n(The file has more lines.)"), lines(&["a"]));
        assert_eq!(shown_text(file, "File unchanged since last read"), None);
    }

    #[test]
    fn an_edit_gives_all_of_its_changes_or_none() {
        let several = r#"{"path":"a","edits":[{"old":"1","new":"2"},{"old":"3","new":"","replace_all":true}]}"#;
        let in_a = |change| ("a".to_owned(), change);
        assert_eq!(changed_text(several), [replace("1", "2", false), replace("3", "", true)].map(in_a));
        assert!(changed_text(r#"{"path":"a","insert_line":3,"new_str":"x"}"#).is_empty());

        let body = "*** Update File: a\n@@ def f\n x\n-y\n+z\n*** Delete File: a\n*** Add File: a\n+new\n";
        let patch = format!("{BEGIN_PATCH}{body}*** End Patch");
        let changes = [replace("x\ny\n", "x\nz\n", false), FileText::Delete, FileText::Write("new\n".to_owned())];
        assert_eq!(changed_text(&patch), changes.map(in_a));
        assert!(changed_text(&patch.replace("-y", "[cut]")).is_empty());
        assert!(changed_text(&patch.replace(" x\n-y\n", "")).is_empty());
    }
}
