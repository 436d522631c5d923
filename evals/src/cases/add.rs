//! Puts chosen turns into the set.

use std::path::Path;

use chrono::Utc;
use itertools::Itertools;
use serde_json::json;
use tokio::task::block_in_place;
use tracewheel_analytics::{Answer, Slice, record};

use super::candidate::Candidate;
use super::flags::{APPROXIMATE_START, START};
use super::list::spread;
use super::replay::Replay;
use super::secrets::without_secrets;
use super::start::Starts;
use super::{CaseLabels, Clones, Finder};
use crate::Result;
use crate::error::usage;
use crate::set::{Admission, Case, EvalSet};

const NO_TEXT: &str = "the store does not hold its prompt";

pub enum Choice {
    /// Ids of turns, calls or sessions. A session stands for its worst turn, or else its first.
    Ids(Vec<String>),
    /// So many from the top of the list, of those that the set lacks.
    Top(usize, Slice),
}

/// What was asked for, and its case or the reason that there is none.
pub(super) type ProposedCase = (String, Result<Case, String>);

impl Finder<'_> {
    /// `labels` go on the new cases only. An id that names nothing keeps all out.
    pub async fn add(&self, path: &Path, choice: Choice, labels: &CaseLabels, clones: &Clones) -> Result<Answer> {
        let (set, labels) = (EvalSet::read(path)?, labels.without_secrets(self.reading)?);
        if labels.split.is_some() {
            return Err(usage("a new case's side follows from its words; move it afterwards with `cases label`"));
        }
        let mut replays = Vec::new();
        let candidates = match choice {
            Choice::Top(count, slice) => {
                let candidates = self.new_candidates(&set, &slice, None).await?;
                let listed = spread(self.groups(&candidates).await?);
                let lacking = listed.filter(|group| group.prompt.is_some() && group.case_in(&set).is_none());
                let ids = lacking.take(count).map(|group| group.first.id().to_owned()).collect_vec();
                for id in ids {
                    replays.push((Replay::read(self.view, &id).await?, id));
                }
                candidates
            }
            Choice::Ids(ids) if ids.is_empty() || ids.iter().any(|id| id.trim().is_empty()) => {
                return Err(usage("name the turns to add by their ids"));
            }
            Choice::Ids(ids) => {
                for id in ids {
                    replays.push((Replay::read(self.view, &id).await?, id.trim().to_owned()));
                }
                let roots = replays.iter().filter_map(|(replay, _)| replay.about("session_id"));
                let filters = roots.unique().map(|root| format!("session={root}")).collect();
                self.candidates(&Slice { filters, ..Slice::default() }).await?
            }
        };
        let (drafts, warnings) = block_in_place(|| self.drafts(&replays, &candidates, &labels, clones))?;
        let mut answer = EvalSet::change(path, |set| admit_all(set, drafts))?;
        answer.warnings.extend(warnings);
        Ok(answer)
    }

    /// With a warning for each turn whose start no clone gave.
    fn drafts(
        &self,
        replays: &[(Replay, String)],
        candidates: &[Candidate],
        labels: &CaseLabels,
        clones: &Clones,
    ) -> Result<(Vec<ProposedCase>, Vec<String>)> {
        let mut starts = Starts::new(clones, replays.iter().map(|(replay, _)| replay))?;
        let (mut drafts, mut warnings) = (Vec::new(), Vec::new());
        for (replay, id) in replays {
            let worst = || candidates.iter().find(|turn| turn.text("root_session_id") == replay.about("session_id"));
            let turn = replay.turn_named(id).or_else(|| Some(worst()?.id())).or_else(|| replay.turns().next());
            let candidate = candidates.iter().find(|candidate| Some(candidate.id()) == turn);
            let source = turn.unwrap_or(id).to_owned();
            let Some(episode) = turn.and_then(|turn| replay.episode(turn)) else {
                drafts.push((source, Err(NO_TEXT.to_owned())));
                continue;
            };
            // A starting patch for another commit than the person's would not apply.
            let placed =
                if labels.commit.is_some() { Err(None) } else { starts.case(&episode, candidate, self.reading)? };
            let case = placed.unwrap_or_else(|reason| {
                let mut case = episode.draft(candidate, None, self.reading);
                warnings.extend(reason.map(|reason| format!("No clone bears out a start for {source}: {reason}.")));
                case.flags.extend(reason.and(case.commit.as_ref()).map(|_| APPROXIMATE_START.to_owned()));
                case
            });
            drafts.push((source, Ok(without_secrets(labels.on(case)?, self.reading))));
        }
        Ok((drafts, warnings))
    }
}

/// The answer has a row for each draft, whose `result` is `added`, `present` or `skipped`.
pub(super) fn admit_all(set: &mut EvalSet, drafts: Vec<ProposedCase>) -> Result<Answer> {
    let (mut rows, mut warnings) = (Vec::new(), Vec::new());
    for (source, draft) in drafts {
        let admission = match draft {
            Ok(mut case) => {
                case.added_at = Some(Utc::now().date_naive().to_string());
                case.needs_person = case.empty_fields();
                set.admit(case)?
            }
            Err(reason) => Admission::Refused(reason),
        };
        let (result, case) = match admission {
            Admission::Added(id) => ("added", set.get(&id)),
            Admission::Present(id) => ("present", set.get(&id)),
            Admission::Refused(reason) => {
                warnings.push(format!("{source} was skipped: {reason}."));
                ("skipped", None)
            }
        };
        warnings.extend(case.and_then(masking_note));
        rows.push(vec![
            json!(case.map(|case| &case.id)),
            json!(result),
            json!(case.map(|case| case.split)),
            json!(case.and_then(|case| case.cause)),
            json!(case.and_then(|case| case.difficulty)),
            json!(case.map(Case::still_needed)),
            json!(case.map(Case::masked_fields)),
            json!(case.and_then(|case| case.source.session_id.as_ref())),
            json!(case.and_then(|case| case.source.turn_id.as_ref())),
            json!(source),
            json!(case.and_then(|case| case.repository.as_ref())),
            json!(case.and_then(|case| case.commit.as_ref())),
            json!(case.and_then(|case| case.source.other.get(START)?.get("found_by"))),
            json!(case.map(|case| &case.flags)),
        ]);
    }
    let columns = [
        "case_id",
        "result",
        "split",
        "cause",
        "difficulty",
        "needs_person",
        "masked",
        "session_id",
        "turn_id",
        "source",
        "repository",
        "commit",
        "found_by",
        "flags",
    ];
    let mut answer = Answer { warnings, ..Answer::table(columns, rows) };
    let [added, present, skipped] =
        ["added", "present", "skipped"].map(|result| answer.texts("result").filter(|found| *found == result).count());
    answer.summary = record! {
        "set": set.path().display().to_string(), "cases": set.cases().len(),
        "added": added, "present": present, "skipped": skipped,
    };
    Ok(answer)
}

fn masking_note(case: &Case) -> Option<String> {
    let fields = case.masked_fields().join(", ");
    (!fields.is_empty())
        .then(|| format!("Text was masked in {} ({fields}); see that the task can still be done.", case.id))
}
