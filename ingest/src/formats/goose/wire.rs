//! What is read of the database's rows.

use serde::Deserialize;
use tracewheel_store::Time;

use crate::evidence::Usage;
use crate::formats::json::Present;
use crate::formats::message_blocks::Blocks;
use crate::formats::reported::Reported;

pub(super) struct Message<'a> {
    /// The same in a fork's copy. The provider's id alone would not do: Ollama has only a thousand.
    pub(super) key: String,
    pub(super) is_assistant: bool,
    /// In whole seconds.
    pub(super) at: Option<Time>,
    pub(super) content: Blocks<'a>,
    pub(super) metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Metadata {
    user_visible: Option<bool>,
    pub(super) steer: bool,
    turn_context: Present,
    pub(super) inference: Inference,
    pub(super) usage: Option<Counts>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Inference {
    pub(super) requested_model: Option<String>,
    pub(super) resolved_model: Option<String>,
}

/// They repeat a row of the ledger, and serve only to find it.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Counts {
    input_tokens: Reported,
    output_tokens: Reported,
}

/// A row of the ledger: one request to a model.
pub(super) struct Charge {
    pub(super) key: String,
    pub(super) at: Option<Time>,
    pub(super) model: Option<String>,
    /// The input includes the cache.
    pub(super) usage: Usage,
}

impl Metadata {
    /// Goose wrote it for the model alone.
    pub(super) fn is_hidden(&self) -> bool {
        self.user_visible == Some(false) || self.turn_context.is_some()
    }
}

impl Counts {
    pub(super) fn are_of(self, charge: &Charge) -> bool {
        (self.input_tokens.count(), self.output_tokens.count()) == (charge.usage.input, charge.usage.output)
    }
}
