//! Takes the outbox to the webhooks.

use itertools::Itertools;
use tracewheel_analytics::alerts::Recipient;

use super::settings::Webhook;
use super::webhook::Failure;
use crate::{Engine, Error, QueryError, Result};

/// A webhook whose filter has been read.
pub(super) struct Channel {
    pub(super) webhook: Webhook,
    pub(super) recipient: Recipient,
}

impl Engine {
    /// With a warning for each webhook that is left out, as one for a project with no session yet is.
    pub(super) async fn channels(&self) -> Result<(Vec<Channel>, Vec<String>)> {
        let (mut channels, mut warnings) = (Vec::new(), Vec::new());
        for webhook in &self.settings.alerts.webhooks {
            match self.alert_filter(&webhook.filters).await {
                Err(Error::Query(QueryError::Usage(fault))) => warnings
                    .push(format!("The webhook at {} gets nothing, because of its `where`: {fault}.", webhook.host())),
                filter => {
                    let recipient = Recipient { hash: webhook.hash(), filter: filter? };
                    channels.push(Channel { webhook: webhook.clone(), recipient });
                }
            }
        }
        Ok((channels, warnings))
    }

    /// Each webhook gets its notices in order. One that is refused stays for the next try, and holds up no other.
    /// Returns a warning for each failure.
    pub(super) async fn deliver(&self) -> Result<Vec<String>> {
        let (channels, _) = self.channels().await?;
        let mut failures = Vec::new();
        for Channel { webhook, recipient } in &channels {
            let owed = self.ledger().await?.outbox.owed_to(recipient);
            for notice in owed {
                let Err(failure) = webhook.post(&notice).await else {
                    self.change_ledger(|ledger| ledger.outbox.mark_delivered(notice.number, recipient)).await?;
                    continue;
                };
                failures.push(webhook.warning(&failure));
                if matches!(failure, Failure::OfWebhook(_)) {
                    break;
                }
            }
        }
        let recipients = channels.into_iter().map(|channel| channel.recipient).collect_vec();
        self.change_ledger(|ledger| ledger.drop_delivered(&recipients)).await?;
        Ok(failures.into_iter().unique().collect())
    }
}
