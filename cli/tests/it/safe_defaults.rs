//! What a command must not do to a store, or say of one, when it is given no special option.

use reqwest::{Client, Version};
use serde_json::json;

use crate::harness::calls::{bad_edit, edit, failing_script};
use crate::harness::{Claude, Scratch, fields};
use crate::privacy::{assert_absent, on_disk};
use crate::push::push;
use crate::serve::{Server, send};

#[test]
fn a_missing_store_is_an_error_and_is_not_created() {
    let scratch = Scratch::new();
    scratch.write("other/notes.txt", "no store");
    let commands: [&[&str]; 7] = [
        &["regressions", "--check"],
        &["store", "verify"],
        &["store", "status"],
        &["store", "compact", "--now"],
        &["report"],
        &["metric", "retry_rate"],
        &["cases", "list"],
    ];
    for has_folder in [false, true] {
        for command in commands {
            let (status, message) = scratch.refusal(command);
            assert!(status == 1 && message.contains("there is no store at"), "{command:?}: {message}");
        }
        scratch.run(&["metric"]);
        assert_eq!(scratch.path("store").exists(), has_folder);
        scratch.write("store/notes.txt", "no store");
    }
    assert_eq!(scratch.files("store").len(), 1);
}

#[test]
fn a_check_of_no_work_does_not_pass() {
    let scratch = Scratch::with([Claude::task("shop").calls([edit("a.py")])]);
    scratch.run(&["regressions", "--check", "--week", "2026-W45"]);
    for command in [
        &["regressions", "--week", "2026-W46"][..],
        &["regressions", "--week", "2026-W30"],
        &["compare", "--by", "model"],
    ] {
        let (_, message) = scratch.refusal(&[command, &["--check"]].concat());
        assert!(message.contains("nothing was checked"), "{command:?}: {message}");
    }
}

#[test]
fn reading_with_another_settings_file_changes_nothing_until_it_is_applied() {
    let scratch = Scratch::with([Claude::task("shop").calls([failing_script(), edit("a.py")])]);
    scratch.write("key", "k".repeat(32));
    scratch.write(
        "mine.toml",
        "[rules.models]\natlas = 'zenith'\n[thresholds]\nrewrites = 9\n[pseudonyms]\nkey_file = 'key'",
    );
    let before = scratch.files("store");
    let question = "select model, user_id = 'dev' as is_named from sessions";
    let output = scratch.command("csv", &["sql", question, "--config", "mine.toml"]).output().unwrap();
    let [answer, warning] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(answer.contains("atlas,true"), "{answer}");
    assert!(
        warning.contains("[rules] and [thresholds] and [pseudonyms]") && warning.contains("store apply"),
        "{warning}"
    );
    assert!(scratch.files("store") == before, "the store was changed");

    let asked = scratch.command("csv", &["tokens", "owner", "--config", "mine.toml"]).output().unwrap();
    assert!(asked.status.success(), "{asked:?}");
    assert_eq!(scratch.sql(question), json!([["atlas", true]]));

    scratch.run(&["store", "apply", "--config", "mine.toml"]);
    assert_eq!(scratch.sql(question), json!([["zenith", false]]));
    assert_absent(&on_disk(&scratch), "/home/dev");
}

#[tokio::test]
async fn a_running_server_answers_by_the_rules_that_were_applied_since_it_began() {
    let (home, laptop) = (Scratch::new(), Scratch::new());
    let server = Server::start(&home);
    home.write("new.toml", "[rules.models]\natlas = 'zenith'");
    home.run(&["store", "apply", "--config", "new.toml"]);
    laptop.add("logs", Claude::task("shop").calls([edit("a.py")]));
    push(&laptop, &server.address, &[]);
    let (_, answer) = send(server.get("metrics/tool_failure_rate?by=model")).await;
    assert_eq!(answer["rows"][0]["model"], "zenith", "{answer}");
}

#[tokio::test]
async fn a_keyless_request_in_the_way_of_a_bare_proxy_is_refused() {
    let scratch = Scratch::new();
    let (server, keyless) = (Server::start(&scratch), Client::builder().no_proxy().build().unwrap());
    for (version, status) in [(Version::HTTP_10, 401), (Version::HTTP_11, 200)] {
        assert_eq!(send(keyless.get(format!("{}/api/v1/alerts", server.address)).version(version)).await.0, status);
    }
}

