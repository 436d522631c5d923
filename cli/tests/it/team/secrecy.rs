//! What a read token, a request with no key, and a token that is limited to a project, can never be told.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Served, owner_key, text, token};
use crate::harness::calls::{bad_edit, bash, edit, replace, write};
use crate::harness::{Claude, Scratch};

/// It is in every prompt, path, command and output, in the guardrails, and in the name of a metric's folder.
const PRIVATE: &str = "hush";
/// It is in the other project's name, user, model, run and prompt.
const OTHER: &str = "vault";

const SETTINGS: &str = "queries = \"hush-metrics\"\n[guardrails]\ndenied_commands = [\"hushctl\"]\n";
const HEADER: &str = "-- title: Own\n-- definition: A metric of the team's.\n-- unit: rate\n";

fn session(project: &str) -> Claude {
    let rewrite = |step: u32| replace("hush/b.py", &format!("total = {step}"), &format!("total = {}", step + 1));
    Claude::new(project)
        .place(&format!("{project}-dev"), project)
        .model(&format!("{project}-model"))
        .prompt(&format!("Fix the hush total of {project}."))
        .calls([bad_edit("hush/a.py"), edit("hush/a.py"), write("hush/b.py", "total = 0")])
        .calls((0..9).map(rewrite))
        .calls([bash("hushctl wipe").exits(1, "hush: refused")])
}

/// Each project is a run too.
fn store_of(projects: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("store/tracewheel.toml", SETTINGS);
    for (name, query) in [
        ("plain", "select *, kind = 'edit' as numerator, 1 as denominator from call_facts"),
        (
            "by_file",
            "select root_session_id, session_id, agent, started_at, path as model, path as warnings, \
            1 as numerator, 1 as denominator from file_facts",
        ),
        ("broken", "select hush from call_facts"),
    ] {
        scratch.write(format!("store/hush-metrics/{name}.sql"), format!("{HEADER}{query}"));
    }
    for project in projects {
        scratch.add(project, session(project));
        scratch.run(&["ingest", project, "--run", &format!("{project}-run")]);
    }
    scratch
}

/// Waits until `/metrics` has series for the token.
async fn scanned(served: &Served<'_>, token: &str) {
    crate::scrapes::scrape_until(served.get("/metrics", token), "tracewheel_regressed").await;
}

/// A question for every GET of the API, and more where options change the answer.
async fn questions(served: &Served<'_>, token: &str) -> Vec<String> {
    scanned(served, token).await;
    let routes = served.api_routes(token).await.into_iter().filter(|route| route.0 == Method::GET);
    let ask = |path: String| match path.strip_prefix("/api/v1/").unwrap() {
        "metrics/{name}" => "metrics/forbidden_command_rate?by=project,user,model,session".to_owned(),
        "metrics/{name}/worst" => "metrics/tool_failure_rate/worst?where=kind=edit".to_owned(),
        "compare" => "compare?from=kind=edit&to=kind=shell".to_owned(),
        "runs/diff" => "runs/diff?a=shop-run&b=shop-run".to_owned(),
        other => other.replace("{run}", "shop-run").replace("{id}", &session("shop").log.id),
    };
    let more = [
        "metrics?format=csv",
        "metrics/tool_failure_rate?by=tool,kind,error_class,turn",
        "metrics/tool_failure_rate?by=target",
        "metrics/tool_failure_rate?where=project=none",
        "metrics/tool_failure_rate?where=user=none",
        "metrics/tool_failure_rate?where=model=none",
        "metrics/plain?by=model",
        "metrics/by_file?by=model",
        "metrics/broken",
        "runs/none/score",
    ];
    let all = routes.map(|route| ask(route.1)).chain(more.map(str::to_owned));
    all.map(|path| format!("/api/v1/{path}")).chain(["/metrics".to_owned()]).collect()
}

#[tokio::test]
async fn a_read_token_sees_no_prompt_path_or_command() {
    let scratch = store_of(&["shop"]);
    let (read, full) = (token(&scratch, "viewer --role read"), token(&scratch, "admin --role full"));
    assert_only_numbers(&scratch, &read, &full).await;
}

#[tokio::test]
async fn a_request_without_the_owners_key_sees_no_prompt_path_or_command() {
    let scratch = store_of(&["shop"]);
    assert_only_numbers(&scratch, "", &owner_key(&scratch)).await;
}

