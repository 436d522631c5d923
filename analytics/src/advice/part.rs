//! The rows of one segment, by session. A segment holds whole sessions, so advice needs only one in memory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use arrow::array::RecordBatch;
use tracewheel_queries::views;
use tracewheel_store::tables::{self, Event, Evidence, ToolCall, Turn};
use tracewheel_store::{Column, MessageRole, Row, Time};

use super::pattern::{Hit, Session};
use crate::view::Parameters;
use crate::{Result, View};

const SESSIONS: &str =
    "select session_id, root_session_id, agent, user_id, project, cwd, started_at, mcp_servers from sessions";
const TURNS: &str = "select turn_id, root_session_id, seq, turn_number, pushback from turns";
const STEERS: &str = "select root_session_id, seq from events where kind = 'steer' and detail = 'correction'";
const CALLS: &str = "select
    call_id, model_call_id, session_id, root_session_id, turn_id, call_number, response_number, started_at,
    approval_wait_ms, tool, kind, target, targets, commands, mcp_server, status, error_class, check_result,
    result_bytes, next_try_number
    from tool_calls";

pub(super) struct Part {
    /// By session, sub-agents included.
    pub(super) threads: BTreeMap<String, Thread>,
    pub(super) prompts: Vec<Prompt>,
}

/// One session or sub-agent. Its steps and responses are in order.
#[derive(Default)]
pub(super) struct Thread {
    pub(super) root: Arc<Session>,
    pub(super) is_main: bool,
    pub(super) cwd: Option<String>,
    pub(super) servers: Vec<String>,
    pub(super) steps: Vec<Step>,
    pub(super) responses: Vec<Response>,
}

#[derive(Default)]
pub(super) struct Step {
    pub(super) call: ToolCall,
    pub(super) command: Option<String>,
    /// Only that of a failure, a refusal or a failed check.
    pub(super) result: Option<String>,
}

pub(super) struct Response {
    pub(super) id: String,
    pub(super) turn_id: Option<String>,
    seq: i64,
    pub(super) at_ms: Option<i64>,
    pub(super) input_tokens: Option<i64>,
    pub(super) rebuilt_tokens: i64,
    pub(super) usd: Option<f64>,
    /// The part of that which went into building a cache again.
    pub(super) rebuild_usd: Option<f64>,
    /// False for a part of a total that belongs to no turn.
    pub(super) is_of_turn: bool,
    /// In dollars a token.
    pub(super) input_price: Option<f64>,
    pub(super) read_price: Option<f64>,
}

/// What a person typed after the agent had begun.
pub(super) struct Prompt {
    /// Its turn is the one that it answers.
    pub(super) hit: Hit,
    pub(super) text: String,
    pub(super) is_pushback: bool,
    /// The turn that it starts, unless it was typed during one.
    pub(super) starts: Option<String>,
}

pub(super) fn cell<T: Column>(batch: &RecordBatch, name: &str, row: usize) -> Option<T> {
    <Option<T> as Column>::get(batch.column_by_name(name)?.as_ref(), row)?
}

async fn rows<R: Row>(view: &View, sql: &str) -> Result<Vec<R>> {
    let batches = view.batches(sql, &Parameters::default()).await?;
    Ok(batches.iter().flat_map(R::from_batch).collect())
}

impl Thread {
    pub(super) fn hit(&self, call: &ToolCall) -> Hit {
        Hit {
            session: Arc::clone(&self.root),
            turn_id: call.turn_id.clone(),
            id: call.call_id.clone(),
            at_ms: call.started_at.map(|at| at.0),
            ..Hit::default()
        }
    }

    /// The dollars of each response that has a price.
    pub(super) fn costs(&self) -> HashMap<&str, f64> {
        self.responses.iter().filter_map(|response| Some((response.id.as_str(), response.usd?))).collect()
    }

    /// A path as everyone in the project would write it. None for one outside the working folder.
    pub(super) fn relative<'a>(&self, path: &'a str) -> Option<&'a str> {
        let inside = self.cwd.as_deref().and_then(|cwd| path.strip_prefix(cwd)?.strip_prefix('/'));
        let path = inside.unwrap_or(path).trim_start_matches("./").trim_end_matches('/');
        let is_outside = path.starts_with(['/', '~', '$']) || path.starts_with("..") || path.contains(':');
        (!is_outside && !path.is_empty() && path != ".").then_some(path)
    }
}

impl Part {
    /// Without `has_costs` there are no responses.
    pub(super) async fn load(view: &View, has_costs: bool) -> Result<Self> {
        let sessions = rows::<tables::Session>(view, SESSIONS).await?;
        let calls = rows::<ToolCall>(view, CALLS).await?;
        let turns = rows::<Turn>(view, TURNS).await?;
        let steers = rows::<Event>(view, STEERS).await?;
        let texts = rows::<Evidence>(view, views::ADVICE_TEXTS).await?;
        let mut part = Self { threads: threads(sessions, &calls, &texts), prompts: Vec::new() };
        part.add_prompts(view, &texts, &turns, &steers);
        part.add_steps(view, calls, texts);
        if has_costs {
            for batch in view.batches(views::ADVICE_RESPONSES, &Parameters::default()).await? {
                part.add_responses(&batch);
            }
        }
        for thread in part.threads.values_mut() {
            thread.steps.sort_by_key(|step| step.call.call_number);
            thread.responses.sort_by_key(|response| response.seq);
        }
        Ok(part)
    }

