//! Hides impossible times while rows are made. They still give the order of the records.

use tracewheel_store::Time;

use super::member::Member;
use crate::evidence::{Head, Mark, PossibleTimes};

/// The stored head and marks of each member that has such a time, with its `index`.
pub(super) struct Hidden(Vec<(usize, Head, Vec<Mark>)>);

impl Hidden {
    pub(super) fn apply(members: &mut [Member]) -> Self {
        let (possible, mut stored) = (PossibleTimes::now(), Vec::new());
        let forget = |time: &mut Option<Time>| time.take_if(|time| possible.excludes(*time)).is_some();
        for Member { index, log, .. } in members {
            let marks = log.records.iter().map(|record| record.mark);
            let of_head = [log.head.started_at, log.head.verdict.as_ref().and_then(|verdict| verdict.at)];
            let times = marks.clone().flat_map(|mark| [mark.at, mark.clock]).chain(of_head);
            if !times.flatten().any(|time| possible.excludes(time)) {
                continue;
            }
            stored.push((*index, log.head.clone(), marks.collect()));
            forget(&mut log.head.started_at);
            log.head.verdict.iter_mut().for_each(|verdict| _ = forget(&mut verdict.at));
            let mut clock = None;
            for (mark, position) in log.records.iter_mut().map(|record| &mut record.mark).zip(0..) {
                // One time in the future has set the clock of every record after it.
                forget(&mut mark.clock);
                forget(&mut mark.at);
                clock = clock.max(mark.clock).max(mark.at);
                (mark.clock, mark.position) = (clock, position);
            }
        }
        Self(stored)
    }

    pub(super) fn restore(self, members: &mut [Member]) {
        for (index, head, marks) in self.0 {
            if let Some(member) = members.iter_mut().find(|member| member.index == index) {
                member.log.head = head;
                member.log.records.iter_mut().zip(marks).for_each(|(record, mark)| record.mark = mark);
            }
        }
    }
}
