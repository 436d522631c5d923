//! A workbook, JSON or delimited text, as a header and rows of text. The content tells which it is.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use calamine::{Data, Reader};
use encoding_rs_io::DecodeReaderBytesBuilder;
use itertools::Itertools;
use serde_json::Value;
use tracewheel_analytics::Record;

use super::header::{Header, WANTED, fold};
use super::row::Row;

/// The first bytes of a zip archive (xlsx, ods) and of an OLE file (xls).
const WORKBOOK_MARKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];
const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is looked for in this many rows.
const TOP_ROWS: usize = 50;
const MOST_COLUMNS: usize = 2_000;

pub(super) struct Sheet {
    pub(super) header: Header,
    pub(super) rows: Vec<Row>,
    pub(super) warnings: Vec<String>,
}

impl Sheet {
    /// The rows below the first that is a header.
    fn within(mut rows: Vec<Row>) -> Option<Self> {
        let (at, header) =
            rows.iter().take(TOP_ROWS).enumerate().find_map(|(at, row)| Some((at, Header::of(&row.cells)?)))?;
        let rows = rows.drain(at + 1..).filter(|row| !row.cells.is_empty() || row.fault.is_some()).collect();
        Some(Self { header, rows, warnings: Vec::new() })
    }
}

pub(super) fn sheet(path: &Path, tab: Option<&str>) -> Result<Sheet, String> {
    let mut bytes = Vec::new();
    // Only what has a byte-order mark is decoded, so a workbook passes unchanged.
    let decoded =
        File::open(path).map(|file| DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file));
    decoded.and_then(|mut file| file.read_to_end(&mut bytes)).map_err(|error| error.to_string())?;
    let sheet = if WORKBOOK_MARKS.iter().any(|mark| bytes.starts_with(mark)) {
        workbook(&bytes, tab)?
    } else {
        let text = unicode(&bytes)?;
        if text.trim().is_empty() {
            return Err("it is empty".to_owned());
        }
        json(&text).map_or_else(|| delimited(&text), |sheet| Ok(Some(sheet)))?
    };
    let sheet = sheet.ok_or_else(|| format!("found no header in CSV, xlsx or JSON Lines; it needs {WANTED}"))?;
    match sheet.header.repeated() {
        Some(name) => Err(format!("two columns are named `{name}`; rename the one that is not meant")),
        None => Ok(sheet),
    }
}

/// The text, with LF for every line end. A code page cannot be told from its bytes, so none is guessed.
fn unicode(bytes: &[u8]) -> Result<String, String> {
    const REMEDY: &str = "save the sheet as \"CSV UTF-8\" or as xlsx";
    if matches!(bytes, [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..]) {
        return Err(format!("it is UTF-16 without a byte-order mark; {REMEDY}"));
    }
    let Some(start) = bytes.utf8_chunks().next() else { return Ok(String::new()) };
    let text = start.valid().replace("\r\n", "\n").replace('\r', "\n");
    let Some(byte) = start.invalid().first() else { return Ok(text) };
    let place = if text.trim_start().starts_with(['{', '[']) {
        format!("line {}", 1 + text.matches('\n').count())
    } else {
        // A line break between quotation marks is inside a cell.
        format!("row {}", 1 + text.split('"').step_by(2).map(|part| part.matches('\n').count()).sum::<usize>())
    };
    Err(format!("{place} is not UTF-8 but in another encoding, such as Windows-1252 (byte 0x{byte:02X}); {REMEDY}"))
}

fn workbook(bytes: &[u8], tab: Option<&str>) -> Result<Option<Sheet>, String> {
    let unreadable = |error| format!("it is no readable workbook: {error}");
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let names = book.sheet_names();
    let wanted = names.iter().filter(|name| tab.is_none_or(|tab| fold(tab) == fold(name))).collect_vec();
    if let (Some(tab), []) = (tab, &wanted[..]) {
        return Err(format!("no sheet is named `{tab}`; there are: {}", names.join(", ")));
    }
    let mut found = Vec::new();
    for name in wanted {
        let range = book.worksheet_range(name).map_err(unreadable)?;
        let first = range.start().map_or(1, |(row, _)| row as usize + 1);
        let rows = range.rows().zip(first..).map(|(cells, number)| Row::new(number, cells.iter().map(workbook_cell)));
        found.extend(Sheet::within(rows.collect()).map(|sheet| (name, sheet)));
    }
    let mut found = found.into_iter();
    Ok(found.next().map(|(read, sheet)| {
        let warning = |(name, _)| format!("Only the sheet `{read}` was read; give --sheet to import `{name}`.");
        Sheet { warnings: found.map(warning).collect(), ..sheet }
    }))
}

fn workbook_cell(cell: &Data) -> String {
    match cell {
        Data::Float(number) => number_cell(*number),
        // Less than a day after the epoch is a clock reading such as 0:45, which people type for a duration.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            format!("{} s", (time.as_f64() * 86_400.0).round())
        }
        Data::DateTime(time) => time.as_datetime().map_or_else(|| cell.to_string(), |time| time.to_string()),
        other => other.to_string(),
    }
}

/// A typed 1.234 has one reading, which a fourth decimal keeps.
fn number_cell(number: f64) -> String {
    let text = number.to_string();
    if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) { text + "0" } else { text }
}

