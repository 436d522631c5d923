//! The sections of the report that need no scan, one at a time, so that a page can show each when it is ready.

use serde_json::json;

use super::advice::WEEKS;
use super::line::Line;
use super::spend::NO_WORK;
use crate::{Answer, Result, View, record};

#[derive(Clone, Copy, Debug)]
pub enum Part {
    Spend,
    Kept,
    Advice,
    Data,
}

impl View {
    /// Each row is a line, before any is cut to fit a screen. `week` is as for [`report_subject`](Self::report_subject).
    pub async fn report_part(&self, part: Part, week: Option<&str>, filters: &[String]) -> Result<Answer> {
        let subject = self.report_subject(week, filters).await?;
        let mut summary = record! {"week": subject.week.map(|week| week.to_string()), "where": subject.filters};
        let plain = |lines: Vec<String>| -> Vec<Line> { lines.into_iter().map(Line::from).collect() };
        let lines = match part {
            Part::Spend => {
                let lines = self.spend_lines(&subject).await?;
                summary.extend(record! {"has_work": lines.is_some()});
                plain(lines.unwrap_or_else(|| vec![NO_WORK.to_owned()]))
            }
            Part::Kept => plain(self.kept_lines(&subject).await?),
            Part::Advice => {
                let last = match subject.week {
                    Some(week) => week,
                    None => self.latest_complete_week().await?,
                };
                summary.extend(record! {"since": last.earlier(WEEKS - 1).to_string(), "until": last.to_string()});
                self.advice_lines(&subject, last).await?
            }
            Part::Data => {
                let data = self.data_lines(&subject).await?;
                summary.extend(record! {"has_gaps": data.has_gaps});
                plain(data.lines)
            }
        };
        let rows = lines.into_iter().map(|line| vec![json!(line.text), json!(line.id)]);
        Ok(Answer { summary, ..Answer::table(["text", "id"], rows) })
    }
}
