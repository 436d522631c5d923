//! The tables of the manual's page on sources, made from what the adapters declare.

use itertools::Itertools;

use super::{AGENTS, Adapter, Format, editors, formats};

const READ: &str = "| Format | Call status | Tokens | Model | Times | Tried on | Also cannot show |\n\
    |---|---|---|---|---|---|---|\n";
const REFUSED: &str = "These lose too much, and are skipped with the reason:\n\n| Format | Why |\n|---|---|\n";
const PLACES: &str = "With no path, `ingest` looks here:\n\n| Agent | Folders | Moved by |\n|---|---|---|\n";

/// Markdown: what each format can show, those that are refused, and where each agent's logs are sought.
pub fn source_tables() -> String {
    let by_name = || formats().sorted_by_key(|format| format.name.to_lowercase());
    let read: String = by_name().filter(|format| refusal(format).is_none()).map(read_row).collect();
    let refused: String = by_name().filter_map(|format| Some(row(&[format.name, refusal(format)?]))).collect();
    let places = AGENTS.iter().flat_map(|agent| agent.places).sorted_by_key(|place| place.agent.to_lowercase());
    let places: String = places.map(|place| row(&[place.agent, place.folders, &code(place.variables)])).collect();
    let editors = row(&["VS Code and its forks", "[`EDITOR`](#editors) in the rows above", &code(&editors::VARIABLES)]);
    format!("{READ}{read}\n{REFUSED}{refused}\n{PLACES}{places}{editors}")
}

fn refusal(format: &Format) -> Option<&'static str> {
    if let Adapter::Refused(why) = format.adapter { Some(why) } else { None }
}

fn read_row(format: &Format) -> String {
    let holds = format.holds;
    let [results, model] = [holds.results, holds.model].map(|has| if has { "yes" } else { "no" });
    let (tokens, times, tried_on) = (holds.tokens.to_string(), holds.times.to_string(), holds.tried_on.to_string());
    row(&[format.name, results, &tokens, model, &times, &tried_on, holds.lacks])
}

fn code(names: &[&str]) -> String {
    names.iter().map(|name| format!("`{name}`")).join(", ")
}

fn row(cells: &[&str]) -> String {
    format!("| {} |\n", cells.join(" | "))
}