fn json(text: &str) -> Option<Sheet> {
    let records: Vec<(usize, serde_json::Result<Record>)> = match serde_json::from_str(text) {
        Ok(Value::Array(items)) => (1..).zip(items.into_iter().map(serde_json::from_value)).collect(),
        Ok(Value::Object(record)) => vec![(1, Ok(record))],
        _ => {
            let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
            lines.map(|(number, line)| (number, serde_json::from_str(line))).collect()
        }
    };
    let keys = records.iter().flat_map(|(_, record)| record.iter().flat_map(Record::keys));
    let names = keys.unique_by(|key| fold(key)).take(MOST_COLUMNS).cloned().collect_vec();
    let header = Header::of(&names)?;
    let columns = names.iter().map(|name| fold(name)).collect_vec();
    let row = |(number, record): (usize, serde_json::Result<Record>)| match record {
        Ok(record) => {
            let record: Record = record.into_iter().map(|(key, value)| (fold(&key), value)).collect();
            Row::new(number, columns.iter().map(|name| record.get(name).map(json_cell).unwrap_or_default()))
        }
        Err(_) => Row { number, cells: Vec::new(), fault: Some("it is no JSON object".to_owned()) },
    };
    Some(Sheet { header, rows: records.into_iter().map(row).collect(), warnings: Vec::new() })
}

fn json_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.as_f64().filter(|_| other.is_f64()).map_or_else(|| other.to_string(), number_cell),
    }
}

/// The separator is the one under which some row is a header.
fn delimited(text: &str) -> Result<Option<Sheet>, String> {
    let counts = SEPARATORS.map(|separator| {
        let in_line = |line: &str| line.bytes().filter(|byte| *byte == separator).count();
        (text.lines().take(TOP_ROWS).map(in_line).max().unwrap_or(0), separator)
    });
    let mut failure = None;
    for (_, separator) in counts.into_iter().filter(|(count, _)| *count > 0).sorted().rev() {
        match split(text, separator).map(Sheet::within) {
            Ok(Some(mut sheet)) => {
                for row in sheet.rows.iter_mut().filter(|row| row.cells.len() > sheet.header.width()) {
                    let separator = char::from(separator);
                    row.fault = Some(format!(
                        "it has more cells than the header; name each column, and quote values that hold {separator:?}"
                    ));
                }
                return Ok(Some(sheet));
            }
            Ok(None) => {}
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    failure.filter(|_| !text.trim_start().starts_with(['{', '['])).map_or(Ok(None), Err)
}

fn split(text: &str, separator: u8) -> Result<Vec<Row>, String> {
    // With a line end after it, a quotation that is left open in the last row shows like any other.
    let text = format!("{text}\n");
    let mut options = csv::ReaderBuilder::new();
    let mut reader = options.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut cells, mut start, mut number) = (Vec::new(), csv::StringRecord::new(), 0, 0);
    while reader.read_record(&mut cells).map_err(|error| error.to_string())? {
        let end = reader.position().byte() as usize;
        let written = text.get(start..end).unwrap_or_default();
        // The reader passes over empty lines, which a spreadsheet counts as rows.
        number += 1 + written.bytes().take_while(|byte| *byte == b'\n').count();
        // After a stray quotation mark it joins cells until the next one, which would hide rows or shift columns.
        let is_quoted = |cell: &str| written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        let is_joined =
            |cell: &str, by: char| cell.contains(by) && !is_quoted(cell) && !is_quoted(cell.trim_end_matches(' '));
        if cells.iter().any(|cell| is_joined(cell, '\n')) {
            return Err(format!("it is no valid CSV; look for a stray quotation mark in row {number}"));
        }
        let is_shifted = cells.iter().take(MOST_COLUMNS).any(|cell| is_joined(cell, char::from(separator)));
        let fault = is_shifted.then(|| "a stray quotation mark joins some of its cells".to_owned());
        rows.push(Row { fault, ..Row::new(number, cells.iter().take(MOST_COLUMNS)) });
        start = end;
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = "session,note,passed,comment,reworked\n";

    fn rows(text: &str) -> Vec<Row> {
        delimited(text).unwrap().unwrap().rows
    }

    #[test]
    fn an_empty_line_is_a_row_and_a_line_break_in_a_cell_is_none() {
        let found = rows(&format!("\nReviews\n{HEADER}\na,x,yes\n\n\nb,\"x\n\ny\",no\n,,\nc,x,no"));
        assert_eq!(found.iter().map(|row| (row.number, &*row.cells[0])).collect_vec(), [(5, "a"), (8, "b"), (10, "c")]);
    }

    #[test]
    fn quotation_marks_that_join_no_cells_do_no_harm() {
        for (written, note) in [
            ("5\" nail", "5\" nail"),
            ("\"cart\" is slow", "cart is slow"),
            ("\"slow, \"\"very\"\"\nslow\"", "slow, \"very\"\nslow"),
            ("\"slow,\nwrong\" ", "slow,\nwrong"),
        ] {
            let found = rows(&format!("{HEADER}a,{written},yes\nb,x,no\n"));
            assert_eq!(found[0].cells, ["a", note, "yes"]);
            assert_eq!((found[0].fault.as_deref(), found[1].number), (None, 3), "{written}");
        }
    }

    #[test]
    fn a_stray_quotation_mark_that_would_hide_rows_refuses_the_sheet() {
        for last_rows in ["b,\"slow,yes\nc,x,no\n", "b,\"slow,yes\nc,\"fine\",no\n", "b,\"slow,yes"] {
            let reason = delimited(&format!("{HEADER}a,x,yes\n\n{last_rows}")).err().unwrap();
            assert!(reason.ends_with("stray quotation mark in row 4"), "{reason}");
        }
    }

    #[test]
    fn a_stray_quotation_mark_that_would_shift_columns_spoils_only_its_row() {
        let found = rows(&format!("{HEADER}a,\"slow,yes,\"fine\",no\nb,\"x, y\",no\n"));
        assert_eq!(found.iter().map(|row| row.fault.is_some()).collect_vec(), [true, false]);
    }
}
