//! Tells the time that an agent worked from the time that it waited for a person, or had nothing to do.
//!
//! No log marks a wait. It shows as a silence before a call's result that the call's own running does not explain.

use std::cmp::Reverse;

use itertools::Itertools;
use tracewheel_store::tables::{ToolCall, Turn};
use tracewheel_store::{EventKind, Kind, MessageRole, SessionRole, Status};

use super::timeline::{Entry, Family};
use crate::evidence::{Body, Call, Reply};
use crate::meaning::{asks_for_approval, asks_person};
use crate::{HashMap, HashSet};

/// Hooks and the agent's own work around a call take up to this long.
const OVERHEAD_MS: i64 = 3_000;
/// Where approvals are off, a slow hook is the likelier cause of a silence up to this long. A rule can still ask.
const SLOW_HOOK_MS: i64 = 60_000;
/// No command of only [`QUICK_PROGRAMS`] runs this long, even where the shell is slow to start.
const QUICK_COMMAND_MS: i64 = 15_000;
#[rustfmt::skip]
const QUICK_PROGRAMS: &[&str] = &[
    "cat", "head", "tail", "sed", "nl", "od", "xxd", "hexdump", "ls", "wc", "stat", "test", "which", "mkdir",
    "git show", "git log", "git diff", "git status", "git branch", "git rev-parse",
];
/// With one of these, such a program follows a file, or goes through a whole tree or history.
const SLOW_OPTIONS: [&str; 6] = ["-f", "-F", "--follow", "-R", "-S", "-G"];
/// Where Claude Code logs the progress of commands, it does so for each that runs this long.
const SILENT_COMMAND_MS: i64 = 4_000;
/// Claude Code stops a command after ten minutes.
const LONGEST_COMMAND_MS: i64 = 610_000;
/// No model and no ordinary call is silent for this long. The machine slept, or something hung.
const STALLED_MS: i64 = 30 * 60_000;
const CLAUDE_CODE: &str = "claude-code";

/// The silence before one record.
#[derive(Clone, Copy, Default)]
struct Gap {
    /// Since the last record of any session of the family, and of its own session.
    all: i64,
    own: i64,
    /// The last part of it, in which the call that the record answers ran. None where no wait is known.
    running: Option<i64>,
    is_idle: bool,
    /// The call may have waited, but nothing of its own shows that.
    is_unclear: bool,
}

impl Gap {
    fn wait_within(&self, silence: i64) -> i64 {
        self.running.map_or(0, |running| (silence - running).max(0))
    }
}

/// A call that has a result.
struct Answered<'a> {
    /// Its place among the rows, and those of the call and the result in the timeline.
    row: usize,
    asked: usize,
    answered: usize,
    skips_approval: bool,
    call: &'a Call,
    reply: &'a Reply,
}

/// `calls` and `turns` are the rows of the timeline's calls and turns, in its order.
pub(super) fn apply(timeline: &[Entry], family: &Family, calls: &mut [ToolCall], turns: &mut [Turn]) {
    // Nobody watches a benchmark's trial.
    let is_trial = family.main.trial.case.is_some() || family.main.labels.case.is_some();
    let is_watched = !is_trial && family.main.agent.as_deref().is_some_and(asks_for_approval);
    let (answered, mut gaps) = (answered_calls(timeline), silences(timeline, family));
    find_waits(timeline, &answered, calls, is_watched, &mut gaps);
    if is_watched {
        find_stalls(&answered, calls, &mut gaps);
    }
    hold_to_reports(timeline, turns, &mut gaps);

    let mut by_session: HashMap<&str, i64> = HashMap::default();
    let waited_so_far = timeline.iter().zip(&gaps).scan(0, |all, (entry, gap)| {
        let own = by_session.entry(&entry.head.id).or_default();
        (*all, *own) = (*all + gap.wait_within(gap.all), *own + gap.wait_within(gap.own));
        Some((*all, *own))
    });
    let (all, own): (Vec<i64>, Vec<i64>) = waited_so_far.unzip();
    for one in &answered {
        let (row, gap) = (&mut calls[one.row], gaps[one.answered]);
        let wait = gap.wait_within(gap.own);
        row.approval_wait_ms = row.duration_ms.filter(|_| is_watched || wait > 0).map(|_| wait);
        // A call is also held up by the waits of the calls before it, and by those of its sub-agent.
        let waited = if row.kind == Kind::Subagent { &all } else { &own };
        row.duration_ms = match gap.running {
            Some(0) => None,
            _ if one.reply.duration_ms.is_some() => row.duration_ms,
            _ => row.duration_ms.map(|elapsed| (elapsed - (waited[one.answered] - waited[one.asked])).max(0)),
        };
    }

    let ends = turns.iter().skip(1).map(|next| next.seq as usize).chain([timeline.len()]).collect_vec();
    for (turn, end) in turns.iter_mut().zip(ends) {
        let within = (turn.seq as usize + 1..end).filter(|place| timeline[*place].record.mark.at <= turn.ended_at);
        let (waited, idle) = within.map(|place| gaps[place]).fold((0, 0), |(waited, idle), gap| {
            (waited + gap.wait_within(gap.all), idle + if gap.is_idle { gap.all } else { 0 })
        });
        // A log that gives every record the same time shows no duration.
        let elapsed = turn.ended_at.zip(turn.started_at).map(|(end, start)| end.0 - start.0).filter(|ms| *ms > 0);
        turn.working_ms = elapsed.map(|elapsed| (elapsed - waited - idle).max(0));
        turn.approval_wait_ms = elapsed.filter(|_| is_watched).map(|_| waited);
    }
}

