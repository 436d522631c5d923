//! A session seen through several channels is taken from the most complete one. A lesser channel
//! supplies only the turns that start after the better ones end.

use itertools::Itertools;
use tracewheel_store::Channel;

use super::member::Member;
use crate::evidence::Body;

/// Takes the logs of one root session and its sub-agents.
pub(super) fn choose(family: &mut [Member]) {
    let with_records = family.iter().filter(|member| !member.log.records.is_empty());
    let channels: Vec<Channel> = with_records.map(|member| member.log.head.channel).sorted().dedup().collect();
    for &channel in channels.iter().skip(1) {
        let better = family.iter().filter(|member| member.log.head.channel < channel);
        let end = better.flat_map(Member::times).max();
        let main =
            family.iter().filter(|member| member.log.head.channel == channel && member.log.head.id == member.root);
        let prompts =
            main.flat_map(|member| &member.log.records).filter(|record| matches!(record.body, Body::Prompt(_)));
        let start = prompts.filter_map(|prompt| prompt.mark.at).filter(|at| end.is_some_and(|end| *at > end)).min();
        for member in family.iter_mut().filter(|member| member.log.head.channel == channel) {
            for (counts, record) in member.counts.iter_mut().zip(&member.log.records) {
                *counts = start.is_some() && record.time() >= start;
            }
        }
    }
}
