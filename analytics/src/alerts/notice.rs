//! One message to the webhooks of a filter: who still lacks it, and what it says.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::alert::Alert;
use super::filter::Filter;
use crate::Brief;

/// A model's name comes from a log and can be long. One line must leave room for the others.
const LINE_BYTES: usize = 2_000;

/// A webhook as the store knows it. Its address is its password, so it goes by a hash.
#[derive(Clone, Debug)]
pub struct Recipient {
    pub hash: String,
    pub filter: Filter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    #[default]
    Finding,
    /// Findings have ended, though each may say that it is not shown to have recovered.
    Recovery,
    Digest,
}

/// A week's report, for one webhook.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub week: String,
    pub report: Brief,
    /// The hash of the webhook.
    pub(super) to: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notice {
    /// Counts up, so that a receiver can tell a repeat.
    pub number: u64,
    pub event: Event,
    #[serde(rename = "where")]
    pub filter: Filter,
    pub findings: Vec<Alert>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    /// The hashes of the webhooks that have it.
    pub(super) delivered: BTreeSet<String>,
    /// Each is a webhook's hash, and a test of which that webhook already has later news.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) overtaken: BTreeSet<(String, String)>,
}

impl Notice {
    pub(super) fn news_for(&self, recipient: &Recipient) -> Vec<Alert> {
        let is_news = |alert: &&Alert| !self.overtaken.contains(&(recipient.hash.clone(), alert.test.clone()));
        self.findings.iter().filter(is_news).cloned().collect()
    }

    pub(super) fn is_owed_to(&self, recipient: &Recipient) -> bool {
        let is_wanted = match &self.digest {
            Some(digest) => digest.to == recipient.hash,
            None => !self.news_for(recipient).is_empty(),
        };
        is_wanted && self.filter == recipient.filter && !self.delivered.contains(&recipient.hash)
    }

    /// It always has the word `Tracewheel`, which a Feishu bot can ask for.
    fn title(&self) -> String {
        let news = match (&self.digest, self.event) {
            (Some(digest), _) => return digest.report.title.clone(),
            (None, Event::Finding) => "got worse",
            _ if self.findings.iter().any(|alert| alert.may_persist) => "no longer clearly worse",
            _ => "recovered",
        };
        let week = self.findings.first().map_or("", |alert| alert.week.as_str());
        let whose = if self.filter.is_empty() { String::new() } else { format!(" ({})", self.filter) };
        format!("Tracewheel, {week}{whose}: {news}")
    }

    /// What follows the title, with the weightiest first.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = self.findings.iter().map(|alert| format!("• {} ({})", alert.sentence, alert.id)).collect_vec();
        for section in self.digest.iter().flat_map(|digest| &digest.report.sections) {
            lines.extend([String::new(), section.heading.clone()]);
            lines.extend(section.lines.iter().map(|line| format!("• {line}")));
        }
        lines
    }

    /// The title and the first `told` lines, as plain text. The rest are counted.
    pub fn text(&self, told: usize) -> String {
        let command = match self.event {
            Event::Finding => "alerts list",
            Event::Recovery => "regressions",
            Event::Digest => "report",
        };
        let mut lines = self.lines();
        let rest = lines.len().saturating_sub(told);
        lines.truncate(told);
        lines.extend((rest > 0).then(|| format!("… and {rest} more; see `tracewheel {command}`.")));
        [self.title()].iter().chain(&lines).map(|line| one_line(line)).join("\n")
    }
}

/// A line break in a name would pass for a line of the message.
fn one_line(text: &str) -> String {
    let kept = text[..text.floor_char_boundary(LINE_BYTES)].replace(char::is_control, " ");
    if text.len() > LINE_BYTES { kept + "…" } else { kept }
}
