//! Headings, sentences and tables, as terminal text, Markdown or HTML.

use comfy_table::{CellAlignment, ContentArrangement, Table, TableComponent, presets};
use itertools::Itertools;
use serde_json::Value;
use tracewheel_engine::Record;

use super::cells::{for_html, for_markdown, for_terminal, plain};
use crate::flags::Format;

const HTML_HEAD: &str = include_str!("report.html");

type Cell<'a> = Box<dyn Fn(&Record) -> String + 'a>;

pub(super) struct Column<'a> {
    title: String,
    is_figure: bool,
    cell: Cell<'a>,
}

/// A field that a row lacks is unknown.
pub(super) fn field<'a>(row: &'a Record, name: &str) -> &'a Value {
    row.get(name).unwrap_or(&Value::Null)
}

impl<'a> Column<'a> {
    pub(super) fn new(title: &str, cell: impl Fn(&Record) -> String + 'a) -> Self {
        Self { title: title.to_owned(), is_figure: false, cell: Box::new(cell) }
    }

    pub(super) fn text(name: &'a str) -> Self {
        Self::new(name, move |row| plain(field(row, name)))
    }

    pub(super) fn figure(name: &'a str, show: fn(&Value) -> String) -> Self {
        Self { is_figure: true, ..Self::new(name, move |row| show(field(row, name))) }
    }

    pub(super) fn interval(show: fn(&Value) -> String) -> Self {
        let cell = move |row: &Record| match field(row, "low") {
            Value::Null => plain(&Value::Null),
            low if show(low) == show(field(row, "high")) => show(low),
            low => format!("{} to {}", show(low), show(field(row, "high"))),
        };
        Self { is_figure: true, ..Self::new("95% interval", cell) }
    }

    pub(super) fn titled(self, title: &str) -> Self {
        Self { title: title.to_owned(), ..self }
    }
}

pub(super) struct Page {
    format: Format,
    blocks: Vec<String>,
}

impl Page {
    pub(super) fn new(format: Format) -> Self {
        Self { format, blocks: (format == Format::Html).then(|| HTML_HEAD.to_owned()).into_iter().collect() }
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.blocks.push(match self.format {
            Format::Html => format!("<h2>{}</h2>", for_html(text)),
            Format::Markdown => format!("## {}", for_markdown(text)),
            _ => for_terminal(text),
        });
    }

    pub(super) fn lines(&mut self, text: &str) {
        let join = |escape: fn(&str) -> String, by: &str| text.lines().map(|line| escape(line.trim_start())).join(by);
        self.blocks.push(match self.format {
            Format::Html => format!("<p>{}</p>", join(for_html, "<br>")),
            Format::Markdown => join(for_markdown, "  \n"),
            _ => for_terminal(text),
        });
    }

    /// Adds markup where the format can show it, and says whether it did.
    pub(super) fn drawing(&mut self, draw: impl FnOnce() -> String) -> bool {
        self.blocks.extend((self.format == Format::Html).then(draw));
        self.format == Format::Html
    }

    /// A page that is passed on must carry its warnings. A terminal shows them already.
    pub(super) fn caveats(&mut self, warnings: &[String]) {
        if self.format != Format::Table && !warnings.is_empty() {
            self.lines(&warnings.join("\n"));
        }
    }

    pub(super) fn table<'a>(&mut self, columns: &[Column], rows: impl IntoIterator<Item = &'a Record>) {
        if self.format == Format::Html {
            return self.blocks.push(html_table(columns, rows));
        }
        let is_markdown = self.format == Format::Markdown;
        let escape = if is_markdown { for_markdown } else { for_terminal };
        let mut table = Table::new();
        if is_markdown {
            table.load_preset(presets::ASCII_MARKDOWN);
        } else {
            table.load_preset(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
            table.set_style(TableComponent::HeaderLines, '─');
        }
        table.set_header(columns.iter().map(|column| escape(&column.title)));
        table.add_rows(rows.into_iter().map(|row| columns.iter().map(|column| escape(&(column.cell)(row)))));
        for (shown, _) in table.column_iter_mut().zip(columns).filter(|(_, column)| column.is_figure) {
            shown.set_cell_alignment(CellAlignment::Right);
        }
        self.blocks.push(table.trim_fmt());
    }

    /// The text since it was last taken, for a page that is too long to hold.
    pub(super) fn take(&mut self) -> String {
        // The empty block puts a break before the next one.
        std::mem::replace(&mut self.blocks, vec![String::new()]).join("\n\n")
    }

    pub(super) fn finish(self) -> String {
        self.blocks.join("\n\n")
    }
}

fn html_table<'a>(columns: &[Column], rows: impl IntoIterator<Item = &'a Record>) -> String {
    let line = |tag: &str, text: &dyn Fn(&Column) -> String| {
        let class = |column: &Column| if column.is_figure { r#" class="figure""# } else { "" };
        let cells = columns.iter().map(|column| format!("<{tag}{}>{}</{tag}>", class(column), for_html(&text(column))));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let body: String = rows.into_iter().map(|row| line("td", &|column| (column.cell)(row))).collect();
    format!("<div><table>\n{}{body}</table></div>", line("th", &|column| column.title.clone()))
}
