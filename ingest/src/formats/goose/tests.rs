use std::path::PathBuf;

use rusqlite::Connection;
use tempfile::TempDir;

use crate::formats::tally::{self, events, read, read_with_skips, sample, totals};

const SAMPLE: &str = "goose/sessions.db";
/// Four requests with the summary's, two of the sub-agent's, and the fork's own.
const TOTALS: (usize, usize, usize, i64, i64) = (3, 2, 7, 4_600 + 2_900 + 1_600, 7 * 50);

/// A copy of the sample after these statements.
fn changed(sql: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sessions.db");
    std::fs::write(&path, std::fs::read(sample(SAMPLE)).unwrap()).unwrap();
    Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    (folder, path)
}

#[test]
fn the_ledger_has_the_responses_and_a_fork_counts_once() {
    let rows = read(&[sample(SAMPLE)]);
    assert_eq!((totals(&rows), events(&rows)), (TOTALS, vec![("compaction", None)]));
    assert_eq!(
        tally::calls(&rows),
        ["edit edit_mismatch", "shell nonzero_exit", "delegate ok", "mcp__tracker__get_issue ok", "shell denied"]
    );
    let (calls, first) = (&rows.tool_calls, Some(&rows.model_calls[0].model_call_id));
    assert_eq!([calls[0].model_call_id.as_ref(), calls[1].model_call_id.as_ref()], [first, first]);
    assert_eq!((&calls[3].root_session_id, &calls[3].turn_id), (&calls[2].session_id, &calls[2].turn_id));
    assert!(calls.iter().all(|call| call.duration_ms.is_none()));
}

#[test]
fn a_reading_before_the_messages_were_stored_adds_nothing() {
    let (_folder, earlier) = changed("delete from messages where message_id in ('msg_q', 'msg_r')");
    assert_eq!(totals(&read(std::slice::from_ref(&earlier))), TOTALS);
    assert_eq!(totals(&read(&[earlier, sample(SAMPLE)])), TOTALS);
}

#[test]
fn another_persons_sessions_of_the_same_day_stay_apart() {
    let (_folder, other) = changed(
        "update schema_version set applied_at = '2026-08-04 08:00:00';
        update messages set message_id = message_id || 'x';
        update messages set content_json = replace(content_json, 'toolu_', 'other_')",
    );
    assert_eq!(totals(&read(&[other, sample(SAMPLE)])), (6, 4, 14, 18_200, 700));
}

#[test]
fn before_the_ledger_a_session_has_a_total_and_its_commands_no_status() {
    let (_folder, path) = changed(
        r#"drop table usage_ledger; delete from sessions where id <> '20260810_1';
        update messages set metadata_json = json_remove(metadata_json, '$.usage');
        update messages set content_json = replace(content_json, '"shell"', '"developer__shell"');
        update messages set content_json = '[{"type": "toolResponse", "id": "toolu_gooseB", "toolResult":
            {"status": "success", "value": [{"type": "text", "text": "The totals differ."}]}}]'
        where message_id = 'msg_e'"#,
    );
    let rows = read(&[path]);
    assert_eq!(totals(&rows), (1, 1, 3 + 1, 4_600, 200));
    assert!(rows.model_calls.iter().all(|row| row.is_total != row.is_in_total));
    assert_eq!(tally::calls(&rows), ["edit edit_mismatch", "developer__shell unknown", "delegate ok"]);
    assert!(rows.tool_calls[1].omits_result);
}

#[test]
fn a_broken_row_costs_only_itself_and_is_reported_by_its_id() {
    let (_folder, path) = changed("update messages set content_json = '[{' where id = 11");
    let (rows, skips) = read_with_skips(&[path]);
    assert_eq!(totals(&rows), TOTALS);
    assert_eq!((skips.len(), &*skips[0].reason, &*skips[0].lines[0]), (1, "broken", "11"));
}
