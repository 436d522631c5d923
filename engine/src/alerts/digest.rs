//! The weekly report, for the webhooks that ask for it.

use itertools::Itertools;
use serde_json::json;
use tracewheel_analytics::alerts::{Filter, Notice};
use tracewheel_analytics::{Answer, Week};

use super::delivery::Channel;
use crate::{Engine, QueryError, Result};

const COLUMNS: [&str; 4] = ["host", "where", "week", "is_delivered"];

impl Engine {
    /// Puts a complete week's digest in the outbox, for each webhook of a filter that has not had it.
    pub(super) async fn add_due_digests(&self, filter: &Filter, week: Week, channels: &[Channel]) -> Result<()> {
        let outbox = self.ledger().await?.outbox;
        let asking = channels.iter().filter(|channel| channel.webhook.digest).map(|channel| &channel.recipient);
        let due = asking.filter(|one| one.filter == *filter && outbox.lacks_digest(one, week)).cloned().collect_vec();
        if due.is_empty() {
            return Ok(());
        }
        let report = self.brief(Some(&week.to_string()), filter.terms()).await?;
        self.change_ledger(|ledger| {
            for recipient in &due {
                // Another process may have been first.
                if ledger.outbox.lacks_digest(recipient, week) {
                    ledger.outbox.add_digest(recipient, week, true, &report);
                }
            }
        })
        .await
    }

    /// Posts a week's digest now, even where it has been posted before. With a filter, only its webhooks get one.
    pub async fn send_digest(&self, week: Option<Week>, filters: &[String]) -> Result<Answer> {
        let asked = self.alert_filter(filters).await?;
        let (mut channels, mut warnings) = self.channels().await?;
        channels.retain(|channel| channel.webhook.digest && (asked.is_empty() || channel.recipient.filter == asked));
        if channels.is_empty() {
            let filter = if asked.is_empty() { String::new() } else { format!(" and `where = {}`", json!(asked)) };
            let fault = format!("no webhook in the settings has `digest = true`{filter}");
            return Err(QueryError::Usage([fault].into_iter().chain(warnings).join(". ")).into());
        }
        let week = match week {
            Some(week) => week,
            None => self.view().await?.latest_complete_week().await?,
        };
        let (name, is_over) = (week.to_string(), week < Week::now(self.settings.zone()));

        let mut reports = Vec::new();
        for channel in &channels {
            reports.push(self.brief(Some(&name), channel.recipient.filter.terms()).await?);
        }
        self.change_ledger(|ledger| {
            for (channel, report) in channels.iter().zip(&reports) {
                ledger.outbox.add_digest(&channel.recipient, week, is_over, report);
            }
        })
        .await?;
        warnings.extend(self.deliver().await?);

        let outbox = self.ledger().await?.outbox;
        let is_this = |notice: &Notice| notice.digest.as_ref().is_some_and(|digest| digest.week == name);
        let rows = channels.iter().map(|Channel { webhook, recipient }| {
            let is_delivered = !outbox.owed_to(recipient).iter().any(is_this);
            vec![json!(webhook.host()), json!(recipient.filter), json!(name), json!(is_delivered)]
        });
        Ok(Answer { warnings, ..Answer::table(COLUMNS, rows) })
    }
}
