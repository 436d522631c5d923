//! Cases from the changes that were merged into a repository's main branch.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::json;
use tracewheel_analytics::{Answer, record};

use super::add::admit_all;
use super::files::{Diff, is_code};
use super::redact::Redactor;
use super::secrets::{refuse_secret, without_secrets};
use super::strings::pattern;
use super::{Reading, fairness};
use crate::Result;
use crate::outcomes::Repository;
use crate::set::{Case, Difficulty, EvalSet, Source, Words};

const MOST_SEARCHED: &str = "--max-count=1000";
const FEWEST_WORDS: usize = 3;
const LARGEST_DIFF_BYTES: usize = 100_000;
/// The most files and changed lines, tests and documents aside. A larger change is no single task.
const SIZES: [(Difficulty, usize, usize); 3] =
    [(Difficulty::Easy, 2, 30), (Difficulty::Medium, 5, 150), (Difficulty::Hard, 20, 1000)];
#[rustfmt::skip]
const COLUMNS: [&str; 10] = [
    "commit", "parent", "prompt", "task_type", "difficulty", "modules", "tests", "reference_diff", "interface", "flags",
];

/// The lines of a message that tools wrote.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^(Merge (pull request #|(remote-tracking )?branch ')|See merge request |\(cherry picked from ",
        r"|(?i:[a-z-]+-by|change-id): |[A-Z][a-z]+(-[A-Z][a-z]+)+: [0-9a-f-]{8,}$).*\n?"
    ))
});

pub struct Mining<'a> {
    pub repository: &'a Path,
    pub branch: Option<&'a str>,
    /// The check of each case whose commit touched tests.
    pub test_command: Option<&'a str>,
    /// The command that installs what those need.
    pub setup: Option<&'a str>,
    pub limit: usize,
    /// Whether the proposals go into the set.
    pub adds: bool,
}

struct Miner<'a> {
    git: Repository<'a>,
    reading: &'a dyn Reading,
    redactor: Redactor<'a>,
    mining: &'a Mining<'a>,
}

/// The latest changes that the set lacks. The repository is only read.
pub fn mine(path: &Path, mining: &Mining, reading: &dyn Reading) -> Result<Answer> {
    refuse_secret("check", mining.test_command, reading)?;
    refuse_secret("setup", mining.setup, reading)?;
    let set = EvalSet::read(path)?;
    let (git, redactor) = (Repository(mining.repository), Redactor::new(reading, None));
    let (branch, tip) = git.main_branch(mining.branch)?;
    // A run finds a folder by `~/` too.
    let folder = || Some(redactor.text(mining.repository.canonicalize().ok()?.to_str()?));
    let repository = git.origin().and_then(|address| redactor.intact(&address)).or_else(folder);
    let history = git.run(&["rev-list", "--first-parent", "--parents", MOST_SEARCHED, &tip], "")?;
    let miner = Miner { git, reading, redactor, mining };

    let (mut cases, mut passed_over) = (Vec::new(), BTreeMap::<&str, usize>::new());
    for (commit, parent) in history.lines().filter_map(|line| line.split(' ').next_tuple()) {
        if cases.len() >= mining.limit {
            break;
        }
        let is_known = set.cases().iter().any(|case| case.source.commit.as_deref() == Some(commit));
        match if is_known { Err("already in the set") } else { miner.case(commit, parent)? } {
            Ok(case) => cases.push(without_secrets(Case { repository: repository.clone(), ..case }, reading)),
            Err(reason) => *passed_over.entry(reason).or_default() += 1,
        }
    }
    let mut answer = if mining.adds {
        let drafts = cases.iter().rev().map(|case| (case.source.commit.clone().unwrap_or_default(), Ok(case.clone())));
        EvalSet::change(path, |set| admit_all(set, drafts.collect()))?
    } else {
        let row = |case: &Case| {
            let whole = json!(case);
            let rest = COLUMNS[2..].iter().map(|name| whole[name].clone());
            [json!(case.source.commit), json!(case.commit)].into_iter().chain(rest).collect()
        };
        Answer::table(COLUMNS, cases.iter().map(row))
    };
    answer.summary.extend(record! {"branch": branch, "proposed": cases.len(), "passed_over": passed_over});
    Ok(answer)
}

impl Miner<'_> {
    /// The inner error is why the commit makes no case.
    fn case(&self, commit: &str, parent: &str) -> Result<Result<Case, &'static str>> {
        let task = self.task(commit, parent)?;
        if task.starts_with("Revert ") {
            return Ok(Err("a revert"));
        }
        if Words::of(&task).count() < FEWEST_WORDS {
            return Ok(Err("too short a message"));
        }
        let diff = Diff { git: &self.git, from: parent, to: commit };
        let counts = diff.run(&["--numstat", "-z"])?;
        let lines = |count: &str| count.parse::<usize>().unwrap_or_default();
        let files = counts.split('\0').filter_map(|entry| entry.splitn(3, '\t').next_tuple());
        let code = files.filter(|(_, _, path)| is_code(path));
        let code = code.map(|(added, removed, path)| (path, lines(added) + lines(removed))).collect_vec();
        if code.is_empty() {
            return Ok(Err("no change to code"));
        }
        let changed: usize = code.iter().map(|(_, lines)| lines).sum();
        let Some((difficulty, ..)) =
            SIZES.into_iter().find(|(_, files, most)| code.len() <= *files && changed <= *most)
        else {
            return Ok(Err("too large"));
        };
        let patch = diff.run(&["-p"])?;
        if patch.len() > LARGEST_DIFF_BYTES {
            return Ok(Err("too large"));
        }
        let tests = diff.tests()?;
        let module =
            |path: &str| path.rsplit_once('/').map_or(".".to_owned(), |(dir, _)| dir.split('/').take(2).join("/"));
        let mut case = Case {
            prompt: self.redactor.text(&task),
            commit: Some(parent.to_owned()),
            setup: self.mining.setup.map(str::to_owned),
            check: self.mining.test_command.filter(|_| !tests.is_empty()).map(str::to_owned),
            expected: (!tests.is_empty()).then(|| format!("These tests pass as merged: {}.", tests.join(", "))),
            task_type: self.reading.task_type(&task).map(|kind| kind.to_string()),
            difficulty: Some(difficulty),
            source: Source { commit: Some(commit.to_owned()), ..Source::default() },
            reference_diff: Some(self.redactor.text(&patch)),
            tests,
            modules: code.iter().map(|(path, _)| module(path)).unique().collect(),
            ..Case::default()
        };
        fairness::assess(&mut case, &diff, &self.redactor)?;
        Ok(Ok(case))
    }

    /// The commit's message, or for a merge that says nothing, those of the commits that it brought.
    fn task(&self, commit: &str, parent: &str) -> Result<String> {
        let messages = |commits: &[&str]| -> Result<String> {
            let options = ["rev-list", "--no-commit-header", "--reverse", "--encoding=UTF-8", "--format=%B"];
            Ok(BOILERPLATE.replace_all(&self.git.run(&[&options, commits].concat(), "")?, "").trim().to_owned())
        };
        let own = messages(&["--max-count=1", commit])?;
        if own.is_empty() { messages(&["--no-merges", &format!("{parent}..{commit}")]) } else { Ok(own) }
    }
}
