//! What one session's log says of another: a plan handed to a cleared context, and a background sub-agent's report.

use tracewheel_store::Time;

use super::heads::subagent_of;
use super::place::Place;
use crate::derive::PLAN_HANDOVER_MS;
use crate::evidence::{Head, LOCAL_KEY};
use crate::formats::json::between;
use crate::read::Collector;

pub(crate) const PLAN_OPENING: &str = "Implement the following plan:";
const MINUTE_MS: i64 = 60_000;

/// The new session's prompt names the old one's log, but published logs have that path blanked out.
/// So the two find each other by their folder's name and the minute.
fn tie(head: &mut Head, at: Time) {
    let folder = head.cwd.as_deref().and_then(|cwd| cwd.rsplit(['/', '\\']).next()).unwrap_or_default();
    let mark = crate::hash_all(["plan", folder, &(at.0 / MINUTE_MS).to_string()]);
    head.ties.insert(format!("{LOCAL_KEY}{mark:x}"));
}

pub(super) fn note_refused_plan(place: &Place, out: &mut Collector) {
    place.mark.at.inspect(|at| tie(out.head(place.thread), *at));
}

pub(super) fn note_prompt(text: &str, place: &Place, out: &mut Collector) {
    if let Some(at) = place.mark.at.filter(|_| text.starts_with(PLAN_OPENING)) {
        let head = out.head(place.thread);
        head.plan_starts.insert(at);
        [-PLAN_HANDOVER_MS, PLAN_HANDOVER_MS].into_iter().for_each(|shift| tie(head, Time(at.0 + shift)));
    }
}

pub(super) fn note_report(notice: &str, place: &Place, out: &mut Collector) -> Option<()> {
    let report = notice.trim_start().strip_prefix("<task-notification>")?;
    let (_, usage) = report.rsplit_once("<usage>")?;
    let calls = between(usage, "<tool_uses>", "</tool_uses>")?.trim().parse().ok();
    let agent = between(report, "<task-id>", "</task-id>").filter(|id| id.len() <= 64)?;
    let head = subagent_of(out.head(place.thread), agent);
    let thread = out.thread(head);
    let head = out.head(thread);
    head.reported_calls = head.reported_calls.max(calls);
    Some(())
}
