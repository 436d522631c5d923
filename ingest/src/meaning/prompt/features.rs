//! What the classifier sees of a prompt: hashes of its words, its cues and its shape.

use super::cues::{Cue, cues};
use super::frame::{Form, framed};
use super::tables::TABLES;
use super::words::{Clause, clauses, head};

/// People write before or after what they paste, so the middle of a long prompt is not read.
const HEAD_BYTES: usize = 600;
const LAST_LINE_BYTES: usize = 300;
const STEM_LETTERS: usize = 5;
/// Pushback comes first. Later on, the same words describe the task.
const EARLY_CLAUSES: usize = 2;

pub(super) struct Features {
    /// A plan or an issue, which was not written in reply to the agent.
    pub(super) is_document: bool,
    pub(super) words: Vec<u32>,
    pub(super) cues: Vec<u32>,
    /// The first work that it asks for.
    pub(super) gist: u32,
}

pub(super) fn key<const N: usize>(parts: [&str; N]) -> u32 {
    crate::hash_all(parts) as u32
}

impl Features {
    pub(super) fn of(prompt: &str) -> Self {
        let (form, text) = framed(prompt);
        let start = head(&text, HEAD_BYTES);
        let last_line = text[start.len()..].rsplit_once('\n').map(|(_, line)| line);
        let last_line = last_line.filter(|line| line.len() <= LAST_LINE_BYTES).unwrap_or_default();
        let mut read = clauses(start);
        read.extend(clauses(last_line));

        let count: usize = read.iter().map(|clause| clause.words.len()).sum();
        let length = (usize::BITS - count.leading_zeros()).to_string();
        let mut shape = vec![key(["form", form.into()]), key(["length", length.as_str()])];
        let mut words = Vec::with_capacity(3 * count);
        let mut works: Vec<&str> = Vec::new();
        let (mut has_opened, mut has_asked, mut asks) = (false, false, false);
        for (index, clause) in read.iter().enumerate() {
            let found = cues(clause);
            asks = is_asking(clause, &found);
            has_asked |= asks;
            add_words(clause, &mut words);
            add_cues(&found, if asks { "asks" } else { "tells" }, index < EARLY_CLAUSES, &mut shape);
            for (at, cue) in found.iter().enumerate() {
                works.extend(cue.work(&found[at + 1..]).filter(|_| !asks));
                if !has_opened {
                    shape.extend(cue.groups.iter().map(|&group| key(["lead", group])));
                    shape.extend(cue.opens.then(|| key(["first", cue.group()])));
                    has_opened = cue.opens;
                }
            }
        }
        let is_printed = |mark: &String| start.contains(mark.as_str()) || last_line.contains(mark.as_str());
        let signs = [
            ("no-verb", !has_opened),
            ("error", TABLES.error_marks.iter().any(is_printed)),
            ("fence", start.contains("```")),
            ("lines", start.matches('\n').count() > 3),
            ("question", read.iter().any(|clause| clause.is_question)),
            ("ends-asking", asks),
            ("trails-off", start.contains("...")),
            ("exclaims", ["!!", "??", "?!", "!?"].into_iter().any(|mark| start.contains(mark))),
        ];
        shape.extend(signs.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| key(["sign", name])));
        shape.extend(works.iter().map(|&work| key(["work", work])));
        // In "read the log and fix the cause", looking is only the first step.
        let gist = works.iter().find(|work| !matches!(**work, "explore" | "look")).or(works.first());
        Self {
            is_document: matches!(form, Form::Plan | Form::Issue),
            words: distinct(words),
            cues: distinct(shape),
            gist: key(["gist", gist.copied().unwrap_or(if has_asked { "question" } else { "none" })]),
        }
    }
}

fn distinct(mut keys: Vec<u32>) -> Vec<u32> {
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// "Can you add it?" has a question mark and is no question.
fn is_asking(clause: &Clause, found: &[Cue]) -> bool {
    let opener = found.iter().find(|cue| cue.opens).map(Cue::group);
    (clause.is_question && found.iter().all(|cue| cue.group() != "request"))
        || matches!(opener, Some("wh" | "why" | "whether"))
}

fn add_words(clause: &Clause, keys: &mut Vec<u32>) {
    let mut before = "^";
    for word in clause.words.iter().map(|word| &**word) {
        keys.extend([key(["word", word]), key(["pair", before, word])]);
        if word.is_ascii() && word.len() > STEM_LETTERS {
            keys.push(key(["stem", &word[..STEM_LETTERS]]));
        }
        before = word;
    }
    keys.push(key(["pair", before, if clause.is_question { "?" } else { "$" }]));
}

fn add_cues(found: &[Cue], mood: &str, is_early: bool, keys: &mut Vec<u32>) {
    let mut before = "^";
    let mut verb: Option<&str> = None;
    for cue in found {
        let mut groups = cue.groups.iter().copied().filter(|group| *group != "link");
        for group in groups.clone() {
            keys.extend([key(["cue", group]), key([mood, group]), key(["cues", before, group])]);
            keys.push(match verb {
                Some(verb) if !cue.opens => key(["object", verb, group]),
                _ => key(["opens", group]),
            });
            keys.extend(is_early.then(|| key(["early", group])));
            keys.extend(cue.is_inflected.then(|| key(["inflected", group])));
        }
        before = groups.next().unwrap_or(before);
        if cue.opens {
            verb = Some(cue.group());
        }
    }
}
