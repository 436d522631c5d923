//! Tells a sentence that gives a rule from one that asks, reports or muses, and finds the words that carry it.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;

use crate::advice::text::{Rule, excerpt, plain};

const READ_BYTES: usize = 1200;
const MOST_SENTENCES: usize = 8;
const MOST_WORDS: usize = 12;

/// What people say before they come to the point.
const LEAD: &str = r"(?i)\A(?:(?:nope|no|okay|ok|yes|yeah|hmm|ah|oh|ugh|wait|but|and|so|also|again|actually|please|sorry|i think|i said|as i said|i told you(?: before| already| to)*|remember(?: to| that)?|just)\b[\s,:;!.-]*|stop[,.!] *)+";
const REQUEST: &str = r"(?i)\A(?:(?:can|could) (?:we|you)|let'?s|(?:we|you) (?:just )?(?:should|must|need to|have to|can))(?: actually| please| just)? ";
const ORDER: &str = r"(?i)\A(?:stop|use|prefer|avoid|keep|run|put|write|make sure|ensure|only)\b|\A[^\x22:]*(?:\b(?:always|never|must|should|shouldn'?t|don'?t|do not|instead of|rather than|has to|belongs? in)\b|, not\b)";
/// It holds beyond the task at hand.
const STANDING: &str = r"(?i)\A(?:always|never|do not)\b|\Adon'?t \w{3,}|\bwe (?:always|never|only|use|don'?t use)\b|\Ause\b.*(?:\binstead of|\bnot)\b";
/// The agent is told that it knew.
const REMINDER: &str = r"(?i)(?:\b(?:claude|agents|gemini)\.md (?:\w+ ){0,2}?(?:to|you|that)|\byou forgot to|\bwhy didn'?t you) (?P<rule>\w[^?]+)";
const CHINESE_STANDING: [&str; 6] = ["不要", "别用", "必须", "禁止", "一律", "总是"];

/// A sentence that tells the agent how to work.
#[derive(Debug)]
pub(super) struct Directive {
    /// As a line of instructions.
    pub(super) line: String,
    pub(super) words: BTreeSet<String>,
    pub(super) is_standing: bool,
}

/// The first sentences of a text, without its fenced code.
pub(super) fn sentences(text: &str) -> Vec<String> {
    let start = &text[..text.floor_char_boundary(READ_BYTES)];
    let mut prose = start.split("```").step_by(2).join("\n").replace('’', "'");
    for end in [". ", "? ", "! ", "。", "？", "！"] {
        prose = prose.replace(end, &format!("{end}\n"));
    }
    prose.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_SENTENCES).map(str::to_owned).collect()
}

pub(super) fn directive(sentence: &str) -> Option<Directive> {
    static RULES: LazyLock<[Rule; 5]> = LazyLock::new(|| [LEAD, REQUEST, ORDER, STANDING, REMINDER].map(Rule::new));
    let [lead, request, order, standing, reminder] = &*RULES;
    let point = lead.removed_from(sentence);
    let (line, is_standing) = if let Some(rule) = reminder.first(&point).and_then(|found| found.group("rule")) {
        (rule.to_owned(), true)
    } else {
        let rest = lead.removed_from(&request.removed_from(&point));
        let is_standing = standing.is_in(&rest) || CHINESE_STANDING.iter().any(|word| rest.contains(word));
        let is_order = (is_standing || order.is_in(&rest)) && !rest.ends_with(['?', '？']);
        if !is_order && !request.is_in(&point) {
            return None;
        }
        (rest, is_standing)
    };
    let words = words(&line);
    (2..=MOST_WORDS).contains(&words.len()).then(|| Directive { line: as_line(&line), words, is_standing })
}

fn as_line(text: &str) -> String {
    let text = excerpt(text.trim_end_matches(['.', '?', '!', ',', ' ', '。']));
    // A name such as `pnpm` keeps its spelling, and only a common word gets a capital.
    let first = text.split(' ').next().unwrap_or_default();
    if !first.is_empty()
        && (first.len() > 5 || words(first).is_empty())
        && first.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'\'')
    {
        format!("{}{}.", text[..1].to_uppercase(), &text[1..])
    } else {
        format!("{text}.")
    }
}

/// Without common words and plural endings. Chinese has no spaces, so each pair of its characters is a word.
pub(super) fn words(text: &str) -> BTreeSet<String> {
    static COMMON: LazyLock<HashSet<&str>> =
        LazyLock::new(|| include_str!("common_words.txt").split_whitespace().collect());
    const JOINERS: [char; 6] = ['.', '/', '_', ':', '@', '-'];
    let is_chinese = |letter: char| ('\u{4e00}'..='\u{9fff}').contains(&letter);
    let text = plain(text);
    let mut words = BTreeSet::new();
    for word in
        text.split(|letter: char| is_chinese(letter) || !(letter.is_alphanumeric() || JOINERS.contains(&letter)))
    {
        let word = word.trim_matches(JOINERS);
        if word.len() > 1 && word.contains(char::is_alphabetic) && !COMMON.contains(word) {
            let stem = word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s'));
            words.insert(stem.unwrap_or(word).to_owned());
        }
    }
    let pairs =
        text.chars().zip(text.chars().skip(1)).filter(|(first, second)| is_chinese(*first) && is_chinese(*second));
    words.extend(pairs.map(|(first, second)| format!("{first}{second}")));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_loses_what_leads_up_to_it() {
        for (sentence, line, is_standing) in [
            ("No, again: use pnpm, not npm!", "Use pnpm, not npm.", true),
            ("hmm, can we keep prices in cents?", "Keep prices in cents.", false),
            ("doesn't AGENTS.md say to update the changelog entry?", "Update the changelog entry.", true),
        ] {
            let found = directive(sentence).unwrap();
            assert_eq!((found.line.as_str(), found.is_standing), (line, is_standing));
        }
    }

    #[test]
    fn questions_and_reports_are_no_rules() {
        for sentence in
            ["should the cart total include tax?", "the cart page is blank", "cart.go:12: total should be 3", "stop"]
        {
            assert!(directive(sentence).is_none(), "{sentence}");
        }
    }
}