fn answered_calls<'a>(timeline: &'a [Entry]) -> Vec<Answered<'a>> {
    let (mut open, mut rows, mut all) = (HashMap::default(), 0.., Vec::new());
    // A sub-agent's own log does not name the mode, which it has from the main session.
    let mut main_skips = false;
    for (place, Entry { head, record, .. }) in timeline.iter().enumerate() {
        match &record.body {
            Body::Call(call) => {
                if head.parent.is_none() {
                    main_skips = call.skips_approval;
                }
                open.insert((&head.id, &record.key), (rows.next().unwrap_or(0), place, main_skips, &**call));
            }
            Body::Reply(reply) => {
                all.extend(open.remove(&(&head.id, &record.key)).map(|(row, asked, skips_approval, call)| Answered {
                    row,
                    asked,
                    answered: place,
                    skips_approval,
                    call,
                    reply,
                }))
            }
            _ => {}
        }
    }
    all
}

fn silences(timeline: &[Entry], family: &Family) -> Vec<Gap> {
    let (mut last, mut last_by_session, mut is_done) = (None, HashMap::default(), false);
    let gap = |Entry { head, record, .. }: &Entry<'_>| {
        let Some(at) = record.mark.at.filter(|_| head.role != SessionRole::Warmup) else { return Gap::default() };
        let since = |last: &mut Option<i64>| {
            let before = last.replace(last.map_or(at.0, |last| last.max(at.0)));
            before.map_or(0, |before| (at.0 - before).max(0))
        };
        let own = since(last_by_session.entry(crate::hash(&head.id)).or_default());
        let mut gap = Gap { all: since(&mut last), own, ..Gap::default() };
        // After its closing words the agent does nothing until something wakes it, such as a background task.
        match &record.body {
            _ if head.id != family.root => {}
            Body::Message(MessageRole::Assistant) => is_done = true,
            Body::Event(event) if event.kind == EventKind::Interrupt => is_done = true,
            Body::Call(_) | Body::Reply(_) | Body::Message(MessageRole::Reasoning) => is_done = false,
            Body::Response(_) => {}
            _ => gap.is_idle = is_done,
        }
        gap
    };
    timeline.iter().map(gap).collect()
}

