//! `outcomes import`: what is read, what is matched, and what a second import does.

use serde_json::{Value, json};

use crate::harness::calls::bash;
use crate::harness::{Claude, Scratch, fields, rows};

const VERDICTS: &str = "select project, source, passed, score, reworked, intervention_minutes, \
                        to_char(recorded_at, '%Y-%m-%d') as recorded_on \
                        from outcomes join sessions on sessions.session_id = outcomes.session_id order by 2, 1";

fn on_branch(name: &str, branch: &str) -> Claude {
    Claude::new(name).on_rows("gitBranch", branch).prompt("Fix the cart total.").say("Done.")
}

fn two_sessions() -> Scratch {
    Scratch::with([on_branch("cart", "fix/cart"), on_branch("login", "fix/login")])
}

fn import(scratch: &Scratch, sheet: impl AsRef<[u8]>, options: &[&str]) -> Value {
    scratch.write("sheet", sheet);
    scratch.run(&[&["outcomes", "import", "sheet"], options].concat())
}

fn unused(answer: &Value) -> Value {
    rows(answer).iter().map(|row| fields(row, "row reason")).collect()
}

fn changes(answer: &Value) -> Value {
    fields(&answer["summary"], "added replaced unchanged outdated")
}

#[test]
fn a_sheet_says_the_same_however_it_was_saved() {
    let plain = "branch,passed,score,reworked,intervention_minutes,recorded_at\n\
                 fix/cart,true,0.75,false,12.5,2026-11-03\nfix/login,false,0.25,true,1200,2026-11-23\n";
    let german = "sep=;\r\nReviews, November\r\n\r\n\
                  Review Date;Branch Name ;RESULT;Grade;Rework?;Time spent (min);Note\r\n\
                  03.11.2026;origin/fix/cart;PASS;0,75;no;12,5;\"fine;\r\nthanks\"\r\n;;;;;;\r\n\
                  23.11.2026; fix/login ;Fail;25%;2;1.200;\r\n";
    let tabs = "\u{feff}Branch\tApproved\tScore\tReworked\tMinutes\tDate\r\
                fix/cart\tyes\t0.75\t0\t12.5\t11/3/2026\rfix/login\tNo\t0.25\t1\t20 h\t11/23/2026";
    let lines = [
        json!({"branch": "fix/cart", "merged": 1, "reward": 0.75, "rework": false, "minutes": 12.5, "date": 46329}),
        json!({"Branch": "fix/login", "merged": 0, "reward": "0.25", "rework": "Y", "hours": 20, "date": "23 Nov 2026"}),
    ];
    let sheets: [(&str, Vec<u8>); 7] = [
        ("a", plain.into()),
        ("b", format!("\u{feff}{plain}").into()),
        ("c", german.into()),
        ("d", tabs.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("e", format!("{}\n\n{}\n", lines[0], lines[1]).into()),
        ("f", serde_json::to_vec_pretty(&lines).unwrap()),
        ("g", include_bytes!("reviews.xlsx").into()),
    ];

    let scratch = two_sessions();
    let mut expected = Vec::new();
    for (source, sheet) in sheets {
        assert_eq!(unused(&import(&scratch, sheet, &["--source", source])), json!([]), "{source}");
        expected.push(json!(["cart", source, true, 0.75, false, 12.5, "2026-11-03"]));
        expected.push(json!(["login", source, false, 0.25, true, 1200.0, "2026-11-23"]));
    }
    assert_eq!(scratch.sql(VERDICTS), json!(expected));
}

#[test]
fn each_row_is_matched_or_listed_with_its_number() {
    let commit = bash("git commit -m Fix").gives("[fix/a 1a2b3c4] Fix\n 1 file changed");
    let committer = Claude::task("by-commit").delegate(|agent| agent.calls([commit]));
    let by_id = on_branch("by-id", "fix/id");
    let id = by_id.log.id.to_uppercase();
    let scratch = Scratch::with([committer, by_id, on_branch("one", "fix/both"), on_branch("two", "fix/both")]);
    let sheet = format!(
        "Reviews\n\nsession,commit,branch,repo,passed\n\
         {id},,,,no\n\
         ,1a2b3c4d5e6f7a8b9c0d1a2b3c4d5e6f7a8b9c0d,,,yes\n\
         ,,fix/both,,yes\n\
         ,9999999,fix/both,acme/two,no\n\
         \n\
         nobody,,fix/id,,yes\n\
         ,,main,,yes\n\
         ,,fix/id,elsewhere,yes\n\
         {id},,,,perhaps\n\
         {id},,,,pending\n\
         {id},,,,0,5\n\
         {},,,,yes\n",
        &id[..8]
    );

    scratch.write("sheet", &sheet);
    assert!(scratch.refusal(&["outcomes", "import", "sheet", "--strict"]).1.contains("stored nothing"));
    assert_eq!(scratch.sql(VERDICTS), json!([]));

    let listed = json!([
        [4, "superseded"],
        [6, "ambiguous"],
        [9, "unmatched"],
        [10, "ambiguous"],
        [11, "unmatched"],
        [12, "invalid"],
        [13, "no_verdict"],
        [14, "invalid"]
    ]);
    assert_eq!(unused(&import(&scratch, sheet, &[])), listed);
    let verdicts = "select project, passed from outcomes join sessions on sessions.session_id = outcomes.session_id";
    assert_eq!(
        scratch.sql(&format!("{verdicts} order by 1")),
        json!([["by-commit", true], ["by-id", true], ["two", false]])
    );
}

#[test]
fn a_case_needs_its_run_where_two_runs_have_it() {
    let scratch = Scratch::new();
    let trial = |run: &str| {
        let event = json!({"session_id": run, "timestamp": "2026-11-02T12:00:00Z", "run_id": run, "case_id": "cart-1",
                           "kind": "model_call", "id": run, "input_tokens": 10, "output_tokens": 5});
        format!("{event}\n")
    };
    scratch.write("logs/events.jsonl", trial("old") + &trial("new"));
    scratch.ingest_cleanly();
    let answer = import(&scratch, "Instance ID,Run,Resolved\ncart-1,,0\ncart-1,new,1\n", &[]);
    assert_eq!(unused(&answer), json!([[2, "ambiguous"]]));
    let verdicts = "select run_id, passed from outcomes join sessions on sessions.session_id = outcomes.session_id";
    assert_eq!(scratch.sql(verdicts), json!([["new", true]]));
}

#[test]
fn a_date_with_two_readings_is_named_until_an_order_is_given() {
    let scratch = two_sessions();
    let sheet = "branch,passed,date\nfix/cart,yes,03/11/2026\nfix/login,no,2026-11-04\n";
    let answer = import(&scratch, sheet, &[]);
    assert_eq!(unused(&answer), json!([[2, "ambiguous"]]));
    assert!(rows(&answer)[0]["detail"].as_str().unwrap().contains("`03/11/2026`"));
    import(&scratch, sheet, &["--dates", "day-first"]);
    assert_eq!(scratch.sql(VERDICTS)[0][6], "2026-11-03");
}

#[test]
fn the_later_verdict_stands_and_outlives_an_ingest() {
    let scratch = two_sessions();
    let first = "branch,passed,date\nfix/cart,no,2026-11-03\nfix/login,no,\n";
    assert_eq!(changes(&import(&scratch, first, &[])), json!([2, 0, 0, 0]));
    let before = scratch.files("store");
    assert_eq!(changes(&import(&scratch, first, &[])), json!([0, 0, 2, 0]));
    assert!(scratch.files("store") == before, "a second import wrote to the store");

    assert_eq!(changes(&import(&scratch, "branch,passed,date\nfix/cart,yes,2026-11-05\n", &[])), json!([0, 1, 0, 0]));
    assert_eq!(changes(&import(&scratch, first, &[])), json!([0, 0, 1, 1]));

    scratch.add("logs", on_branch("cart", "fix/cart").prompt("Now add a test.").say("Added."));
    assert_eq!(scratch.ingest_cleanly()["summary"]["files_read"], 1);
    assert_eq!(
        scratch.sql(VERDICTS),
        json!([
            ["cart", "review", true, null, null, null, "2026-11-05"],
            ["login", "review", false, null, null, null, null]
        ])
    );
}

#[test]
fn a_sheet_that_cannot_be_used_is_refused_with_the_cause() {
    let scratch = two_sessions();
    for (sheet, source, cause) in [
        ("", "review", "empty"),
        ("name,passed\ncart,yes\n", "review", "no header"),
        ("branch,passed,Passed\nfix/cart,yes,no\n", "review", "two columns"),
        ("branch,passed\nfix/other,yes\n", "review", "no row could be used"),
        ("PK\x03\x04 cut off", "review", "workbook"),
        ("branch,passed\nfix/cart,yes\n", "Log", "kept for"),
    ] {
        scratch.write("sheet", sheet);
        let (_, message) = scratch.refusal(&["outcomes", "import", "sheet", "--source", source]);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_sheet_in_another_encoding_is_refused_with_its_row() {
    let scratch = two_sessions();
    let sheet = b"branch,passed,note\r\nfix/cart,yes,\"two\r\nlines\"\r\nfix/login,no,gepr\xfcft\r\n";
    for (bytes, cause) in [
        (sheet.to_vec(), "row 3 is not UTF-8"),
        ([&b"\xef\xbb\xbf"[..], &sheet[..]].concat(), "row 3 is not UTF-8"),
        (b"{\"branch\":\"fix/cart\",\"passed\":true}\n{\"branch\":\"caf\xe9\"}".to_vec(), "line 2 is not UTF-8"),
        ("branch,passed\nfix/cart,yes".encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16 without"),
    ] {
        scratch.write("sheet", bytes);
        let (_, message) = scratch.refusal(&["outcomes", "import", "sheet"]);
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(scratch.sql("select count(*) from outcomes"), json!([[0]]));
}

#[test]
fn each_review_of_a_generated_team_finds_its_session() {
    let scratch = Scratch::new();
    let team = tracewheel_samples::Team::new("2026-11-02".parse().unwrap());
    let written =
        tracewheel_samples::Team { weeks: 2, sessions_per_week: 2, ..team }.write(&scratch.path("logs")).unwrap();
    scratch.ingest_cleanly();
    assert_eq!(unused(&import(&scratch, written.reviews(), &[])), json!([]));
    let passed = written.sessions.iter().filter(|session| session.passed).count();
    assert_eq!(
        scratch.sql("select count(*), count(case when passed then 1 end) from outcomes"),
        json!([[written.sessions.len(), passed]])
    );
}
