//! What has been found, told and acknowledged. It is kept in the manifest, so it outlives a restart.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::alert::{Alert, Seen};
use super::filter::Filter;
use super::notice::{Event, Recipient};
use super::outbox::Outbox;
use crate::{Accepted, Answer, Error, Result, Scope, record};

const COLUMNS: [&str; 9] = ["id", "incident", "state", "metric", "model", "week", "note", "sentence", "where"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    finding: Alert,
    /// Set by an acknowledgement.
    note: Option<String>,
    /// It was acknowledged before any webhook had it, so it is still news if that is undone.
    #[serde(default)]
    is_untold: bool,
}

impl Entry {
    fn untold(alert: &Alert, note: Option<&str>) -> Self {
        Self { finding: alert.clone(), note: note.map(str::to_owned), is_untold: true }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// What the checks follow, by test.
    open: BTreeMap<String, Entry>,
    /// Acknowledged regressions that no check has open, such as those of another week or window. No check ends them.
    noted: Vec<Entry>,
    /// The findings whose new level is the baseline.
    accepted: Vec<Entry>,
    #[serde(flatten)]
    pub outbox: Outbox,
}

impl Ledger {
    /// Takes what a check saw, and announces what has begun and what has ended.
    pub fn record(&mut self, seen: &Seen) {
        let mut new = Vec::new();
        for alert in &seen.bad {
            let noted = self.noted.extract_if(.., |noted| noted.finding.id == alert.id).next();
            let is_noted = self.noted.iter().any(|noted| noted.finding.overlaps(alert));
            let open = self.open.entry(alert.test.clone()).or_insert_with(|| Entry::untold(alert, None));
            open.finding.clone_from(alert);
            open.note = noted.and_then(|noted| noted.note).or(open.note.take());
            if open.is_untold && open.note.is_none() && !is_noted {
                open.is_untold = false;
                new.push(alert.clone());
            }
        }

        let mut ended = Vec::new();
        // Two limits on one side of a metric are one test, which is broken while either is.
        for now in seen.well.iter().filter(|now| seen.bad.iter().all(|bad| bad.test != now.test)) {
            let Some(Entry { finding: was, note, is_untold }) = self.open.remove(&now.test) else { continue };
            if !is_untold && note.is_none() && self.note_of(&was).is_none() && !self.was_accepted(&was) {
                ended.push(Alert { id: was.id, incident: was.incident, ..now.clone() });
            }
        }
        self.outbox.announce(Event::Finding, new);
        self.outbox.announce(Event::Recovery, ended);
    }

    /// Drops the open regressions of metrics that have no worse direction, since no scan would end them. They have
    /// not recovered, so nothing is announced. A fixed limit is still tested, and a note stays until it is undone.
    pub fn drop_untested(&mut self, metrics: &[String]) {
        self.open.retain(|_, open| {
            open.note.is_some() || open.finding.since.is_none() || !metrics.contains(&open.finding.metric)
        });
    }

    /// A level also ends the findings of its metric under other filters and by kind, and none of them has recovered.
    fn was_accepted(&self, alert: &Alert) -> bool {
        self.levels(&alert.filter).any(|level| {
            let is_alike = level.metric == alert.metric && level.model == alert.model;
            is_alike && alert.since.is_some() && alert.has_begun_by(&level.week)
        })
    }

    fn levels(&self, filter: &Filter) -> impl Iterator<Item = &Alert> {
        self.accepted.iter().map(|entry| &entry.finding).filter(move |level| level.filter.covers(filter))
    }

    /// The new baselines that hold under a filter.
    pub(super) fn accepted(&self, filter: &Filter) -> Vec<Accepted> {
        let accepted = self.levels(filter).filter_map(|Alert { metric, model, since, .. }| {
            Some(Accepted { metric: metric.clone(), model: model.clone(), from: since.as_ref()?.parse().ok()? })
        });
        accepted.collect()
    }

    /// The note of an open finding says nothing of the weeks before it began.
    pub(super) fn note_of(&self, alert: &Alert) -> Option<String> {
        let open = self.open.get(&alert.test).filter(|open| open.finding.has_begun_by(&alert.week));
        let noted = self.noted.iter().filter(|noted| noted.finding.overlaps(alert));
        open.into_iter().chain(noted).find_map(|entry| entry.note.clone())
    }

