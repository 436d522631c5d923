//! `ingest --to`: the server ends with the tables of a local ingest, whatever fails on the way.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::calls::{bash, edit, tool};
use crate::harness::relay::{Fate, Relay};
use crate::harness::{Claude, Scratch, fields, rows};
use crate::privacy::{assert_absent, on_disk};
use crate::same_tables::assert_same_tables;
use crate::serve::Server;

const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub(crate) fn push(laptop: &Scratch, address: &str, options: &[&str]) -> Value {
    laptop.run(&[&["ingest", "logs", "--to", address], options].concat())
}

fn counts(answer: &Value) -> Value {
    fields(&answer["summary"], "files_read files_unchanged batches_sent")
}

#[test]
fn a_push_that_fails_in_every_way_and_resumes_gives_the_tables_of_a_local_ingest() {
    let (laptop, home) = (Scratch::new(), Scratch::new());
    tracewheel_samples::write_examples(&laptop.path("logs")).unwrap();
    laptop.add_team("logs");

    let server = Server::start(&home);
    let (address, mut server, mut batches) = (server.address.clone(), Some(server), 0);
    let relay = Relay::start(&address, move |request| {
        batches += usize::from(request.batch.is_some());
        match batches {
            1 => Fate::Answer(503, json!({"error": "busy"})),
            2 => Fate::LoseReply,
            0 | 3 => Fate::Pass,
            _ => {
                // This kills it.
                drop(server.take());
                Fate::Answer(502, Value::Null)
            }
        }
    });
    let (_, message) = laptop.refusal(&["ingest", "logs", "--to", &relay.address, "--batch-kib", "192"]);
    assert!(message.contains("502"), "{message}");
    let sent = relay.batches();
    assert!(sent[0] == sent[1] && sent[1] == sent[2] && sent[2] != sent[3], "the first batch must come three times");

    let server = Server::start(&home);
    let resumed = push(&laptop, &server.address, &["--strict", "--batch-kib", "1024"]);
    let [read, unchanged] = ["files_read", "files_unchanged"].map(|name| resumed["summary"][name].as_u64().unwrap());
    assert!(read > 0 && unchanged > 0, "{resumed}");
    assert_eq!(counts(&push(&laptop, &server.address, &[])), json!([0, read + unchanged, 0]));
    assert_same_tables(&home);
    assert!(!laptop.path("store").exists() && laptop.files("home").is_empty(), "the laptop must keep nothing");
}

#[test]
fn two_laptops_with_one_path_are_kept_apart_and_skips_stay_known() {
    let (laptop, home) = (Scratch::new(), Scratch::new());
    let server = Server::start(&home);
    let file = laptop.path("logs/session.jsonl");
    // The two files have the same path, size and time.
    let written = std::time::SystemTime::now();
    for name in ["one", "two"] {
        fs::write(&file, Claude::task(name).calls([edit("a.py")]).log.text() + "broken\n").unwrap();
        fs::File::options().write(true).open(&file).unwrap().set_modified(written).unwrap();
        fs::create_dir(laptop.path(name)).unwrap();
        let mut command = laptop.command("json", &["ingest", "logs", "--to", &server.address]);
        assert!(command.env("HOME", laptop.path(name)).output().unwrap().status.success());
    }
    assert_eq!(home.sql("select project from sessions order by 1"), json!([["one"], ["two"]]));

    let first = push(&laptop, &server.address, &["--machine", "third"]);
    let again = push(&laptop, &server.address, &["--machine", "third"]);
    assert_eq!((counts(&first), counts(&again)), (json!([1, 0, 1]), json!([0, 1, 0])));
    assert_eq!((rows(&again).len(), rows(&again)), (1, rows(&first)));
    let (_, message) = laptop.refusal(&["ingest", "logs", "--to", &server.address, "--machine", "third", "--strict"]);
    assert!(message.contains("--strict"), "{message}");
    let query = "select count(*), sum(records), (select count(*) from tool_calls) as calls from sources";
    assert_eq!(home.sql(query), json!([[3, 12, 2]]));
}

