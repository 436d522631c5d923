//! The odd turns of every kind, the oddest first.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::slice::{Selection, pick, plain_name};
use crate::{Answer, Result, Slice, View, guardrails, record};

/// How many are listed unless the user says.
pub const ANOMALIES_LISTED: usize = 20;

impl View {
    pub async fn anomalies(&self, slice: &Slice, limit: usize) -> Result<Answer> {
        self.anomalies_of(&[], slice, limit).await
    }

    /// The anomalies of the kinds named, or with no name, of every kind whose settings are there.
    pub async fn anomalies_of(&self, kinds: &[String], slice: &Slice, limit: usize) -> Result<Answer> {
        let mut queries = tracewheel_queries::anomalies();
        let valid = queries.iter().map(|kind| kind.name.to_owned()).collect_vec();
        let named = kinds.iter().flat_map(|names| names.split(',')).filter(|name| !name.trim().is_empty());
        let named: Vec<_> = named.map(|name| pick("kind", &plain_name(name), valid.clone())).try_collect()?;
        let lacking = |sql| self.settings.guardrails.lacking(sql);
        queries.retain(|kind| {
            if named.is_empty() { lacking(kind.sql).is_none() } else { named.iter().any(|name| name == kind.name) }
        });
        let kinds = queries.iter().map(|kind| {
            format!(
                "select
                    '{}' as anomaly, score, evidence, path, session_id, root_session_id, turn_id, started_at,
                    model, agent, agent_version, effort, project, user_id, task_type, run_id
                from (\n{}\n)",
                kind.name,
                self.fill(kind.sql)
            )
        });
        let body = kinds.into_iter().join(" union all ");
        let selection = Selection::new(self, &body, slice).await?;
        let sql = format!(
            "select anomaly as kind, score, started_at, model, project, path, evidence, session_id, turn_id
            {} order by score desc, turn_id, path, session_id, kind",
            selection.clauses()
        );
        let narrowed = selection.narrowed(&[])?;
        let mut answer = narrowed.as_ref().unwrap_or(self).answer(&sql, &selection.parameters).await?;
        answer
            .warnings
            .extend(queries.iter().filter_map(|kind| Some(guardrails::advice(kind.name, lacking(kind.sql)?))));
        let found = answer.rows.len();
        let kinds = BTreeMap::from_iter(answer.texts("kind").map(str::to_owned).counts());
        answer.summary = record! {"anomalies": found, "total_rows": found, "kinds": kinds};
        if found > limit {
            answer.rows.truncate(limit);
            answer.warnings.push(format!("These are the first {limit} of {found} anomalies."));
        }
        Ok(answer)
    }
}
