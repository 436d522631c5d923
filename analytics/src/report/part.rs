//! The sections of the report one at a time, so that a page can show each when it is ready.

use serde_json::json;

use super::advice::WEEKS;
use super::line::Line;
use super::spend::NO_WORK;
use super::subject::Subject;
use crate::{Answer, Record, Result, Scan, View, record};

/// A section that needs no scan.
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
        Ok(answer(lines, summary))
    }

    /// The same for the section on what is new. `scan` is as for [`brief`](Self::brief).
    pub async fn report_arrivals(&self, subject: &Subject, scan: &Scan) -> Result<Answer> {
        let lines = plain(self.arrival_lines(subject, scan).await?);
        Ok(answer(lines, record! {"week": scan.week.to_string(), "where": subject.filters}))
    }
}

fn plain(lines: Vec<String>) -> Vec<Line> {
    lines.into_iter().map(Line::from).collect()
}

fn answer(lines: Vec<Line>, summary: Record) -> Answer {
    let rows = lines.into_iter().map(|line| vec![json!(line.text), json!(line.id)]);
    Answer { summary, ..Answer::table(["text", "id"], rows) }
}