#[test]
fn the_laptop_masks_and_labels_and_reads_by_the_servers_rules() {
    let token = format!("ghp_{}", "aB3x9".repeat(8));
    let (laptop, home) = (Scratch::new(), Scratch::new());
    let calls = [bash(&format!("./deploy.sh --token {token}")).exits(1, &token), tool("lookup", json!({}))];
    let session = Claude::new("shop").on_rows("gitBranch", format!("try/{token}"));
    laptop.add("logs", session.prompt(&format!("Feed the zebra with {token} please.")).calls(calls));
    home.write("store/tracewheel.toml", "[rules.tools]\nlookup = \"search\"");
    let server = Server::start(&home);
    let relay = Relay::start(&server.address, |_| Fate::Pass);

    push(&laptop, &relay.address, &["--text", "none", "--user", "ana", "--tag", "office=lima"]);
    let bare = relay.batches().concat();
    assert_absent(&bare, "zebra");
    assert_absent(&bare, "aB3x9");
    let query = "select user_id, tags, kind from sessions join tool_calls using (session_id) where tool = 'lookup'";
    assert_eq!(home.sql(query), json!([["ana", ["office=lima"], "search"]]));

    push(&laptop, &relay.address, &["--text", "full"]);
    let full = relay.batches().concat();
    assert!(full.contains("Feed the zebra with [masked] please."), "{full}");
    assert_absent(&full, "aB3x9");
}

#[test]
fn a_server_that_keeps_no_text_is_sent_none() {
    let (laptop, home) = (Scratch::new(), Scratch::new());
    laptop.add("logs", Claude::new("shop").prompt("Feed the zebra.").calls([edit("cart.py")]));
    let server = Server::with(&home, &["--text", "none"]);
    let relay = Relay::start(&server.address, |_| Fate::Pass);
    push(&laptop, &relay.address, &[]);
    assert_absent(&relay.batches().concat(), "zebra");
    assert!(on_disk(&home).contains("cart.py"));
}

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn watching_sends_only_growth_unless_the_server_has_lost_the_rest() {
    let (laptop, home) = (Scratch::new(), Scratch::new());
    let mut session = Claude::task("shop").calls([edit("first.py")]);
    laptop.add("logs", session.clone());
    let server = Server::start(&home);
    let mut questions = 0;
    let relay = Relay::start(&server.address, move |request| {
        let is_question = request.head.contains("/unchanged");
        questions += usize::from(is_question);
        if is_question && questions == 4 { Fate::Answer(200, json!({"files": []})) } else { Fate::Pass }
    });
    let mut command = laptop.command("json", &["ingest", "logs", "--watch", "--to", &relay.address]);
    let mut watcher = Watcher(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut notes = BufReader::new(watcher.0.stderr.take().unwrap()).lines();
    assert!(notes.any(|note| note.unwrap().starts_with("Watching")));
    assert_eq!(relay.batches().len(), 1);

    let mut grow = |file: &str| {
        session = session.clone().calls([edit(file)]);
        // In one step, so that no pass meets half of it.
        laptop.write("grown", session.log.text());
        fs::rename(laptop.path("grown"), laptop.path("logs").join(&session.log.path)).unwrap();
        let batch = std::iter::repeat_with(|| relay.seen.recv_timeout(PATIENCE).unwrap()).find_map(|seen| seen.batch);
        assert!(batch.as_ref().unwrap().contains(file));
        batch.unwrap()
    };
    grow("second.py");
    let growth = grow("third.py");
    assert!(!growth.contains("first.py") && !growth.contains("second.py"), "{growth}");
    let query = "select count(*), count(distinct target), min(status) from tool_calls";
    assert_eq!(home.sql(query), json!([[3, 3, "ok"]]));
    assert!(grow("fourth.py").contains("first.py"));
    assert_eq!(home.sql(query), json!([[4, 4, "ok"]]));
}
