//! What must never reach the disk.

use std::fs::File;

use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use serde_json::json;

use crate::harness::calls::{bash, grep, read, replace, tool, write};
use crate::harness::{Claude, Codex, HEADLINE_METRICS, Scratch};

/// Every value in every file of the store, those of the tables that SQL cannot name included.
pub(crate) fn on_disk(scratch: &Scratch) -> String {
    let mut text = String::new();
    for (path, bytes) in scratch.files("store") {
        if path.extension().is_none_or(|extension| extension != "parquet") {
            text += &String::from_utf8_lossy(&bytes);
            continue;
        }
        // A row at a time, since Arrow prints only the ends of a long array.
        let rows = ParquetRecordBatchReader::try_new(File::open(scratch.path("store").join(path)).unwrap(), 1).unwrap();
        text.extend(rows.map(|row| format!("{:?}", row.unwrap().columns())));
    }
    text
}

#[track_caller]
pub(crate) fn assert_absent(stored: &str, word: &str) {
    assert_eq!(stored.lines().find(|line| line.contains(word)), None, "`{word}` is in the store");
}

#[test]
fn secrets_are_in_no_column() {
    // Put together here, so that no scanner finds a secret in this file.
    let random = "aB3x9".repeat(4);
    let token = format!("ghp_{random}{random}");
    let private_key = format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----", "RSA PRIVATE KEY", random.repeat(3));
    let claude = Claude::new("claude")
        .on_rows("gitBranch", format!("try/{token}"))
        .prompt(&format!("Fix the login with sk-ant-api03-{random}-{random} please."))
        .calls([
            bash(&format!("API_KEY={random} ./deploy.sh --token {token}")).exits(1, &format!("rejected {token}")),
            bash(&format!("SMTP_PASSWORD=Zq7Lm2Xw;{random}")),
            bash(&format!("redis://:{random}@cache.example:6379")),
            bash("cat deploy.pem").gives(&private_key),
            grep(&token),
            tool("WebFetch", json!({"url": format!("https://app:{random}@example.com/orders")})),
            write(&format!("cache/{token}.env"), &format!("DB_PASSWORD={random}\n")),
        ])
        .say(&format!("The token is {token}."))
        .row(json!({"type": token}));
    let codex = Codex::task("codex")
        .in_header("git", json!({"repository_url": format!("https://ci:{random}@example.com/demo/shop.git")}))
        .exec("env", 0, &format!("DATABASE_URL=postgres://app:{random}@db/shop"));
    let scratch = Scratch::new();
    scratch.add("logs", claude);
    scratch.add("logs", codex);
    assert_absent(&scratch.ingest().to_string(), "aB3x9");

    let stored = on_disk(&scratch);
    assert_absent(&stored, "aB3x9");
    for kept in ["Fix the login with", "example.com/orders", "example.com/demo/shop", "DB_PASSWORD", "@db/shop"] {
        assert!(stored.contains(kept), "`{kept}` was lost with the secret beside it");
    }
}

#[test]
fn text_none_keeps_no_text() {
    let claude = Claude::new("claude")
        .prompt("Fix the zebra.")
        .calls([
            read("cart.py").gives("1\tzebra = 1"),
            write("new.py", "zebra = 2\n"),
            replace("cart.py", "zebra = 1", "zebra = 3").fails("String to replace not found in file: zebra = 1"),
            bash("git commit -m 'Feed the zebra'").gives("[main 1a2b3c4] Feed the zebra"),
            bash("cat > notes.txt <<EOF\nzebra\nEOF"),
        ])
        .delegate(|subagent| subagent.say("A zebra."))
        .say("The zebra is fixed.");
    let scratch = Scratch::new();
    scratch.add("logs", claude);
    scratch.add("logs", Codex::task("codex").prompt("Count the zebras.").exec("./count.sh", 1, "no zebra"));
    scratch.run(&["ingest", "logs", "--text", "none"]);

    let stored = on_disk(&scratch);
    assert_absent(&stored, "zebra");
    assert!(stored.contains("/home/dev/claude/cart.py"), "targets and paths stay");
}

#[test]
fn text_none_gives_the_same_headline_metrics() {
    let [full, none] = ["full", "none"].map(|text| {
        let scratch = Scratch::new();
        tracewheel_samples::write_examples(&scratch.path("logs")).unwrap();
        scratch.add_team("logs");
        scratch.run(&["ingest", "logs", "--text", text]);
        scratch
    });
    for metric in HEADLINE_METRICS {
        let expected = full.metric(metric, "session,task_type", &[]);
        assert!(!expected.is_empty(), "the logs do not exercise {metric}");
        assert_eq!(none.metric(metric, "session,task_type", &[]), expected, "{metric}");
    }
}
