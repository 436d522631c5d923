//! The logs hold what makes real ones hard to read.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value;

use super::{generate, team};
use crate::{Story, Team, Written};

const OLD_VERSION: &str = "2.1.180";

/// What was written, and each file's path and text. The weeks reach back to the old versions.
static LOGS: LazyLock<(Written, Vec<(String, String)>)> = LazyLock::new(|| {
    let (written, files) = generate(&Team { weeks: 10, ..team(Story::Quiet, 12) });
    (written, files.into_iter().map(|(path, text)| (path.to_string_lossy().into_owned(), text)).collect())
});

fn records_with(mark: &str) -> Vec<Value> {
    let lines = LOGS.1.iter().flat_map(|(_, text)| text.lines());
    lines.filter(|line| line.contains(mark)).map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn has_file(name: &str) -> bool {
    LOGS.1.iter().any(|(path, _)| path.ends_with(name))
}

#[test]
fn only_the_old_version_logs_placeholders_and_the_totals_count_them_as_logged() {
    let records = records_with("\"stop_reason\"");
    let responses: BTreeMap<_, _> = records.iter().map(|record| (record["requestId"].as_str(), record)).collect();
    let output = |record: &Value| record["message"]["usage"]["output_tokens"].as_u64().unwrap();
    let (mut old, mut placeholders) = (0, 0);
    for record in responses.values() {
        old += u32::from(record["version"] == OLD_VERSION);
        if record["message"]["stop_reason"].is_null() {
            assert!(record["version"] == OLD_VERSION && output(record) < 10, "{record}");
            placeholders += 1;
        }
    }
    assert!(placeholders < old && 10 * placeholders > 8 * old, "{placeholders} of {old}");

    let of_claude: u64 = responses.into_values().map(output).sum();
    let counts = records_with("last_token_usage");
    let last = |record: &Value| record["payload"]["info"]["last_token_usage"]["output_tokens"].as_u64().unwrap();
    assert_eq!(of_claude + counts.iter().map(last).sum::<u64>(), LOGS.0.totals.output_tokens);
}

#[test]
fn a_plan_that_clears_the_context_looks_refused_and_its_sequel_names_the_log() {
    let handovers = records_with("planContent");
    assert!(!handovers.is_empty());
    for handover in handovers {
        let name = handover["message"]["content"].as_str().unwrap().rsplit('/').next().unwrap();
        let (_, planning) = LOGS.1.iter().find(|(path, _)| path.ends_with(name)).unwrap();
        assert!(planning.lines().next_back().unwrap().contains("interrupted by user for tool use"));
        assert!(LOGS.0.sessions.iter().any(|session| handover["sessionId"] == session.id));
    }
}

#[test]
fn a_few_sub_agents_leave_no_log() {
    let reports = records_with("totalToolUseCount");
    let names = reports.iter().map(|report| report["toolUseResult"]["agentId"].as_str().unwrap());
    let absent = names.filter(|name| !has_file(&format!("agent-{name}.jsonl"))).count();
    assert!(absent > 0 && 2 * absent < reports.len(), "{absent} of {}", reports.len());
}

#[test]
fn waits_runners_waste_and_other_folders_all_occur() {
    for mark in [
        "bash_progress",
        "turn_duration",
        "AskUserQuestion",
        "the user said",
        "bun run test 2>&1 | tail",
        "| grep -E",
        "put the line back",
        "/.worktrees/",
        "git remote -v",
    ] {
        assert!(LOGS.1.iter().any(|(_, text)| text.contains(mark)), "{mark}");
    }
}
