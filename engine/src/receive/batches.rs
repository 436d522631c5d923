//! The server's side of `ingest --to`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::task::block_in_place;
use tracewheel_ingest::{BATCH_VERSION, BadBatch, Batch, FileAccount, TextMode, check_machine};
use tracewheel_store::tables::Source;
use tracewheel_writer::{Accounts, text_mode};

use super::{Receiver, Refusal};
use crate::{Error, MovedFrom, Projects};

/// What a server takes, and how it would read a log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ServerRules {
    pub(crate) batch_versions: Vec<u32>,
    pub(crate) keeps_text: bool,
    /// Left unread until the versions are known to agree.
    pub(crate) rules: Value,
}

/// Files of one machine, each by its path there.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stamps {
    pub(crate) machine: String,
    pub(crate) stamps: BTreeMap<String, u64>,
}

/// The files that the store has at the stamps that were asked about.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unchanged {
    pub(crate) files: Vec<FileAccount>,
}

impl From<BadBatch> for Refusal {
    fn from(fault: BadBatch) -> Self {
        match fault {
            BadBatch::TooLarge => Self::TooLarge,
            BadBatch::Malformed(cause) => Self::Unusable(format!("cannot use the batch: {cause}")),
        }
    }
}

impl Receiver {
    pub async fn server_rules(&self) -> Result<ServerRules, Refusal> {
        let manifest = self.engine.store.snapshot().await.map_err(Error::from)?.manifest;
        let mut rules = json!(self.rules);
        // Projects are named here and not by the sender, whose token may not know of them all.
        rules["projects"] = json!({});
        Ok(ServerRules {
            batch_versions: vec![BATCH_VERSION],
            keeps_text: text_mode(&manifest)? == TextMode::Full,
            rules,
        })
    }

    pub async fn unchanged(&self, Stamps { machine, stamps }: Stamps) -> Result<Unchanged, Refusal> {
        check_machine(&machine).map_err(|cause| Refusal::Unusable(cause.to_owned()))?;
        let mut stored = Accounts::pushed_by(&self.engine.store, &machine, &self.engine.naming).await?;

        let named = |(path, stamp): (String, u64)| {
            (self.engine.naming.path(&Accounts::pushed_path(&machine, &path)), (path, stamp))
        };
        let mut asked: HashMap<String, (String, u64)> = stamps.into_iter().map(named).collect();
        stored.reveal(asked.keys().cloned());
        let skips = stored.skips.into_iter().filter(|skip| asked.contains_key(&skip.path));
        let mut skips = skips.into_group_map_by(|skip| skip.path.clone());
        let files = stored.sources.into_iter().filter_map(|source| {
            let (path, _) = asked.remove(&source.path).filter(|(_, stamp)| *stamp == source.stamp)?;
            let skips = skips.remove(&source.path).unwrap_or_default();
            Some(FileAccount::new(Source { path, ..source }, skips))
        });
        Ok(Unchanged { files: files.collect() })
    }

    /// Takes a batch as it was sent. Once this succeeds, it is masked, durable and visible to queries.
    pub async fn receive_batch(self: &Arc<Self>, body: &[u8], projects: Projects) -> Result<MovedFrom, Refusal> {
        // Before it is decompressed, so that many small bodies cannot grow all at once.
        let room = self.reserve(Batch::size(body)?)?;
        let Batch { machine, logs, files } = block_in_place(|| Batch::unpack(body))?;
        let mut accounts = Accounts::default();
        for mut file in files.into_iter().rev().unique_by(|file| file.path.clone()) {
            file.path = Accounts::pushed_path(&machine, &file.path);
            let (source, skips) = file.into_rows();
            accounts.extend([source], skips);
        }
        self.store(logs, accounts, projects, room).await
    }
}
