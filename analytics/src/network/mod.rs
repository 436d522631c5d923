//! What follows each call, how models get from a failure to its retry, and what to tell them about it.

mod advice;
mod failure;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;

use crate::metric::rate_interval;
use crate::slice::Selection;
use crate::{Answer, Record, Result, Slice, View, record};
use failure::{Failure, Situation};

/// What an edge starts from.
const STATE: [&str; 5] = ["model", "kind", "status", "error_class", "check_result"];

impl View {
    /// The rows are the edges. The summary holds the recovery `paths` and the `proposals`.
    pub async fn network(&self, slice: &Slice) -> Result<Answer> {
        let selection = Selection::new(self, "select * from step_facts", slice).await?;
        let (rows, state) = (selection.clauses(), STATE.join(", "));
        let ask = async |sql: String| self.answer(&sql, &selection.parameters).await;

        let edges = ask(format!(
            "select {state}, next_kind, count(*) as count, count(distinct root_session_id) as sessions
            {rows} and logs_invalid_calls
            group by {state}, next_kind
            order by {state}, count desc, next_kind"
        ));
        let mut answer = edges.await?;
        add_shares(&mut answer);

        let failures = ask(format!(
            "select
                model, agent, tool, kind, error_class, root_session_id, seq, detour, recovery_tokens,
                case when retry_status in ('ok', 'failed') then retry_status = 'ok' end as is_recovered
            {rows} and logs_invalid_calls and is_first_failure"
        ));
        let failures: Vec<Failure> = failures.await?.typed()?;
        let mut situations: BTreeMap<&Situation, Vec<&Failure>> = BTreeMap::new();
        for failure in failures.iter().sorted_by_key(|failure| (&failure.root_session_id, failure.seq)) {
            situations.entry(&failure.situation).or_default().push(failure);
        }

        let unseen = ask(format!("select count(*) as calls {rows} and logs_invalid_calls is not true")).await?;
        let left_out = unseen.rows.first().and_then(|row| row["calls"].as_u64()).unwrap_or(0);
        if left_out > 0 {
            answer.warnings.push(format!("{left_out} calls are left out, because their logs omit invalid calls."));
        } else if answer.rows.is_empty() {
            answer.warnings.push("There are no calls here.".to_owned());
        }
        let (proposals, paths_tested) = advice::propose(&situations);
        answer.summary = record! {
            "paths": paths(&situations),
            "proposals": proposals,
            "paths_tested": paths_tested,
            "left_out": left_out,
        };
        Ok(answer)
    }
}

/// Each edge's share of the calls that are in its state.
fn add_shares(edges: &mut Answer) {
    let count = |edge: &Record| edge["count"].as_f64().unwrap_or(0.0);
    for siblings in edges.rows.chunk_by_mut(|a, b| STATE.iter().all(|name| a[*name] == b[*name])) {
        let total: f64 = siblings.iter().map(count).sum();
        for edge in siblings {
            edge.insert("share".to_owned(), json!(count(edge) / total));
        }
    }
    edges.columns.push("share".to_owned());
}

/// By model, the most common first.
fn paths(situations: &BTreeMap<&Situation, Vec<&Failure>>) -> Vec<Record> {
    let mut paths = Vec::new();
    for (situation, failures) in situations {
        let by_detour = failures.iter().copied().into_group_map_by(|failure| failure.detour.as_deref());
        for (detour, taken) in by_detour.into_iter().sorted_by_key(|(detour, _)| *detour) {
            let row = situation.with_path(detour).into_iter().chain(figures(&taken, failures.len()));
            paths.push(((&situation.model, Reverse(taken.len())), row.collect()));
        }
    }
    paths.into_iter().sorted_by_key(|(order, _)| *order).map(|(_, row)| row).collect()
}

/// `taken` is in the order of sessions.
fn figures(taken: &[&Failure], failures: usize) -> Record {
    let outcomes = |own: &[&Failure]| {
        let known = own.iter().filter_map(|failure| failure.is_recovered);
        known.fold((0, 0), |(recovered, judged), is_recovered| (recovered + u32::from(is_recovered), judged + 1))
    };
    let sessions = taken.chunk_by(|a, b| a.root_session_id == b.root_session_id).map(outcomes).collect_vec();
    let (recovered, judged) = outcomes(taken);
    let (low, high) = rate_interval(&sessions).unzip();
    let tokens = taken.iter().filter_map(|failure| failure.recovery_tokens).collect_vec();
    record! {
        "count": taken.len(),
        "share": taken.len() as f64 / failures as f64,
        "sessions": sessions.len(),
        "recovered": recovered,
        "judged": judged,
        "success_rate": (judged > 0).then(|| f64::from(recovered) / f64::from(judged)),
        "low": low,
        "high": high,
        "tokens": (!tokens.is_empty()).then(|| tokens.iter().map(|tokens| *tokens as f64).sum::<f64>() / tokens.len() as f64),
    }
}
