//! Ties the crates together: settings, ingest, receiving, upkeep, access, alerts and the weekly report.
//!
//! This crate knows nothing of flags or HTTP routes.

mod access;
mod advice;
mod advice_block;
mod alerts;
mod error;
mod escape;
mod eval_set;
mod export;
mod glance;
mod ingest;
mod judge;
mod kept;
mod live;
mod outcomes;
mod present;
mod push;
mod receive;
mod report;
mod runs;
mod settings;
#[cfg(test)]
mod tests;
mod upkeep;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use tokio::sync::Mutex;
use tracewheel_analytics::record;
use tracewheel_ingest::Tails;
use tracewheel_store::tables::Tombstone;
use tracewheel_store::{Row, Store};
use tracewheel_writer::{Journal, Naming, Writer, sections, text_mode};

pub use access::{Grant, Keys, Opening, OwnerKey, Role};
pub use advice::{AdviceDecision, AdviceRequest};
pub use advice_block::with_advice_block;
pub use alerts::Acknowledgement;
pub use error::{Error, Result};
pub use escape::{for_markdown, for_terminal};
pub use eval_set::{ByRules, mine_cases};
pub use glance::{Glance, glance};
pub use ingest::{Ingested, MovedFrom, Progress, Request};
pub use push::{Destination, Sender, TextChoice};
pub use receive::{Dropped, Receiver, Refusal, ServerRules, Stamps, Unchanged};
pub use settings::{SETTINGS_FILE, Settings};
pub use tracewheel_analytics::ReportPart;
pub use tracewheel_analytics::detector::Verdict;
pub use tracewheel_analytics::{ADVICE_LISTED, AdviceOptions, EXAMPLES_LISTED};
pub use tracewheel_analytics::{
    ANOMALIES_LISTED, Answer, Brief, Cluster, Error as QueryError, Notation, Pieces, Record, SESSIONS_LISTED,
    SPEND_GROUPS, Scan, ScanRequest, Scope, Slice, SqlLimits, Steps, Tz, View, Week, as_text, dimension_names,
    parse_zone, signed, wrapped,
};
pub use tracewheel_evals::judge::JudgeOptions;
pub use tracewheel_evals::outcomes::{DateOrder, SheetOptions};
pub use tracewheel_evals::runs::{Job, Plan, RunOptions, WorkOptions};
pub use tracewheel_evals::verify::Verification;
pub use tracewheel_evals::{Error as EvalsError, cases, set};
pub use tracewheel_ingest::{BATCH_LIMIT_BYTES, Encoding, Labels, Signal, TextMode};
pub use tracewheel_ingest::{LocalAgent, agent_variables, local_agents};
pub use tracewheel_store::{TaskType, write_private_file};
pub use tracewheel_writer::{Projects, Subject};
pub use upkeep::{Age, delete_replaced, verify};

use kept::{KeptScans, KeptView};

/// A store with its settings. It needs Tokio's multi-threaded runtime.
pub struct Engine {
    store: Store,
    settings: Settings,
    eval_set: PathBuf,
    naming: Naming,
    /// One commit at a time, so that only other processes can cause a conflict.
    writer: Arc<Mutex<Writer>>,
    journal: Arc<Journal>,
    /// Where each live log was read to, if this engine follows logs.
    tails: Option<Arc<Tails>>,
    view: Mutex<Option<KeptView>>,
    scans: Arc<KeptScans>,
    access: Access,
}

/// What a server keeps of who may ask it.
#[derive(Default)]
struct Access {
    keys: Mutex<Option<access::Seen>>,
    /// The most recently used first.
    narrowed: std::sync::Mutex<VecDeque<Arc<Engine>>>,
}

impl Engine {
    /// Opens or creates a store. Sessions that were derived under other rules are derived again first.
    pub async fn open(folder: &Path, settings: Settings) -> Result<Self> {
        Self::over(Store::open(folder)?, settings).await
    }

