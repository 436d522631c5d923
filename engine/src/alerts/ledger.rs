//! What has been found, told and acknowledged. It is kept in the manifest, so it outlives a restart.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// One test's result: of a metric against its baseline, or against a fixed limit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Finding {
    /// What was tested, which is the same in every week.
    pub(super) test: String,
    pub(super) id: String,
    /// Equal for findings with one cause.
    pub(super) incident: String,
    pub(super) metric: String,
    pub(super) model: String,
    pub(super) week: String,
    /// The week in which the change began. A fixed limit has none.
    pub(super) since: Option<String>,
    pub(super) sentence: String,
}

/// What a check saw. A test with too little data is in neither part: it says nothing of a recovery.
#[derive(Debug, Default)]
pub(super) struct Seen {
    pub(super) bad: Vec<Finding>,
    pub(super) well: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Event {
    Finding,
    Recovery,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Notice {
    /// Counts up, so that a receiver can tell a repeat.
    pub(super) number: u64,
    pub(super) event: Event,
    pub(super) findings: Vec<Finding>,
    /// The hashes of the webhooks that have it.
    pub(super) delivered: BTreeSet<String>,
    /// Each is a webhook's hash, and a test of which that webhook already has later news.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    overtaken: BTreeSet<(String, String)>,
}

impl Notice {
    pub(super) fn new(number: u64, event: Event, findings: Vec<Finding>) -> Self {
        Self { number, event, findings, delivered: BTreeSet::new(), overtaken: BTreeSet::new() }
    }

    fn news_for(&self, webhook: &str) -> Vec<Finding> {
        let is_news = |finding: &&Finding| !self.overtaken.contains(&(webhook.to_owned(), finding.test.clone()));
        self.findings.iter().filter(is_news).cloned().collect()
    }

    fn is_owed_to(&self, webhook: &str) -> bool {
        !self.delivered.contains(webhook) && !self.news_for(webhook).is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Open {
    pub(super) finding: Finding,
    /// Set by an acknowledgement.
    pub(super) note: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Ledger {
    pub(super) open: BTreeMap<String, Open>,
    /// The findings whose new level is the baseline.
    pub(super) accepted: Vec<Open>,
    /// The notices that some webhook still lacks, oldest first.
    pub(super) outbox: Vec<Notice>,
    notices: u64,
}

impl Ledger {
    pub(super) fn record(&mut self, seen: &Seen) {
        let mut new = Vec::new();
        for finding in &seen.bad {
            match self.open.get_mut(&finding.test) {
                Some(open) => open.finding.clone_from(finding),
                None => {
                    self.open.insert(finding.test.clone(), Open { finding: finding.clone(), note: None });
                    new.push(finding.clone());
                }
            }
        }
        let closed = seen.well.iter().filter_map(|now| Some((now, self.open.remove(&now.test)?)));
        let recovered = closed.filter(|(_, was)| was.note.is_none());
        let recovered = recovered
            .map(|(now, was)| Finding { id: was.finding.id, incident: was.finding.incident, ..now.clone() })
            .collect_vec();
        self.announce(Event::Finding, new);
        self.announce(Event::Recovery, recovered);
    }

    /// One notice an incident.
    fn announce(&mut self, event: Event, mut findings: Vec<Finding>) {
        findings.sort_by(|a, b| a.incident.cmp(&b.incident));
        for findings in findings.chunk_by(|a, b| a.incident == b.incident) {
            self.notices += 1;
            self.outbox.push(Notice::new(self.notices, event, findings.to_vec()));
        }
    }

    /// What a webhook still lacks, oldest first.
    pub(super) fn owed_to(&self, webhook: &str) -> Vec<Notice> {
        let owed = self.outbox.iter().filter(|notice| notice.is_owed_to(webhook));
        owed.map(|notice| Notice::new(notice.number, notice.event, notice.news_for(webhook))).collect()
    }

    /// A notice can pass one that was refused, which must then not undo its news by coming later.
    pub(super) fn mark_delivered(&mut self, number: u64, webhook: &str) {
        let Some(place) = self.outbox.iter().position(|notice| notice.number == number) else { return };
        self.outbox[place].delivered.insert(webhook.to_owned());
        let told: BTreeSet<String> = self.outbox[place].findings.iter().map(|finding| finding.test.clone()).collect();
        for earlier in self.outbox[..place].iter_mut().filter(|earlier| !earlier.delivered.contains(webhook)) {
            let shared = earlier.findings.iter().filter(|finding| told.contains(&finding.test));
            earlier.overtaken.extend(shared.map(|finding| (webhook.to_owned(), finding.test.clone())));
        }
    }

    /// With no webhook yet, notices wait for the first.
    pub(super) fn drop_delivered(&mut self, webhooks: &[String]) {
        self.outbox.retain(|notice| webhooks.is_empty() || webhooks.iter().any(|hook| notice.is_owed_to(hook)));
    }

    /// Silences findings, what is still to be sent of them included.
    pub(super) fn acknowledge(&mut self, findings: &[Finding], note: &str, accepts: bool) {
        for finding in findings {
            let open = Open { finding: finding.clone(), note: Some(note.to_owned()) };
            if accepts {
                self.open.remove(&finding.test);
                self.accepted.retain(|accepted| accepted.finding.id != finding.id);
                self.accepted.push(open);
            } else {
                self.open.insert(finding.test.clone(), open);
            }
            self.outbox.iter_mut().for_each(|notice| notice.findings.retain(|told| told.test != finding.test));
        }
        self.outbox.retain(|notice| !notice.findings.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finding(id: &str, incident: &str) -> Finding {
        let (id, incident, week) = (id.to_owned(), incident.to_owned(), "2026-W45".to_owned());
        Finding {
            test: id.clone(),
            metric: id.clone(),
            id,
            incident,
            model: String::new(),
            since: Some(week.clone()),
            week,
            sentence: String::new(),
        }
    }

    fn told(ledger: &Ledger) -> Vec<(Event, usize)> {
        ledger.outbox.iter().map(|notice| (notice.event, notice.findings.len())).collect()
    }

    #[test]
    fn an_incident_is_told_once_and_so_is_its_recovery() {
        let findings = vec![finding("a", "edits"), finding("b", "tokens"), finding("c", "edits")];
        let mut ledger = Ledger::default();
        for _ in 0..2 {
            ledger.record(&Seen { bad: findings.clone(), well: Vec::new() });
            // A week with too little data.
            ledger.record(&Seen::default());
        }
        for _ in 0..2 {
            ledger.record(&Seen { bad: Vec::new(), well: vec![finding("b", "")] });
        }
        assert_eq!(told(&ledger), [(Event::Finding, 2), (Event::Finding, 1), (Event::Recovery, 1)]);
    }

    #[test]
    fn a_finding_that_was_refused_is_not_told_after_its_recovery() {
        let mut ledger = Ledger::default();
        ledger.record(&Seen { bad: vec![finding("a", "edits"), finding("b", "edits")], well: Vec::new() });
        ledger.record(&Seen { bad: Vec::new(), well: vec![finding("a", "")] });
        ledger.mark_delivered(2, "chat");
        assert_eq!(ledger.owed_to("chat"), [Notice::new(1, Event::Finding, vec![finding("b", "edits")])]);
        assert_eq!(ledger.owed_to("other")[0].findings.len(), 2);

        ledger.record(&Seen { bad: Vec::new(), well: vec![finding("b", "")] });
        ledger.mark_delivered(3, "chat");
        ledger.drop_delivered(&["chat".to_owned()]);
        assert_eq!(told(&ledger), []);
    }

    #[test]
    fn an_acknowledged_finding_is_silent_until_it_comes_back() {
        let findings = vec![finding("a", "edits")];
        let (bad, well) = (Seen { bad: findings.clone(), well: Vec::new() }, Seen { bad: Vec::new(), well: findings });
        let mut ledger = Ledger::default();
        ledger.record(&bad);
        ledger.acknowledge(&bad.bad, "known", false);
        ledger.record(&bad);
        ledger.record(&well);
        assert_eq!(told(&ledger), []);
        ledger.record(&bad);
        assert_eq!(told(&ledger), [(Event::Finding, 1)]);
    }
}
