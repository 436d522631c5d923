//! The other ways in which agents spell an edit, each brought to the usual one: a file's `content`, or `edits`
//! with an `old` and a `new` text.

use serde_json::{Value, json};

/// Arguments that list several edits, each of which can name a file of its own.
const LISTS: [&str; 3] = ["replacements", "operations", "files"];

/// Each part of the arguments that edits one file, with its usual spelling if it has another.
/// None where the arguments are one such part, and in the usual spelling.
pub(super) fn parts<'a>(tool: &str, arguments: &'a Value) -> Option<Vec<(&'a Value, Option<Value>)>> {
    let list = LISTS.iter().find_map(|name| arguments.get(name)?.as_array());
    match list.filter(|parts| parts.first().is_some_and(Value::is_object)) {
        Some(parts) => Some(parts.iter().map(|part| (part, usual(tool, part))).collect()),
        None => Some(vec![(arguments, Some(usual(tool, arguments)?))]),
    }
}

fn usual(tool: &str, part: &Value) -> Option<Value> {
    let has = |name: &str| !part[name].is_null();
    if tool == "editor" && has("new_text") && !has("old_text") && !has("insert_line") {
        return Some(json!({"content": part["new_text"]}));
    }
    let edits = match &part["edit"] {
        Value::Array(edits) => edits.clone(),
        edit @ Value::Object(_) => vec![edit.clone()],
        _ if has("search") && has("replace") => vec![json!({"old": part["search"], "new": part["replace"]})],
        _ if has("before") && has("after") => vec![json!({"old": part["before"], "new": part["after"]})],
        // Here the content is added to the file, and is not all of it.
        _ if has("content") && (has("line") || part["mode"] == "append") => vec![json!({"new": part["content"]})],
        _ => Some(blocks(part["diff"].as_str()?)).filter(|blocks| !blocks.is_empty())?,
    };
    Some(json!({ "edits": edits }))
}

/// The blocks of Cline's and Roo's diffs: a line `------- SEARCH`, the old lines, `=======`, the new ones, and
/// `+++++++ REPLACE`. Roo's marks are `<` and `>`, and it can give line numbers above a line `-------`.
fn blocks(diff: &str) -> Vec<Value> {
    let is_mark = |line: &str, signs: &[char], word: &str| {
        let rest = line.trim_start_matches(signs);
        line.len() - rest.len() >= 3 && rest.trim().trim_end_matches('>') == word
    };
    let (mut lines, mut found) = (diff.lines(), Vec::new());
    while lines.any(|line| is_mark(line, &['-', '<'], "SEARCH")) {
        let mut old: Vec<&str> = lines.by_ref().take_while(|line| !is_mark(line, &['='], "")).collect();
        let new: Vec<&str> = lines.by_ref().take_while(|line| !is_mark(line, &['+', '>'], "REPLACE")).collect();
        let numbers = old.iter().take_while(|line| line.starts_with(":start_line:") || line.starts_with(":end_line:"));
        let numbers = numbers.count();
        let heading = numbers + usize::from(old.get(numbers).is_some_and(|line| line.trim() == "-------"));
        old.drain(..heading);
        found.push(json!({"old": old.join("\n"), "new": new.join("\n")}));
    }
    found
}
