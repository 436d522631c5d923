//! What people keep telling their agent: in pushback, and in their reasons for refusing a call.

mod group;
mod sentence;
#[cfg(test)]
mod tests;
mod themes;
mod tone;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use itertools::Itertools;
use tracewheel_store::Status;

use super::costs::Costs;
use super::part::Part;
use super::pattern::{Hit, Hits, Kind, Need, Pattern, Proposal, note};
use super::text::{Rule, excerpt, plain};
use crate::LogText;
use group::{Group, Statement, groups, once_each};
use sentence::{directive, sentences, words};
use themes::{THEMES, Theme};
pub(super) use tone::Tone;

/// A longer prompt that was not taken for pushback is a new task, and its rules are that task's.
const ASIDE_BYTES: usize = 300;
const QUOTATION: &str = r"\x22[^\x22]*\x22?";

#[derive(Clone, Default)]
pub(super) struct Corrections {
    statements: Vec<Statement>,
    /// By the turn that drew the pushback.
    pub(super) tones: HashMap<String, Tone>,
}

impl Corrections {
    pub(super) fn add(&mut self, part: &Part, costs: &Costs, log_text: LogText) {
        for prompt in part.prompts.iter().filter(|prompt| prompt.is_pushback || prompt.text.len() <= ASIDE_BYTES) {
            let cost = |turn: Option<&str>| costs.turns.get(turn?).copied();
            // Doing it again costs no more than the work did. The rest of such a turn is new work.
            let both = cost(prompt.starts.as_deref()).zip(cost(prompt.hit.turn_id.as_deref()));
            let hit = Hit { usd: both.map(|(again, first)| again.min(first)), ..prompt.hit.clone() };
            self.hear(&prompt.text, prompt.is_pushback, &hit);
        }
        for thread in part.threads.values() {
            let costs = thread.costs();
            let refused = thread.steps.iter().filter(|step| step.call.status == Status::Denied);
            let reasons =
                refused.filter_map(|step| Some((&step.call, (log_text.refusal_reason)(step.result.as_deref()?)?)));
            // One refusal can stop all the calls of a response, and each then has its words.
            for (call, reason) in reasons.unique_by(|(call, reason)| (call.response_number, *reason)) {
                let usd = call.model_call_id.as_deref().and_then(|id| costs.get(id)).copied();
                self.hear(reason, true, &Hit { usd, ..thread.hit(call) });
            }
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        self.statements.extend(later.statements);
        self.tones.extend(later.tones);
    }

    /// How many things it holds.
    pub(super) fn size(&self) -> usize {
        self.statements.len() + self.tones.len()
    }

    fn hear(&mut self, text: &str, is_pushback: bool, hit: &Hit) {
        static QUOTED: LazyLock<Rule> = LazyLock::new(|| Rule::new(QUOTATION));
        if let Some(turn) = hit.turn_id.as_ref().filter(|_| is_pushback)
            && let Some(tone) = Tone::of(text)
        {
            let known = self.tones.entry(turn.clone()).or_insert(tone);
            *known = (*known).max(tone);
        }
        for sentence in sentences(text) {
            let own = plain(&QUOTED.removed_from(&sentence));
            let themes = THEMES.iter().positions(|theme| is_pushback && theme.asks.is_in(&own)).collect_vec();
            // A theme words an order better. A standing rule is kept, in case the team has its own words for it.
            let directive =
                directive(&sentence).filter(|found| found.is_standing || (is_pushback && themes.is_empty()));
            let has_rule = directive.is_some() || !themes.is_empty();
            let may_echo = is_pushback && !has_rule && !sentence.ends_with(['?', '？']);
            if has_rule || may_echo {
                let hit = Hit { detail: excerpt(&sentence), ..hit.clone() };
                let echo = if may_echo { words(&sentence) } else { BTreeSet::new() };
                self.statements.push(Statement { hit, is_pushback, themes, directive, echo });
            }
        }
    }

    pub(super) fn patterns(self) -> Vec<Pattern> {
        let mut all = self.statements;
        all.sort_by(|a, b| (a.hit.at_ms, &a.hit.id, &a.hit.detail).cmp(&(b.hit.at_ms, &b.hit.id, &b.hit.detail)));
        let mut patterns: Vec<Pattern> = groups(&all).iter().map(Group::pattern).collect();
        let worded = patterns.iter().filter(|pattern| pattern.proposal.is_some()).flat_map(|pattern| &pattern.hits);
        let worded: BTreeSet<&str> = worded.map(|hit| hit.id.as_str()).collect();

        let mut by_theme: Hits<usize> = BTreeMap::new();
        for statement in all.iter().filter(|statement| !worded.contains(statement.hit.id.as_str())) {
            statement.themes.iter().for_each(|theme| note(&mut by_theme, *theme, statement.hit.clone()));
        }
        for ((project, place), hits) in by_theme {
            let theme: &'static Theme = &LazyLock::force(&THEMES)[place];
            let says = Box::new(move |line: &str| theme.says.is_in(line));
            let proposal = Some(Proposal { says, ..Proposal::line(theme.title, theme.line, &[]) });
            let pattern = Pattern::new(Kind::Correction, theme.name, project, "", once_each(hits));
            patterns.push(Pattern { need: Need::Text, cause: Some(theme.cause), proposal, ..pattern });
        }
        patterns
    }
}