    /// Opens a store that must be there. Settings from a file other than its own do not change it, and
    /// the sections that were set aside for that are returned.
    pub async fn open_existing(folder: &Path, mut settings: Settings) -> Result<(Self, Vec<&'static str>)> {
        let store = Store::find(folder).await?;
        let manifest = store.snapshot().await?.manifest;
        let unapplied = if settings.is_foreign { settings.yield_to(&manifest)? } else { Vec::new() };
        Ok((Self::over(store, settings).await?, unapplied))
    }

    /// An empty store in memory, with the rules that the one in a folder would use. That one is not changed.
    pub async fn scratch(folder: &Path, settings: Settings) -> Result<Self> {
        let real = if folder.exists() || Store::is_remote(folder) { Store::open(folder)? } else { Store::in_memory() };
        let derivation = settings.derivation(&real.snapshot().await?.manifest)?;
        Self::over(Store::in_memory(), settings.with(&derivation).on_cluster(None)).await
    }

    async fn over(store: Store, settings: Settings) -> Result<Self> {
        let derivation = settings.derivation(&store.snapshot().await?.manifest)?;
        let naming = derivation.naming.clone();
        let writer = Writer::new(store.clone(), derivation);
        let journal = Arc::new(Journal::of(&writer));
        writer.refresh().await?;
        Ok(Self {
            store,
            settings,
            eval_set: set::DEFAULT_PATH.into(),
            naming,
            writer: Arc::new(Mutex::new(writer)),
            journal,
            tails: None,
            view: Mutex::default(),
            scans: Arc::default(),
            access: Access::default(),
        })
    }

    /// What the store holds, and its health by source.
    pub async fn status(&self) -> Result<Answer> {
        let mut answer = self.view().await?.health().await?;
        let manifest = self.store.snapshot().await?.manifest;
        let replaced_bytes =
            if self.settings.scope.is_limited() { None } else { Some(self.store.replaced_bytes(&manifest).await?) };
        answer.summary.extend(record! {
            "replaced_bytes": replaced_bytes,
            "text": text_mode(&manifest)?,
            "is_demo": manifest.settings.contains_key(sections::DEMO),
        });
        Ok(answer)
    }

    /// Records whether the store takes text from now on, if the flag or the settings say. Returns whether
    /// text that is stored already stays though the choice was against it.
    pub async fn choose_text(&self, flag: Option<TextMode>) -> Result<bool> {
        let Some(mode) = self.settings.text_choice(flag) else { return Ok(false) };
        let is_news = flag.is_some() || text_mode(&self.store.snapshot().await?.manifest)? != mode;
        let writer = self.writer.lock().await;
        writer.choose_text(mode).await?;
        Ok(mode == TextMode::None && is_news && writer.holds_text(&self.store.snapshot().await?.manifest).await?)
    }

    pub async fn is_demo(&self) -> Result<bool> {
        Ok(self.store.snapshot().await?.manifest.settings.contains_key(sections::DEMO))
    }

    /// Empties the store and marks it as synthetic. A store with real data is refused.
    pub async fn reset_for_demo(&self) -> Result<()> {
        let snapshot = self.store.snapshot().await?;
        let mut manifest = snapshot.manifest.clone();
        // Tokens, or the tombstones of its last sessions, also make a store somebody's.
        let is_used = !manifest.segments.is_empty()
            || !self.store.entries().await?.is_empty()
            || manifest.tables.contains_key(Tombstone::TABLE)
            || manifest.settings.contains_key(sections::TOKENS);
        if manifest.settings.insert(sections::DEMO.to_owned(), json!(true)).is_none() && is_used {
            return Err(Error::Refused(format!("{} holds real data; give the demo another store", self.store.place())));
        }
        manifest.segments.clear();
        manifest.tables.clear();
        manifest.settings.remove(tracewheel_analytics::ADVICE_LOG);
        manifest.settings.remove(sections::ALERTS);
        self.store.commit(&snapshot, manifest).await?;
        Ok(())
    }

    /// Fails for the demo's store, which takes no real data.
    pub async fn refuse_demo(&self) -> Result<()> {
        Ok(sections::refuse_demo(&self.store, &self.store.snapshot().await?.manifest)?)
    }
}
