//! The weeks, models and projects that the pages offer as choices.

use serde_json::{Value, json};

use crate::harness::events::{call, prompt, response, session};
use crate::harness::{Claude, Scratch, fields, rows};
use crate::serve::{Server, send};

#[tokio::test]
async fn any_sign_of_work_counts_and_an_unanswered_prompt_is_marked() {
    let scratch = Scratch::with([
        session("calls", [prompt(), call("look", 1)]),
        session("chat", [prompt(), response(100, 0, 10), prompt(), response(100, 0, 10)]),
        Claude::new("silent").prompt("Is anyone there?").log,
    ]);
    let server = Server::start(&scratch);
    for (query, names, expected) in [
        (
            "by=project,model&where=agent=bot",
            "project model sessions is_unanswered",
            json!([["calls", "atlas", 1, false], ["chat", "atlas", 1, false]]),
        ),
        ("by=model", "model sessions is_unanswered", json!([["atlas", 2, false], [null, 1, true]])),
        ("by=model&until=2020-01-01", "model", json!([])),
    ] {
        let (status, answer) = send(server.get(&format!("activity?{query}"))).await;
        assert_eq!(status, 200, "{query}: {answer}");
        assert_eq!(rows(&answer).iter().map(|row| fields(row, names)).collect::<Value>(), expected, "{query}");
    }
}
