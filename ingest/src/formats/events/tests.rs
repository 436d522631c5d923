use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};
use strum::VariantNames;
use tracewheel_store::{ErrorClass, Kind, SessionRole, Status};

use super::line::{FIELDS, KINDS, Line, STATUSES};
use crate::Rules;
use crate::formats::scratch::{read, read_with, totals};

const FIRST: &str = include_str!("../../../../samples/logs/own-agent/team/events-1.jsonl");
const SECOND: &str = include_str!("../../../../samples/logs/own-agent/team/events-2.jsonl");
const RUNS: &str = include_str!("../../../../samples/logs/own-agent/runs/events.jsonl");
const SCHEMA: &str = include_str!("../../../../docs/reference/events.schema.json");
const GUIDE: &str = include_str!("../../../../docs/reference/settings.md");

/// One session's events, all in the same second.
fn log(events: &[&str]) -> String {
    events.iter().map(|fields| format!("{{\"session_id\":7,\"timestamp\":1772443800,{fields}}}\n")).join("")
}

#[test]
fn interleaved_sessions_add_up_however_their_files_are_copied_or_joined() {
    let joined = [SECOND, FIRST, SECOND, FIRST].concat();
    for files in [&[FIRST, SECOND][..], &[SECOND, FIRST, FIRST], &[&joined]] {
        assert_eq!(totals(&read(files)), [3, 2, 8, 8_400, 630, 4, 2, 1]);
    }
}

#[test]
fn a_session_continues_in_another_file() {
    let rows = read(&[SECOND, FIRST]);
    let session = rows.sessions.iter().find(|session| session.session_id == "own:a1").unwrap();
    assert_eq!((&*session.agent, session.project.as_deref()), ("shopbot", Some("shop")));
    assert_eq!(session.tags, ["team=payments"]);
    let calls = rows.tool_calls.iter().filter(|call| call.session_id == "own:a1").collect_vec();
    assert_eq!(calls.iter().map(|call| call.duration_ms).collect_vec(), [Some(1_000), Some(5_000), Some(2_000), None]);
    assert_eq!(calls[0].error_class, Some(ErrorClass::EditMismatch));
    assert!(calls.iter().all(|call| call.model.as_deref() == Some("acme-large") && call.model_call_id.is_some()));
    assert_eq!(rows.file_edits.iter().map(|edit| &*edit.path).collect_vec(), ["/srv/shop/cart.py"]);
    assert_eq!(rows.outcomes.iter().map(|outcome| outcome.passed).collect_vec(), [Some(true)]);
}

#[test]
fn a_subagent_belongs_to_the_call_that_started_it() {
    let rows = read(&[FIRST]);
    let child = rows.sessions.iter().find(|session| session.role == SessionRole::Subagent).unwrap();
    assert_eq!((&*child.root_session_id, &*child.agent), ("own:a1", "shopbot"));
    let call = |tool: &str| rows.tool_calls.iter().find(|call| call.tool == tool).unwrap();
    assert_eq!(call("task").spawned_session_id.as_deref(), Some("own:a1-scout"));
    assert_eq!((&call("grep").turn_id, &call("grep").spawned_session_id), (&call("task").turn_id, &None));
}

#[test]
fn runs_that_share_a_session_id_stay_apart() {
    let rows = read(&[RUNS]);
    assert_eq!(totals(&rows), [2, 2, 2, 2_000, 200, 1, 1, 0]);
    let outcomes = rows.outcomes.iter().map(|outcome| (&*outcome.session_id, outcome.passed)).sorted().collect_vec();
    assert_eq!(outcomes, [("own/after:rounding", Some(true)), ("own/before:rounding", Some(false))]);
}

#[test]
fn calls_pair_with_results_without_ids_or_with_reused_ones() {
    let rows = read(&[&log(&[
        r#""kind":"tool_call","tool":"a""#,
        r#""kind":"tool_call","tool":"a""#,
        r#""kind":"tool_result","status":"OK""#,
        r#""kind":"model_call""#,
        r#""kind":"tool_call","tool":"b","id":0"#,
        r#""kind":"tool_result","id":0,"error":"no""#,
        r#""kind":"tool_call","tool":"c","id":0"#,
        r#""kind":"tool_call","tool":"c","id":0,"status":"canceled""#,
        r#""kind":"tool_call","tool":"d","output":"text alone is no status""#,
    ])]);
    let statuses = rows.tool_calls.iter().map(|call| call.status).collect_vec();
    assert_eq!(statuses, [Status::Ok, Status::Unknown, Status::Failed, Status::Cancelled, Status::Unknown]);
}