fn find_waits(timeline: &[Entry], answered: &[Answered], calls: &[ToolCall], is_watched: bool, gaps: &mut [Gap]) {
    let session = |one: &Answered| timeline[one.answered].head;
    let is_measured_command = |one: &&Answered| one.call.intent.command.is_some() && one.reply.duration_ms.is_some();
    // A session can be resumed in a version that logs no progress.
    let logger = |one: &Answered| (&session(one).id, &calls[one.row].agent_version);
    let with_progress: HashSet<_> = answered.iter().filter(is_measured_command).map(logger).collect();
    let moment = |one: &Answered| (&session(one).id, timeline[one.answered].record.mark.at);
    // The results of one script all come at its end, and the silence before the first holds all their running.
    for together in answered.chunk_by(|a, b| moment(a) == moment(b)) {
        let one = &together[0];
        let (row, gap) = (&calls[one.row], &mut gaps[one.answered]);
        let is_command = one.call.intent.command.is_some();
        let is_instant =
            !is_command && matches!(row.kind, Kind::Read | Kind::List | Kind::Edit | Kind::Write | Kind::Plan);
        let measured: Option<i64> = together.iter().map(|one| one.reply.duration_ms).sum();
        let longest_silence = match session(one).agent.as_deref() {
            Some(CLAUDE_CODE) if is_command && with_progress.contains(&logger(one)) => Some(SILENT_COMMAND_MS),
            Some(CLAUDE_CODE) if is_command && together.len() == 1 && is_quick(row) => Some(QUICK_COMMAND_MS),
            Some(CLAUDE_CODE) if is_command => Some(LONGEST_COMMAND_MS),
            _ => None,
        };
        let overhead = if one.skips_approval { SLOW_HOOK_MS } else { OVERHEAD_MS };
        gap.running = match measured {
            _ if matches!(row.kind, Kind::Plan | Kind::Other) && asks_person(&row.tool) => Some(0),
            _ if !is_watched || gap.own <= overhead => None,
            _ if row.status == Status::Denied || (is_instant && together.len() == 1) => Some(0),
            Some(running) => Some(running.max(1)).filter(|running| gap.own - running > overhead),
            None if longest_silence.is_some_and(|longest| gap.own > longest) => Some(0),
            None => {
                // A sub-agent is approved before its first record, not after its last.
                gap.is_unclear = row.kind != Kind::Subagent || gap.all == gap.own;
                None
            }
        };
    }
}

/// A sub-agent without a log, and a call whose running time is logged, explain any silence.
fn find_stalls(answered: &[Answered], calls: &mut [ToolCall], gaps: &mut [Gap]) {
    let by_result: HashMap<usize, &Answered> = answered.iter().map(|one| (one.answered, one)).collect();
    for (place, gap) in gaps.iter_mut().enumerate().filter(|(_, gap)| gap.all > STALLED_MS && gap.running.is_none()) {
        match by_result.get(&place) {
            Some(one) if one.reply.duration_ms.is_some() || calls[one.row].kind == Kind::Subagent => continue,
            Some(one) => calls[one.row].duration_ms = None,
            None => {}
        }
        (gap.is_idle, gap.is_unclear) = (true, false);
    }
}

fn is_quick(call: &ToolCall) -> bool {
    let is_quick = |outline: &String| {
        let name = outline.split(" -").next().unwrap_or_default();
        QUICK_PROGRAMS.contains(&name) && !outline.split(' ').any(|word| SLOW_OPTIONS.contains(&word))
    };
    !call.has_sleep && !call.commands.is_empty() && call.commands.iter().all(is_quick)
}

/// Claude Code says how long it worked. What was found beyond that was spent waiting, on the longest unclear calls.
fn hold_to_reports(timeline: &[Entry], turns: &[Turn], gaps: &mut [Gap]) {
    let mut start = 0;
    for (place, entry) in timeline.iter().enumerate() {
        if gaps[place].is_idle || turns.binary_search_by_key(&entry.seq, |turn| turn.seq).is_ok() {
            start = place + 1;
        }
        let Body::Response(response) = &entry.record.body else { continue };
        let Some(reported) = response.worked_ms else { continue };
        let stretch = &mut gaps[std::mem::replace(&mut start, place + 1)..=place];
        let mut excess =
            stretch.iter().map(|gap| gap.all - gap.wait_within(gap.all)).sum::<i64>() - i64::from(reported);
        for gap in stretch.iter_mut().filter(|gap| gap.is_unclear).sorted_by_key(|gap| Reverse(gap.all)) {
            if excess > OVERHEAD_MS {
                let waited = excess.min(gap.all);
                (gap.running, excess) = (Some(gap.all - waited), excess - waited);
                // While other sessions were logging, the agent was at work.
                gap.own = gap.all;
            }
        }
    }
}
