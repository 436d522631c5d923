//! The weekly report: one screen of sentences for a director, and the tables behind it.

mod advice;
mod arrivals;
mod changes;
mod kept;
mod spend;
mod subject;
mod tables;
mod wrap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use subject::Subject;
pub use wrap::wrapped;

use crate::{Result, Scan, View};

/// Plain text. It names no person, and no path outside a repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub title: String,
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub heading: String,
    pub lines: Vec<String>,
}

impl View {
    /// `scan` is of the subject's week, or for all time of the latest.
    pub async fn brief(&self, subject: &Subject, scan: &Scan) -> Result<Brief> {
        let Some(spend) = self.spend_lines(subject).await? else {
            let lines = vec!["No work was logged.".to_owned()];
            return Ok(Brief {
                title: subject.title(),
                sections: vec![Section { heading: "Spend".to_owned(), lines }],
            });
        };
        let of_week = if subject.week.is_some() { String::new() } else { format!(" in {}", scan.week) };
        // The scan pools weeks, so it has verdicts even for one that only an earlier turn ran on into.
        let (changed, open) =
            if scan.has_work { (changes::lines(scan), changes::unsettled(scan)) } else { (Vec::new(), None) };
        let sections = [
            ("Spend".to_owned(), spend),
            ("What was kept".to_owned(), self.kept_lines(subject).await?),
            (format!("What changed{of_week}"), changed),
            (format!("New{of_week}"), self.arrival_lines(subject, scan).await?),
            ("What to change".to_owned(), self.advice_lines(subject, scan.week).await?),
            (format!("Cannot be told yet{of_week}"), Vec::from_iter(open)),
        ];
        let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        let mut sections = sections.map(|(heading, lines)| Section { heading, lines }).collect_vec();
        fit(&mut sections);
        Ok(Brief { title: subject.title(), sections })
    }
}

/// A screen has 50 lines. The title and a footer take the rest.
const MOST_LINES: usize = 45;

/// Each section has its weightiest lines first, so the longest gives up its last until all fit on a screen.
fn fit(sections: &mut [Section]) {
    let height = |section: &Section| 2 + section.lines.iter().map(|line| wrapped(line).len()).sum::<usize>();
    while sections.iter().map(height).sum::<usize>() > MOST_LINES {
        let shortened = sections.iter_mut().filter(|section| section.lines.len() > 1);
        let Some(longest) = shortened
            .max_by_key(|section| height(section) / if section.heading.starts_with("What changed") { 2 } else { 1 })
        else {
            return;
        };
        longest.lines.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_report_is_cut_to_a_screen_and_keeps_every_section() {
        let section = |lines| Section { heading: String::new(), lines: vec!["word ".repeat(30); lines] };
        let mut sections = [section(20), section(1), section(9)];
        fit(&mut sections);
        assert_eq!(wrapped(&sections[0].lines[0]).iter().map(String::len).collect_vec(), [96, 58]);
        assert_eq!(sections.map(|section| section.lines.len()), [9, 1, 9]);
    }
}
