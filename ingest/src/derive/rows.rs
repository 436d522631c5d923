//! The row of one response, turn, session or verdict, from a family's timeline.

use std::collections::BTreeMap;

use tracewheel_store::EventKind;
use tracewheel_store::tables::{ModelCall, Outcome, Session, Turn};

use super::frequent::most_common;
use super::instructions::hash_by_read;
use super::spot::Id;
use super::timeline::{Entry, Family};
use super::turns::Start;
use crate::evidence::{Author, Body, Head, Record, Response};

pub(super) fn model_call(entry: &Entry, response: &Response, family: &Family) -> ModelCall {
    let usage = response.usage;
    ModelCall {
        model_call_id: Id::of(entry.head, "response", &entry.record.key).text(),
        native_model_call_id: entry.record.native_id().map(str::to_owned),
        session_id: entry.head.id.clone(),
        root_session_id: family.root.to_owned(),
        turn_id: entry.turn.map(Id::text),
        seq: entry.seq,
        started_at: entry.record.time(),
        model: family.model(entry.head, &response.author),
        logged_model: family.logged_model(entry.head, &response.author).map(str::to_owned),
        effort: response.author.effort.clone(),
        agent_version: family.version(&response.author),
        input_tokens: usage.input,
        cache_read_tokens: usage.cache_read,
        cache_write_tokens: usage.cache_write,
        cache_write_1h_tokens: usage.cache_write_1h,
        output_tokens: usage.output,
        reasoning_tokens: usage.reasoning,
        is_output_final: response.is_output_final,
        estimated_output_tokens: None,
        is_fast: response.is_fast,
        is_total: response.covers.is_some(),
        is_in_total: false,
    }
}

/// Who gave most of the responses, or failing those, who made most of the calls.
fn main_author<'a>(entries: impl Iterator<Item = &'a Record> + Clone) -> Option<&'a Author> {
    let of_responses = entries
        .clone()
        .filter_map(|record| if let Body::Response(response) = &record.body { Some(&*response.author) } else { None });
    let of_calls =
        entries.filter_map(|record| if let Body::Call(call) = &record.body { Some(&*call.author) } else { None });
    let model = most_common(of_responses.clone().map(|author| &author.model));
    of_responses.chain(of_calls).find(|author| model.is_none_or(|model| author.model == *model))
}

pub(super) fn turn(start: &Start, index: usize, entries: &[&Entry], family: &Family) -> Turn {
    let own = entries.iter().filter(|entry| entry.head.id == family.root).map(|entry| entry.record);
    let author = main_author(own.clone());
    // What a person does in the agent between turns, such as a local command, is not part of one.
    let is_work = |record: &&Record| match &record.body {
        Body::Event(event) => event.kind == EventKind::Interrupt,
        Body::Message(role) => *role != tracewheel_store::MessageRole::System,
        body => !matches!(body, Body::Prompt(_) | Body::Notice),
    };
    Turn {
        turn_id: Id::of(family.main, "prompt", &start.record.key).text(),
        session_id: family.root.to_owned(),
        root_session_id: family.root.to_owned(),
        seq: start.seq as i64,
        turn_number: index as i64 + 1,
        started_at: own.clone().find_map(Record::time),
        ended_at: own.filter(is_work).filter_map(|record| record.mark.at).max(),
        working_ms: None,
        approval_wait_ms: None,
        model: author.and_then(|author| family.model(family.main, author)),
        effort: author.and_then(|author| author.effort.clone()),
        agent_version: family.version(author.unwrap_or(&Author::default())),
        start_commit: start.record.mark.at.and_then(|at| family.main.commit_at(at)).map(str::to_owned),
        task_type: start.task_type,
        // These depend on the neighbouring turns, so `pushback::mark` sets them.
        is_correction: None,
        pushback: None,
        drew_pushback: None,
        // `pull_requests::assign` sets these, for the same reason.
        work_branch: None,
        pull_request: None,
        names_pull_request: false,
    }
}

pub(super) fn session(head: &Head, entries: &[&Entry], family: &Family, project: Option<String>) -> Session {
    let main = family.main;
    let records = entries.iter().map(|entry| entry.record);
    let unknown = Author::default();
    let author = main_author(records.clone()).unwrap_or(&unknown);
    let repository = main.repository.as_deref().or(main.local_repository.as_deref());
    let cwd = head.cwd.as_ref().or(main.cwd.as_ref());
    let tags: BTreeMap<_, _> = main.tags.iter().chain(&main.labels.tags).collect();
    let shows = crate::formats::shown_by(head.format.as_deref());
    Session {
        session_id: head.id.clone(),
        root_session_id: family.root.to_owned(),
        task_id: family.root.to_owned(),
        parent_session_id: head.parent.clone(),
        native_session_id: head.native_id.clone().unwrap_or_else(|| head.id.clone()),
        role: head.role,
        agent: head.agent.as_ref().or(main.agent.as_ref()).map_or("unknown", String::as_str).to_owned(),
        agent_version: family.version(author),
        channel: head.channel,
        format: head.format.clone().unwrap_or_default(),
        logs_invalid_calls: !head.hides_invalid_calls,
        logs_compactions: shows.compactions,
        logs_interrupts: shows.interrupts,
        logs_skills: shows.skills,
        omits_results: head.omits_results,
        user_id: main.owner().map(str::to_owned),
        project,
        repository: repository.map(str::to_owned),
        branch: head.branch.clone().or_else(|| main.branch.clone()),
        commit_sha: head.commit.clone(),
        cwd: cwd.cloned(),
        model: family.model(head, author),
        started_at: records.clone().filter_map(Record::time).min().or(head.started_at),
        ended_at: records.filter_map(Record::time).max(),
        run_id: main.labels.run.clone().or_else(|| main.trial.run.clone()),
        dataset: main.labels.dataset.clone().or_else(|| main.trial.dataset.clone()),
        case_id: main.labels.case.clone().or_else(|| main.trial.case.clone()),
        trial: main.labels.trial.clone().or_else(|| main.trial.name.clone()),
        tags: tags.into_iter().map(|(key, value)| format!("{key}={value}")).collect(),
        mcp_servers: head.mcp_servers.iter().cloned().collect(),
        instructions_hash: head
            .instructions_hash
            .map(|hash| format!("{hash:016x}"))
            .or_else(|| hash_by_read(head, entries)),
        // It depends on the first turn, so the family sets it.
        prompt_parts: None,
    }
}

pub(super) fn outcome(head: &Head, family: &Family) -> Option<Outcome> {
    let verdict = head.verdict.as_ref()?;
    Some(Outcome {
        session_id: head.id.clone(),
        root_session_id: family.root.to_owned(),
        source: "log".to_owned(),
        recorded_at: verdict.at,
        passed: verdict.passed,
        score: verdict.score,
        ..Outcome::default()
    })
}
