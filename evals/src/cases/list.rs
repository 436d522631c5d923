//! The list of bad cases: near-duplicates merged, and spread over causes and projects.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde_json::{Value, json};
use strum::VariantArray;
use tracewheel_analytics::{Answer, Slice, record};

use super::Finder;
use super::candidate::{Candidate, MOST_COMPARED};
use super::fields::{text, value};
use super::strings::excerpt;
use crate::Result;
use crate::set::{Case, Cause, EvalSet, Words};

/// How many are listed unless the user says.
pub const CASES_LISTED: usize = 20;
/// A shorter prompt, such as "go on", means something else in each session.
const FEWEST_WORDS: usize = 4;
const PROMPT_CHARACTERS: usize = 200;
const TURN_COLUMNS: [&str; 9] =
    ["session_id", "turn_id", "started_at", "project", "model", "agent", "task_type", "pattern", "advice_id"];
const OWN_COLUMNS: [&str; 9] =
    ["cause", "score", "count", "signals", "evidence", "prompt", "reply", "similar", "case_id"];
/// How much a listed case crowds the others of its session, and those of its cause or project. More would
/// put mild cases of a rare kind before the worst.
const CROWDING: (f64, f64) = (0.2, 0.02);

/// Turns that went wrong in the same way on nearly the same prompt. The first has the highest score.
pub(super) struct Group<'a> {
    pub(super) first: &'a Candidate,
    others: Vec<&'a Candidate>,
    pub(super) prompt: Option<String>,
    words: Words,
}

impl Group<'_> {
    fn takes(&self, other: &Self) -> bool {
        let same = |field| self.first.text(field) == other.first.text(field);
        // A benchmark's tasks share most of their words, but have names.
        let is_named = self.first.text("case_id").is_some();
        self.first.cause == other.first.cause
            && same("project")
            && same("case_id")
            && (is_named
                || (self.words.is_near(&other.words) && (self.words.count() >= FEWEST_WORDS || same("session_id"))))
    }

    fn weight(&self) -> f64 {
        self.first.score * (1.0 + (1.0 + self.others.len() as f64).log2() / 4.0)
    }

    /// The set's case that came from one of these turns.
    pub(super) fn case_in<'s>(&self, set: &'s EvalSet) -> Option<&'s Case> {
        let is_ours = |id: &str| self.others.iter().chain([&self.first]).any(|turn| turn.id() == id);
        set.cases().iter().find(|case| case.source.turn_id.as_deref().is_some_and(is_ours))
    }

    fn row(&self, set: &EvalSet) -> Vec<Value> {
        let Candidate { turn, signals, score, cause, reply } = self.first;
        let own = [
            json!(cause),
            json!(score),
            json!(1 + self.others.len()),
            signals.iter().map(|signal| &*signal.kind).collect(),
            json!(signals.iter().map(|signal| &signal.evidence).join(" ")),
            json!(self.prompt.as_ref().map(|prompt| excerpt(prompt, PROMPT_CHARACTERS))),
            json!(reply.as_ref().map(|reply| excerpt(reply, PROMPT_CHARACTERS))),
            self.others.iter().map(|turn| turn.id()).collect(),
            json!(self.case_in(set).map(|case| &case.id)),
        ];
        TURN_COLUMNS.iter().map(|name| value(turn, name)).chain(own).collect()
    }
}

impl Finder<'_> {
    pub async fn list(&self, set: &EvalSet, slice: &Slice, cause: Option<Cause>, limit: usize) -> Result<Answer> {
        let candidates = self.new_candidates(set, slice, cause).await?;
        let groups = self.groups(&candidates).await?;
        let found = groups.len();
        let rows = spread(groups).take(limit).map(|group| group.row(set));
        let mut answer = Answer::table(TURN_COLUMNS.into_iter().chain(OWN_COLUMNS), rows);

        let totals = candidates.iter().counts_by(|turn| turn.cause);
        let causes = Cause::VARIANTS.iter().map(|cause| {
            record! {"cause": cause, "turns": totals.get(cause).unwrap_or(&0), "usual_fix": cause.usual_fix()}
        });
        let weekly = BTreeMap::from_iter(candidates.iter().counts_by(|turn| (turn.text("week"), turn.cause)));
        let weeks = weekly.iter().map(|((week, cause), turns)| record! {"week": week, "cause": cause, "turns": turns});
        answer.summary = record! {
            "turns": candidates.len(), "cases": found, "causes": causes.collect_vec(), "weeks": weeks.collect_vec(),
        };
        if candidates.len() > MOST_COMPARED {
            answer.warnings.push(format!(
                "Of {} turns, the {MOST_COMPARED} with the highest scores were merged and ranked.",
                candidates.len()
            ));
        }
        if found > limit {
            answer.warnings.push(format!("These are the first {limit} of {found} cases."));
        }
        Ok(answer)
    }

    /// Trials of the set's own cases are left out: they are nothing new, and would show the blind ones.
    pub(super) async fn new_candidates(
        &self,
        set: &EvalSet,
        slice: &Slice,
        cause: Option<Cause>,
    ) -> Result<Vec<Candidate>> {
        let mut candidates = self.candidates(slice).await?;
        candidates.retain(|turn| {
            cause.is_none_or(|cause| cause == turn.cause) && turn.text("case_id").is_none_or(|id| set.get(id).is_none())
        });
        Ok(candidates)
    }

    pub(super) async fn groups<'c>(&self, candidates: &'c [Candidate]) -> Result<Vec<Group<'c>>> {
        let compared = &candidates[..candidates.len().min(MOST_COMPARED)];
        let prompts = self.view.prompts(&compared.iter().map(Candidate::id).collect_vec()).await?;
        let prompts: HashMap<_, _> =
            prompts.rows.iter().filter_map(|row| text(row, "turn_id").zip(text(row, "prompt"))).collect();
        let mut groups: Vec<Group> = Vec::new();
        for first in compared {
            let prompt = prompts.get(first.id()).copied();
            // A tool's preamble would make all the prompts that it opens look alike.
            let words = Words::of(self.reading.own_words(prompt.unwrap_or_default()));
            let prompt = prompt.map(|prompt| self.reading.quotable(prompt).to_owned());
            let alone = Group { first, others: Vec::new(), prompt, words };
            match groups.iter_mut().find(|group| group.takes(&alone)) {
                Some(group) => group.others.push(first),
                None => groups.push(alone),
            }
        }
        Ok(groups)
    }
}

/// The weightiest first, where each group already given discounts the rest of its session, cause and project.
pub(super) fn spread(groups: Vec<Group<'_>>) -> impl Iterator<Item = Group<'_>> {
    let mut waiting = groups.into_iter().map(|group| (group, 1.0)).collect_vec();
    std::iter::from_fn(move || {
        let priority = |(group, crowding): &(Group, f64)| group.weight() / crowding;
        let best = waiting.iter().position_min_by(|a, b| priority(b).total_cmp(&priority(a)))?;
        let (given, _) = waiting.remove(best);
        for (group, crowding) in &mut waiting {
            let shares = |field| f64::from(u8::from(group.first.text(field) == given.first.text(field)));
            let of_kind = shares("project") + f64::from(u8::from(group.first.cause == given.first.cause));
            *crowding += CROWDING.0 * shares("session_id") + CROWDING.1 * of_kind;
        }
        Some(given)
    })
}
