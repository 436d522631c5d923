//! Where a checkout's HEAD has stood, by git's record of its moves.

use tracewheel_store::Time;

/// The digits of a SHA-1 and of a SHA-256 hash.
const HASH_DIGITS: [usize; 2] = [40, 64];

pub(super) struct Reflog {
    moves: Vec<Move>,
    /// Where HEAD stands now.
    head: String,
}

struct Move {
    from: String,
    to: String,
    /// The latest time that the record had reached, so that a clock set back does not reorder it.
    at: Time,
}

impl Reflog {
    /// A line is the old and the new hash, a person, a time and a zone, then a tab and a message.
    pub(super) fn parse(text: &str, head: String) -> Self {
        let mut latest = Time(i64::MIN);
        let moves = text.lines().filter_map(|line| {
            let mut words = line.split('\t').next()?.split(' ');
            let (from, to) = (words.next()?.to_owned(), words.next()?.to_owned());
            let seconds: i64 = words.nth_back(1)?.parse().ok()?;
            latest = latest.max(Time(seconds.saturating_mul(1000)));
            Some(Move { from, to, at: latest })
        });
        Self { moves: moves.collect(), head }
    }

    /// Since when HEAD had stood where it did at a time, and the commit. Git lets old moves expire, from
    /// the middle of its record too, so the next move must start from that commit.
    pub(super) fn standing(&self, time: Time) -> Option<(Time, &str)> {
        let (earlier, later) = self.moves.split_at(self.moves.partition_point(|step| step.at <= time));
        let Move { to, at, .. } = earlier.last()?;
        let is_commit = HASH_DIGITS.contains(&to.len())
            && to.bytes().all(|digit| digit.is_ascii_hexdigit())
            && to.bytes().any(|digit| digit != b'0');
        (is_commit && to == later.first().map_or(&self.head, |next| &next.from)).then_some((*at, to.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_a_commit_only_between_moves_that_join() {
        let hash = |digit: &str| digit.repeat(40);
        let moves = [("0", "a", 10), ("a", "b", 20), ("c", "d", 40)];
        let lines =
            moves.map(|(from, to, at)| format!("{} {} Ann Lee <a@b> {at} +0100\tx 1 2\n", hash(from), hash(to)));
        let commit = |head: &str, ms| {
            Reflog::parse(&lines.concat(), hash(head)).standing(Time(ms)).map(|(_, commit)| commit.to_owned())
        };
        let expected = [None, Some(hash("a")), Some(hash("a")), None, Some(hash("d"))];
        assert_eq!([9_999, 10_000, 19_999, 30_000, 50_000].map(|ms| commit("d", ms)), expected);
        assert_eq!(commit("e", 50_000), None);
    }
}
