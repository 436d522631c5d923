//! `--text none` lasts, for a store and for a laptop that pushes.

use serde_json::json;

use crate::harness::calls::{bash, tool};
use crate::harness::{Claude, Scratch};
use crate::privacy::{assert_absent, on_disk};
use crate::push::push;
use crate::serve::Server;

fn about(animal: &str) -> Claude {
    Claude::new(&format!("project-{}", animal.len())).prompt(&format!("Feed the {animal}.")).calls([
        tool("WebFetch", json!({"url": format!("https://zoo.example/pens/{animal}?food={animal}")})),
        tool("WebSearch", json!({"query": format!("what does a {animal} eat")})),
        bash(&format!("curl https://zoo.example/{animal}")),
    ])
}

fn told(scratch: &Scratch, arguments: &[&str]) -> String {
    let output = scratch.command("table", arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

#[test]
fn a_store_takes_no_text_until_its_owner_says_full() {
    let scratch = Scratch::new();
    scratch.add("logs", about("zebra"));
    scratch.run(&["ingest", "logs", "--text", "none"]);
    scratch.add("logs", about("zebra").say("The zebra is fed."));
    scratch.add("logs", about("giraffe"));
    scratch.write("full.toml", "text = 'full'");
    scratch.run(&["ingest", "logs", "--config", "full.toml"]);
    scratch.ingest();
    let stored = on_disk(&scratch);
    ["zebra", "giraffe"].into_iter().for_each(|animal| assert_absent(&stored, animal));
    let targets = scratch.sql("select distinct target from tool_calls where kind = 'web' order by 1");
    assert_eq!(targets, json!([["WebSearch"], ["https://zoo.example"]]));
    assert_eq!(scratch.run(&["store", "status"])["summary"]["text"], "none");

    scratch.run(&["ingest", "logs", "--text", "full"]);
    assert_eq!(scratch.sql("select count(*) from messages where role = 'user'"), json!([[2]]));
    assert_eq!(scratch.run(&["store", "status"])["summary"]["text"], "full");
}

#[test]
fn stored_text_stays_until_the_command_that_is_named_drops_it() {
    let scratch = Scratch::with([about("zebra")]);
    let messages = scratch.sql("select * from messages order by seq");
    scratch.write("store/tracewheel.toml", "text = 'none'");
    scratch.add("logs", about("zebra").say("The lion is next."));
    assert!(told(&scratch, &["ingest", "logs"]).contains("store prune --all"));
    assert_eq!(scratch.sql("select * from messages order by seq"), messages);

    scratch.run(&["store", "prune", "--all"]);
    let stored = on_disk(&scratch);
    ["zebra", "lion"].into_iter().for_each(|animal| assert_absent(&stored, animal));
    assert_eq!(scratch.sql("select count(*) from tool_calls"), json!([[3]]));
}

#[test]
fn a_url_in_place_of_a_path_keeps_only_its_host() {
    let calls = [bash("cat https://zoo.example/zebra"), bash("gh api repos/zoo/zebra --paginate")];
    let scratch = Scratch::new();
    scratch.add("logs", Claude::task("shop").calls(calls));
    scratch.run(&["ingest", "logs", "--text", "none"]);
    assert_absent(&on_disk(&scratch), "zebra");
    let targets = scratch.sql("select target from tool_calls order by seq");
    assert_eq!(targets, json!([["https://zoo.example"], ["gh api"]]));
}

/// Pruning leaves what format 1 stored under `--text none`, and other rules derive it again as an upgrade does.
#[test]
fn a_store_without_text_loses_its_urls_and_queries_when_it_is_derived_again() {
    let scratch = Scratch::with([about("zebra")]);
    scratch.run(&["store", "prune", "--before", "2099-01-01"]);
    scratch.write("store/tracewheel.toml", "text = 'none'");
    scratch.run(&["store", "apply"]);
    assert!(on_disk(&scratch).contains("what does a zebra eat"));

    scratch.write("store/tracewheel.toml", "[rules.models]\nabsent = 'other'\n");
    scratch.run(&["store", "compact", "--now"]);
    assert_absent(&on_disk(&scratch), "zebra");
}

#[tokio::test]
async fn a_running_server_follows_the_stores_choice() {
    let (home, laptop) = (Scratch::new(), Scratch::new());
    let server = Server::start(&home);
    home.add("logs", about("ox"));
    home.run(&["ingest", "logs", "--text", "none"]);

    laptop.add("logs", about("zebra"));
    push(&laptop, &server.address, &["--text", "full"]);
    let text = |key: &str, value: &str| json!({"key": key, "value": {"stringValue": value}});
    let span = json!({
        "traceId": format!("{:032x}", 1), "spanId": format!("{:016x}", 1), "name": "execute_tool",
        "startTimeUnixNano": "1772443800000000000", "endTimeUnixNano": "1772443801000000000",
        "attributes": [
            text("gen_ai.operation.name", "execute_tool"),
            text("gen_ai.tool.name", "feed"),
            text("gen_ai.tool.call.result", "The giraffe is fed."),
        ],
    });
    let body = json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]});
    let answer = server.client.post(format!("{}/v1/traces", server.address)).json(&body).send().await.unwrap();
    assert_eq!(answer.status(), 200);

    assert_eq!(home.sql("select count(*) from tool_calls"), json!([[7]]));
    let stored = on_disk(&home);
    ["zebra", "giraffe"].into_iter().for_each(|animal| assert_absent(&stored, animal));
}

#[test]
fn a_laptop_remembers_its_own_choice_and_leaves_the_servers_alone() {
    let (home, laptop) = (Scratch::new(), Scratch::new());
    let server = Server::start(&home);
    laptop.add("logs", about("zebra"));
    push(&laptop, &server.address, &["--text", "none"]);
    laptop.add("logs", about("giraffe"));
    assert_eq!(push(&laptop, &server.address, &[])["summary"]["text"], "none");
    let stored = on_disk(&home);
    ["zebra", "giraffe"].into_iter().for_each(|animal| assert_absent(&stored, animal));
    assert_eq!(home.run(&["store", "status"])["summary"]["text"], "full");

    push(&laptop, &server.address, &["--text", "full"]);
    assert_eq!(home.sql("select count(*) from messages where role = 'user'"), json!([[2]]));
}
