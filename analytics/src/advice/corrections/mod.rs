//! What people keep telling their agent: in pushback, and in their reasons for refusing a call.

mod sentence;
#[cfg(test)]
mod tests;
mod themes;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use itertools::Itertools;
use tracewheel_store::Status;

use super::costs::Costs;
use super::part::Part;
use super::pattern::{Hit, Hits, Kind, Need, Pattern, Proposal, note, session_count};
use super::text::{Rule, excerpt, plain};
use crate::LogText;
use sentence::{Directive, directive, sentences, words};
use themes::{THEMES, Theme};

/// A longer prompt that was not taken for pushback is a new task, and its rules are that task's.
const ASIDE_BYTES: usize = 300;
/// How many groups are remembered for a word. It keeps the work linear, and a word in more of them tells little.
const GROUPS_A_WORD: usize = 64;
/// Orders for the task at hand must be given in so many sessions to be a rule.
const SESSIONS_OF_ORDERS: usize = 3;
const QUOTATION: &str = r"\x22[^\x22]*\x22?";

/// One sentence that may be part of a pattern.
struct Statement {
    hit: Hit,
    is_pushback: bool,
    /// By their places in [`THEMES`].
    themes: Vec<usize>,
    directive: Option<Directive>,
}

#[derive(Default)]
pub(super) struct Corrections(Vec<Statement>);

/// Statements with nearly the words of the first of them.
struct Group<'a> {
    words: &'a BTreeSet<String>,
    members: Vec<(&'a Statement, &'a Directive)>,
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

    fn hear(&mut self, text: &str, is_pushback: bool, hit: &Hit) {
        static QUOTED: LazyLock<Rule> = LazyLock::new(|| Rule::new(QUOTATION));
        for sentence in sentences(text) {
            let own = plain(&QUOTED.removed_from(&sentence));
            let themes = THEMES.iter().positions(|theme| is_pushback && theme.asks.is_in(&own)).collect_vec();
            // A theme words an order better. A standing rule is kept, in case the team has its own words for it.
            let directive =
                directive(&sentence).filter(|found| found.is_standing || (is_pushback && themes.is_empty()));
            if directive.is_some() || !themes.is_empty() {
                let hit = Hit { detail: excerpt(&sentence), ..hit.clone() };
                self.0.push(Statement { hit, is_pushback, themes, directive });
            }
        }
    }

    pub(super) fn patterns(mut self) -> Vec<Pattern> {
        self.0.sort_by(|a, b| (a.hit.at_ms, &a.hit.id, &a.hit.detail).cmp(&(b.hit.at_ms, &b.hit.id, &b.hit.detail)));
        let mut patterns: Vec<Pattern> = groups(&self.0).iter().map(Group::pattern).collect();
        let worded = patterns.iter().filter(|pattern| pattern.proposal.is_some()).flat_map(|pattern| &pattern.hits);
        let worded: BTreeSet<&str> = worded.map(|hit| hit.id.as_str()).collect();

        let mut by_theme: Hits<usize> = BTreeMap::new();
        for statement in self.0.iter().filter(|statement| !worded.contains(statement.hit.id.as_str())) {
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

/// A prompt that says a thing twice has said it once.
fn once_each(hits: Vec<Hit>) -> Vec<Hit> {
    hits.into_iter().unique_by(|hit| hit.id.clone()).collect()
}

/// Each statement joins the earliest group that it fits, in the order of time. So later logs move none to another
/// group, and a group's first words can be its name.
fn groups(statements: &[Statement]) -> Vec<Group<'_>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut with_word: HashMap<(Option<&str>, &str), Vec<usize>> = HashMap::new();
    for statement in statements {
        let Some(directive) = &statement.directive else { continue };
        let keys =
            directive.words.iter().map(|word| (statement.hit.session.project.as_deref(), word.as_str())).collect_vec();
        let near = keys.iter().filter_map(|key| with_word.get(key)).flatten().copied();
        match near.filter(|place| are_alike(groups[*place].words, &directive.words)).min() {
            Some(place) => groups[place].members.push((statement, directive)),
            None => {
                for key in keys {
                    let places = with_word.entry(key).or_default();
                    places.extend((places.len() < GROUPS_A_WORD).then_some(groups.len()));
                }
                groups.push(Group { words: &directive.words, members: vec![(statement, directive)] });
            }
        }
    }
    groups
}

/// They share two words, which are half of the shorter and a third of the longer.
fn are_alike(first: &BTreeSet<String>, second: &BTreeSet<String>) -> bool {
    let shared = first.intersection(second).count();
    shared >= 2 && 2 * shared >= first.len().min(second.len()) && 3 * shared >= first.len().max(second.len())
}

impl Group<'_> {
    fn pattern(&self) -> Pattern {
        let hits = once_each(self.members.iter().map(|(statement, _)| statement.hit.clone()).collect());
        // A standing rule is the best wording, and of those the earliest stays the same from week to week.
        let standing = self.members.iter().find(|(_, directive)| directive.is_standing);
        let sessions = session_count(&hits);
        let chosen = standing.or(self.members.first().filter(|_| sessions >= SESSIONS_OF_ORDERS));
        let is_repeated = sessions > 1 && self.members.iter().any(|(statement, _)| statement.is_pushback);
        let proposal = chosen.filter(|_| is_repeated).map(|(_, directive)| {
            let wanted = directive.words.clone();
            let says =
                Box::new(move |line: &str| 3 * words(line).intersection(&wanted).count() >= 2 * wanted.len().max(3));
            let title = format!("People keep saying: “{}”", directive.line.trim_end_matches('.'));
            Proposal { says, ..Proposal::line(title, directive.line.as_str(), &[]) }
        });
        let project = hits.first().and_then(|hit| hit.session.project.clone());
        let pattern = Pattern::new(Kind::Correction, "own_words", project, &self.words.iter().join(" "), hits);
        Pattern { need: Need::Text, cause: Some("missing_constraint"), proposal, ..pattern }
    }
}
