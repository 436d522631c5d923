//! The layouts of the list of sessions and of a replay.

use anyhow::Result;
use tracewheel_engine::{Answer, Notation, Pieces, Record, Steps};

use super::cells::{count, counted, day, plain, raw};
use super::{Column, Page, Printer, field, with_warnings, write_out};
use crate::flags::Format;

const TITLE_WIDTH: usize = 60;
const SHORT_LINES: usize = 4;
const SHORT_WIDTH: usize = 160;
/// A turn with more text than this goes on in another paragraph.
const PARAGRAPH_BYTES: usize = 1 << 20;

impl Printer {
    pub(crate) fn sessions(self, answer: &Answer) -> Result<()> {
        let is_search = answer.columns.iter().any(|name| name == "match");
        let columns = [
            Column::text("session_id"),
            Column::new("day", |row| day(field(row, "started_at"))),
            Column::text("model"),
            Column::text("project"),
            Column::figure("tool_calls", count).titled("calls"),
            Column::figure("failed_calls", count).titled("failed"),
            if is_search { Column::text("match") } else { Column::new("prompt", first_words) },
        ];
        self.print(answer, |page| {
            page.table(&columns, &answer.rows);
            page.lines(&format!(
                "{} of {}.",
                answer.rows.len(),
                counted(field(&answer.summary, "total_rows"), "session")
            ));
        })
    }

    /// Prints the steps as they are read, since a session can be far larger than memory.
    pub(crate) async fn replay(self, mut steps: Steps, is_full: bool) -> Result<()> {
        let (notation, ending) = match self.format {
            Format::Json => (Notation::IndentedJson, "\n"),
            Format::Csv => (Notation::Csv, ""),
            Format::Table | Format::Markdown | Format::Html => return self.transcript(steps, is_full).await,
        };
        let mut pieces = Pieces::new(notation, &steps.about.columns);
        while let Some(rows) = steps.more().await? {
            if !write_out(pieces.rows(rows)?)? {
                return Ok(());
            }
        }
        with_warnings(&(pieces.end(&steps.about)? + ending), &steps.about)
    }

    async fn transcript(self, mut steps: Steps, is_full: bool) -> Result<()> {
        let summary = steps.about.summary.clone();
        let about = |name: &str| plain(field(&summary, name));
        let pointer =
            |row: &Record, name: &str| if field(row, name) == field(&summary, "found") { "  ◀" } else { "" };
        let mut page = Page::new(self.format);
        page.heading(&format!("Session {}", about("session_id")));
        let facts = ["agent", "agent_version", "model", "project", "user_id", "started_at"];
        page.lines(&facts.map(|name| format!("{name}: {}", about(name))).join("\n"));
        if !field(&summary, "run_id").is_null() {
            page.lines(&trial(&summary));
        }

        let (mut turn, mut paragraph) = (None, String::new());
        while let Some(rows) = steps.more().await? {
            for row in &rows {
                let id = field(row, "turn_id");
                if id.is_null() && field(row, "step") == "total" {
                    end_paragraph(&mut page, &mut paragraph);
                    page.lines(&total(row));
                    continue;
                }
                if turn.as_ref() != Some(id) {
                    end_paragraph(&mut page, &mut paragraph);
                    page.heading(&match id.as_str() {
                        Some(id) => format!("Turn {id}{}", pointer(row, "turn_id")),
                        None => "In no turn".to_owned(),
                    });
                    turn = Some(id.clone());
                } else if paragraph.len() > PARAGRAPH_BYTES {
                    end_paragraph(&mut page, &mut paragraph);
                }
                paragraph.extend([step(row, pointer(row, "call_id"), is_full).as_str(), "\n"]);
            }
            if !write_out(page.take())? {
                return Ok(());
            }
        }
        end_paragraph(&mut page, &mut paragraph);
        with_warnings(&(page.finish() + "\n"), &steps.about)
    }
}

fn first_words(row: &Record) -> String {
    match field(row, "prompt").as_str() {
        Some("") => "(nothing typed)".to_owned(),
        prompt => {
            let words: Vec<&str> = prompt.unwrap_or_default().split_whitespace().collect();
            words.join(" ").chars().take(TITLE_WIDTH).collect()
        }
    }
}

/// Each of its lines ends in a line break.
fn end_paragraph(page: &mut Page, paragraph: &mut String) {
    if let Some(lines) = std::mem::take(paragraph).strip_suffix('\n') {
        page.lines(lines);
    }
}

fn trial(summary: &Record) -> String {
    let verdict = match field(summary, "passed").as_bool() {
        Some(true) => "passed",
        Some(false) => "failed",
        None => "has no verdict",
    };
    let [case, run] = ["case_id", "run_id"].map(|name| plain(field(summary, name)));
    let score = field(summary, "score").as_f64().map(|score| format!(", with a score of {score}")).unwrap_or_default();
    format!("run: {run}\ncase: {case}\nThe trial {verdict}{score}.")
}

fn total(row: &Record) -> String {
    let [input, output] = ["input_tokens", "output_tokens"].map(|name| count(field(row, name)));
    format!("Tokens that the log gives only as a total: {input} in, {output} out")
}

fn step(row: &Record, pointer: &str, is_full: bool) -> String {
    let text = |name| raw(field(row, name));
    let indent = "  ".repeat(1 + field(row, "depth").as_u64().unwrap_or(0) as usize);
    let (title, bodies) = match &*text("step") {
        "call" => {
            let check = field(row, "check_result").as_str().map(|result| format!("check {result}")).unwrap_or_default();
            let code = field(row, "exit_code").as_i64().filter(|code| *code != 0);
            let exit = code.map(|code| format!("exit {code}")).unwrap_or_default();
            let mut verdict = vec![text("status"), text("error_class"), exit, check, text("marks")];
            verdict.retain(|word| !word.is_empty());
            let bodies = match &*text("status") {
                _ if is_full => vec![text("text"), text("result")],
                "ok" => Vec::new(),
                _ => vec![text("result")],
            };
            (format!("{} {}  [{}]{pointer}", text("tool"), shorten(&text("target")), verdict.join(", ")), bodies)
        }
        "event" => (format!("({})", format!("{} {}", text("kind"), text("text")).trim()), Vec::new()),
        "total" => (total(row), Vec::new()),
        "prompt" if !is_full && !text("own_words").is_empty() => ("Prompt".to_owned(), vec![text("own_words")]),
        "prompt" => ("Prompt".to_owned(), vec![text("text")]),
        _ => ("Response".to_owned(), vec![text("text")]),
    };
    let mut lines = vec![format!("{indent}{title}")];
    for body in bodies {
        let body = if is_full { body } else { shorten(&body) };
        lines.extend(body.lines().map(|line| format!("{indent}  │ {line}")));
    }
    lines.join("\n")
}

fn shorten(text: &str) -> String {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let cut = |line: &str| {
        line.char_indices().nth(SHORT_WIDTH).map_or_else(|| line.to_owned(), |(at, _)| format!("{}…", &line[..at]))
    };
    let kept: Vec<String> = lines.by_ref().take(SHORT_LINES).map(cut).collect();
    kept.join("\n") + if lines.next().is_some() { " …" } else { "" }
}
