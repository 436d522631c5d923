//! What holds for every format: its samples bear out its declaration, no other format claims them, and the manual
//! says what it declares. A new adapter and its samples are found by themselves.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::holds::{Times, Tokens};
use super::json::Shape;
use super::tally::sample;
use super::{AGENTS, Adapter, chat, editors, formats, source_tables};
use crate::{Reader, Rules, derive, discover};

const UPDATE: &str = "TRACEWHEEL_UPDATE_DOCS";
const START: &str =
    "<!-- Generated from the adapters. Rewrite it with: TRACEWHEEL_UPDATE_DOCS=1 cargo test reference -->\n";
const END: &str = "<!-- End of the generated part -->";

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[test]
fn the_reference_tables_of_sources_are_current() {
    let path = in_project("docs/reference/sources.md");
    let found = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (before, after) = (found.split_once(START).unwrap().0, found.split_once(END).unwrap().1);
    let page = format!("{before}{START}\n{}\n{END}{after}", source_tables());
    if std::env::var(UPDATE).is_ok_and(|value| value == "1") {
        return fs::write(&path, page).unwrap();
    }
    let first_change = page.lines().zip(found.lines()).find(|(new, old)| new != old);
    assert!(page == found, "sources.md is out of date; run this test with {UPDATE}=1\n{first_change:?}");
}

/// Any that it left alone could lead a test to the logs of whoever runs it.
#[test]
fn the_ci_script_clears_every_variable_that_moves_a_folder() {
    let script = fs::read_to_string(in_project(".ci/run")).unwrap();
    let of_agents = AGENTS.iter().flat_map(|agent| agent.places).flat_map(|place| place.variables);
    let left = of_agents.chain(&editors::VARIABLES).filter(|name| !script.contains(**name)).collect_vec();
    assert!(left.is_empty(), "{left:?}");
    assert!(AGENTS.iter().all(|agent| (agent.folders)().is_empty() || !agent.places.is_empty()));
}

/// Any line can be the first of a damaged file. Plain chat comes last, and takes only what no other has.
#[test]
fn no_part_of_a_sample_is_claimed_by_two_agents() {
    for file in discover(&[sample("")]).unwrap().files {
        let Ok(text) = fs::read_to_string(&file.path) else { continue };
        let shapes = Shape::of(&text).map_or_else(|| text.lines().filter_map(Shape::of).collect(), |whole| vec![whole]);
        let others = AGENTS.iter().filter(|agent| !std::ptr::eq(**agent, &chat::DECLARED));
        let claims = others.filter_map(|agent| {
            agent.formats.iter().find(|format| shapes.iter().any(|shape| (format.recognises)(shape, &file.path)))
        });
        let names = claims.map(|format| format.name).collect_vec();
        assert!(names.len() <= 1, "{} is taken for each of {names:?}", file.path.display());
    }
}

#[test]
fn another_agents_look_alike_is_not_taken_for_claude_codes() {
    for line in [
        r#"{"type":"system","subtype":"init","session_id":"s","apiKeySource":"login","model":"Auto"}"#,
        r#"{"type":"system","subtype":"slash_command","sessionId":"s","uuid":"u","systemPayload":{}}"#,
    ] {
        let name = super::detect(line, Path::new("log.jsonl")).map(|format| format.name);
        assert!(name.is_none_or(|name| !name.starts_with("Claude")), "{line}");
    }
}

#[test]
fn the_samples_hold_nothing_that_their_format_declares_absent() {
    assert!(formats().map(|format| format.name).all_unique());
    for file in discover(&[sample("")]).unwrap().files {
        let mut read = Reader::default().read(&file);
        let Some(format) = formats().find(|format| Some(format.name) == read.source.format.as_deref()) else {
            continue;
        };
        assert!(!matches!(format.adapter, Adapter::Refused(_)));
        let (rows, holds, name) = (derive(&mut read.logs, &Rules::default()), format.holds, file.path.display());
        let has_result = rows.tool_calls.iter().any(|call| !call.omits_result);
        assert!(holds.results || !has_result, "{name} has a result");
        assert!(
            holds.tokens == Tokens::Totals || rows.model_calls.iter().all(|row| !row.is_total),
            "{name} has a total"
        );
        assert!(holds.model || rows.sessions.iter().all(|row| row.model.is_none()), "{name} names a model");
        assert!(holds.times != Times::Never || rows.span().is_none(), "{name} has a time");
    }
}
