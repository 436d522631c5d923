//! What fills the context for nothing, and what would be saved without it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use tracewheel_store::{Kind as CallKind, Status};

use super::costs::Costs;
use super::part::{Part, Step, Thread};
use super::pattern::{Hit, Hits, Kind, Pattern, Proposal, Target, append, by_sessions, hit_count, note};
use super::phrase::Phrase;

const LARGE_BYTES: i64 = 20_000;
/// What a narrow read or a filtered output would still take: about 200 lines.
const NEEDED_BYTES: i64 = 8_000;
/// Agents show the model no more of a result, whatever they log.
const SHOWN_BYTES: i64 = 100_000;
const BYTES_A_TOKEN: f64 = 4.0;
const LEAST_TIMES: usize = 3;
/// So many sessions must have read a file at length.
const LEAST_SESSIONS: usize = 3;
const NAMED_FILES: usize = 3;
/// Plans and documents are meant to be read whole.
const PROSE: [&str; 4] = [".md", ".mdx", ".rst", ".txt"];
const DIFFS: [&str; 3] = ["git diff", "git show", "gh pr diff"];
/// The shortest time for which providers keep a cache.
const PAUSE_MS: i64 = 5 * 60_000;
const REBUILT_TOKENS: i64 = 30_000;
/// A server is unused when at most one in so many of the sessions that had it called it.
const OFFERS_A_USE: usize = 10;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Files,
    Diffs,
    Command(String),
    Tool(String),
    Pauses,
    Server(String),
}

#[derive(Clone, Default)]
pub(super) struct Context {
    /// Until they are made patterns, those of a server have the cost of one token of its definitions.
    hits: Hits<Key>,
    /// The sessions of a project that called a server.
    uses: HashMap<(Option<String>, String), usize>,
}

impl Context {
    pub(super) fn add(&mut self, part: &Part, costs: &Costs) {
        let mut called: HashSet<(&str, &str)> = HashSet::new();
        for thread in part.threads.values() {
            self.add_results(thread);
            let servers = thread.steps.iter().filter_map(|step| step.call.mcp_server.as_deref());
            called.extend(servers.map(|server| (thread.root.id.as_str(), server)));
        }
        for thread in part.threads.values().filter(|thread| thread.is_main) {
            self.add_pauses(thread, costs);
            for server in &thread.servers {
                if called.contains(&(thread.root.id.as_str(), server.as_str())) {
                    *self.uses.entry((thread.root.project.clone(), server.clone())).or_default() += 1;
                } else {
                    note(&mut self.hits, Key::Server(server.clone()), idle(thread));
                }
            }
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        append(&mut self.hits, later.hits);
        for (key, uses) in later.uses {
            *self.uses.entry(key).or_default() += uses;
        }
    }

    /// How many things it holds.
    pub(super) fn size(&self) -> usize {
        hit_count(&self.hits) + self.uses.len()
    }

    fn add_results(&mut self, thread: &Thread) {
        let carrying = carrying_prices(thread);
        for step in thread.steps.iter().filter(|step| step.call.status == Status::Ok) {
            let Some(bytes) = step.call.result_bytes.filter(|bytes| *bytes >= LARGE_BYTES) else { continue };
            let Some((key, detail)) = source(step, thread) else { continue };
            let tokens = (bytes.min(SHOWN_BYTES) - NEEDED_BYTES) as f64 / BYTES_A_TOKEN;
            let price = step.call.model_call_id.as_deref().and_then(|id| carrying.get(id));
            note(&mut self.hits, key, Hit { usd: price.map(|price| price * tokens), detail, ..thread.hit(&step.call) });
        }
    }

    fn add_pauses(&mut self, thread: &Thread, costs: &Costs) {
        let mut last_ms: Option<i64> = None;
        for responses in thread.responses.chunk_by(|a, b| a.turn_id == b.turn_id) {
            let first = &responses[0];
            let pause_ms = first.at_ms.zip(last_ms).map_or(0, |(now, before)| now - before);
            last_ms = responses.last().and_then(|last| last.at_ms);
            let Some(turn) =
                first.turn_id.as_ref().filter(|_| pause_ms > PAUSE_MS && first.rebuilt_tokens >= REBUILT_TOKENS)
            else {
                continue;
            };
            let share =
                first.rebuilt_tokens as f64 / responses.iter().map(|one| one.rebuilt_tokens).sum::<i64>() as f64;
            let hit = Hit {
                session: Arc::clone(&thread.root),
                turn_id: Some(turn.clone()),
                id: turn.clone(),
                at_ms: first.at_ms,
                usd: costs.rebuilds.get(turn.as_str()).map(|usd| usd * share),
                detail: format!("{} tokens were sent again after {} minutes", first.rebuilt_tokens, pause_ms / 60_000),
                ..Hit::default()
            };
            note(&mut self.hits, Key::Pauses, hit);
        }
    }

    pub(super) fn patterns(self, server_tokens: &HashMap<String, f64>) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for ((project, key), mut hits) in self.hits {
            let (sort, name, proposal) = match &key {
                Key::Files => ("large_files", "", files(&mut hits)),
                Key::Diffs => {
                    let text = "List a diff's files first, with `--stat` or `--name-only`, and then view only those that you need.";
                    (
                        "large_diffs",
                        "",
                        Some(Proposal::line("Large diffs are printed whole", text, &[&["--stat", "--name-only"]])),
                    )
                }
                Key::Command(command) => {
                    let it = Phrase::name(command);
                    let text =
                        Phrase::of("Filter the output of {} with `tail` or `grep`; it runs to over 20 KB.", &[&it]);
                    let title = Phrase::of("{} prints huge results", &[&it]);
                    (
                        "large_output",
                        command.as_str(),
                        Some(Proposal::line(title, text, &[&[command.as_str()], &["tail", "grep"]])),
                    )
                }
                Key::Tool(tool) => {
                    let it = Phrase::name(tool);
                    let text =
                        Phrase::of("Ask {} for less at a time, by a filter or a limit; it returns over 20 KB.", &[&it]);
                    let title = Phrase::of("{} returns huge results", &[&it]);
                    (
                        "large_result",
                        tool.as_str(),
                        Some(Proposal::line(title, text, &[&[tool.as_str()], &["limit", "filter"]])),
                    )
                }
                Key::Pauses => {
                    let text = "After a break, begin a new task in a new session: the cache has expired, and a long one is paid for again.";
                    ("pauses", "", Some(Proposal::line("Caches are rebuilt after pauses", text, &[]).to(Target::Team)))
                }
                Key::Server(server) => {
                    for hit in &mut hits {
                        hit.usd = server_tokens.get(server).zip(hit.usd).map(|(tokens, price)| tokens * price);
                    }
                    let uses = self.uses.get(&(project.clone(), server.clone())).copied().unwrap_or(0);
                    let it = Phrase::name(server);
                    let text = Phrase::of("Turn the MCP server {} off in this project, or load it on demand.", &[&it]);
                    let proposal =
                        Proposal::line(Phrase::of("The MCP server {} is offered and not used", &[&it]), text, &[]);
                    (
                        "unused_server",
                        server.as_str(),
                        (uses * OFFERS_A_USE <= hits.len() + uses).then(|| proposal.to(Target::Team)),
                    )
                }
            };
            let proposal = proposal.filter(|_| hits.len() >= LEAST_TIMES);
            patterns.push(Pattern { proposal, ..Pattern::new(Kind::Context, sort, project, name, hits) });
        }
        patterns
    }
}

