//! Has a model judge sessions, the newest first. Each judgement is saved as it arrives.

use std::collections::HashMap;

use chrono::Utc;
use serde_json::json;
use tracewheel_analytics::{Answer, Slice, View, record};
use tracewheel_store::Time;
use tracewheel_store::tables::Judgement;
use xxhash_rust::xxh3::xxh3_64;

use super::agreement::{Candidate, agreement};
use super::client::{BYTES_PER_TOKEN, Client};
use super::reply::Said;
use super::settings::JudgeSettings;
use super::transcript::{Transcript, instructions};
use super::verdict::{read_verdict, schema};
use crate::Error;
use crate::cases::Reading;
use crate::set::Case;

#[derive(Clone, Debug, Default)]
pub struct JudgeOptions {
    pub slice: Slice,
    /// The most sessions to send.
    pub limit: Option<usize>,
    /// In place of the settings' budget.
    pub budget_tokens: Option<u64>,
    /// Whether sessions whose answer was unusable are sent again.
    pub retries_unjudged: bool,
}

pub struct Judge<'a> {
    pub settings: &'a JudgeSettings,
    pub view: &'a View,
    /// The judgements that the view has.
    pub stored: Vec<Judgement>,
    /// The case of each session that is a trial.
    pub cases: HashMap<String, &'a Case>,
    /// It masks what is sent.
    pub reading: &'a dyn Reading,
}

impl Judge<'_> {
    /// A row for each session of the slice that has a current judgement. The summary's `error` is set if the
    /// server ended the work early, or refused every request.
    pub async fn run<E: From<Error>>(
        self,
        options: &JudgeOptions,
        save: impl AsyncFn(&Judgement) -> Result<(), E>,
        mut tell: impl FnMut(&Judgement),
    ) -> Result<Answer, E> {
        let Self { settings, view, stored, cases, reading } = self;
        let client = Client::new(settings)?;
        let mut stored: HashMap<_, _> = stored.into_iter().map(|found| (found.session_id.clone(), found)).collect();
        let (candidates, without_text): (Vec<Candidate>, Vec<_>) = view
            .judgeable(&options.slice)
            .await
            .map_err(Error::from)?
            .into_iter()
            .partition(|found: &Candidate| found.texts > 0);

        let budget = options.budget_tokens.unwrap_or(settings.budget_tokens);
        let (mut judged, mut sent, mut spent, mut is_spent, mut error) = (Vec::new(), 0, 0u64, false, None::<String>);
        let (mut refusals, mut kept) = (Vec::<Judgement>::new(), 0);
        for candidate in &candidates {
            let Candidate { session_id, texts, .. } = candidate;
            let case = cases.get(session_id);
            let asked = instructions(case.and_then(|case| case.rubric.as_deref()), reading);
            let stamp =
                xxh3_64(json!([settings.model, settings.transcript_characters, asked, texts]).to_string().as_bytes());
            let is_current =
                |old: &Judgement| old.stamp == stamp && (old.problem.is_none() || !options.retries_unjudged);
            let old = stored.remove(session_id);
            let has_verdict = old.as_ref().is_some_and(|old| old.problem.is_none());
            if let Some(cached) = old.filter(is_current) {
                judged.push((candidate, cached));
                continue;
            }
            if is_spent || error.is_some() || options.limit == Some(sent) {
                continue;
            }
            let steps = view.replay(session_id).await.map_err(Error::from)?.rows;
            let transcript = Transcript::masked(steps, reading, settings.transcript_characters as usize);
            let input = (asked.len() + transcript.text.len()) as u64 / BYTES_PER_TOKEN;
            let most = input.saturating_add(settings.answer_tokens);
            is_spent = spent.saturating_add(most) > budget;
            if is_spent {
                continue;
            }
            let reply = client.ask(&asked, &transcript.text, schema()).await;
            let Ok(reply) = reply.map_err(|cause| error = Some(cause)) else { continue };
            (sent, spent) = (sent + 1, spent.saturating_add(reply.tokens.unwrap_or(most)));
            let is_refused = matches!(reply.said, Said::Refused(_));
            let verdict = match reply.said {
                Said::Text(answer) => read_verdict(&answer, &transcript),
                Said::Unusable(problem) | Said::Refused(problem) => Err(problem),
            };
            let judgement = Judgement {
                session_id: session_id.clone(),
                root_session_id: session_id.clone(),
                judge: settings.model.clone(),
                recorded_at: Some(Time(Utc::now().timestamp_millis())),
                stamp,
                rubric_stamp: case.and_then(|case| case.rubric_stamp()),
                ..verdict.unwrap_or_else(|problem| Judgement { problem: Some(problem), ..Judgement::default() })
            };
            kept += usize::from(has_verdict && judgement.problem.is_some());
            if is_refused {
                refusals.push(judgement.clone());
            } else {
                save(&judgement).await?;
            }
            tell(&judgement);
            judged.push((candidate, judgement));
        }

        // Only a server that answers other requests shows that a refusal is about its session. Stored, the refusals
        // of any other would let the next run pass on its cache.
        if refusals.len() < sent {
            for refusal in &refusals {
                save(refusal).await?;
            }
        } else if let Some(problem) = refusals.first().and_then(|first| first.problem.as_ref()) {
            error = error.or_else(|| Some(format!("every request was refused: {problem}")));
        }

        let mut answer = table(&judged);
        let (waiting, unjudged) = (candidates.len() - judged.len(), answer.texts("problem").count());
        answer.summary = record! {
            "judge": settings.model, "judged": judged.len() - unjudged, "unjudged": unjudged, "sent": sent,
            "cached": judged.len() - sent, "waiting": waiting, "without_text": without_text.len(),
            "tokens": spent, "budget_tokens": budget, "error": error,
        };
        // A rubric asks another question than a check or a review does.
        let comparable = judged.iter().filter(|(_, judgement)| judgement.rubric_stamp.is_none());
        let pairs = comparable.filter_map(|(candidate, judgement)| judgement.passed.zip(candidate.passed));
        answer.summary.extend(agreement(&pairs.collect::<Vec<_>>()));
        if kept > 0 {
            answer.warnings.push(format!("Sessions that got no new verdict and keep their earlier one: {kept}."));
        }
        if is_spent {
            answer
                .warnings
                .push(format!("The next session could pass the budget of {budget} tokens, so it was not sent."));
        }
        Ok(answer)
    }
}

fn table(judged: &[(&Candidate, Judgement)]) -> Answer {
    let columns =
        "session_id passed real_passed outcome_score execution_score cause invalid_calls calls reason problem";
    let row = |(candidate, judgement): &(&Candidate, Judgement)| {
        let count = |ids: &[String]| json!(judgement.problem.is_none().then_some(ids.len()));
        vec![
            json!(judgement.session_id),
            json!(judgement.passed),
            json!(candidate.passed),
            json!(judgement.outcome_score),
            json!(judgement.execution_score),
            json!(judgement.cause),
            count(&judgement.invalid_call_ids),
            count(&judgement.shown_call_ids),
            json!(judgement.reason),
            json!(judgement.problem),
        ]
    };
    Answer::table(columns.split(' '), judged.iter().map(row))
}
