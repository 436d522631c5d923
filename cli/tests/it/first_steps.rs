//! What `tracewheel` alone says, and how a first ingest ends.

use chrono::{Days, Utc};

use crate::harness::calls::{bad_edit, edit, passing_tests};
use crate::harness::{Claude, Scratch};

/// Each response of `atlas` has 1,000 tokens in and 100 out, and so costs $1.10.
const PRICES: &str = "[prices.atlas]\ninput = 1000\noutput = 1000\n";

fn days_ago(days: u64) -> String {
    (Utc::now() - Days::new(days)).to_rfc3339()
}

/// The first word of each command that a text offers.
fn offered(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("  tracewheel ")?.split(' ').next()).collect()
}

/// The text without its line breaks.
fn flowing(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn with_no_command_the_next_step_follows_the_store_and_nothing_is_written() {
    let scratch = Scratch::new();
    let told = || {
        let before = scratch.files("");
        let text = scratch.printed("table", &[]);
        assert!(scratch.files("") == before, "it wrote something");
        text
    };
    let text = told();
    assert!(text.contains("There is no store") && offered(&text) == ["demo", "ingest"], "{text}");
    assert!(!scratch.path("store").exists());

    // Its work ends some seconds after it begins, which is a little under eleven days ago.
    scratch.add("home/.claude/projects", Claude::new("old").at(&days_ago(11)).prompt("Fix it.").calls([edit("a.py")]));
    scratch.run(&["store", "apply"]);
    let text = told();
    assert!(
        text.contains("is empty") && text.contains("Claude Code") && offered(&text) == ["ingest", "demo"],
        "{text}"
    );
    assert!(text.contains(&format!("tracewheel ingest --store {}", scratch.path("store").display())), "{text}");

    scratch.run(&["ingest"]);
    let text = told();
    assert!(text.contains("10 days old") || text.contains("11 days old"), "{text}");
    assert_eq!(offered(&text), ["ingest", "report", "setup"]);

    scratch.add("home/.claude/projects", Claude::new("new").at(&days_ago(1)).prompt("Fix it.").calls([edit("a.py")]));
    scratch.run(&["ingest"]);
    assert_eq!(offered(&told()), ["report", "serve", "setup"]);
}

/// Ten turns of two responses, with a call in each. Four turns end in no check, and one of those has an edit that failed.
fn ten_turns(scratch: &Scratch) {
    for number in 0..10 {
        let calls = match number {
            0 => [bad_edit("a.py"), edit("b.py")],
            1..4 => [edit("a.py"), edit("b.py")],
            _ => [edit("a.py"), passing_tests()],
        };
        scratch.add("logs", Claude::task(&format!("task{number}")).calls(calls));
    }
}

#[test]
fn only_the_first_ingest_ends_with_what_the_logs_show() {
    let scratch = Scratch::new();
    ten_turns(&scratch);
    scratch.write("store/tracewheel.toml", PRICES);
    let text = scratch.printed("table", &["ingest", "logs"]);
    let total = scratch.run(&["spend"])["summary"]["total_usd"].as_f64().unwrap();
    assert!((total - 22.0).abs() < 1e-9, "{total}");
    for part in ["$22 at list prices", "100% of that went to atlas.", "In 4 (40%) of the 10 uninterrupted turns"] {
        assert!(flowing(&text).contains(part), "{part}\n{text}");
    }
    assert_eq!(offered(&text), ["report"]);

    scratch.add("logs", Claude::task("later").calls([edit("a.py")]));
    let text = scratch.printed("table", &["ingest", "logs"]);
    assert!(!text.contains("list prices") && offered(&text).is_empty(), "{text}");
}

#[test]
fn an_unknown_cost_is_not_guessed_and_csv_stays_rows() {
    let [table, csv] = ["table", "csv"].map(|format| {
        let scratch = Scratch::new();
        ten_turns(&scratch);
        scratch.printed(format, &["ingest", "logs"])
    });
    assert!(table.contains("The cost is unknown") && !table.contains('$'), "{table}");
    assert!(flowing(&table).contains("1 (5%) of the 20 tool calls"), "{table}");
    assert_eq!(csv.lines().count(), 1, "{csv}");
}
