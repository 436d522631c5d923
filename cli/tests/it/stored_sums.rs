//! A metric that only picks rows of a table takes short cuts, such as stored sums. A copy with a `limit` takes
//! none, so the two must agree.

use serde_json::Value;

use crate::harness::{Scratch, rows};
use crate::serve::{Server, send};

/// Its days begin at a quarter past a UTC hour.
const ZONE: &str = "Asia/Kathmandu";

/// Sums of fractions depend on their order in the last digits.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(_), Value::Number(_)) => {
            a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a.abs().max(1.0))
        }
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Value::Object(a), Value::Object(b)) => a.keys().eq(b.keys()) && a.iter().all(|(key, a)| is_same(a, &b[key])),
        _ => a == b,
    }
}

#[tokio::test]
async fn a_copy_of_a_metric_gives_the_same_rows() {
    let scratch = Scratch::new();
    scratch.add_team("logs");
    scratch.ingest();
    let list = scratch.run(&["metric"]);
    let mut asked = Vec::new();
    for metric in rows(&list) {
        let [name, sql] = ["name", "sql"].map(|field| metric[field].as_str().unwrap());
        if ["from call_facts", "from response_facts", "from file_facts"].iter().any(|source| sql.contains(source)) {
            scratch.write(format!("store/queries/copy_{name}.sql"), format!("{sql}\nlimit 1000000"));
            asked.push((name, "by=day,model"));
        }
    }
    assert!(asked.len() > 15, "{asked:?}");
    let times = scratch.sql("select started_at from call_facts order by started_at");
    let within_a_quarter = format!("by=week&since={}", times[3][0].as_str().unwrap());
    asked.extend([
        ("tool_failure_rate", "by=week,kind,user&since=2026-W45"),
        ("tool_failure_rate", "by=error_class,agent"),
        ("tool_failure_rate", "by=session&where=kind!=read"),
        ("tool_failure_rate", "by=turn&where=error_class=edit_mismatch"),
        ("tool_failure_rate", &within_a_quarter),
        ("retry_rate", "by=project,task_type,effort,agent_version,team,run"),
    ]);

    let server = Server::with(&scratch, &["--timezone", ZONE]);
    let mut counted = 0;
    for (name, question) in &asked {
        let (status, built_in) = send(server.get(&format!("metrics/{name}?{question}"))).await;
        assert_eq!(status, 200, "{name}?{question}: {built_in}");
        let (_, copy) = send(server.get(&format!("metrics/copy_{name}?{question}"))).await;
        assert!(is_same(&built_in["rows"], &copy["rows"]), "{name}?{question}\n{}\n{}", built_in["rows"], copy["rows"]);
        counted += usize::from(rows(&built_in).iter().any(|row| row["value"].as_f64() > Some(0.0)));
    }
    assert!(2 * counted > asked.len(), "only {counted} answers count anything");
}
