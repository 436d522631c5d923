//! The weekly report: one screen of sentences for a director, and the tables behind it.

mod advice;
mod arrivals;
mod changes;
mod data;
mod highlights;
mod kept;
mod line;
mod part;
mod spend;
mod subject;
mod tables;
mod wrap;

use serde::{Deserialize, Serialize};

use line::Line;
pub use part::Part;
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
            let lines = vec![spend::NO_WORK.to_owned()];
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
            ("Spend".to_owned(), 1, spend),
            ("What was kept".to_owned(), 1, self.kept_lines(subject).await?),
            (format!("What changed{of_week}"), 2, printed(changed)),
            (format!("New{of_week}"), 1, self.arrival_lines(subject, scan).await?),
            ("What to change".to_owned(), 1, printed(self.advice_lines(subject, scan.week).await?)),
            (format!("Cannot be told yet{of_week}"), 1, Vec::from_iter(open)),
            ("The data".to_owned(), 1, self.data_lines(subject).await?.lines),
        ];
        let sections = sections.into_iter().filter(|(.., lines)| !lines.is_empty());
        let sections = sections.map(|(heading, shares, lines)| (Section { heading, lines }, shares)).collect();
        Ok(Brief { title: subject.title(), sections: fit(sections) })
    }
}

fn printed(lines: Vec<Line>) -> Vec<String> {
    lines.into_iter().map(Line::printed).collect()
}

/// A screen has 50 lines. The title and a footer take the rest.
const MOST_LINES: usize = 45;

/// Each section comes with its shares of the screen, and has its weightiest lines first. So the one that is longest for
/// its shares gives up its last, until all fit.
fn fit(mut sections: Vec<(Section, usize)>) -> Vec<Section> {
    let height = |section: &Section| 2 + section.lines.iter().map(|line| wrapped(line).len()).sum::<usize>();
    while sections.iter().map(|(section, _)| height(section)).sum::<usize>() > MOST_LINES {
        let shortened = sections.iter_mut().filter(|(section, _)| section.lines.len() > 1);
        let Some((longest, _)) = shortened.max_by_key(|(section, shares)| height(section) / *shares) else { break };
        longest.lines.pop();
    }
    sections.into_iter().map(|(section, _)| section).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many lines each section keeps. A line takes two rows of the screen, and so does a heading.
    fn kept(sections: &[(usize, usize)]) -> Vec<usize> {
        let section = |lines: usize| Section { heading: String::new(), lines: vec!["word ".repeat(30); lines] };
        let fitted = fit(sections.iter().map(|&(lines, shares)| (section(lines), shares)).collect());
        fitted.iter().map(|section| section.lines.len()).collect()
    }

    #[test]
    fn a_long_report_is_cut_to_a_screen_and_keeps_every_section() {
        assert_eq!(wrapped(&"word ".repeat(30)).iter().map(String::len).collect::<Vec<_>>(), [96, 58]);
        assert_eq!(kept(&[(20, 1), (1, 1), (9, 1)]), [9, 1, 9]);
    }

    #[test]
    fn a_section_with_two_shares_keeps_twice_the_room() {
        assert_eq!(kept(&[(20, 2), (20, 1)]), [14, 6]);
    }
}
