//! One pattern as a filter sees it: a row of the answer.

use std::cmp::Reverse;

use chrono::{DateTime, SecondsFormat};
use itertools::Itertools;
use serde_json::{Value, json};

use super::options::InstructionLine;
use super::pattern::{Hit, Kind, Pattern, Proposal, Remedy, Target, session_count};
use super::phrase::Phrase;
use super::text::plain;
use crate::{Record, record};

pub(super) const COLUMNS: [&str; 19] = [
    "id",
    "kind",
    "project",
    "title",
    "proposal",
    "count",
    "sessions",
    "people",
    "weekly_usd",
    "weekly_wait_minutes",
    "target",
    "status",
    "said_in",
    "broken_sessions",
    "is_model_written",
    "merged_ids",
    "also_in",
    "last_seen_at",
    "examples",
];
const EXAMPLES: usize = 3;

pub(super) struct Item<'a> {
    pub(super) pattern: &'a Pattern,
    pub(super) proposal: &'a Proposal,
    pub(super) hits: Vec<&'a Hit>,
    /// How long the project's chosen turns span.
    pub(super) weeks: f64,
    pub(super) is_adopted: bool,
    /// The line of the instructions that says it.
    pub(super) said: Option<&'a InstructionLine>,
    pub(super) model_line: Option<String>,
    pub(super) merged_ids: Vec<&'a str>,
    /// The other projects that have it, and whose rows it stands for.
    pub(super) also_in: Vec<&'a str>,
}

/// What the report needs of an item.
#[derive(Debug, Default)]
pub(crate) struct Advised {
    pub(crate) id: String,
    pub(crate) project: Option<String>,
    pub(crate) title: Phrase,
    pub(crate) proposal: Phrase,
    /// Whether people asked for it themselves.
    pub(crate) is_correction: bool,
    /// Otherwise it is for people to do.
    pub(crate) is_for_agents: bool,
    /// It was adopted, and the trouble goes on.
    pub(crate) is_adopted: bool,
    pub(crate) sessions: u64,
    pub(crate) weekly_usd: Option<f64>,
    pub(crate) last_seen_ms: Option<i64>,
}

pub(super) fn time(ms: Option<i64>) -> Option<String> {
    Some(DateTime::from_timestamp_millis(ms?)?.to_rfc3339_opts(SecondsFormat::Secs, true))
}

impl<'a> Item<'a> {
    pub(super) fn new(pattern: &'a Pattern, proposal: &'a Proposal, hits: Vec<&'a Hit>, weeks: f64) -> Self {
        let (merged_ids, also_in) = (Vec::new(), Vec::new());
        Self { pattern, proposal, hits, weeks, is_adopted: false, said: None, model_line: None, merged_ids, also_in }
    }

    pub(super) fn sessions(&self) -> usize {
        session_count(self.hits.iter().copied())
    }

    /// Of the hits that have a price.
    fn weekly_usd(&self) -> Option<f64> {
        self.hits.iter().filter_map(|hit| hit.usd).reduce(|sum, usd| sum + usd).map(|usd| usd / self.weeks)
    }

    /// The dearest first. What has no price follows, by its sessions.
    pub(super) fn rank(&self) -> (Reverse<Option<u64>>, Reverse<usize>, &'a str) {
        (Reverse(self.weekly_usd().map(|usd| (usd * 1e9) as u64)), Reverse(self.sessions()), self.pattern.id.as_str())
    }

    /// Finds the oldest line that says it. Each line comes with its text as [`plain`] gives it.
    pub(super) fn look_in(&mut self, lines: &[(&'a InstructionLine, String)]) {
        let (proposal, pasted) = (self.proposal, plain(self.proposal.text.words.trim_end_matches('.')));
        let has_gemini = self.hits.iter().any(|hit| hit.session.agent == "gemini-cli");
        let shown = lines.iter().filter(|(line, _)| has_gemini || !line.place.starts_with("GEMINI.md"));
        let saying = shown.filter(|(_, text)| text.contains(&pasted) || (proposal.says)(text.as_str()));
        let oldest = saying.map(|(line, _)| *line).min_by_key(|line| line.since_ms.unwrap_or(i64::MAX));
        self.said = oldest.filter(|_| proposal.target == Target::Instructions);
    }

    /// The sessions that began after the instructions said it, and still have it.
    pub(super) fn broken_sessions(&self) -> Option<usize> {
        let since = self.said?.since_ms?;
        Some(session_count(self.hits.iter().copied().filter(|hit| hit.session.started_ms > Some(since))))
    }

    fn last_seen_ms(&self) -> Option<i64> {
        self.hits.iter().filter_map(|hit| hit.at_ms).max()
    }

    pub(super) fn advised(&self) -> Advised {
        Advised {
            id: self.pattern.id.clone(),
            project: self.pattern.project.clone(),
            title: self.proposal.title.clone(),
            proposal: self.proposal.text.clone(),
            is_correction: self.pattern.kind == Kind::Correction,
            is_for_agents: self.proposal.target == Target::Instructions,
            is_adopted: self.is_adopted,
            sessions: self.sessions() as u64,
            weekly_usd: self.weekly_usd(),
            last_seen_ms: self.last_seen_ms(),
        }
    }

    pub(super) fn row(&self) -> Vec<Value> {
        let people = self.hits.iter().filter_map(|hit| hit.session.user.as_deref()).unique().count();
        let waited_ms: i64 = self.hits.iter().map(|hit| hit.wait_ms).sum();
        let status = match (self.said, self.is_adopted) {
            (Some(_), _) => "broken",
            (None, true) => "adopted",
            (None, false) => "new",
        };
        vec![
            json!(self.pattern.id),
            json!(self.pattern.kind),
            json!(self.pattern.project),
            json!(self.proposal.title.words),
            json!(self.model_line.as_ref().unwrap_or(&self.proposal.text.words)),
            json!(self.hits.len()),
            json!(self.sessions()),
            json!((people > 0).then_some(people)),
            json!(self.weekly_usd()),
            json!((waited_ms > 0).then(|| waited_ms as f64 / 60_000.0 / self.weeks)),
            json!(self.proposal.target),
            json!(status),
            json!(self.said.map(|line| &line.place)),
            json!(self.broken_sessions()),
            json!(self.model_line.is_some()),
            json!(self.merged_ids),
            json!(self.also_in),
            json!(time(self.last_seen_ms())),
            json!(self.examples()),
        ]
    }

    /// The latest that have text, each of another session.
    fn examples(&self) -> Vec<Record> {
        let mut hits = self.hits.clone();
        hits.sort_by(|a, b| (a.detail.is_empty(), b.at_ms, &b.id).cmp(&(b.detail.is_empty(), a.at_ms, &a.id)));
        let example = |hit: &Hit| {
            let worked = hit.remedy.as_ref().map(|(Remedy::First(what) | Remedy::Instead(what))| what);
            record! {
                "id": hit.id, "session_id": hit.session.id, "turn_id": hit.turn_id, "started_at": time(hit.at_ms),
                "text": hit.detail, "worked": worked,
            }
        };
        hits.into_iter().unique_by(|hit| hit.session.id.clone()).take(EXAMPLES).map(example).collect()
    }
}