    fn add_prompts(&mut self, view: &View, texts: &[Evidence], turns: &[Turn], steers: &[Event]) {
        let by_id: HashMap<&str, &Turn> = turns.iter().map(|turn| (turn.turn_id.as_str(), turn)).collect();
        let by_number: HashMap<(&str, i64), &Turn> =
            turns.iter().map(|turn| ((turn.root_session_id.as_str(), turn.turn_number), turn)).collect();
        let steers: HashSet<(&str, i64)> =
            steers.iter().map(|steer| (steer.root_session_id.as_str(), steer.seq)).collect();
        let prompt = |row: &Evidence| -> Option<Prompt> {
            let (root, seq) = (row.root_session_id.as_str(), row.seq?);
            let turn = *by_id.get(row.turn_id.as_deref()?)?;
            let starts_turn = turn.seq == seq;
            let answered = if starts_turn { *by_number.get(&(root, turn.turn_number - 1))? } else { turn };
            let hit = Hit {
                session: Arc::clone(&self.threads.get(root)?.root),
                turn_id: Some(answered.turn_id.clone()),
                id: turn.turn_id.clone(),
                at_ms: row.started_at.map(|at| at.0),
                ..Hit::default()
            };
            Some(Prompt {
                hit,
                text: (view.settings.log_text.typed_words)(row.text.as_deref()?)?.to_owned(),
                is_pushback: if starts_turn { turn.pushback.is_some() } else { steers.contains(&(root, seq)) },
                starts: starts_turn.then(|| turn.turn_id.clone()),
            })
        };
        let prompts = texts.iter().filter(|row| row.role == Some(MessageRole::User)).filter_map(prompt).collect();
        self.prompts = prompts;
    }

    fn add_steps(&mut self, view: &View, calls: Vec<ToolCall>, texts: Vec<Evidence>) {
        let (mut commands, mut results) = (HashMap::new(), HashMap::new());
        for row in texts {
            let Some((call, text)) = row.call_id.zip(row.text) else { continue };
            if row.role == Some(MessageRole::ToolResult) {
                results.insert(call, text);
            } else if let Some(line) = (view.settings.log_text.command_line)(&text) {
                commands.insert(call, line);
            }
        }
        for call in calls {
            if let Some(thread) = self.threads.get_mut(&call.session_id) {
                let (command, result) = (commands.remove(&call.call_id), results.remove(&call.call_id));
                thread.steps.push(Step { call, command, result });
            }
        }
    }

    fn add_responses(&mut self, batch: &RecordBatch) {
        for row in 0..batch.num_rows() {
            let session: String = cell(batch, "session_id", row).unwrap_or_default();
            let Some(thread) = self.threads.get_mut(&session) else { continue };
            thread.responses.push(Response {
                id: cell(batch, "model_call_id", row).unwrap_or_default(),
                turn_id: cell(batch, "turn_id", row),
                seq: cell(batch, "seq", row).unwrap_or_default(),
                at_ms: cell::<Time>(batch, "started_at", row).map(|at| at.0),
                input_tokens: cell(batch, "input_tokens", row),
                rebuilt_tokens: cell(batch, "rebuilt_tokens", row).unwrap_or_default(),
                usd: cell(batch, "cost_usd", row),
                rebuild_usd: cell(batch, "cache_rebuild_usd", row),
                is_of_turn: cell(batch, "is_of_turn", row).unwrap_or_default(),
                input_price: cell(batch, "input_price", row),
                read_price: cell(batch, "read_price", row),
            });
        }
    }
}

fn threads(sessions: Vec<tables::Session>, calls: &[ToolCall], texts: &[Evidence]) -> BTreeMap<String, Thread> {
    let with_text: HashSet<&str> = texts.iter().map(|row| row.root_session_id.as_str()).collect();
    let mut roots: HashMap<String, Session> = HashMap::new();
    for row in sessions.iter().filter(|row| row.session_id == row.root_session_id) {
        let root = Session {
            id: row.session_id.clone(),
            project: row.project.clone(),
            user: row.user_id.clone(),
            agent: row.agent.clone(),
            started_ms: row.started_at.map(|at| at.0),
            has_text: with_text.contains(row.session_id.as_str()),
            ..Session::default()
        };
        roots.insert(row.session_id.clone(), root);
    }
    for call in calls {
        if let Some(root) = roots.get_mut(&call.root_session_id) {
            root.has_calls = true;
            root.has_commands |= !call.commands.is_empty();
            root.has_checks |= call.check_result.is_some();
        }
    }
    let roots: HashMap<String, Arc<Session>> = roots.into_iter().map(|(id, root)| (id, Arc::new(root))).collect();
    let thread = |row: tables::Session| {
        let (root, is_main) = (Arc::clone(roots.get(&row.root_session_id)?), row.session_id == row.root_session_id);
        Some((row.session_id, Thread { root, is_main, cwd: row.cwd, servers: row.mcp_servers, ..Thread::default() }))
    };
    sessions.into_iter().filter_map(thread).collect()
}
