//! What a command is after, apart from how it is spelled and how its output is trimmed.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::programs::Invocation;
use super::step::{Joint, Step};
use crate::evidence::is_default;
use crate::meaning::paths::{file_name, resolve};

const MOST_WORDS: usize = 48;
/// A long script is known by its start.
const READ_WORDS: usize = 256;
/// Enough to tell two commands apart, and too few to give away a word of either.
const WORD_CODES: u64 = 1024;

// Each table is a list of words.
const FILTERS: &str = "awk cat column cut egrep grep head jq less more nl rg sed sort tac tail tr uniq wc";
const SCENERY: &str = ". : echo exit popd printf pwd set sleep source true";
/// Programs besides filters and scenery that change no file, unless they have one of [`CHANGING_OPTIONS`].
const LOOKERS: &str = "date diff du fd file find ls lsof ps stat test tree which";
const CHANGING_OPTIONS: [&str; 6] = ["-delete", "-exec", "-execdir", "--exec", "--in-place", "-u"];
const GIT_QUERIES: &str = "blame cat-file diff grep log ls-files ls-tree merge-base rev-list rev-parse show status";
const GH_QUERIES: &str = "checks diff list view";
/// In a check's task or long option, these say that it writes files.
const REWRITES: &str = "build fix fmt format generate update write";
/// Test runners whose name does not say so.
const TEST_RUNNERS: &str = "ava jest mocha phpunit rspec tox";
const FAILURE_WORDS: [&str; 3] = ["fail", "error", "panic"];

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Gist {
    /// A short code for each of its words, less those of its filters.
    #[serde(skip_serializing_if = "is_default")]
    words: Vec<u16>,
    /// Equal for commands that differ only in their filters. None where running it twice is no waste.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) source: Option<u32>,
    /// Equal for equal filters.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) filters: u32,
    /// It is known to change no file.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_passive: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) runs_tests: bool,
    /// A filter picks the failures out of its output.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) seeks_failures: bool,
}

fn lists(table: &str, word: &str) -> bool {
    table.split(' ').any(|listed| listed == word)
}

impl Gist {
    pub(crate) fn of(steps: &[Step], cwd: Option<&str>) -> Self {
        let mut gist = Self { is_passive: !steps.is_empty(), ..Self::default() };
        let mut cwd = cwd.map(str::to_owned);
        let [mut source, mut filters, mut worded]: [Vec<&str>; 3] = Default::default();
        let mut may_repeat = false;
        for step in steps {
            let Some(call) = Invocation::of(&step.words) else { continue };
            let words = step.words.iter().map(String::as_str);
            if matches!(call.program, "cd" | "pushd") {
                cwd = Some(resolve(cwd.as_deref(), call.arguments.last().map_or("~", String::as_str)));
                continue;
            }
            gist.is_passive &= is_passive(step, &call);
            if step.joint == Joint::Pipe && step.output.is_none() && lists(FILTERS, call.program) {
                gist.seeks_failures |= seeks_failures(&call);
                filters.extend(words);
                continue;
            }
            may_repeat |= call.program == "sleep" || prints_a_file(&call);
            gist.runs_tests |= runs_tests(&call);
            let words = words.chain(step.heredoc.as_deref());
            source.extend(words.clone().chain(step.output.as_ref().map(|(file, _)| file.as_str())));
            if !lists(SCENERY, call.program) {
                worded.extend(words);
            }
        }
        gist.source = (!may_repeat && !worded.is_empty())
            .then(|| crate::hash_all(source.into_iter().chain(cwd.as_deref())) as u32);
        gist.filters = crate::hash_all(filters) as u32;
        gist.words = codes(&worded);
        gist
    }

    /// How many words it has, and how many of them another command has too.
    pub(crate) fn words_shared_with(&self, other: &Self) -> (usize, usize) {
        let own = self.words.iter().take(MOST_WORDS);
        let is_shared = |word: &&u16| other.words.iter().take(MOST_WORDS).any(|theirs| theirs == *word);
        (own.len(), own.filter(is_shared).count())
    }
}

