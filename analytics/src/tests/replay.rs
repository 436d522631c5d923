//! A session that is too large to read at once is replayed whole and in order.

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_store::tables::{Evidence, Link, Session, ToolCall};
use tracewheel_store::{MessageRole, Store};

use super::{segment, table, view};
use crate::{Facts, Settings};

const ROOT: &str = "long";
/// With results this long, they fill more than one part.
const CALLS: i64 = 200;
const RESULT_BYTES: usize = 60_000;

#[tokio::test(flavor = "multi_thread")]
async fn each_call_has_its_result_however_late_that_came() {
    let id = || ROOT.to_owned();
    let call = |seq: i64| ToolCall {
        call_id: format!("call{seq}"),
        session_id: id(),
        root_session_id: id(),
        seq,
        ..ToolCall::default()
    };
    // The first call is the last to be answered.
    let result = |seq: i64| Evidence {
        call_id: Some(format!("call{seq}")),
        session_id: id(),
        root_session_id: id(),
        seq: Some(2 * CALLS - seq),
        role: Some(MessageRole::ToolResult),
        text: Some(seq.to_string() + &" ".repeat(RESULT_BYTES)),
        ..Evidence::default()
    };
    let base = [
        table(&[Session { session_id: id(), root_session_id: id(), ..Session::default() }]),
        table(&[Link { root_session_id: id(), ..Link::default() }]),
        table(&(0..CALLS).map(call).collect_vec()),
        table(&(0..CALLS).map(result).collect_vec()),
    ];
    let store = Store::in_memory();
    let segments = vec![segment(&store, &Facts::default(), &base, None).await.unwrap()];

    let replay = view(&store, segments, Settings::default()).await.replay(ROOT).await.unwrap();

    let shown = replay.rows.iter().map(|row| json!([row["call_id"], row["result"].as_str().map(str::trim_end)]));
    let expected = (0..CALLS).map(|seq| json!([format!("call{seq}"), seq.to_string()]));
    assert_eq!(shown.collect::<Value>(), expected.collect::<Value>());
}
