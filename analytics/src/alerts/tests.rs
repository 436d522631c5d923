//! The ledger and its notices, driven by what checks might see.

use itertools::Itertools;
use serde_json::{Value, json};

use super::filter::suffix;
use super::*;
use crate::{Brief, Scope, Section, Week};

const SHOP: &str = "project=shop";

fn filter(terms: &str) -> Filter {
    Filter::new(terms.split_whitespace().map(str::to_owned))
}

/// A regression of one metric, which began in one week of 2026 and was seen in another.
fn during(metric: &str, terms: &str, since: u32, week: u32) -> Alert {
    let (filter, since) = (filter(terms), format!("2026-W{since}"));
    let test = format!("{metric}{}", suffix(&[&filter]));
    Alert {
        id: format!("{test}@{since}"),
        incident: format!("incident of {test}@{since}"),
        test,
        metric: metric.to_owned(),
        week: format!("2026-W{week}"),
        since: Some(since),
        filter,
        ..Alert::default()
    }
}

fn alert(metric: &str, incident: &str) -> Alert {
    Alert { incident: incident.to_owned(), ..during(metric, "", 45, 45) }
}

fn bad(alerts: &[&Alert]) -> Seen {
    Seen { bad: alerts.iter().copied().cloned().collect(), well: Vec::new() }
}

fn well(alerts: &[&Alert]) -> Seen {
    Seen { bad: Vec::new(), well: alerts.iter().map(|alert| Alert { since: None, ..Alert::clone(alert) }).collect() }
}

fn webhook(hash: &str, terms: &str) -> Recipient {
    Recipient { hash: hash.to_owned(), filter: filter(terms) }
}

fn told(ledger: &Ledger) -> Vec<(Event, usize)> {
    ledger.outbox.waiting.iter().map(|notice| (notice.event, notice.findings.len())).collect()
}

fn texts(ledger: &Ledger, recipient: &Recipient) -> Vec<String> {
    ledger.outbox.owed_to(recipient).iter().map(|notice| notice.text(usize::MAX)).collect()
}

fn states(ledger: &Ledger, terms: &str) -> String {
    ledger.answer(&filter(terms), &Scope::default()).texts("state").join(" ")
}

#[test]
fn an_incident_is_told_once_and_so_is_its_recovery() {
    let (a, b, c) = (alert("a", "edits"), alert("b", "tokens"), alert("c", "edits"));
    let mut ledger = Ledger::default();
    for _ in 0..2 {
        ledger.record(&bad(&[&a, &b, &c]));
        // A week with too little data.
        ledger.record(&Seen::default());
    }
    for _ in 0..2 {
        ledger.record(&well(&[&b]));
    }
    assert_eq!(told(&ledger), [(Event::Finding, 2), (Event::Finding, 1), (Event::Recovery, 1)]);
}

#[test]
fn what_is_only_no_longer_clearly_worse_is_not_said_to_have_recovered() {
    let (sure, unsure) = (alert("a", "edits"), Alert { may_persist: true, ..alert("b", "tokens") });
    let mut ledger = Ledger::default();
    ledger.record(&bad(&[&sure, &unsure]));
    ledger.record(&well(&[&sure, &unsure]));
    let texts = texts(&ledger, &webhook("chat", ""));
    assert!(texts[2].starts_with("Tracewheel, 2026-W45: recovered\n"), "{texts:?}");
    assert!(texts[3].starts_with("Tracewheel, 2026-W45: no longer clearly worse\n"), "{texts:?}");
}

#[test]
fn a_finding_that_was_refused_is_not_told_after_its_recovery() {
    let (a, b, chat) = (alert("a", "edits"), alert("b", "edits"), webhook("chat", ""));
    let mut ledger = Ledger::default();
    ledger.record(&bad(&[&a, &b]));
    ledger.record(&well(&[&a]));
    ledger.outbox.mark_delivered(2, &chat);
    let owed = ledger.outbox.owed_to(&chat).into_iter().map(|notice| (notice.number, notice.findings)).collect_vec();
    assert_eq!(owed, [(1, vec![b.clone()])]);
    assert_eq!(ledger.outbox.owed_to(&webhook("other", ""))[0].findings.len(), 2);

    ledger.record(&well(&[&b]));
    ledger.outbox.mark_delivered(3, &chat);
    ledger.drop_delivered(&[chat]);
    assert_eq!(told(&ledger), []);
}