/// A path counts by its last part, so that the same command from another folder has the same words.
fn codes(texts: &[&str]) -> Vec<u16> {
    let is_gap = |character: char| character.is_whitespace() || "='\"`(){}[],|\\".contains(character);
    let words = texts.iter().flat_map(|text| text.split(is_gap)).filter(|word| word.contains(char::is_alphanumeric));
    let code = |word: &str| (crate::hash(file_name(word.trim_end_matches('/'))) % WORD_CODES) as u16;
    words.take(READ_WORDS).map(code).unique().take(MOST_WORDS).sorted_unstable().collect()
}

fn is_passive(step: &Step, call: &Invocation) -> bool {
    let edits_in_place = call.program == "sed"
        && call.arguments.iter().any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains('i'));
    let writes = step.output.as_ref().is_some_and(|(file, _)| !file.starts_with("/dev/"));
    if writes || edits_in_place || (call.program != "sort" && call.has(&CHANGING_OPTIONS)) {
        return false;
    }
    if [FILTERS, SCENERY, LOOKERS].iter().any(|table| lists(table, call.program)) {
        return true;
    }
    let subject = call.subject();
    match (call.program, subject.as_slice()) {
        ("git", [command]) => lists(GIT_QUERIES, command),
        ("gh", [_, command]) => lists(GH_QUERIES, command),
        _ => {
            let options = call.arguments.iter().map(String::as_str).filter(|word| word.starts_with("--"));
            let mut parts = subject.iter().copied().chain(options).flat_map(|name| name.split([':', '-', '_', '=']));
            call.is_check() && !parts.any(|part| lists(REWRITES, part))
        }
    }
}

/// To search an old version of a file and then read the place is what one does with any file.
fn prints_a_file(call: &Invocation) -> bool {
    call.program == "git"
        && match call.subject()[..] {
            ["cat-file"] => true,
            ["show"] => call.arguments.iter().any(|word| !word.starts_with('-') && word.contains(':')),
            _ => false,
        }
}

fn runs_tests(call: &Invocation) -> bool {
    let is_named_so = |name: &str| name.contains("test") || lists(TEST_RUNNERS, name);
    (is_named_so(call.program) || call.subject().into_iter().any(is_named_so)) && call.is_check()
}

fn seeks_failures(call: &Invocation) -> bool {
    let names_one = |word: &String| {
        let word = word.to_ascii_lowercase();
        FAILURE_WORDS.iter().any(|failure| word.contains(failure))
    };
    matches!(call.program, "grep" | "egrep" | "rg") && !call.has(&["-v"]) && call.arguments.iter().any(names_one)
}

#[cfg(test)]
mod tests {
    use super::super::syntax::parse;
    use super::Gist;

    fn gist(script: &str) -> Gist {
        Gist::of(&parse(script), Some("/w"))
    }

    #[test]
    fn commands_have_one_source_when_only_their_filters_differ() {
        let first = gist("npm test 2>&1 | tail -20");
        for (script, is_same) in [
            ("npm test | grep FAIL | head", true),
            ("cd /w && npm test", true),
            ("cd web && npm test | tail -20", false),
            ("npm test -- cart | tail -20", false),
            ("npm test > run.log", false),
            ("sleep 5 && npm test", false),
        ] {
            assert_eq!(gist(script).source == first.source, is_same, "{script}");
        }
        assert_eq!(gist("git show main:cart.py | head").source, None);
    }

    #[test]
    fn only_what_is_known_to_change_no_file_is_passive() {
        for script in ["git diff | sort -u", "gh run view 7 --log", "cd web && npm test", "ls -i; pytest > /dev/null"] {
            assert!(gist(script).is_passive, "{script}");
        }
        for script in
            ["git stash", "npm run lint:fix", "eslint --fix .", "jest -u", "pytest | tee log", "ls > list", "./run.sh"]
        {
            assert!(!gist(script).is_passive, "{script}");
        }
    }
}
