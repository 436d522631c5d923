//! A bad line or file costs only itself, and is reported with its place.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::harness::calls::{bad_edit, edit, read};
use crate::harness::{Claude, Codex, Log, Scratch, fields, rows};

/// A prompt, then three calls of two lines each.
fn claude(name: &str) -> Log {
    Claude::new(name).prompt("修复 the cart 🛒").calls([read("a.py"), bad_edit("a.py"), edit("a.py")]).log
}

fn codex(name: &str) -> Log {
    Codex::task(name).exec("cat a.py", 0, "总计 = 1 🛒").bad_patch("a.py").patch("a.py").log
}

/// Each skip's file name, lines and reason, by name.
fn skips(answer: &Value) -> Value {
    let name = |row: &Value| Path::new(row["path"].as_str().unwrap()).file_name().unwrap().to_str().unwrap().to_owned();
    let mut skips: Vec<Value> =
        rows(answer).iter().map(|row| json!([name(row), row["lines"], row["reason"]])).collect();
    skips.sort_by_key(Value::to_string);
    skips.into()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_bad_line_costs_only_itself() {
    let scratch = Scratch::new();
    for log in [claude("claude"), codex("codex")] {
        let mut lines: Vec<String> = log.lines.iter().map(Value::to_string).collect();
        lines.insert(0, "not JSON, before the format is known".to_owned());
        lines.insert(2, String::new());
        lines.insert(3, r#"{"type":"user","message":{"#.to_owned());
        lines.insert(5, r#"{"type":"hologram","payload":{}}"#.to_owned());
        scratch.write(format!("logs/{}.jsonl", log.name), lines.join("\n") + "\n");
    }
    let answer = scratch.ingest();
    let mut reported: Vec<String> = Vec::new();
    for skip in skips(&answer).as_array().unwrap() {
        let place = |line: &Value| [&skip[0], line, &skip[2]].map(|part| part.as_str().unwrap()).join(" ");
        reported.extend(skip[1].as_array().unwrap().iter().map(place));
    }
    reported.sort();
    let expected = ["claude", "codex"]
        .map(|name| ["1 broken", "4 broken", "6 unknown_record"].map(|skip| format!("{name}.jsonl {skip}")));
    assert_eq!(reported, expected.concat());
    assert_eq!(fields(&answer["summary"], "files_read files_skipped records_skipped"), json!([2, 0, 6]));
    let statuses = scratch.sql("select status, count(*) from tool_calls group by status order by status");
    assert_eq!(statuses, json!([["failed", 2], ["ok", 4]]));
}

#[test]
fn a_half_written_line_is_picked_up_once_it_is_complete() {
    let scratch = Scratch::new();
    let text = claude("growing").text();
    let statuses = || scratch.sql("select status from tool_calls order by seq");
    scratch.write("logs/growing.jsonl", &text[..text.len() - 40]);
    assert_eq!(skips(&scratch.ingest()), json!([["growing.jsonl", ["7"], "half_written"]]));
    assert_eq!(statuses(), json!([["ok"], ["failed"], ["unknown"]]));

    scratch.write("logs/growing.jsonl", &text);
    scratch.ingest_cleanly();
    assert_eq!(statuses(), json!([["ok"], ["failed"], ["ok"]]));
    assert_eq!(scratch.sql("select count(*) from skips"), json!([[0]]));
}

#[test]
fn a_bad_file_costs_only_itself() {
    let scratch = Scratch::new();
    scratch.add("logs", claude("good"));
    scratch.write("logs/binary.jsonl", b"\x89PNG\r\0\0\0\x0dIHDR\xff\xfe");
    scratch.write("logs/damaged.jsonl.gz", &gzip(&claude("damaged").text())[..12]);
    scratch.write("logs/empty.jsonl", "");
    scratch.write("logs/package.json", r#"{"name": "shop"}"#);
    let answer = scratch.ingest();
    let expected = json!([
        ["binary.jsonl", [], "not_a_log"],
        ["damaged.jsonl.gz", [], "unreadable"],
        ["empty.jsonl", [], "empty"],
        ["package.json", [], "not_a_log"],
    ]);
    assert_eq!(skips(&answer), expected);
    assert_eq!(fields(&answer["summary"], "files_read files_skipped sessions tool_calls"), json!([1, 4, 1, 3]));
}

#[cfg(unix)]
#[test]
fn a_vanished_file_a_locked_file_and_a_link_loop_cost_only_themselves() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = Scratch::new();
    scratch.add("logs", claude("good"));
    symlink(scratch.path("logs"), scratch.path("logs/loop")).unwrap();
    // Like a file deleted during a run, it is listed in its folder and cannot be opened.
    symlink(scratch.path("gone"), scratch.path("logs/vanished.jsonl")).unwrap();
    let mut expected = vec![json!(["loop", [], "unreadable"]), json!(["vanished.jsonl", [], "unreadable"])];

    let locked = scratch.path("logs/locked.jsonl");
    fs::write(&locked, claude("locked").text()).unwrap();
    fs::set_permissions(&locked, Permissions::from_mode(0o000)).unwrap();
    // Permissions do not bind root.
    if fs::read(&locked).is_err() {
        expected.insert(0, json!(["locked.jsonl", [], "unreadable"]));
    }
    assert_eq!(skips(&scratch.ingest()), Value::from(expected));

    fs::set_permissions(&locked, Permissions::from_mode(0o600)).unwrap();
    scratch.ingest();
    assert_eq!(scratch.sql("select project from sessions order by project"), json!([["good"], ["locked"]]));
}

#[test]
fn finding_no_log_is_an_error_but_a_log_without_a_conversation_is_read() {
    let scratch = Scratch::new();
    let (code, message) = scratch.refusal(&["ingest", "nowhere"]);
    assert!(code == 1 && message.contains("nowhere"), "{code}: {message}");

    scratch.write("logs/notes.txt", "Buy milk.\n");
    let (code, message) = scratch.refusal(&["ingest", "logs"]);
    assert!(code == 1 && message.contains("Claude Code") && message.contains("Codex"), "{code}: {message}");

    scratch.write("logs/title.jsonl", "{\"type\":\"summary\",\"summary\":\"Cart\",\"leafUuid\":\"1\"}\n");
    assert_eq!(fields(&scratch.ingest()["summary"], "files_read sessions"), json!([1, 0]));
}

#[test]
fn an_absurd_time_is_unknown_and_fails_no_query() {
    let dated = |time: &str| {
        let mut log = claude(time);
        log.lines.iter_mut().for_each(|line| line["timestamp"] = time.into());
        log
    };
    let scratch = Scratch::with([claude("good"), dated("0001-01-01T00:00:00Z"), dated("9999-12-31T23:59:59Z")]);
    assert_eq!(scratch.metric("tool_failure_rate", "week", &[])["2026-W45"], (1, 3));
    assert_eq!(scratch.sql("select count(*), count(started_at) from tool_calls"), json!([[9, 3]]));
}

#[test]
fn strict_fails_on_any_skip() {
    let scratch = Scratch::new();
    scratch.add("clean", claude("clean"));
    scratch.run(&["ingest", "clean", "--strict"]);
    scratch.write("logs/broken.jsonl", claude("broken").text() + "}{\n");
    // The second time the file is unchanged, and its line is still missing from the store.
    for _ in 0..2 {
        assert_eq!(scratch.refusal(&["ingest", "logs", "--strict"]).0, 1);
    }
}

#[test]
fn encodings_and_compression_read_like_the_clean_file() {
    type Spelling = fn(&str) -> Vec<u8>;
    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(unit).collect()
    }
    let spellings: [(&str, Spelling); 13] = [
        ("clean.jsonl", |text| text.into()),
        ("bom.jsonl", |text| format!("\u{feff}{text}").into()),
        ("crlf.jsonl", |text| text.replace('\n', "\r\n").into()),
        ("cr.jsonl", |text| text.replace('\n', "\r").into()),
        ("two-on-a-line.jsonl", |text| text.replacen('\n', "", 1).into()),
        ("one-line.jsonl", |text| text.replace('\n', "").into()),
        ("blank-lines.jsonl", |text| format!("\n{}", text.replace('\n', "\n \t\n\n")).into()),
        ("no-last-line-break.jsonl", |text| text.trim_end().into()),
        ("utf-16le.jsonl", |text| utf16(text, u16::to_le_bytes)),
        ("utf-16be.jsonl", |text| utf16(text, u16::to_be_bytes)),
        ("gzip.jsonl.gz", gzip),
        ("zstd.jsonl.zst", |text| zstd::encode_all(text.as_bytes(), 0).unwrap()),
        ("misnamed.txt", gzip),
    ];
    let scratch = Scratch::new();
    for (name, spell) in spellings {
        for log in [claude(&format!("claude-{name}")), codex(&format!("codex-{name}"))] {
            scratch.write(format!("logs/{}", log.name), spell(&log.text()));
        }
    }
    assert_eq!(scratch.ingest_cleanly()["summary"]["sessions"], 2 * spellings.len());

    // Each row must be in all spellings of its agent's log, the clean one among them.
    for (table, columns) in [("messages", "t.role, t.text"), ("model_calls", "t.input_tokens, t.output_tokens")] {
        let counts = scratch.sql(&format!(
            "select distinct copies from (
                 select count(*) as copies from {table} t join sessions s on t.session_id = s.session_id
                 group by s.agent, t.seq, {columns})"
        ));
        assert_eq!(counts, json!([[spellings.len()]]), "{table}");
    }
}

#[test]
fn the_logs_of_gemini_clis_sandbox_are_found_with_no_path() {
    let scratch = Scratch::new();
    for (folder, id) in [(".gemini", "plain"), (".cache/.gemini", "sandboxed")] {
        let at = "2026-11-02T12:00:00Z";
        let prompt = json!({"id": id, "timestamp": at, "type": "user", "content": "Fix the cart total"});
        let log = json!({"sessionId": id, "projectHash": "shop", "startTime": at, "messages": [prompt]});
        scratch.write(format!("home/{folder}/tmp/shop/chats/session-{id}.json"), log.to_string());
    }
    assert_eq!(fields(&scratch.run(&["ingest"])["summary"], "files_read sessions"), json!([2, 2]));
}