#[test]
fn an_acknowledged_finding_is_silent_until_it_comes_back() {
    let (first, second) = (during("a", "", 45, 45), during("a", "", 47, 47));
    let mut ledger = Ledger::default();
    ledger.record(&bad(&[&first]));
    ledger.acknowledge(&bad(&[&first]).bad, "known", false);
    ledger.record(&bad(&[&first]));
    ledger.record(&well(&[&first]));
    assert_eq!(told(&ledger), []);
    ledger.record(&bad(&[&second]));
    assert_eq!(told(&ledger), [(Event::Finding, 1)]);
}

#[test]
fn a_note_on_another_week_or_window_outlasts_checks_and_silences_nothing_later() {
    let (pooled, later) = (during("a", "", 40, 43), during("a", "", 47, 47));
    let mut ledger = Ledger::default();
    ledger.acknowledge(&bad(&[&pooled]).bad, "known", false);
    ledger.record(&well(&[&pooled]));
    ledger.record(&bad(&[&later]));
    assert_eq!(told(&ledger), [(Event::Finding, 1)]);
    let notes = [&pooled, &during("a", "", 41, 44), &later].map(|alert| ledger.note_of(alert).is_some());
    assert_eq!(notes, [true, true, false]);
}

#[test]
fn each_filter_has_its_own_findings_notes_and_webhooks() {
    let (whole, shop) = (during("a", "", 45, 45), during("a", SHOP, 45, 45));
    let mut ledger = Ledger::default();
    ledger.record(&bad(&[&whole]));
    ledger.record(&bad(&[&shop]));
    ledger.record(&well(&[&during("a", "project=web", 45, 45)]));
    let title = "Tracewheel, 2026-W45 (project=shop): got worse";
    assert_eq!(texts(&ledger, &webhook("chat", SHOP)), [format!("{title}\n•  ({})", shop.id)]);
    assert!(texts(&ledger, &webhook("chat", "project=web")).is_empty());

    ledger.acknowledge(&bad(&[&whole]).bad, "known", false);
    assert_eq!([states(&ledger, ""), states(&ledger, SHOP)], ["acknowledged open", "open"]);
    assert!(ledger.named(&whole.id, &shop.filter, Vec::new(), false).is_err());
    assert_eq!(ledger.named(&shop.incident, &Filter::default(), Vec::new(), false).unwrap(), [shop]);
}

#[test]
fn a_finding_waits_for_the_first_webhook_of_its_filter_while_it_is_open() {
    let (shop, others) = (during("a", SHOP, 45, 45), [webhook("chat", "")]);
    let mut ledger = Ledger::default();
    ledger.record(&bad(&[&shop]));
    ledger.drop_delivered(&others);
    assert_eq!(told(&ledger), [(Event::Finding, 1)]);
    ledger.record(&well(&[&shop]));
    ledger.drop_delivered(&others);
    assert_eq!(told(&ledger), []);
}

#[test]
fn a_level_of_the_whole_store_holds_under_every_filter_and_is_no_recovery_there() {
    let (whole, shop, own) = (during("a", "", 45, 46), during("a", SHOP, 46, 46), during("b", SHOP, 45, 46));
    let mut ledger = Ledger::default();
    ledger.record(&bad(&[&shop]));
    ledger.acknowledge(&[whole.clone(), own], "meant", true);
    let levels = |terms| ledger.accepted(&filter(terms)).into_iter().map(|level| level.metric).join(" ");
    assert_eq!(["", SHOP, "project=web"].map(levels), ["a", "a b", "a"]);
    ledger.record(&well(&[&shop]));
    assert_eq!(told(&ledger), [(Event::Finding, 1)]);

    ledger.undo(&whole.id).unwrap();
    assert!(ledger.accepted(&Filter::default()).is_empty() && ledger.undo(&whole.id).is_err());
}

