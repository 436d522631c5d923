//! Advice with the repository and the judge that it can draw on, and the team's decisions about it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::Utc;
use itertools::Itertools;
use tokio::task::block_in_place;
use tracewheel_analytics::{
    ADVICE_LOG, AdviceLog, AdviceOptions, Answer, INSTRUCTION_VERSIONS, InstructionVersion, Instructions, Slice,
    record, time_span,
};
use tracewheel_evals::instructions::{History, lines_in, repository_name};
use tracewheel_evals::judge::word_advice;
use tracewheel_ingest::{SHARED_INSTRUCTIONS, instructions_file, instructions_hash, mask};
use tracewheel_store::Row;
use tracewheel_store::tables::Session;
use tracewheel_writer::sections::stored;

use crate::advice_block::with_advice_block;
use crate::eval_set::ByRules;
use crate::{Engine, Error, QueryError, Result};

/// A change or a note must be short, since the log of advice is part of every commit.
const LONGEST_TEXT_BYTES: usize = 2_000;

#[derive(Clone, Debug, Default)]
pub struct AdviceRequest {
    pub slice: Slice,
    pub options: AdviceOptions,
    /// A folder whose instructions are held against the advice.
    pub repository: Option<PathBuf>,
    pub asks_judge: bool,
}

#[derive(Clone, Debug, Default)]
pub struct AdviceDecision {
    pub ids: Vec<String>,
    /// Advice that is not adopted is dismissed.
    pub is_adopted: bool,
    /// A day, a week or a time. Without one, now.
    pub at: Option<String>,
    pub change: Option<String>,
    pub note: Option<String>,
}

impl Engine {
    pub async fn advice(&self, request: AdviceRequest) -> Result<Answer> {
        let AdviceRequest { slice, mut options, repository, asks_judge } = request;
        let judge = asks_judge.then(|| self.settings.judge()).transpose()?;
        let mut warnings = Vec::new();
        if let Some(folder) = &repository {
            let lines = block_in_place(|| lines_in(folder))?;
            let sessions = self.sessions_in(folder).await?;
            let projects: Vec<String> = sessions.into_iter().filter_map(|session| session.project).unique().collect();
            if lines.is_empty() {
                warnings.push(format!("{} has no AGENTS.md, CLAUDE.md or GEMINI.md.", folder.display()));
            } else if projects.is_empty() {
                warnings.push(format!(
                    "No project is named like {}, so its instructions are held against all.",
                    folder.display()
                ));
            }
            options.instructions = Some(Instructions { projects, lines });
        }
        let view = self.view().await?;
        let mut answer = view.advice(&slice, &options).await?;
        if let Some(judge) = judge {
            let worded = word_advice(judge, &answer.rows, &ByRules::default()).await?;
            match worded {
                Ok(wordings) => {
                    options.wordings = wordings;
                    answer = view.advice(&slice, &options).await?;
                }
                Err(reason) => warnings.push(format!("The judge worded nothing: {reason}.")),
            }
        }
        answer.warnings.extend(warnings);
        Ok(with_advice_block(answer))
    }

    /// Deciding again replaces the earlier decision. One id that names nothing keeps all unchanged.
    pub async fn decide_advice(&self, asked: AdviceDecision) -> Result<Answer> {
        let usage = |reason: &str| Error::Query(QueryError::Usage(reason.to_owned()));
        if asked.ids.is_empty() {
            return Err(usage("give the id of a piece of advice"));
        }
        if [&asked.change, &asked.note].into_iter().flatten().any(|text| text.len() > LONGEST_TEXT_BYTES) {
            return Err(usage("a change or a note can have 2,000 bytes"));
        }
        let at = asked.at.as_deref().map(|text| time_span(text, self.settings.zone())).transpose()?;
        let at_ms = at.map_or_else(|| Utc::now().timestamp_millis(), |span| span.start);
        let masked = |text: &Option<String>| text.as_deref().map(|text| mask(text).into_owned());
        let mut decisions = self.view().await?.advice_decisions(&asked.ids).await?;
        for (_, decision) in &mut decisions {
            (decision.is_adopted, decision.at_ms) = (asked.is_adopted, at_ms);
            (decision.change, decision.note) = (masked(&asked.change), masked(&asked.note));
        }
        self.change_advice_log(|log| log.extend(decisions.clone())).await?;
        let state = if asked.is_adopted { "adopted" } else { "dismissed" };
        let mut answer = Answer::table(["id", "state", "title"], []);
        answer
            .rows
            .extend(decisions.iter().map(|(id, decision)| record! {"id": id, "state": state, "title": decision.title}));
        Ok(answer)
    }

