//! A view for someone who may not see everything. The limits are on the tables and the list of
//! metrics, so no question has to remember them.

mod confined;
mod labels;
mod limits;

use serde_json::Value;

pub(crate) use confined::Confinement;
pub use limits::Scope;

use crate::view::Parameters;
use crate::{Answer, Result, View};

impl View {
    /// The manifest's counts are of all projects, and files belong to none: a limited view does not know them.
    pub(crate) async fn limit_health(&self, health: &mut Answer) -> Result<()> {
        if !self.settings.scope.is_limited() {
            return Ok(());
        }
        health.summary["bytes"] = Value::Null;
        for source in &mut health.rows {
            source.extend(["files", "records", "skipped"].map(|count| (count.to_owned(), Value::Null)));
        }
        for table in ["sessions", "turns", "model_calls", "tool_calls"] {
            let count = format!("select count(*) as {table} from {table}");
            health.summary.extend(self.answer(&count, &Parameters::default()).await?.rows.into_iter().flatten());
        }
        Ok(())
    }
}
