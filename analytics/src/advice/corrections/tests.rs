use std::sync::Arc;

use super::Corrections;
use super::themes::THEMES;
use crate::advice::pattern::{Hit, Session};
use crate::advice::text::plain;

/// Each text is pushback in a session of its own. Gives each proposal's id, line and count.
fn heard(texts: &[&str]) -> Vec<(String, String, usize)> {
    let mut corrections = Corrections::default();
    for (text, number) in texts.iter().zip(0..) {
        let session = Arc::new(Session { id: format!("s{number}"), ..Session::default() });
        corrections.hear(text, true, &Hit { session, id: format!("t{number}"), at_ms: Some(number), ..Hit::default() });
    }
    let patterns = corrections.patterns().into_iter();
    patterns.filter_map(|pattern| Some((pattern.id, pattern.proposal?.text.words, pattern.hits.len()))).collect()
}

#[test]
fn one_rule_in_several_wordings_keeps_its_id_and_its_line() {
    let texts = [
        "No, use pnpm, not npm.",
        "don't use npm here, we use pnpm",
        "The page is blank.",
        "never npm install, always pnpm",
    ];
    let (early, late) = (heard(&texts[..2]), heard(&texts));
    let id = early[0].0.clone();
    assert_eq!(early, [(id.clone(), "Use pnpm, not npm.".to_owned(), 2)]);
    assert_eq!(late, [(id, "Use pnpm, not npm.".to_owned(), 3)]);
}

#[test]
fn a_rule_is_known_by_what_it_forbids_and_by_its_echoes() {
    let lines = |texts: &[&str]| heard(texts).into_iter().map(|(_, line, count)| (line, count)).collect::<Vec<_>>();
    let bans = ["no unwrap please, return a Result", "we never unwrap outside tests", "don't touch the lockfile"];
    assert_eq!(lines(&bans), [("No unwrap please, return a Result.".to_owned(), 2)]);
    let echoes = ["anyhow is for binaries, we have thiserror", "use thiserror, not anyhow", "thiserror beats anyhow"];
    assert_eq!(lines(&echoes), [("Use thiserror, not anyhow.".to_owned(), 3)]);
}

#[test]
fn two_sessions_that_may_disagree_and_leave_to_be_rash_are_no_rule() {
    assert!(heard(&["always branch off main", "this should branch off staging and go to main later"]).is_empty());
    assert!(heard(&["always force push the branch"; 3]).is_empty());
    assert_eq!(heard(&["never force push the branch"; 3]).len(), 1);
}

#[test]
fn talk_about_one_subject_is_no_rule() {
    assert!(
        heard(&["why is the cart total empty?", "the cart total is off by one", "is the cart total cached?"])
            .is_empty()
    );
}

#[test]
fn a_theme_joins_requests_that_share_no_word() {
    let found = heard(&["there is already a date helper in utils", "this logic is duplicated now"]);
    assert_eq!((found.len(), found[0].2), (1, 2));
    assert!(found[0].1.starts_with("Search for an existing helper"));
}

#[test]
fn every_theme_knows_its_own_line_in_an_instructions_file() {
    assert_eq!(THEMES.len(), 16);
    for theme in THEMES.iter() {
        assert!(theme.says.is_in(&plain(theme.line)), "{}", theme.name);
        assert!(!theme.says.is_in("- committing: ci will fail without the checklist"), "{}", theme.name);
    }
}