async fn assert_only_numbers(scratch: &Scratch, read: &str, full: &str) {
    let served = Served::start(scratch, &[]).await;
    let folder = scratch.path("store").display().to_string();
    let is_private = |body: &str| body.contains(PRIVATE) || body.contains(&folder);

    let mut answered = 0;
    for path in questions(&served, read).await {
        let (status, body) = text(served.get(&path, read)).await;
        assert!(status < 500 && !is_private(&body), "{path} gave {status} {body}");
        answered += usize::from(status == 200);
    }
    assert!(answered >= 16, "only {answered} questions were answered");
    assert_eq!(text(served.get("/api/v1/metrics/plain", read)).await.0, 200);
    // The same routes do have something to hide.
    for path in ["metrics/forbidden_command_rate", "metrics/by_file?by=model", "metrics/broken", "store", "anomalies"] {
        assert!(is_private(&text(served.get(&format!("/api/v1/{path}"), full)).await.1), "{path}");
    }

    scratch.write("evalset.jsonl", "{\"id\": \"hush\"");
    let (status, body) = text(served.get("/api/v1/runs/grid", read)).await;
    assert!(status == 409 && !body.contains("evalset"), "{status} {body}");
}

/// Without what a limited token is not told, which is of the server's files; and rounded, as sums have no set order.
fn comparable(value: Value) -> Value {
    match value {
        Value::Object(record) => {
            let is_of_files = |name: &str| {
                ["place", "bytes", "replaced_bytes", "sql", "files", "other_files", "records", "skipped"]
                    .contains(&name)
            };
            let kept = record.into_iter().filter(|(name, _)| !is_of_files(name));
            kept.map(|(name, value)| (name, comparable(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(comparable).collect(),
        Value::Number(number) => json!(format!("{:.9e}", number.as_f64().unwrap())),
        Value::String(text) => json!(text.rsplit("hush-metrics/").next()),
        other => other,
    }
}

#[tokio::test]
async fn a_limited_token_sees_a_store_of_its_project_alone() {
    let (both, alone) = (store_of(&["shop", OTHER]), store_of(&["shop"]));
    let (limited, full) = (token(&both, "lead --role full --project shop"), token(&both, "admin --role full"));
    let (served, reference) = tokio::join!(Served::start(&both, &[]), Served::start(&alone, &[]));
    let key = owner_key(&alone);
    assert!(text(served.get("/api/v1/sessions", &full)).await.1.contains(OTHER));

    // The scan of the whole store comes first, and must not be what the limited token gets.
    tokio::join!(scanned(&served, &full), scanned(&reference, ""));

    let parsed =
        |(status, body): (u16, String)| (status, comparable(serde_json::from_str(&body).unwrap_or(json!(body))));
    let mut paths = questions(&served, &limited).await;
    paths.push(format!("/api/v1/sessions/{}", session(OTHER).log.id));
    paths.retain(|path| !path.starts_with("/api/v1/cases") && !path.ends_with("csv") && !path.ends_with("/sql"));
    for path in paths {
        let (found, expected) = tokio::join!(text(served.get(&path, &limited)), text(reference.get(&path, &key)));
        assert!(!found.1.contains(OTHER), "{path} gave {found:?}");
        assert_eq!(parsed(found), parsed(expected), "{path}");
    }

    let ask = async |query: &str| {
        let (status, body) = text(served.sql(query, &limited)).await;
        assert!(status == 200 && !body.contains(OTHER), "{query} gave {status} {body}");
        serde_json::from_str::<Value>(&body).unwrap()["rows"].take()
    };
    let tables = ask("select table_name from information_schema.tables where table_schema = 'public'").await;
    assert!(tables.as_array().unwrap().len() > 20, "{tables}");
    for table in tables.as_array().unwrap().iter().map(|row| row["table_name"].as_str().unwrap()) {
        let count = format!("select count(*) as count from {table}");
        let expected = match table {
            "sources" | "skips" => json!([{"count": 0}]),
            _ => serde_json::from_str::<Value>(&text(reference.sql(&count, &key)).await.1).unwrap()["rows"].take(),
        };
        assert_eq!(ask(&count).await, expected, "{table}");
    }
    // A cast that ran on the other project's rows would fail, and quote them.
    let cast = "select count(*) as count from sessions where cast(replace(project, 'shop', '1') as int) = 1";
    assert_eq!(ask(cast).await, json!([{"count": 1}]));
    assert_eq!(ask("select text from messages where text like '%vault%'").await, json!([]));
    let plan = ask("explain analyze select min(project) from sessions").await.to_string();
    assert!(!plan.contains("parquet"), "{plan}");
}