#[test]
fn a_faulty_line_costs_only_itself_and_its_cause_is_named() {
    let faults = [
        (r#""text":"hello""#, "the event has no `kind`"),
        (r#""kind":"thought""#, "`kind` is `thought`, but must be one of session, prompt"),
        (r#""kind":"tool_call","status":"meh""#, "`status` is `meh`"),
        (r#""kind":"tool_call","error_class":"oops""#, "`error_class`: unknown error class `oops`"),
        (r#""kind":"tool_result""#, "no `tool_call` is waiting"),
        (r#""kind":"model_call","output_tokens":-1"#, "`output_tokens` must be a number from 0"),
        (r#""kind":"model_call","input_tokens":5,"cache_read_tokens":9"#, "`input_tokens` must include"),
        (r#""kind":"outcome""#, "neither `passed` nor `score`"),
        (r#""kind":"prompt","trial":2"#, "already has another `trial`"),
    ];
    for (fields, cause) in faults {
        let text = log(&[r#""kind":"prompt","trial":1"#, fields, r#""kind":"model_call""#]);
        let (rows, skips) = read_with(&Rules::default(), &[&text]);
        assert_eq!((rows.model_calls.len(), rows.tool_calls.len(), skips.len()), (1, 0, 1), "{fields}");
        assert!(skips[0].detail.contains(cause) && skips[0].lines == ["2"], "{skips:?}");
    }
}

#[test]
fn the_settings_in_the_guide_map_tools_errors_and_models() {
    let settings: toml::Table = crate::formats::json::between(GUIDE, "```toml", "```").unwrap().parse().unwrap();
    let rules: Rules = settings["rules"].clone().try_into().unwrap();
    let (rows, _) = read_with(&rules, &[&FIRST.replace("acme-small", "acme-large-eu")]);
    let call = rows.tool_calls.iter().find(|call| call.tool == "lookup").unwrap();
    assert_eq!((call.kind, &*call.target), (Kind::Search, "TAX_RATE"));
    assert_eq!((call.error_class, call.model.as_deref()), (Some(ErrorClass::ServiceError), Some("acme-large")));
}

#[test]
fn the_schema_and_the_adapter_have_the_same_fields_words_and_types() {
    let schema: Value = serde_json::from_str(SCHEMA).unwrap();
    let properties = schema["properties"].as_object().unwrap();
    assert_eq!(properties.keys().map(String::as_str).collect_vec(), FIELDS);

    let words = |name: &str| -> BTreeSet<&str> {
        properties[name]["enum"].as_array().unwrap().iter().filter_map(Value::as_str).collect()
    };
    assert_eq!(words("kind"), KINDS.iter().map(|(word, _)| *word).collect());
    assert_eq!(words("status"), STATUSES.iter().map(|(word, _)| *word).collect());
    assert_eq!(words("error_class"), ErrorClass::VARIANTS.iter().copied().chain(["denied", "cancelled"]).collect());

    let examples = json!({
        "string": "1772443800", "number": 1_772_443_800.5, "integer": 3, "boolean": true, "object": {}, "null": null
    });
    for (name, property) in properties {
        let types = property["type"].as_array().into_iter().flatten().filter_map(Value::as_str);
        for line in types.map(|allowed| format!("{{\"{name}\":{}}}", examples[allowed])) {
            assert!(Line::parse(&line).is_ok(), "{line}");
        }
    }

    let least = json!({"session_id": "s", "timestamp": 1_772_443_800, "kind": "tool_call"});
    assert_eq!(schema["required"], json!(least.as_object().unwrap().keys().collect_vec()));
    for name in least.as_object().unwrap().keys() {
        let mut lacking = least.clone();
        lacking[name] = Value::Null;
        let (rows, skips) = read_with(&Rules::default(), &[&format!("{least}\n{lacking}\n")]);
        assert_eq!((rows.tool_calls.len(), &skips[0].detail), (1, &format!("the event has no `{name}`")));
    }
}
