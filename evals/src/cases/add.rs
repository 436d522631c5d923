//! Puts chosen turns into the set.

use std::path::Path;

use chrono::Utc;
use itertools::Itertools;
use serde_json::json;
use tracewheel_analytics::{Answer, Error as QueryError, Slice, record};

use super::draft::Replay;
use super::list::spread;
use super::secrets::without_secrets;
use super::{CaseLabels, Finder, Reading};
use crate::Result;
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
    pub async fn add(&self, path: &Path, choice: Choice, labels: &CaseLabels, reading: &dyn Reading) -> Result<Answer> {
        let (set, labels) = (EvalSet::read(path)?, labels.without_secrets(reading)?);
        let mut replays = Vec::new();
        let candidates = match choice {
            Choice::Top(count, slice) => {
                let candidates = self.new_candidates(&set, &slice, None).await?;
                let listed = spread(self.groups(&candidates).await?);
                let lacking = listed.filter(|group| group.prompt.is_some() && group.case_in(&set).is_none());
                let ids = lacking.take(count).map(|group| group.first.id().to_owned()).collect_vec();
                for id in ids {
                    replays.push((Replay(self.view.replay(&id).await?), id));
                }
                candidates
            }
            Choice::Ids(ids) if ids.is_empty() || ids.iter().any(|id| id.trim().is_empty()) => {
                return Err(QueryError::Usage("name the turns to add by their ids".to_owned()).into());
            }
            Choice::Ids(ids) => {
                for id in ids {
                    replays.push((Replay(self.view.replay(&id).await?), id.trim().to_owned()));
                }
                let roots = replays.iter().filter_map(|(replay, _)| replay.about("session_id"));
                let filters = roots.unique().map(|root| format!("session={root}")).collect();
                self.candidates(&Slice { filters, ..Slice::default() }).await?
            }
        };
        let drafts = replays.iter().map(|(replay, id)| {
            let worst = || candidates.iter().find(|turn| turn.text("root_session_id") == replay.about("session_id"));
            let turn = replay.turn_named(id).or_else(|| Some(worst()?.id())).or_else(|| replay.turns().next());
            let candidate = candidates.iter().find(|candidate| Some(candidate.id()) == turn);
            let case = turn.and_then(|turn| replay.draft(turn, candidate, reading));
            let case = case.map(|case| without_secrets(labels.on(case), reading));
            (turn.unwrap_or(id).to_owned(), case.ok_or_else(|| NO_TEXT.to_owned()))
        });
        let drafts = drafts.collect_vec();
        EvalSet::change(path, |set| admit_all(set, drafts))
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
