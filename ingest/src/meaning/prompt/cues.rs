//! Finds the phrases of `cues.txt` in a clause, and the work that its verbs ask for.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::tables::TABLES;
use super::words::Clause;
use crate::{HashMap, hash_all};

/// How far after its verb an object may stand.
const OBJECT_CUES: usize = 5;
/// What an inflection adds to a word, and what it takes away.
const ENDINGS: [(&str, &str); 6] = [("s", ""), ("es", ""), ("ed", ""), ("d", ""), ("ing", ""), ("ing", "e")];

/// The groups of each phrase, by the hash of its words. A phrase's beginnings are there too, with no
/// group, so that a search can stop at the first word that leads nowhere.
static PHRASES: LazyLock<HashMap<u64, Vec<&'static str>>> = LazyLock::new(|| {
    let mut phrases: HashMap<u64, Vec<&'static str>> = HashMap::default();
    let lines = include_str!("cues.txt").lines().filter(|line| !line.starts_with('#'));
    for (group, listed) in lines.filter_map(|line| line.split_once(": ")) {
        for phrase in listed.split(", ") {
            let words: Vec<&str> = if phrase.is_ascii() {
                phrase.split(' ').collect()
            } else {
                phrase.split_inclusive(|_: char| true).collect()
            };
            for length in 1..=words.len() {
                let groups = phrases.entry(hash_all(words[..length].iter().copied())).or_default();
                groups.extend((length == words.len()).then_some(group));
            }
        }
    }
    phrases
});

/// A known phrase, or any other word.
pub(super) struct Cue {
    pub(super) groups: &'static [&'static str],
    pub(super) is_inflected: bool,
    /// It stands where an imperative would: first in its clause, or after a request or "and".
    pub(super) opens: bool,
}

impl Cue {
    pub(super) fn group(&self) -> &'static str {
        self.groups.first().copied().unwrap_or("none")
    }

    /// The work that this asks for as a verb, given the cues after it.
    pub(super) fn work(&self, rest: &[Self]) -> Option<&'static str> {
        if !self.opens || self.is_inflected {
            return None;
        }
        let Some(usual) = TABLES.open_verbs.get(self.group()) else {
            return TABLES.verbs.get(self.group()).map(String::as_str);
        };
        // An object ends at a link, so that "add a flag to skip tests" is not about tests.
        let thing = rest.iter().take(OBJECT_CUES).take_while(|cue| !cue.groups.contains(&"link") && !cue.opens);
        let named = thing.flat_map(|cue| cue.groups).filter_map(|group| TABLES.objects.get(*group)).last();
        Some(named.unwrap_or(usual).as_str())
    }
}

pub(super) fn cues(clause: &Clause) -> Vec<Cue> {
    let mut cues = Vec::with_capacity(clause.words.len());
    let (mut rest, mut may_open) = (clause.words.as_slice(), true);
    while let Some(word) = rest.first() {
        let phrase = longest_phrase(rest);
        let (length, groups) = phrase.unwrap_or_else(|| (1, uninflected(word).unwrap_or_default()));
        let mut cue = Cue { groups, is_inflected: phrase.is_none() && !groups.is_empty(), opens: false };
        let is_lead = word == "#number" || TABLES.leads.iter().any(|lead| lead == cue.group());
        cue.opens = may_open && !is_lead;
        may_open = (may_open && is_lead) || cue.group() == "request" || (word == "and" && !clause.is_question);
        cues.push(cue);
        rest = &rest[length..];
    }
    cues
}

fn groups_of<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<&'static [&'static str]> {
    PHRASES.get(&hash_all(words)).map(Vec::as_slice)
}

/// How many words the phrase at the start takes, and its groups.
fn longest_phrase(words: &[Cow<str>]) -> Option<(usize, &'static [&'static str])> {
    let beginnings =
        (1..=words.len()).map_while(|length| Some((length, groups_of(words[..length].iter().map(|word| &**word))?)));
    beginnings.filter(|(_, groups)| !groups.is_empty()).last()
}

fn uninflected(word: &str) -> Option<&'static [&'static str]> {
    ENDINGS.into_iter().find_map(|(ending, restored)| {
        let stem = word.strip_suffix(ending).filter(|stem| stem.len() > 2)?;
        groups_of([[stem, restored].concat().as_str()]).filter(|groups| !groups.is_empty())
    })
}