    /// What an acknowledgement of an id is about: what a scan has `shown` of it, and what the ledger has. With a
    /// filter, it must be of that one.
    pub fn named(&self, id: &str, filter: &Filter, shown: Vec<Alert>, accepts: bool) -> Result<Vec<Alert>> {
        let kept = self.open.values().chain(&self.noted).map(|entry| entry.finding.clone());
        let named = shown.into_iter().chain(kept).filter(|alert| alert.is_named(id) && filter.covers(&alert.filter));
        let named = named.unique_by(|alert| alert.test.clone()).collect_vec();
        if named.is_empty() {
            return Err(Error::NotFound(format!(
                "no finding or incident has the id `{id}`; give the week, window and filter under which \
                 `regressions` lists it"
            )));
        }
        if accepts && named.iter().any(|alert| alert.since.is_none()) {
            return Err(Error::Usage("a fixed limit has no baseline to accept; change it in the settings".to_owned()));
        }
        Ok(named)
    }

    /// Silences findings, what is still to be sent of them included. With `accepts`, their level is the new baseline.
    pub fn acknowledge(&mut self, alerts: &[Alert], note: &str, accepts: bool) {
        for alert in alerts {
            let (entry, is_untold) = (Entry::untold(alert, Some(note)), self.outbox.withdraw(alert));
            self.noted.retain(|noted| noted.finding.id != alert.id);
            if accepts {
                self.open.retain(|_, open| open.finding.id != alert.id);
                self.accepted.retain(|accepted| accepted.finding.id != alert.id);
                self.accepted.push(entry);
            } else if let Some(open) = self.open.get_mut(&alert.test).filter(|open| open.finding.id == alert.id) {
                open.note = entry.note;
            } else if alert.since.is_none() {
                // A limit that breaks again has the same id, so a check must be able to end its note.
                self.open.insert(alert.test.clone(), entry);
            } else {
                self.noted.push(entry);
            }
            if let Some(open) = self.open.get_mut(&alert.test) {
                open.is_untold |= is_untold;
            }
        }
    }

    /// Takes back the acknowledgement or the accepted level of a finding, or those of a whole incident.
    pub fn undo(&mut self, id: &str) -> Result<()> {
        let before = self.clone();
        for open in self.open.values_mut().filter(|open| open.finding.is_named(id)) {
            open.note = None;
            self.noted.retain(|noted| !noted.finding.overlaps(&open.finding));
        }
        self.noted.retain(|noted| !noted.finding.is_named(id));
        self.accepted.retain(|accepted| !accepted.finding.is_named(id));
        if *self == before {
            return Err(Error::NotFound(format!(
                "nothing that is acknowledged or accepted has the id `{id}`; `alerts list` shows what is"
            )));
        }
        Ok(())
    }

    /// `recipients` are all that the settings have.
    pub fn drop_delivered(&mut self, recipients: &[Recipient]) {
        self.outbox.drop_delivered(recipients, |alert| self.open.contains_key(&alert.test));
    }

    /// What is open, acknowledged or accepted under a filter, or with none under any.
    pub fn answer(&self, filter: &Filter, scope: &Scope) -> Answer {
        let row = |alert: &Alert, state: &str, note: Option<String>| {
            let Alert { id, incident, metric, model, week, sentence, .. } = alert;
            let shown = if scope.is_metrics_only { alert.filter.for_readers() } else { alert.filter.clone() };
            vec![
                json!(id),
                json!(incident),
                json!(state),
                json!(metric),
                json!(model),
                json!(week),
                json!(note),
                json!(sentence),
                json!(shown),
            ]
        };
        let mut rows = Vec::new();
        for entry in self.open.values().chain(&self.noted).filter(|entry| filter.covers(&entry.finding.filter)) {
            let note = entry.note.clone().or_else(|| self.note_of(&entry.finding));
            rows.push(row(&entry.finding, if note.is_some() { "acknowledged" } else { "open" }, note));
        }
        let levels = self.accepted.iter().filter(|entry| filter.is_empty() || entry.finding.filter.covers(filter));
        rows.extend(levels.map(|entry| row(&entry.finding, "accepted", entry.note.clone())));
        let undelivered = self.outbox.waiting.iter().filter(|notice| filter.covers(&notice.filter)).count();
        Answer { summary: record! {"undelivered": undelivered}, ..Answer::table(COLUMNS, rows) }
    }
}
