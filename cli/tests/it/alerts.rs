//! From a regression to its notice, its acknowledgement and its end; and the report and the digest that tell it.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::calls::{bad_edit, edit};
use crate::harness::stand_in::stand_in;
use crate::harness::{Claude, Scratch, fields, rows};
use crate::scrapes::scrape_until;
use crate::serve::Server;

pub(crate) const BAD_WEEK: &str = "2026-W13";
const MODEL: &str = "atlas<b>";

/// Twenty sessions in the week of a day in March 2026, each with eight edits of which so many fail.
fn add_week(scratch: &Scratch, day: u32, failures: usize) {
    for number in 0..20 {
        let calls = (0..8).map(|step| if step < failures { bad_edit } else { edit }(&format!("file{step}.py")));
        let session = Claude::new(&format!("day{day}-{number}")).place("ana", "shop").model(MODEL);
        let session = session.at(&format!("2026-03-{day:02}T{number:02}:00:00Z")).prompt("Fix the cart total");
        scratch.add("logs", session.calls(calls));
    }
}

/// Three weeks in which one edit in eight fails, and then one in which four do.
pub(crate) fn add_regression(scratch: &Scratch) {
    [(3, 1), (10, 1), (17, 1), (24, 4)].into_iter().for_each(|(day, failures)| add_week(scratch, day, failures));
    scratch.ingest_cleanly();
}

