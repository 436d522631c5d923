//! Looks for news under each filter, once or on a schedule.

use std::time::Duration;

use itertools::Itertools;
use tokio::time::{Instant, sleep, sleep_until};
use tracewheel_analytics::alerts::{Filter, Seen};
use tracewheel_analytics::{Answer, ScanRequest, Week};

use super::delivery::Channel;
use crate::{Engine, Error, Result};

const FIRST_RETRY: Duration = Duration::from_secs(5);

impl Engine {
    /// Scans a week, by default the latest complete one, and posts what is new. With no filter, it scans the whole
    /// store and then the work of each webhook. Failed posts are warnings.
    pub async fn check_alerts(&self, week: Option<Week>, filters: &[String]) -> Result<Answer> {
        let mut warnings = self.find_news(week, filters).await?;
        warnings.extend(self.deliver().await?);
        Ok(Answer { warnings, ..self.alerts(filters).await? })
    }

    /// A fault in one webhook's filter is a warning, so that it keeps no other from its news.
    async fn find_news(&self, week: Option<Week>, filters: &[String]) -> Result<Vec<String>> {
        let asked = self.alert_filter(filters).await?;
        let (channels, mut warnings) = self.channels().await?;
        warnings.extend(self.find_news_under(&asked, week, &channels).await?);
        let others = channels.iter().map(|channel| channel.recipient.filter.clone());
        let others = others.filter(|filter| asked.is_empty() && !filter.is_empty()).unique().collect_vec();
        for filter in others {
            let found = self.find_news_under(&filter, week, &channels).await;
            warnings.extend(found.unwrap_or_else(|error| Some(format!("The check of {filter} failed: {error}."))));
        }
        Ok(warnings)
    }

    /// Returns a warning if a digest that is due cannot be made. The next check tries again.
    async fn find_news_under(
        &self,
        filter: &Filter,
        week: Option<Week>,
        channels: &[Channel],
    ) -> Result<Option<String>> {
        let request = ScanRequest { week, window: self.settings.alerts.window.get(), filters: filter.terms().to_vec() };
        let scan = self.scan(request).await?;
        let seen = Seen::of(&scan);
        // A metric that is unknown here is not among them: this check may only lack the server's own metrics.
        let untested: Vec<String> = {
            let view = self.view().await?;
            view.metrics().iter().filter(|metric| metric.worse.is_none()).map(|metric| metric.name.clone()).collect()
        };
        self.change_ledger(|ledger| {
            ledger.drop_untested(&untested);
            ledger.record(&seen);
        })
        .await?;
        // A week's logs can come late, and an empty digest would take the place of the real one.
        if week.is_some() || !scan.has_work {
            return Ok(None);
        }
        let added = self.add_due_digests(filter, scan.week, channels).await;
        Ok(added.err().map(|error| format!("The digest of {} was not made: {error}.", scan.week)))
    }

    /// Checks on the schedule of the settings, and posts again sooner after a failure. It ends only with no webhook.
    pub async fn keep_alerting(&self, mut tell: impl FnMut(String)) {
        let every = Duration::from_secs(60 * u64::from(self.settings.alerts.every_minutes.get()));
        let failed = |error: Error| vec![format!("The check for alerts failed: {error}")];
        while !self.settings.alerts.webhooks.is_empty() {
            let (due, mut pause) = (Instant::now() + every, FIRST_RETRY);
            self.find_news(None, &[]).await.unwrap_or_else(failed).into_iter().for_each(&mut tell);
            loop {
                let failures = self.deliver().await.unwrap_or_else(failed);
                let is_done = failures.is_empty() || Instant::now() + pause >= due;
                failures.into_iter().for_each(&mut tell);
                if is_done {
                    break;
                }
                sleep(pause).await;
                pause *= 2;
            }
            sleep_until(due).await;
        }
    }
}
