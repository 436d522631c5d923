//! Merges segments: the small ones with every commit, and all on request.

use std::collections::HashSet;

use itertools::Itertools;
use tracewheel_store::{Manifest, Segment};

use crate::Result;
use crate::attempts::Attempts;
use crate::{Writer, segments};

/// A merge holds this much in memory, and a session that grows has its whole segment rewritten once.
const LARGEST_MERGED_BYTES: u64 = 32 << 20;
/// The segments below a size are merged once there are so many. A row is thus copied a few times in
/// all, and a store has fewer than 20 segments besides those of 4 MiB or more.
const TIERS: [(u64, usize); 2] = [(1 << 20, 12), (4 << 20, 8)];

impl Writer {
    pub(crate) async fn merge_small(&self, segments: &mut Vec<Segment>) -> Result<()> {
        let mut floor = 0;
        for (ceiling, count) in TIERS {
            let is_in_tier = |segment: &Segment| {
                (floor..ceiling).contains(&segment.bytes()) && segment.rules_hash == self.derivation.hash
            };
            if segments.iter().filter(|segment| is_in_tier(segment)).count() >= count {
                let group = first_group(segments.iter().filter(|segment| is_in_tier(segment)));
                self.merge_group(segments, &group).await?;
            }
            floor = ceiling;
        }
        Ok(())
    }

    /// One commit a merge, so that other writers are held up little, and an interruption loses little.
    /// Returns how many there were. With `deletes_now`, it never needs room for more than one.
    pub async fn compact(&self, deletes_now: bool) -> Result<usize> {
        let (mut attempts, mut merges) = (Attempts::new(&self.store), 0);
        // Other writers keep adding segments, and this has to end.
        let mut most_left = self.store.snapshot().await?.manifest.segments.len().saturating_sub(1);
        while most_left > 0 {
            let base = attempts.begin().await?;
            let change = self.compacted(base.manifest.clone()).await;
            match attempts.commit(&base, change).await? {
                Some(0) => break,
                Some(merged) => (merges, most_left) = (merges + 1, most_left.saturating_sub(merged - 1)),
                None => {}
            }
            if deletes_now {
                self.store.delete_replaced().await?;
            }
        }
        Ok(merges)
    }

    /// Also returns how many segments became one.
    async fn compacted(&self, mut manifest: Manifest) -> Result<(Manifest, usize)> {
        let group = first_group(manifest.segments.iter().filter(|segment| segment.rules_hash == self.derivation.hash));
        self.merge_group(&mut manifest.segments, &group).await?;
        Ok((manifest, group.len()))
    }

    async fn merge_group(&self, segments: &mut Vec<Segment>, group: &[Segment]) -> Result<()> {
        segments.retain(|segment| !group.contains(segment));
        segments.extend(segments::rewrite(&self.store, group, &HashSet::new()).await?);
        Ok(())
    }

    /// Deletes at once every file that the latest commit does not list, the journal's among them.
    pub async fn purge(&self) -> Result<()> {
        self.derive_journal().await?;
        let mut attempts = Attempts::new(&self.store);
        loop {
            let base = attempts.begin().await?;
            let purged = self.store.purge(&base).await;
            if attempts.end(purged.map_err(Into::into)).await?.is_some() {
                return Ok(());
            }
        }
    }
}

/// The earliest two or more segments that fit into one. Neighbours in time go together, since copies
/// are searched for in every segment whose time overlaps.
fn first_group<'a>(segments: impl Iterator<Item = &'a Segment>) -> Vec<Segment> {
    let in_time = segments.sorted_by_key(|segment| segment.span).collect_vec();
    let from = |first: usize| {
        let mut room = LARGEST_MERGED_BYTES;
        let fits = |segment: &&&Segment| room.checked_sub(segment.bytes()).map(|left| room = left).is_some();
        in_time[first..].iter().filter(fits).map(|&segment| segment.clone()).collect_vec()
    };
    (0..in_time.len()).map(from).find(|group| group.len() > 1).unwrap_or_default()
}
