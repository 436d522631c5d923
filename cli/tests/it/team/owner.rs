//! A server without tokens: what needs the owner's key, and where that key goes.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::Instant;

use reqwest::Method;
use reqwest::header::HOST;
use serde_json::{Value, json};

use super::{PATIENCE, POLL, Served, owner_key, spans, text, token, until_status};
use crate::harness::calls::edit;
use crate::harness::{Claude, Scratch};

const PROMPT: &str = "Rename the quokka.";
const EXPORT: &str = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";

fn store() -> Scratch {
    Scratch::with([Claude::new("shop").prompt(PROMPT).calls([edit("a.py")])])
}

/// Leaves the store as an earlier version would have, with no mark of tokens.
async fn drop_mark(scratch: &Scratch) {
    let store = tracewheel_store::Store::open(&scratch.path("store")).unwrap();
    let base = store.snapshot().await.unwrap();
    let mut manifest = base.manifest.clone();
    assert!(manifest.settings.remove("access").is_some() && manifest.settings.remove("rules_version").is_some());
    store.commit(&base, manifest).await.unwrap();
}

#[tokio::test]
async fn the_printed_link_has_the_key_and_the_log_never_does() {
    let scratch = store();
    let mut served = Served::start(&scratch, &[]).await;
    let key = owner_key(&scratch);
    assert_eq!(served.link(), format!("Open http://{}/#key={key}\n", served.socket));

    let (status, body) = text(served.get("/api/v1/sessions", "")).await;
    assert!(status == 401 && body.contains("tokens owner") && !body.contains(PROMPT), "{status} {body}");
    let in_address = format!("/api/v1/sessions?key={key}");
    assert_eq!(text(served.get(&in_address, "")).await.0, 401);
    for wrong in [&key[..key.len() - 1], format!("{key}0").as_str()] {
        assert_eq!(text(served.get("/api/v1/sessions", wrong)).await.0, 401);
    }
    assert!(text(served.get("/api/v1/sessions", &key)).await.1.contains(PROMPT));
    assert_eq!(served.get("/", "").send().await.unwrap().headers()["referrer-policy"], "no-referrer");
    served.line_with("the owner").await;
    assert!(!served.log().contains(key.strip_prefix("twt_").unwrap()));

    drop(served);
    let served = Served::start(&scratch, &[]).await;
    assert_eq!(text(served.sql("select 1", &key)).await.0, 200, "a restart changed the key");
    let new = scratch.printed("table", &["tokens", "owner", "--new"]);
    until_status(&served, "/api/v1/sessions", &key, 401).await;
    assert_eq!(text(served.sql("select 1", new.trim_end())).await.0, 200);
    assert_ne!(owner_key(&store()), key);
}

#[tokio::test]
async fn the_link_is_kept_out_of_logs_that_others_read() {
    let scratch = store();
    let cases = [
        (0o600, &[][..], None, true),
        (0o644, &[][..], None, false),
        (0o600, &[][..], Some("8:1"), false),
        (0o600, &["--log-format", "json"][..], None, false),
    ];
    for (mode, options, journal, has_key) in cases {
        // Every account can enter this folder, so the file's own mode decides.
        let log = tempfile::NamedTempFile::new_in("/tmp").unwrap();
        fs::set_permissions(log.path(), Permissions::from_mode(mode)).unwrap();
        let output = File::options().append(true).open(log.path()).unwrap();
        let mut command = scratch.command("json", &[&["serve", "--listen", "127.0.0.1:0"], options].concat());
        command.envs(journal.map(|stream| ("JOURNAL_STREAM", stream)));
        let mut server = command.stdout(output.try_clone().unwrap()).stderr(output).spawn().unwrap();
        let mut said = String::new();
        let began = Instant::now();
        while !(said.contains("key") && said.ends_with('\n')) && began.elapsed() < PATIENCE {
            tokio::time::sleep(POLL).await;
            said = fs::read_to_string(log.path()).unwrap();
        }
        let _ = server.kill();
        server.wait().unwrap();
        assert_eq!((said.contains("twt_"), said.contains("tokens owner")), (has_key, !has_key), "{mode:o}: {said}");
    }
}

#[tokio::test]
async fn a_request_through_a_proxy_needs_the_key() {
    let scratch = store();
    let served = Served::start(&scratch, &[]).await;
    let key = owner_key(&scratch);
    let export = |key: &str| served.request(Method::POST, "/v1/traces", key).json(&spans(1, &[("sent", None)]));
    for (name, value) in [
        ("Forwarded", "for=192.0.2.7"),
        ("X-Forwarded-For", "127.0.0.1"),
        ("X-Forwarded-Proto", "https"),
        ("X-Real-IP", "192.0.2.7"),
        ("Via", "1.1 edge"),
    ] {
        for (secret, expected) in [("", 401), ("twt_guess", 401), (key.as_str(), 200)] {
            for request in [served.get("/api/v1/alerts", secret), export(secret)] {
                assert_eq!(text(request.header(name, value)).await.0, expected, "{name}");
            }
        }
    }
    // The page that asks for the key has to load.
    let outside =
        |path: &str, key: &str| text(served.get(path, key).header("Via", "1.1 edge").header(HOST, "a.example"));
    assert_eq!(outside("/", "").await.0, 200);
    assert_eq!(serde_json::from_str::<Value>(&outside("/access", "").await.1).unwrap()["role"], json!(null));
    assert_eq!(outside("/api/v1/sessions", &key).await.0, 200);
}

#[tokio::test]
async fn a_store_that_had_a_token_stays_closed_after_a_restart() {
    for is_marked in [true, false] {
        let scratch = store();
        token(&scratch, "ada --role full");
        scratch.run(&["tokens", "revoke", "ada"]);
        if !is_marked {
            drop_mark(&scratch).await;
        }
        // This deletes the manifests that had the token.
        scratch.run(&["store", "compact", "--now"]);
        let served = Served::start(&scratch, &[]).await;
        assert_eq!(text(served.get("/api/v1/alerts", "")).await.0, 401);
        assert_eq!(served.grpc(EXPORT, "", &[]).await, 16);
        assert_eq!(text(served.sql("select 1", &owner_key(&scratch))).await.0, 200);
    }
}

#[tokio::test]
async fn the_demo_is_open_unless_it_would_show_another_eval_set() {
    let scratch = Scratch::new();
    // The mark alone, since generating the demo's team takes long.
    let store = tracewheel_store::Store::open(&scratch.path("store")).unwrap();
    let base = store.snapshot().await.unwrap();
    let mut manifest = base.manifest.clone();
    manifest.settings.insert("demo".to_owned(), json!(true));
    store.commit(&base, manifest).await.unwrap();

    let served = Served::start(&scratch, &[]).await;
    assert_eq!(text(served.sql("select 1", "")).await.0, 200);
    assert_eq!(text(served.get("/api/v1/cases/set", "")).await.0, 200);
    drop(served);
    scratch.write("evalset.jsonl", "");
    let served = Served::start(&scratch, &[]).await;
    assert_eq!(text(served.get("/api/v1/cases/set", "")).await.0, 401);
}
