//! A fixed limit from the settings, held against each model's figure.

use serde::Deserialize;

use super::filter::{Filter, suffix};
use crate::{Error, Result, Slice, TestedLimit, View};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    metric: String,
    below: Option<f64>,
    above: Option<f64>,
    /// A model with fewer sessions than this is not judged.
    #[serde(default = "usual_sessions")]
    min_sessions: u64,
    /// The work that it is for, as it was typed.
    #[serde(default, rename = "where")]
    pub filters: Vec<String>,
}

fn usual_sessions() -> u64 {
    10
}

impl Limit {
    /// One for each bound and each model with enough sessions, in the work that both the scan and the limit select.
    pub(super) async fn test(&self, view: &View, weeks: &Slice, of_scan: &Filter) -> Result<Vec<TestedLimit>> {
        let metric = view.catalog.find(&self.metric)?;
        let is_rate = metric.unit == "rate";
        let bounds = [("below", self.below), ("above", self.above)].map(|(kind, bound)| Some(kind).zip(bound));
        if bounds.iter().all(Option::is_none) || bounds.iter().flatten().any(|(_, bound)| is_rate && *bound > 1.0) {
            return Err(Error::Usage(format!(
                "give {} `below` or `above`, with a rate as a fraction such as 0.7",
                self.metric
            )));
        }
        let own = match view.alert_filter(&self.filters).await {
            // The fault would name a project that the token may not see.
            Err(Error::Usage(_)) if view.settings.scope.is_limited() => return Ok(Vec::new()),
            own => own?,
        };
        let Some(both) = of_scan.and(&own) else { return Ok(Vec::new()) };
        let measured = view.metric(&metric.name, &["model".to_owned()], &weeks.and(both.terms())).await?;

        let show = |value: f64| if is_rate { format!("{:.1}%", 100.0 * value) } else { format!("{value:.2}") };
        let whose = if own.is_empty() { String::new() } else { format!(" ({})", own.for_readers()) };
        let mut tested = Vec::new();
        for row in measured.rows.iter().filter(|row| row["sessions"].as_u64() >= Some(self.min_sessions)) {
            let (Some(value), Some(model)) = (row["value"].as_f64(), row["model"].as_str()) else { continue };
            for &(kind, limit) in bounds.iter().flatten() {
                let is_broken = if kind == "below" { value < limit } else { value > limit };
                let (title, not) = (&metric.title, if is_broken { "" } else { "not " });
                let id = format!("{}-{kind}-{model}{}", metric.name, suffix(&[of_scan, &own]));
                tested.push(TestedLimit {
                    incident: id.clone(),
                    id,
                    metric: metric.name.clone(),
                    model: model.to_owned(),
                    kind,
                    limit,
                    value,
                    is_broken,
                    sentence: format!(
                        "{title} of {model}{whose} is {}, {not}{kind} the limit of {}.",
                        show(value),
                        show(limit)
                    ),
                    note: None,
                });
            }
        }
        Ok(tested)
    }
}