#[test]
fn the_account_of_a_machine_image_is_nobody() {
    let scratch =
        Scratch::with(["ubuntu", "ana"].map(|user| Claude::new(user).place(user, "shop").prompt("Hi.").say("Hi.")));
    assert_eq!(scratch.sql("select user_id from sessions order by 1"), json!([["ana"], [null]]));
}

#[test]
fn sessions_that_move_to_another_user_are_counted() {
    let (scratch, home) = (Scratch::new(), Scratch::new());
    let server = Server::start(&home);
    scratch.add("logs", Claude::task("one").delegate(|helper| helper.say("Found.")));
    scratch.add("logs", Claude::task("two").say("Done."));
    for (user, moved) in [("ana", json!({})), ("bo", json!({"ana": 2})), ("bo", json!({}))] {
        assert_eq!(scratch.run(&["ingest", "logs", "--user", user])["summary"]["moved_from"], moved);
        assert_eq!(push(&scratch, &server.address, &["--user", user])["summary"]["moved_from"], moved);
    }
    assert!(scratch.printed("table", &["ingest", "logs", "--user", "cy"]).contains("Moved 2 sessions from bo"));
}

#[test]
fn an_impossible_time_is_unknown_and_counted() {
    let log = Claude::task("shop").calls([bad_edit("a.py")]).at("2099-01-01T00:00:00Z").say("Hm.");
    let log =
        log.at("1970-01-01T00:00:00Z").say("Hm.").at("2026-11-02T12:01:00Z").prompt("Go on.").calls([edit("a.py")]);
    let scratch = Scratch::new();
    scratch.add("logs", log);
    assert_eq!(fields(&scratch.ingest()["summary"], "impossible_times model_calls"), json!([2, 4]));
    let days = "select distinct cast(cast(started_at as date) as varchar) from
        (select started_at from model_calls union select ended_at from sessions union select ended_at from turns)";
    assert_eq!(scratch.sql(days), json!([["2026-11-02"]]));
    assert_eq!(scratch.sql("select status from tool_calls order by seq"), json!([["failed"], ["ok"]]));
}

#[test]
fn status_counts_the_replaced_files() {
    let log = Claude::task("shop").say("Done.");
    let scratch = Scratch::with([log.clone()]);
    scratch.add("logs", log.say("More."));
    scratch.ingest();
    let on_disk: usize = scratch.files("store/data").iter().map(|(_, bytes)| bytes.len()).sum();
    let status = scratch.run(&["store", "status"]);
    let [live, replaced] = ["bytes", "replaced_bytes"].map(|name| status["summary"][name].as_u64().unwrap());
    assert!(replaced > 0 && live + replaced == on_disk as u64, "{status}");
}

#[cfg(unix)]
mod permissions {
    use std::os::unix::fs::{MetadataExt, chown};

    use walkdir::WalkDir;

    use super::*;

    fn below(scratch: &Scratch, folder: &str) -> impl Iterator<Item = (String, std::fs::Metadata)> {
        let entries = WalkDir::new(scratch.path(folder)).into_iter().map(Result::unwrap);
        entries.map(|entry| (entry.path().display().to_string(), entry.metadata().unwrap()))
    }

    #[test]
    fn only_its_owner_can_read_an_export() {
        let scratch = Scratch::with([Claude::task("shop").say("Done.")]);
        scratch.run(&["store", "export", "out"]);
        assert!(below(&scratch, "out/messages").count() > 1);
        below(&scratch, "out").for_each(|(path, about)| assert_eq!(about.mode() & 0o077, 0, "{path}"));
    }

    /// Only root can give a folder away. For anyone else the files are simply their own.
    #[test]
    fn new_files_belong_to_the_stores_owner() {
        let scratch = Scratch::new();
        std::fs::create_dir(scratch.path("store")).unwrap();
        let _ = chown(scratch.path("store"), Some(4321), Some(4321));
        let owner = scratch.path("store").metadata().unwrap().uid();
        scratch.add("logs", Claude::task("shop").say("Done."));
        scratch.ingest();
        below(&scratch, "store").for_each(|(path, about)| assert_eq!(about.uid(), owner, "{path}"));
    }
}
