//! Advice as a block of Markdown, to paste into a repository's instructions.

use itertools::Itertools;
use serde_json::Value;
use tracewheel_analytics::{Answer, Record};

use crate::escape::{for_markdown, for_terminal};

/// Each section of the block, by the rows' `target`, or `broken`.
const SECTIONS: [(&str, &str); 4] = [
    ("instructions", "Instructions to add"),
    ("broken", "In the instructions already, and still broken"),
    ("allow_list", "Allow-list entries"),
    ("team", "For the team"),
];

/// Adds the block of an answer's rows, as `summary.markdown`.
pub fn with_advice_block(mut answer: Answer) -> Answer {
    answer.summary.insert("markdown".to_owned(), block(&answer.rows).into());
    answer
}

fn text<'a>(row: &'a Record, name: &str) -> Option<&'a str> {
    row.get(name)?.as_str()
}

fn block(rows: &[Record]) -> String {
    let mut sections = Vec::new();
    for project in rows.iter().map(|row| text(row, "project")).sorted().dedup() {
        for (name, heading) in SECTIONS {
            let is_here = |row: &&Record| {
                let section = if text(row, "status") == Some("broken") { "status" } else { "target" };
                text(row, "project") == project && text(row, section) == Some(name)
            };
            let lines: String = rows.iter().filter(is_here).map(bullet).collect();
            let of_project = project.map(|name| format!(": {}", for_markdown(name))).unwrap_or_default();
            sections.extend((!lines.is_empty()).then(|| format!("## {heading}{of_project}\n\n{lines}")));
        }
    }
    if sections.is_empty() {
        return "<!-- Nothing recurs here that could be advised on. -->\n".to_owned();
    }
    sections.join("\n")
}

/// The comment holds no text from a log.
fn bullet(row: &Record) -> String {
    let counted = |name: &str, noun: &str| {
        let count = row.get(name).and_then(Value::as_u64).unwrap_or(0);
        format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
    };
    let evidence = format!("{} in {}", counted("count", "time"), counted("sessions", "session"));
    let place = text(row, "said_in").map(|place| format!(" ({})", for_markdown(place))).unwrap_or_default();
    let mark = if row.get("is_model_written") == Some(&Value::Bool(true)) { ", model-written" } else { "" };
    let line = with_code(text(row, "proposal").unwrap_or_default());
    format!("- {line}{place} <!-- {}: {evidence}{mark} -->\n", text(row, "id").unwrap_or_default())
}

/// Code spans stay, and all else is text. In an instructions file, `@path` would pull a file in.
fn with_code(line: &str) -> String {
    let prose = |piece: &str| for_markdown(piece).replace('@', "\\@");
    if line.contains("``") || !line.matches('`').count().is_multiple_of(2) {
        return prose(line);
    }
    let piece = |(place, piece): (usize, &str)| {
        if place.is_multiple_of(2) { prose(piece) } else { format!("`{}`", for_terminal(piece).replace('\n', " ")) }
    };
    line.split('`').enumerate().map(piece).collect()
}

#[cfg(test)]
mod tests {
    use tracewheel_analytics::record;

    use super::*;

    #[test]
    fn only_code_spans_are_markup() {
        assert_eq!(with_code("Use `a_b *`,\nnot <b>@x [y](z)"), r"Use `a_b *`, not &lt;b>\@x \[y\](z)");
        assert_eq!(with_code("`a <b>"), r"\`a &lt;b>");
    }

    #[test]
    fn each_project_has_its_own_sections() {
        let row = |id: &str, project: &str, target: &str| {
            record! {"id": id, "project": project, "target": target, "proposal": "Do so.", "count": 2, "sessions": 1}
        };
        assert_eq!(
            block(&[row("c", "web", "instructions"), row("b", "*shop", "team"), row("a", "*shop", "instructions")]),
            "## Instructions to add: \\*shop\n\n- Do so. <!-- a: 2 times in 1 session -->\n\n\
            ## For the team: \\*shop\n\n- Do so. <!-- b: 2 times in 1 session -->\n\n\
            ## Instructions to add: web\n\n- Do so. <!-- c: 2 times in 1 session -->\n"
        );
    }
}
