//! Gives sessions the `instructions_hash` that their repository's history shows, where their log shows none.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use datafusion::catalog::TableProvider;
use datafusion::error::Result;
use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracewheel_queries::views;
use tracewheel_store::Manifest;

use crate::facts;

/// The manifest's section, which has each project's versions.
pub const INSTRUCTION_VERSIONS: &str = "instruction_versions";

/// The file that one agent was given for a span of time. The spans of one project and agent do not overlap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InstructionVersion {
    pub agent: String,
    pub first_ms: i64,
    pub last_ms: i64,
    pub hash: String,
}

pub(super) async fn fill(sessions: Arc<dyn TableProvider>, manifest: &Manifest) -> Result<Arc<dyn TableProvider>> {
    let stored =
        manifest.settings.get(INSTRUCTION_VERSIONS).map(BTreeMap::<String, Vec<InstructionVersion>>::deserialize);
    let Some(Ok(by_project)) = stored else { return Ok(sessions) };
    let rows = || by_project.iter().flat_map(|(project, versions)| versions.iter().map(move |one| (project, one)));
    let columns: [(&str, ArrayRef); 5] = [
        ("project", Arc::new(rows().map(|(project, _)| Some(project.as_str())).collect::<StringArray>())),
        ("agent", Arc::new(rows().map(|(_, one)| Some(one.agent.as_str())).collect::<StringArray>())),
        ("first_ms", Arc::new(rows().map(|(_, one)| Some(one.first_ms)).collect::<Int64Array>())),
        ("last_ms", Arc::new(rows().map(|(_, one)| Some(one.last_ms)).collect::<Int64Array>())),
        ("hash", Arc::new(rows().map(|(_, one)| Some(one.hash.as_str())).collect::<StringArray>())),
    ];
    let context = SessionContext::new_with_config(facts::config());
    context.register_table("logged", sessions)?;
    context.register_batch("versions", RecordBatch::try_from_iter(columns)?)?;
    Ok(context.sql(views::INSTRUCTED_SESSIONS).await?.into_view())
}
