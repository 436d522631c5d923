//! What is recorded when advice is adopted or dismissed.

use itertools::Itertools;

use super::log::Decision;
use super::mine::Mined;
use super::pattern::{Hit, Pattern, Proposal, Remedy};
use super::text::plain;
use crate::{Error, Result, View};

/// How many sessions a decision names as its sources.
const SOURCES: usize = 8;

impl View {
    /// For each id, or its beginning, the whole id and a decision that is yet to be filled in.
    pub async fn advice_decisions(&self, ids: &[String]) -> Result<Vec<(String, Decision)>> {
        // A pause shows only in the responses, which come with the costs.
        let mined = Mined::of(self, true).await?;
        ids.iter().map(|id| decision(&mined.patterns, id.trim())).collect()
    }
}

fn decision(patterns: &[Pattern], id: &str) -> Result<(String, Decision)> {
    let named = patterns.iter().filter(|pattern| !id.is_empty() && pattern.id.starts_with(id));
    let named = named.filter_map(|pattern| Some((pattern, pattern.proposal.as_ref()?))).collect_vec();
    let &[(pattern, proposal)] = named.as_slice() else {
        let how_many = if named.is_empty() { "no" } else { "more than one piece of" };
        return Err(Error::NotFound(format!(
            "{how_many} advice has an id that begins with `{id}`; `advice` lists the ids"
        )));
    };
    let decision = Decision {
        is_adopted: false,
        at_ms: 0,
        change: None,
        note: None,
        kind: pattern.kind,
        project: pattern.project.clone(),
        title: proposal.title.words.clone(),
        proposal: proposal.text.words.clone(),
        sessions: sources(pattern, proposal),
    };
    Ok((pattern.id.clone(), decision))
}

/// Those whose words are in the proposal come first, and then the earliest.
fn sources(pattern: &Pattern, proposal: &Proposal) -> Vec<String> {
    let line = plain(proposal.text.words.trim_end_matches('.'));
    let is_quoted = |hit: &Hit| {
        let detail = plain(&hit.detail);
        let worked = hit.remedy.as_ref().map(|(Remedy::First(what) | Remedy::Instead(what))| plain(what));
        detail.contains(&line)
            || (!detail.is_empty() && line.contains(&detail))
            || worked.is_some_and(|what| line.contains(&what))
    };
    let mut hits = pattern.hits.iter().collect_vec();
    hits.sort_by_cached_key(|hit| (!is_quoted(hit), hit.at_ms));
    hits.into_iter().map(|hit| hit.session.id.clone()).unique().take(SOURCES).collect()
}
