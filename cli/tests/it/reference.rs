//! Keeps the pages under `docs/reference` equal to what the product says of itself.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tracewheel_store::tables;

use crate::harness::{Scratch, rows};

const UPDATE: &str = "TRACEWHEEL_UPDATE_DOCS";

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn assert_current(name: &str, source: &str, body: &str) {
    let path = in_project("docs/reference").join(name);
    let page = format!("<!-- Generated from {source}. Rewrite it with: {UPDATE}=1 cargo test reference -->\n\n{body}");
    if std::env::var(UPDATE).is_ok_and(|value| value == "1") {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &page).unwrap();
    }
    let found = fs::read_to_string(&path).unwrap_or_default();
    let first_change = page.lines().zip(found.lines()).find(|(new, old)| new != old);
    assert!(page.lines().eq(found.lines()), "{name} is out of date; run this test with {UPDATE}=1\n{first_change:?}");
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn table_row(cells: &[&str]) -> String {
    cells.iter().map(|cell| format!("| {} ", cell.trim().replace('|', "\\|"))).collect::<String>() + "|\n"
}

#[test]
fn the_metrics_page_is_current() {
    let list = Scratch::new().run(&["metric"]);
    let mut page =
        "# Metrics\n\nRun one with `tracewheel metric NAME --by GROUPING`. Each grouping is also a filter, as \
        `--where GROUPING=VALUE`.\nTo add one, see [your own metrics](settings.md#your-own-metrics).\n\n\
        | Metric | Title | Unit | Worse |\n|---|---|---|---|\n"
            .to_owned();
    let mut sections = String::new();
    for metric in rows(&list) {
        let [name, title, definition, unit] = ["name", "title", "definition", "unit"].map(|key| text(&metric[key]));
        let worse = metric["worse"].as_str().unwrap_or("neither");
        let limits = metric["limits"].as_str().unwrap_or_else(|| panic!("{name} does not say what it cannot see"));
        let groupings: Vec<_> = metric["groupings"].as_array().unwrap().iter().map(text).collect();
        let [across_agents, is_headline] =
            ["across_agents", "is_headline"].map(|key| if metric[key] == true { "yes" } else { "no" });
        page += &table_row(&[&format!("[`{name}`](#{name})"), title, unit, worse]);
        sections += &format!(
            "\n## {name}\n\n{definition}\n\n- **Unit:** {unit}\n- **Worse:** {worse}\n\
            - **Comparable between agents:** {across_agents}\n- **In the weekly report:** {is_headline}\n\
            - **Groupings:** `{}`\n- **What it cannot see:** {limits}\n",
            groupings.join("`, `")
        );
    }
    assert_current("metrics.md", "the headers in queries/metrics", &(page + &sections));
}

/// The opening comment of the query that makes a table.
fn header_comment(table: &str) -> String {
    let files =
        ["queries/facts", "queries/views"].into_iter().flat_map(|folder| in_project(folder).read_dir().unwrap());
    let is_its = |path: &PathBuf| {
        let stem = path.file_stem().unwrap().to_string_lossy();
        stem.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_') == table
    };
    let path = files.map(|file| file.unwrap().path()).find(is_its).unwrap_or_else(|| panic!("no query makes {table}"));
    let sql = fs::read_to_string(path).unwrap();
    let lines: Vec<_> = sql.lines().map_while(|line| line.strip_prefix("--")).map(str::trim).collect();
    assert!(!lines.is_empty(), "{table} has no header comment");
    lines.join("\n")
}

fn type_name(arrow: &str) -> &str {
    match arrow {
        "Utf8" | "Utf8View" => "text",
        "List(Utf8)" => "list of text",
        "Int32" | "Int64" | "UInt64" => "integer",
        "Float64" => "number",
        "Boolean" => "boolean",
        _ if arrow.starts_with("Timestamp") => "time",
        _ => arrow,
    }
}

#[test]
fn the_tables_page_is_current() {
    let listed = Scratch::empty().sql(
        "select table_name, column_name, data_type from information_schema.columns
        where table_schema = 'public' order by table_name, ordinal_position",
    );
    let columns = listed.as_array().unwrap();
    let base = [tables::public(), vec![tables::Table::of::<tables::Price>()]].concat();
    let mut page =
        "# Tables\n\nThese are what `tracewheel sql` and [your own metrics](settings.md#your-own-metrics) can read. \
        Null means that the log does not show a value.\nTimes are in UTC.\n\n## Base tables\n"
            .to_owned();
    for table in &base {
        page +=
            &format!("\n### {}\n\n{}\n\n| Column | Type | Meaning |\n|---|---|---|\n", table.name, table.grain.trim());
        for (name, meaning) in table.columns {
            let column = columns.iter().find(|column| column[0] == table.name && column[1] == *name).unwrap();
            page += &table_row(&[&format!("`{name}`"), type_name(text(&column[2])), meaning]);
        }
    }
    page += "\n## Derived tables\n\nA column that the text does not explain is as in the base tables.\n";
    for own in columns.chunk_by(|a, b| a[0] == b[0]).filter(|own| base.iter().all(|table| own[0][0] != table.name)) {
        let name = text(&own[0][0]);
        page += &format!("\n### {name}\n\n{}\n\n| Column | Type |\n|---|---|\n", header_comment(name));
        page.extend(
            own.iter().map(|column| table_row(&[&format!("`{}`", text(&column[1])), type_name(text(&column[2]))])),
        );
    }
    assert_current("tables.md", "store/src/tables and the comments in queries", &page);
}