    /// Takes a decision back, so that its advice is listed again.
    pub async fn reopen_advice(&self, id: &str) -> Result<Answer> {
        let log: AdviceLog = stored(&self.store.snapshot().await?.manifest, ADVICE_LOG)?;
        let named = log.keys().filter(|known| !id.is_empty() && known.starts_with(id)).exactly_one().ok();
        let missing = || QueryError::NotFound(format!("no one adopted or dismissed piece of advice has the id `{id}`"));
        let id = named.ok_or_else(missing)?;
        self.change_advice_log(|log| log.retain(|known, _| known != id)).await?;
        Ok(Answer::table(["id", "state"], [vec![id.as_str().into(), "reopened".into()]]))
    }

    async fn change_advice_log(&self, change: impl Fn(&mut AdviceLog)) -> Result<()> {
        Ok(self.writer.lock().await.amend_section(ADVICE_LOG, change).await?)
    }

    /// The sessions of the projects that are named like a clone, or that worked in it.
    async fn sessions_in(&self, folder: &Path) -> Result<Vec<Session>> {
        let present = self.present().await?;
        let mut sessions: Vec<Session> = present.store.rows(present.snapshot.manifest.files_of(Session::TABLE)).await?;
        let (name, top) = (block_in_place(|| repository_name(folder)), folder.canonicalize().ok());
        let is_here = |session: &&Session| {
            session.project.as_ref().map(|project| project.to_lowercase()) == name
                || (top.is_some() && session.cwd.as_deref().map(Path::new) == top.as_deref())
        };
        let projects: Vec<String> =
            sessions.iter().filter(is_here).filter_map(|session| session.project.clone()).unique().collect();
        sessions.retain(|session| session.project.as_ref().is_some_and(|project| projects.contains(project)));
        Ok(sessions)
    }

    /// Records which instructions the main branch had when each of a clone's sessions began.
    pub async fn record_instructions(&self, folder: &Path, branch: Option<&str>) -> Result<()> {
        let sessions = self.sessions_in(folder).await?;
        if sessions.is_empty() {
            return Ok(());
        }
        let found = block_in_place(|| History::read(folder, branch).map(|history| versions(&history, &sessions)))?;
        let add = |known: &mut BTreeMap<String, Vec<InstructionVersion>>| {
            known.extend(found.clone());
            known.retain(|_, versions| !versions.is_empty());
        };
        Ok(self.writer.lock().await.amend_section(INSTRUCTION_VERSIONS, add).await?)
    }
}

/// The versions of each project's instructions that some session had, each for the span of those sessions' starts.
fn versions(history: &History, sessions: &[Session]) -> BTreeMap<String, Vec<InstructionVersion>> {
    let mut spans: BTreeMap<(&str, &str, &str), (i64, i64)> = BTreeMap::new();
    let mut found: BTreeMap<String, Vec<InstructionVersion>> = BTreeMap::new();
    for session in sessions {
        let Some((project, at)) = session.project.as_deref().zip(session.started_at) else { continue };
        found.entry(project.to_owned()).or_default();
        if let Some(commit) = history.commit_at(at.0) {
            let span = spans.entry((project, session.agent.as_str(), commit)).or_insert((at.0, at.0));
            *span = (span.0.min(at.0), span.1.max(at.0));
        }
    }
    for ((project, agent, commit), (first_ms, last_ms)) in spans {
        let files = [instructions_file(agent), SHARED_INSTRUCTIONS];
        if let Some(hash) = files.into_iter().find_map(|file| instructions_hash(&history.file(commit, file)?)) {
            let version = InstructionVersion { agent: agent.to_owned(), first_ms, last_ms, hash };
            found.entry(project.to_owned()).or_default().push(version);
        }
    }
    found
}