#[test]
fn a_finding_whose_note_is_undone_is_posted_only_if_it_never_was() {
    let (posted, unposted, chat) = (alert("a", "edits"), alert("b", "tokens"), webhook("chat", ""));
    let (seen, mut ledger) = (bad(&[&posted, &unposted]), Ledger::default());
    ledger.record(&seen);
    ledger.outbox.mark_delivered(1, &chat);
    ledger.drop_delivered(&[chat]);
    ledger.acknowledge(&seen.bad, "known", false);
    assert_eq!(told(&ledger), []);

    ledger.undo("edits").unwrap();
    ledger.undo(&unposted.id).unwrap();
    ledger.record(&seen);
    assert_eq!((states(&ledger, ""), told(&ledger)), ("open open".to_owned(), vec![(Event::Finding, 1)]));
    assert_eq!(ledger.outbox.waiting[0].findings, [unposted]);
}

#[test]
fn a_digest_is_due_once_a_week_for_each_webhook_and_filter() {
    let week = |number: u32| format!("2026-W{number}").parse::<Week>().unwrap();
    let report = |title: &str| {
        let lines = vec!["shop\nweb: $12".to_owned()];
        Brief { title: title.to_owned(), sections: vec![Section { heading: "Spend".to_owned(), lines }] }
    };
    let (chat, mut ledger) = (webhook("chat", ""), Ledger::default());
    ledger.outbox.add_digest(&chat, week(45), true, &report("Never sent"));
    ledger.outbox.add_digest(&chat, week(46), true, &report("Whole"));
    ledger.outbox.add_digest(&chat, week(47), false, &report("So far"));
    let ledger: Ledger = serde_json::from_value(json!(ledger)).unwrap();

    assert_eq!([45, 46, 47].map(|number| ledger.outbox.lacks_digest(&chat, week(number))), [false, false, true]);
    assert_eq!(texts(&ledger, &chat), ["Whole\n\nSpend\n• shop web: $12", "So far\n\nSpend\n• shop web: $12"]);
    for other in [webhook("other", ""), webhook("chat", SHOP)] {
        assert!(ledger.outbox.lacks_digest(&other, week(46)) && texts(&ledger, &other).is_empty());
    }
}

#[test]
fn a_ledger_of_the_first_release_opens_whole() {
    let stored = |metric: &str| -> Value {
        json!({
            "test": metric, "id": metric, "incident": "edits", "metric": metric, "model": "atlas",
            "week": "2026-W45", "since": "2026-W44", "sentence": "It rose.",
        })
    };
    let mut ledger: Ledger = serde_json::from_value(json!({
        "open": {"a": {"finding": stored("a"), "note": null}, "b": {"finding": stored("b"), "note": "known"}},
        "accepted": [{"finding": stored("c"), "note": "meant"}],
        "outbox": [{"number": 7, "event": "finding", "findings": [stored("a")], "delivered": ["chat"]}],
        "notices": 7,
    }))
    .unwrap();
    assert_eq!(states(&ledger, ""), "open acknowledged accepted");
    assert_eq!(ledger.accepted(&filter(SHOP))[0].from.to_string(), "2026-W44");
    assert_eq!(texts(&ledger, &webhook("other", "")), ["Tracewheel, 2026-W45: got worse\n• It rose. (a)"]);

    let (a, b) = (alert("a", "edits"), alert("b", "edits"));
    ledger.record(&bad(&[&a, &b]));
    ledger.record(&well(&[&a, &b]));
    let owed = ledger.outbox.owed_to(&webhook("chat", ""));
    assert_eq!(owed.iter().map(|notice| (notice.number, notice.findings.len())).collect_vec(), [(8, 1)]);
}

#[test]
fn a_regression_of_a_metric_that_is_no_longer_tested_ends_without_a_recovery() {
    let [open, known, meant] = ["", SHOP, "project=web"].map(|terms| during("score", terms, 45, 45));
    let limit = Alert { test: "score below".to_owned(), id: "limit".to_owned(), since: None, ..open.clone() };
    let mut ledger = Ledger::default();
    ledger.record(&bad(&[&open, &known, &meant, &limit, &alert("tested", "edits")]));
    ledger.acknowledge(&[known], "known", false);
    ledger.acknowledge(&[meant], "meant", true);
    let before = told(&ledger);

    ledger.drop_untested(&["score".to_owned()]);
    ledger.record(&Seen::default());
    assert_eq!(states(&ledger, ""), "open acknowledged open accepted");
    assert!(ledger.named(&open.id, &Filter::default(), Vec::new(), false).is_err());
    assert_eq!(told(&ledger), before);
}
