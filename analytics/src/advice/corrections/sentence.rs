//! Tells a sentence that gives a rule from one that asks, reports or muses, and finds the words that carry it.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;

use crate::advice::text::{Rule, excerpt, plain};

const READ_BYTES: usize = 1200;
const MOST_SENTENCES: usize = 8;
const MOST_WORDS: usize = 12;

/// What people say before they come to the point.
const LEAD: &str = r"(?i)\A(?:(?:nope|no problem|no worries|okay|ok|yes|yeah|hmm|ah|oh|ugh|wait|but|and|so|also|again|actually|please|sorry|i think|i said|as i said|i told you(?: before| already| to)*|remember(?: to| that)?|just)\b[\s,:;!.-]*|(?:no *[,:;!.]|no +-|stop[,.!])[\s,:;!.-]*)+";
/// Before other words "no" forbids them, as in "no mocks, use the database".
const BARE_NO: &str = r"(?i)\Ano +(?P<rest>(?:use|keep|run|put|always|never|do|don'?t|please|just|let'?s|can|we|i|you|it|it'?s|that|that'?s|this|the)\b.*)";
const REQUEST: &str = r"(?i)\A(?:(?:can|could) (?:we|you)|let'?s|(?:we|you) (?:just )?(?:should|must|need to|have to|can))(?: actually| please| just)? ";
const ORDER: &str = r"(?i)\A(?:stop|use|prefer|avoid|keep|run|put|write|make sure|ensure|only)\b|\A[^\x22:]*(?:\b(?:always|never|must|should|shouldn'?t|don'?t|do not|instead of|rather than|has to|belongs? in)\b|, not\b)";
/// It holds beyond the task at hand.
const STANDING: &str = r"(?i)\A(?:always|never|do not)\b|\Adon'?t \w{3,}|\Astop \w+ing \w|\Ano \w+.*(?:\bplease\b|, use )|\bwe (?:always|never|only|use|don'?t use)\b|\Ause\b.*(?:\binstead of|\bnot)\b";
/// What a sentence forbids, up to the end of that clause.
const BAN: &str = r"(?i)(?:\A(?:no|avoid|stop|remove)|(?:\A|[,;] *|\bwe )(?:never|don'?t|do not)|, not|\binstead of|\brather than) (?P<what>[^,;]+)";
/// Words that say how a forbidden thing is handled, and not what it is.
const ACTS: &str = "adding bother calling changing commit create creating delete deleting edit editing existing forget \
    import include merge modify modifying move old pass push putting remove removing rename return revert set show \
    skip touch touching worry write writing";
/// Leave to do such a thing once must not become a rule.
const RASH: &str = r"(?i)--force|--no-verify|--hard|--dangerously|\bforce.push|\brm -r|\bsudo\b";
const NEGATION: &str = r"(?i)(?:\A| )(?:never|not|no|don'?t|avoid|stop|without) ";
/// The agent is told that it knew.
const REMINDER: &str = r"(?i)(?:\b(?:claude|agents|gemini)\.md (?:\w+ ){0,2}?(?:to|you|that)|\byou forgot to|\bwhy didn'?t you) (?P<rule>\w[^?]+)";
const CHINESE_STANDING: [&str; 6] = ["不要", "别用", "必须", "禁止", "一律", "总是"];

/// A sentence that tells the agent how to work.
#[derive(Clone, Debug)]
pub(super) struct Directive {
    /// As a line of instructions.
    pub(super) line: String,
    pub(super) words: BTreeSet<String>,
    /// The one of its words that it forbids.
    banned: Option<String>,
    pub(super) is_standing: bool,
}

impl Directive {
    pub(super) fn bans_like(&self, other: &Self) -> bool {
        self.banned.is_some() && self.banned == other.banned
    }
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
    static RULES: LazyLock<[Rule; 6]> =
        LazyLock::new(|| [LEAD, BARE_NO, REQUEST, ORDER, STANDING, REMINDER].map(Rule::new));
    let [lead, bare_no, request, order, standing, reminder] = &*RULES;
    let led = lead.removed_from(sentence);
    let point = bare_no.first(&led).and_then(|found| found.group("rest")).unwrap_or(led.as_str());
    let (line, is_standing) = if let Some(rule) = reminder.first(point).and_then(|found| found.group("rule")) {
        (rule.to_owned(), true)
    } else {
        let rest = lead.removed_from(&request.removed_from(point));
        let is_standing = standing.is_in(&rest) || CHINESE_STANDING.iter().any(|word| rest.contains(word));
        let is_order = (is_standing || order.is_in(&rest)) && !rest.ends_with(['?', '？']);
        if !is_order && !request.is_in(point) {
            return None;
        }
        (rest, is_standing)
    };
    let (words, banned) = (words(&line), banned(&line));
    let least_words = if banned.is_some() { 1 } else { 2 };
    let is_fit = (least_words..=MOST_WORDS).contains(&words.len()) && !is_rash(&line);
    is_fit.then(|| Directive { line: as_line(&line), words, banned, is_standing })
}

fn banned(line: &str) -> Option<String> {
    static BANS: LazyLock<Rule> = LazyLock::new(|| Rule::new(BAN));
    let clauses = BANS.all(line).into_iter().filter_map(|found| found.group("what"));
    clauses.flat_map(str::split_whitespace).flat_map(words).find(|word| ACTS.split(' ').all(|act| act != word.as_str()))
}

fn is_rash(line: &str) -> bool {
    static RULES: LazyLock<[Rule; 2]> = LazyLock::new(|| [RASH, NEGATION].map(Rule::new));
    let [rash, negation] = &*RULES;
    line.split([',', ';']).any(|clause| rash.is_in(clause) && !negation.is_in(clause))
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
            ("no use pnpm, not npm", "Use pnpm, not npm.", true),
            ("no mocks, use the test database", "No mocks, use the test database.", true),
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
