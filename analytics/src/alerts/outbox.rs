//! The notices that some webhook still lacks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::alert::Alert;
use super::filter::suffix;
use super::notice::{Digest, Event, Notice, Recipient};
use crate::{Brief, Week};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outbox {
    /// Oldest first.
    #[serde(rename = "outbox")]
    pub(super) waiting: Vec<Notice>,
    /// How many there have ever been.
    notices: u64,
    /// The latest week whose digest has been made for each recipient.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    digested: BTreeMap<String, String>,
}

/// One channel can be the webhook of several filters.
fn key(recipient: &Recipient) -> String {
    format!("{}{}", recipient.hash, suffix(&[&recipient.filter]))
}

impl Outbox {
    fn add(&mut self, notice: Notice) {
        self.notices += 1;
        self.waiting.push(Notice { number: self.notices, ..notice });
    }

    /// One notice an incident.
    pub(super) fn announce(&mut self, event: Event, mut alerts: Vec<Alert>) {
        alerts.sort_by(|a, b| a.incident.cmp(&b.incident));
        for findings in alerts.chunk_by(|a, b| a.incident == b.incident) {
            let filter = findings[0].filter.clone();
            self.add(Notice { event, filter, findings: findings.to_vec(), ..Notice::default() });
        }
    }

    /// Takes out what is still to be sent of a finding. Returns whether no webhook has had the news of it.
    pub(super) fn withdraw(&mut self, alert: &Alert) -> bool {
        let mut is_untold = false;
        for notice in &mut self.waiting {
            let taken = notice.findings.extract_if(.., |told| told.overlaps(alert)).count();
            is_untold |= taken > 0 && notice.event == Event::Finding && notice.delivered.is_empty();
        }
        self.waiting.retain(|notice| !notice.findings.is_empty() || notice.digest.is_some());
        is_untold
    }

    pub fn lacks_digest(&self, recipient: &Recipient, week: Week) -> bool {
        self.digested.get(&key(recipient)).is_none_or(|latest| *latest < week.to_string())
    }

    /// It takes the place of one that could not be sent, unless that is of a later week. The digest of a week that
    /// is not over leaves the final one still due.
    pub fn add_digest(&mut self, recipient: &Recipient, week: Week, is_over: bool, report: &Brief) {
        if is_over && self.lacks_digest(recipient, week) {
            self.digested.insert(key(recipient), week.to_string());
        }
        let digest = Digest { week: week.to_string(), report: report.clone(), to: recipient.hash.clone() };
        let is_outdated = |old: &Digest| old.week == digest.week || (is_over && old.week < digest.week);
        self.waiting.retain(|old| !(old.is_owed_to(recipient) && old.digest.as_ref().is_some_and(is_outdated)));
        let filter = recipient.filter.clone();
        self.add(Notice { event: Event::Digest, filter, digest: Some(digest), ..Notice::default() });
    }

    /// What a webhook still lacks, oldest first.
    pub fn owed_to(&self, recipient: &Recipient) -> Vec<Notice> {
        let owed = self.waiting.iter().filter(|notice| notice.is_owed_to(recipient));
        owed.map(|notice| Notice { findings: notice.news_for(recipient), ..notice.clone() }).collect()
    }

    /// A notice can pass one that was refused, which must then not undo its news by coming later.
    pub fn mark_delivered(&mut self, number: u64, Recipient { hash, .. }: &Recipient) {
        let Some(place) = self.waiting.iter().position(|notice| notice.number == number) else { return };
        self.waiting[place].delivered.insert(hash.clone());
        let told: BTreeSet<String> = self.waiting[place].findings.iter().map(|alert| alert.test.clone()).collect();
        for earlier in self.waiting[..place].iter_mut().filter(|earlier| !earlier.delivered.contains(hash)) {
            let shared = earlier.findings.iter().filter(|alert| told.contains(&alert.test));
            earlier.overtaken.extend(shared.map(|alert| (hash.clone(), alert.test.clone())));
        }
    }

    /// Findings under a filter that no webhook has wait for its first, for as long as they are open.
    pub(super) fn drop_delivered(&mut self, recipients: &[Recipient], is_open: impl Fn(&Alert) -> bool) {
        // A check that knows no webhook at all may only lack the server's settings.
        if recipients.is_empty() {
            return;
        }
        self.waiting.retain_mut(|notice| {
            if notice.event == Event::Finding && recipients.iter().all(|one| one.filter != notice.filter) {
                notice.findings.retain(&is_open);
                return !notice.findings.is_empty();
            }
            recipients.iter().any(|one| notice.is_owed_to(one))
        });
    }
}