fn body(request: String) -> Value {
    serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[tokio::test]
async fn a_finding_is_posted_once_across_restarts_and_so_is_its_recovery() {
    let scratch = Scratch::new();
    add_regression(&scratch);
    let (address, requests) = stand_in([500, 200, 200, 200].map(|status| (status, json!({}))).to_vec());
    scratch.write("store/tracewheel.toml", format!("[[alerts.webhooks]]\nurl = '{address}/secret'\n"));

    let server = Server::start(&scratch);
    let next = || body(requests.recv_timeout(Duration::from_secs(300)).unwrap());
    let (refused, retried) = (next(), next());
    assert_eq!(refused, retried);
    assert_eq!(fields(&retried, "number event"), json!([1, "finding"]));
    assert_eq!(fields(&retried["findings"][0], "model week"), json!([MODEL, BAD_WEEK]));
    let scrape = scrape_until(server.client.get(format!("{}/metrics", server.address)), "tracewheel_regressed").await;
    for sample in [
        r#"value{metric="tool_failure_rate",model="atlas<b>"} 0.5"#,
        r#"regressed{metric="tool_failure_rate",model="atlas<b>"} 1"#,
    ] {
        assert!(scrape.contains(&format!("\ntracewheel_{sample}\n")), "{scrape}");
    }
    drop(server);

    assert_eq!(scratch.run(&["alerts", "check"])["summary"]["undelivered"], 0);
    assert!(requests.try_recv().is_err(), "the finding was posted again");
    add_week(&scratch, 31, 1);
    scratch.ingest();
    assert_eq!(scratch.run(&["alerts", "check"])["rows"], json!([]));
    assert_eq!(fields(&next(), "number event"), json!([2, "recovery"]));
    assert!(
        !scratch.files("store/manifests").iter().any(|(_, bytes)| String::from_utf8_lossy(bytes).contains("secret"))
    );
}

#[test]
fn an_acknowledgement_passes_the_check_and_a_fixed_limit_fails_it() {
    let scratch = Scratch::new();
    add_regression(&scratch);
    let check = || scratch.command("json", &["regressions", "--check"]).output().unwrap();
    let found: Value = serde_json::from_slice(&check().stdout).unwrap();
    let incident = rows(&found)[0]["incident"].as_str().unwrap();
    scratch.run(&["alerts", "ack", incident, "--note", "The new editor", "--accept"]);
    assert_eq!(check().status.code(), Some(0));

    let (address, requests) = stand_in(vec![(200, json!({}))]);
    let limit = "[[alerts.limits]]\nmetric = 'tool_failure_rate'\nabove = 0.4";
    scratch
        .write("store/tracewheel.toml", format!("{limit}\n[[alerts.webhooks]]\nurl = '{address}'\nformat = 'slack'"));
    assert_eq!(check().status.code(), Some(3));
    scratch.run(&["alerts", "check"]);
    let text = body(requests.try_recv().unwrap())["text"].as_str().unwrap().to_owned();
    assert!(text.contains("of atlas&lt;b&gt; is 50.0%, above the limit of 40.0%."), "{text}");
}

#[test]
fn a_notice_that_feishu_refuses_holds_up_no_other_and_is_tried_again() {
    let scratch = Scratch::new();
    add_regression(&scratch);
    let (address, requests) = stand_in([9499, 0, 0].map(|code| (200, json!({"code": code}))).to_vec());
    let limit = "[[alerts.limits]]\nmetric = 'tool_failure_rate'\nabove = 0.4";
    let webhook = format!("[[alerts.webhooks]]\nurl = '{address}'\nformat = 'feishu'\nsecret_env = 'BOT'");
    scratch.write("store/tracewheel.toml", format!("{limit}\n{webhook}"));
    let check = || -> Value {
        let output = scratch.command("json", &["alerts", "check"]).env("BOT", "quiet-otter").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    };

    let first = check();
    assert!(first["summary"]["undelivered"] == 1 && first["warnings"].to_string().contains("9499"), "{first}");
    assert_eq!(check()["summary"]["undelivered"], 0);
    let posts: Vec<Value> = requests.try_iter().map(body).collect();
    assert!(posts[0]["content"] == posts[2]["content"] && posts[0]["content"] != posts[1]["content"], "{posts:?}");
    assert!(posts.iter().all(|post| post["sign"].is_string() && post["timestamp"].is_string()), "{posts:?}");
}

#[test]
fn a_teams_channel_gets_its_own_findings_and_one_digest_a_week() {
    let scratch = Scratch::new();
    let other = Claude::new("web").place("ben", "web").model(MODEL).at("2026-03-24T09:00:00Z");
    scratch.add("logs", other.prompt("Fix the footer").calls([edit("footer.py")]));
    add_regression(&scratch);
    let [(shop, to_shop), (web, to_web)] = [3, 1].map(|posts| stand_in(vec![(200, json!({})); posts]));
    let webhook = |address: &str, more: &str| format!("[[alerts.webhooks]]\nurl = '{address}'\n{more}\n");
    let webhooks = [
        webhook(&web, "where = ['project=shpo']"),
        webhook(&web, "where = ['project=web']"),
        webhook(&shop, "where = ['Project=Shop']\ndigest = true"),
    ];
    scratch.write("store/tracewheel.toml", webhooks.concat());

    let checked = scratch.run(&["alerts", "check"]);
    assert!(checked["warnings"].to_string().contains("no project is named `shpo`"), "{checked}");
    assert_eq!(scratch.run(&["alerts", "check", "--where", "project=shop"])["summary"]["undelivered"], 0);
    let posts: Vec<Value> = to_shop.try_iter().map(body).collect();
    let told: Value = posts.iter().map(|post| fields(post, "event where")).collect();
    assert_eq!(told, json!([["finding", ["project=shop"]], ["digest", ["project=shop"]]]));
    assert!(posts[1]["report"]["title"].as_str().unwrap().contains(BAD_WEEK), "{posts:?}");

    let sent = scratch.run(&["alerts", "digest"]);
    assert_eq!(fields(&rows(&sent)[0], "week is_delivered"), json!([BAD_WEEK, true]));
    assert_eq!(body(to_shop.try_recv().unwrap())["text"], posts[1]["text"]);
    assert!(scratch.refusal(&["alerts", "digest", "--where", "project=web"]).1.contains("digest = true"));
    assert!(to_web.try_recv().is_err(), "a team was told of another's work");
}

#[test]
fn the_id_of_a_filtered_scan_is_enough_to_acknowledge_it_and_to_undo_that() {
    let scratch = Scratch::new();
    add_regression(&scratch);
    let scan = || scratch.run(&["regressions", "--week", BAD_WEEK, "--where", "project=shop"]);
    let found = scan();
    let id = rows(&found)[0]["id"].as_str().unwrap();
    let listed = scratch.run(&["alerts", "ack", id, "--note", "The new editor"]);
    assert_eq!(fields(&rows(&listed)[0], "id state where"), json!([id, "acknowledged", ["project=shop"]]));
    assert_eq!(rows(&listed)[0]["incident"], rows(&found)[0]["incident"]);
    let noted = scan();
    assert_eq!(rows(&noted)[0]["note"], "The new editor");
    // The incident has other findings, which have no note.
    let told = &noted["summary"]["lines"];
    assert_eq!(told[0]["text"], "1 thing got worse.");
    assert!(told[1]["text"].as_str().unwrap().ends_with(" Part of it is acknowledged."), "{told}");

    assert_eq!(scratch.run(&["alerts", "undo", id])["rows"], json!([]));
    assert!(scratch.refusal(&["alerts", "undo", id]).1.contains(id));
}

#[test]
fn the_report_tells_the_finding_and_keeps_names_as_text() {
    let scratch = Scratch::new();
    add_regression(&scratch);
    let report = scratch.run(&["report", "--week", BAD_WEEK]);
    assert_eq!(fields(&rows(&report)[0], "metric value before"), json!(["tool_failure_rate", 0.5, 0.125]));
    let trend = rows(&report)[0]["trend"].as_array().unwrap()[7..].iter().map(|point| point["value"].clone());
    assert_eq!(trend.collect::<Value>(), json!([null, 0.125, 0.125, 0.125, 0.5]));
    assert_eq!(report["summary"]["findings"][0]["verdict"], "regressed");

    let page = scratch.printed("html", &["report", "--full", "--week", BAD_WEEK]);
    assert!(page.contains("<h2>Incident ") && page.contains("<polyline") && page.contains("atlas&lt;b&gt;"));
    assert!(!["<b>", "<script", "src=", "href="].iter().any(|markup| page.contains(markup)));
}
