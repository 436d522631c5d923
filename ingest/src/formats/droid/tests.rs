use std::fs;

use serde_json::json;
use tracewheel_store::tables::Skip;

use crate::formats::scratch;
use crate::formats::tally::{self, events, read, read_with_skips, sample, totals};
use crate::{Derived, Rules};

const MAIN: &str = "2b7e4c90-5d13-4a86-9f2c-81d6a0e3b5f7";

/// A session with a response of each of these models.
fn read_session(version: u64, models: &[&str], settings: &str) -> (Derived, Vec<Skip>) {
    let header = json!({"type": "session_start", "id": MAIN, "owner": "dev", "version": version});
    let responses = models.iter().map(|model| {
        json!({"type": "message", "id": model, "message": {"role": "assistant", "content": "Done.", "modelId": model}})
    });
    let lines: String = [header].into_iter().chain(responses).map(|row| format!("{row}\n")).collect();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(format!("{MAIN}.jsonl")), lines).unwrap();
    fs::write(folder.path().join(format!("{MAIN}.settings.json")), settings).unwrap();
    read_with_skips(&[folder.path().to_owned()])
}

#[test]
fn each_session_has_its_own_total_and_a_forks_copies_count_once() {
    let rows = read(&[sample("droid")]);
    assert_eq!(totals(&rows), (3, 2, 5 + 2 + 1 + 3, 10_000 + 2_000 + 3_000, 500 + 100 + 50));
    assert!(rows.model_calls.iter().all(|row| row.is_total != row.is_in_total));
    assert_eq!(
        tally::calls(&rows),
        ["Edit edit_mismatch", "Execute nonzero_exit", "Create ok", "Task ok", "Read ok", "Execute cancelled"]
    );
    assert_eq!(events(&rows), [("compaction", None), ("interrupt", None)]);
    assert_eq!(rows.file_edits[0].relative_path.as_deref(), Some("money.py"));
    assert_eq!(rows.tool_calls[3].spawned_session_id.as_ref(), Some(&rows.tool_calls[4].session_id));
}

#[test]
fn the_total_of_several_models_is_not_given_to_the_latest() {
    let settings = r#"{"model": "b", "tokenUsage": {"inputTokens": 100, "outputTokens": 5}}"#;
    let (rows, _) = read_session(2, &["a", "b"], settings);
    let found: Vec<_> = rows.model_calls.iter().map(|row| (row.model.as_deref(), row.input_tokens)).collect();
    assert_eq!(found, [(None, Some(100)), (Some("a"), None), (Some("b"), None)]);
}

#[test]
fn broken_settings_cost_only_the_tokens_and_a_newer_version_is_refused() {
    let (rows, skips) = read_session(2, &["a"], r#"{"tokenUsage": {"#);
    assert_eq!((totals(&rows), &*skips[0].reason), ((1, 0, 1, 0, 0), "broken"));
    assert!(skips[0].detail.contains(".settings.json`"), "{}", skips[0].detail);

    let (rows, skips) = read_session(3, &["a"], "{}");
    assert_eq!((rows.sessions.len(), &*skips[0].reason, skips.len()), (0, "newer_format", 1));
}

#[test]
fn its_stream_is_not_taken_for_claude_codes() {
    let init = json!({"type": "system", "subtype": "init", "session_id": MAIN, "tools": ["Read", "Execute"]});
    let (_, skips) = scratch::read_with(&Rules::default(), &[&init.to_string()]);
    assert_eq!(skips.iter().map(|skip| &*skip.reason).collect::<Vec<_>>(), ["too_lossy"]);
}
