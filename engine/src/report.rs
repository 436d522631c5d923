//! Gives the report its scan and the health of the store.

use itertools::Itertools;
use tracewheel_analytics::{Answer, Brief, ReportSubject, ScanRequest, record};

use crate::{Engine, Result};

impl Engine {
    /// The one screen. `week` is a week or `all`, and by default the latest complete one.
    pub async fn brief(&self, week: Option<&str>, filters: &[String]) -> Result<Brief> {
        self.brief_of(&self.view().await?.report_subject(week, filters).await?).await
    }

    async fn brief_of(&self, subject: &ReportSubject) -> Result<Brief> {
        let scan = self.scan(request(subject)).await?;
        Ok(self.view().await?.brief(subject, &scan).await?)
    }

    /// Its section on the week's new models, agents and versions, with a row for each line.
    pub async fn report_arrivals(&self, week: Option<&str>, filters: &[String]) -> Result<Answer> {
        let view = self.view().await?;
        let subject = view.report_subject(week, filters).await?;
        let scan = self.scan(request(&subject)).await?;
        Ok(view.report_arrivals(&subject, &scan).await?)
    }

    /// The one screen as the summary's `brief`, with the tables behind it.
    pub async fn report(&self, week: Option<&str>, filters: &[String]) -> Result<Answer> {
        let view = self.view().await?;
        let subject = view.report_subject(week, filters).await?;
        let scan = self.scan(request(&subject)).await?;
        let (mut answer, status) = (view.report_tables(&subject, &scan).await?, self.status().await?);
        answer.summary.extend(record! {
            "brief": self.brief_of(&subject).await?,
            "is_demo": status.summary["is_demo"],
            "sources": status.rows,
        });
        answer.warnings = answer.warnings.into_iter().chain(status.warnings).unique().collect();
        Ok(answer)
    }
}

fn request(subject: &ReportSubject) -> ScanRequest {
    ScanRequest { week: subject.week, window: 1, filters: subject.filters.clone() }
}