/// What a large result came from. None where less would not do, as with a sub-agent's report.
fn source(step: &Step, thread: &Thread) -> Option<(Key, String)> {
    let call = &step.call;
    let target = call.target.clone();
    match call.kind {
        CallKind::Read if call.targets.len() == 1 && !PROSE.iter().any(|ending| target.ends_with(ending)) => {
            Some((Key::Files, thread.relative(&target)?.to_owned()))
        }
        CallKind::Shell if DIFFS.contains(&target.as_str()) => Some((Key::Diffs, target)),
        // Of several commands, nothing tells which one printed so much.
        CallKind::Shell if call.commands.len() == 1 => Some((Key::Command(target.clone()), target)),
        CallKind::Mcp | CallKind::Web | CallKind::Search | CallKind::List if call.commands.is_empty() => {
            Some((Key::Tool(call.tool.clone()), call.tool.clone()))
        }
        _ => None,
    }
}

/// For each response, what one token of its calls' results costs until the context is next cut: it is sent once, and
/// then read from the cache.
fn carrying_prices(thread: &Thread) -> HashMap<&str, f64> {
    let mut prices = HashMap::new();
    let (mut later, mut next_tokens) = (0.0, 0);
    for response in thread.responses.iter().rev() {
        let Some(tokens) = response.input_tokens else { continue };
        // As in the facts, a fall by over a fifth is a cut.
        later = if 5 * next_tokens >= 4 * tokens { later + 1.0 } else { 0.0 };
        next_tokens = tokens;
        if let Some(input) = response.input_price {
            let price = if later > 0.0 { input + (later - 1.0) * response.read_price.unwrap_or(input) } else { 0.0 };
            prices.insert(response.id.as_str(), price);
        }
    }
    prices
}

fn idle(thread: &Thread) -> Hit {
    Hit {
        session: Arc::clone(&thread.root),
        turn_id: thread.responses.iter().find_map(|response| response.turn_id.clone()),
        id: thread.root.id.clone(),
        at_ms: thread.root.started_ms,
        usd: thread.responses.iter().map(|response| response.read_price).sum(),
        detail: format!("It was offered in {} requests", thread.responses.len()),
        ..Hit::default()
    }
}

/// Keeps only the reads of files that are read at length again and again.
fn files(hits: &mut Vec<Hit>) -> Option<Proposal> {
    let counted = by_sessions(hits, |hit| Some(hit.detail.clone()));
    let repeated =
        counted.into_iter().filter(|(_, sessions)| *sessions >= LEAST_SESSIONS).map(|(file, _)| file).collect_vec();
    let is_repeated: HashSet<&String> = repeated.iter().collect();
    hits.retain(|hit| is_repeated.contains(&hit.detail));
    let named = Phrase::names(repeated.iter().take(NAMED_FILES).map(String::as_str));
    let text =
        Phrase::of("Search a large file first and read only the lines that you need, above all in {}.", &[&named]);
    let first = repeated.first()?.as_str();
    Some(Proposal::line("Large files are read whole again and again", text, &[&[first], &["large", "lines", "offset"]]))
}
