//! Gathers the sentences that give one rule in people's own words.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::sentence::{Directive, words};
use crate::advice::pattern::{Hit, Kind, Need, Pattern, Proposal, session_count};
use crate::advice::phrase::Phrase;

/// How many groups are remembered for a word. It keeps the work linear, and a word in more of them tells little.
const GROUPS_A_WORD: usize = 64;
/// Two sessions can use the same words to ask for opposite things, or for the task at hand. So many make a rule.
const SESSIONS_OF_ORDERS: usize = 3;

/// One sentence that may be part of a pattern.
#[derive(Clone)]
pub(super) struct Statement {
    pub(super) hit: Hit,
    pub(super) is_pushback: bool,
    /// By their places in the table of themes.
    pub(super) themes: Vec<usize>,
    pub(super) directive: Option<Directive>,
    /// The words of pushback that gives no rule, and may still repeat one.
    pub(super) echo: BTreeSet<String>,
}

/// Statements that have nearly the words of the first of them, or forbid the same thing.
pub(super) struct Group<'a> {
    first: &'a Directive,
    members: Vec<(&'a Statement, &'a Directive)>,
    echoes: Vec<&'a Statement>,
}

/// A project and a word.
type Key<'a> = (Option<&'a str>, &'a str);

/// A prompt that says a thing twice has said it once.
pub(super) fn once_each(hits: Vec<Hit>) -> Vec<Hit> {
    hits.into_iter().unique_by(|hit| hit.id.clone()).collect()
}

fn keys_of<'a>(statement: &'a Statement, words: &'a BTreeSet<String>) -> Vec<Key<'a>> {
    words.iter().map(|word| (statement.hit.session.project.as_deref(), word.as_str())).collect()
}

/// Each statement joins the earliest group that it fits, in the order of time. So later logs move none to another
/// group, and a group's first words can be its name.
pub(super) fn groups(statements: &[Statement]) -> Vec<Group<'_>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut with_word: HashMap<Key, Vec<usize>> = HashMap::new();
    for statement in statements {
        let Some(directive) = &statement.directive else { continue };
        let keys = keys_of(statement, &directive.words);
        let fits = |first: &Directive| first.bans_like(directive) || are_alike(&first.words, &directive.words);
        let near = keys.iter().filter_map(|key| with_word.get(key)).flatten().copied();
        match near.filter(|place| fits(groups[*place].first)).min() {
            Some(place) => groups[place].members.push((statement, directive)),
            None => {
                for key in keys {
                    let places = with_word.entry(key).or_default();
                    places.extend((places.len() < GROUPS_A_WORD).then_some(groups.len()));
                }
                groups.push(Group { first: directive, members: vec![(statement, directive)], echoes: Vec::new() });
            }
        }
    }
    for statement in statements {
        let keys = keys_of(statement, &statement.echo);
        let near = keys.iter().filter_map(|key| with_word.get(key)).flatten().copied();
        let place = near.filter(|place| are_alike(&groups[*place].first.words, &statement.echo)).min();
        if let Some(place) = place {
            groups[place].echoes.push(statement);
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
    pub(super) fn pattern(&self) -> Pattern {
        let ordering = self.members.iter().map(|(statement, _)| *statement);
        let all: Vec<&Statement> = ordering.chain(self.echoes.iter().copied()).collect();
        let hits = once_each(all.iter().map(|statement| statement.hit.clone()).collect());
        let is_pushback = all.iter().any(|statement| statement.is_pushback);
        let proposal = self.wording(session_count(&hits)).filter(|_| is_pushback).map(|directive| {
            let wanted = directive.words.clone();
            let says =
                Box::new(move |line: &str| 3 * words(line).intersection(&wanted).count() >= 2 * wanted.len().max(3));
            let title = Phrase::of("People keep saying: “{}”", &[&Phrase::quote(directive.line.trim_end_matches('.'))]);
            Proposal { says, ..Proposal::line(title, Phrase::quote(&directive.line), &[]) }
        });
        let project = hits.first().and_then(|hit| hit.session.project.clone());
        let pattern = Pattern::new(Kind::Correction, "own_words", project, &self.first.words.iter().join(" "), hits);
        Pattern { need: Need::Text, cause: Some("missing_constraint"), proposal, ..pattern }
    }

    /// A standing rule is the best wording, and of those the earliest stays the same from week to week.
    fn wording(&self, sessions: usize) -> Option<&Directive> {
        let firm =
            self.members.iter().filter(|(_, directive)| directive.is_standing || directive.bans_like(self.first));
        let is_rule = sessions >= SESSIONS_OF_ORDERS || session_count(firm.map(|(statement, _)| &statement.hit)) > 1;
        let standing = self.members.iter().map(|(_, directive)| *directive).find(|directive| directive.is_standing);
        let ordering = session_count(self.members.iter().map(|(statement, _)| &statement.hit));
        standing.filter(|_| is_rule).or((ordering >= SESSIONS_OF_ORDERS).then_some(self.first))
    }
}
