//! The dollars that no single response can tell.

use std::collections::HashMap;

use tracewheel_queries::views;

use super::part::Part;
use crate::view::Parameters;
use crate::{Result, View};

/// Of each turn with its sub-agents, as in `turn_spend`.
#[derive(Default)]
pub(super) struct Costs<'a> {
    pub(super) turns: HashMap<&'a str, f64>,
    /// The part of each turn's cost that went into building a cache again.
    pub(super) rebuilds: HashMap<&'a str, f64>,
}

impl<'a> Costs<'a> {
    pub(super) fn of(part: &'a Part) -> Self {
        let mut costs = Self::default();
        for response in part.threads.values().flat_map(|thread| &thread.responses) {
            let Some(turn) = response.turn_id.as_deref().filter(|_| response.is_of_turn) else { continue };
            for (sums, usd) in [(&mut costs.turns, response.usd), (&mut costs.rebuilds, response.rebuild_usd)] {
                if let Some(usd) = usd {
                    *sums.entry(turn).or_default() += usd;
                }
            }
        }
        costs
    }
}

/// The estimated tokens of each MCP server's definitions, which no single segment can tell.
pub(super) async fn server_tokens(view: &View) -> Result<HashMap<String, f64>> {
    let (sql, mut tokens) =
        (views::CONTEXT_SERVERS.replace("$sessions", "select session_id from session_facts"), HashMap::new());
    for row in view.answer(&sql, &Parameters::default()).await?.rows {
        tokens.extend(row["server"].as_str().map(str::to_owned).zip(row["estimated_size_tokens"].as_f64()));
    }
    Ok(tokens)
}
