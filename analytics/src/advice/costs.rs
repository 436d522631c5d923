//! The dollars that no single segment can tell.

use std::collections::HashMap;

use tracewheel_queries::views;

use super::part::cell;
use crate::view::Parameters;
use crate::{Result, View};

#[derive(Default)]
pub(super) struct Costs {
    pub(super) turns: HashMap<String, f64>,
    /// The part of each turn's cost that went into building a cache again.
    pub(super) rebuilds: HashMap<String, f64>,
    /// The estimated tokens of each MCP server's definitions.
    pub(super) servers: HashMap<String, f64>,
}

impl Costs {
    pub(super) async fn load(view: &View) -> Result<Self> {
        let (mut costs, none) = (Self::default(), Parameters::default());
        for batch in view.batches("select turn_id, usd, cache_rebuild_usd from turn_spend", &none).await? {
            for row in 0..batch.num_rows() {
                let turn: String = cell(&batch, "turn_id", row).unwrap_or_default();
                costs.rebuilds.extend(cell::<f64>(&batch, "cache_rebuild_usd", row).map(|usd| (turn.clone(), usd)));
                costs.turns.extend(cell::<f64>(&batch, "usd", row).map(|usd| (turn, usd)));
            }
        }
        let servers = views::CONTEXT_SERVERS.replace("$sessions", "select session_id from session_facts");
        for row in view.answer(&servers, &none).await?.rows {
            costs.servers.extend(row["server"].as_str().map(str::to_owned).zip(row["estimated_size_tokens"].as_f64()));
        }
        Ok(costs)
    }
}
