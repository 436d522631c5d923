//! Finds the stored sessions that new logs continue, point to or hold copies from.

use std::collections::HashSet;

use arrow::array::AsArray;
use arrow::datatypes::UInt64Type;
use tracewheel_ingest::Logs;
use tracewheel_store::tables::{Fingerprint, Link, ROOT_COLUMN};
use tracewheel_store::{DataFile, Row, Segment, Store, Time, decode};

use crate::Result;
use crate::index::{FINGERPRINT, Hashes, Index};

/// The hashes by which some logs are matched with stored sessions, and the times that they cover.
#[derive(Default)]
pub(crate) struct MatchKeys {
    links: Hashes,
    fingerprints: Hashes,
    pub(crate) span: Option<(Time, Time)>,
}

pub(crate) fn whole_span(spans: impl Iterator<Item = Option<(Time, Time)>>) -> Option<(Time, Time)> {
    spans.flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The root sessions of each session group that has a chosen link.
pub(crate) fn whole_groups(links: Vec<Link>, is_chosen: impl Fn(&Link) -> bool) -> HashSet<String> {
    let groups: HashSet<u64> = links.iter().filter(|link| is_chosen(link)).map(|link| link.cluster).collect();
    links.into_iter().filter(|link| groups.contains(&link.cluster)).map(|link| link.root_session_id).collect()
}

impl MatchKeys {
    pub(crate) fn of(logs: &Logs) -> Self {
        Self { links: logs.links().collect(), fingerprints: logs.fingerprints().collect(), span: logs.span() }
    }

    /// All their keys, and for each whether it shares none with another.
    pub(crate) fn together(parts: &[&Self]) -> (Self, Vec<bool>) {
        let mut all = Self { span: whole_span(parts.iter().map(|part| part.span)), ..Self::default() };
        all.fingerprints.reserve(parts.iter().map(|part| part.fingerprints.len()).sum());
        let mut shared = Self::default();
        for part in parts {
            shared.links.extend(part.links.iter().filter(|link| !all.links.insert(**link)));
            shared.fingerprints.extend(part.fingerprints.iter().filter(|key| !all.fingerprints.insert(**key)));
        }
        let is_apart =
            |part: &&Self| part.links.is_disjoint(&shared.links) && part.fingerprints.is_disjoint(&shared.fingerprints);
        (all, parts.iter().map(is_apart).collect())
    }

    /// As [`Self::roots_in`], but a segment that has none of the keys is seldom read twice.
    pub(crate) async fn roots_if_any(
        &self,
        store: &Store,
        segment: &Segment,
        index: &mut Index,
    ) -> Result<HashSet<String>> {
        if self.may_be_in(store, segment, index).await? {
            self.roots_in(store, segment).await
        } else {
            Ok(HashSet::new())
        }
    }

    async fn may_be_in(&self, store: &Store, segment: &Segment, index: &mut Index) -> Result<bool> {
        if let Some(file) = segment.files.get(Link::TABLE)
            && index.has_link(store, file, &self.links).await?
        {
            return Ok(true);
        }
        let Some(file) = self.fingerprints_to_search(segment) else { return Ok(false) };
        index.may_have_fingerprint(store, file, &self.fingerprints).await
    }

    fn fingerprints_to_search<'a>(&self, segment: &'a Segment) -> Option<&'a DataFile> {
        let can_share = self.span.zip(segment.span).is_some_and(|(new, old)| new.0 <= old.1 && old.0 <= new.1);
        segment.files.get(Fingerprint::TABLE).filter(|_| can_share && !self.fingerprints.is_empty())
    }

    /// The root sessions of each session group in the segment that has one of the keys.
    pub(crate) async fn roots_in(&self, store: &Store, segment: &Segment) -> Result<HashSet<String>> {
        let links: Vec<Link> = store.rows(segment.files.get(Link::TABLE)).await?;
        let with_copies = self.roots_with_copies(store, segment).await?;
        Ok(whole_groups(links, |link| self.links.contains(&link.link) || with_copies.contains(&link.root_session_id)))
    }

    async fn roots_with_copies(&self, store: &Store, segment: &Segment) -> Result<HashSet<String>> {
        let mut roots = HashSet::new();
        let Some(file) = self.fingerprints_to_search(segment) else { return Ok(roots) };
        for batch in decode(store.get(file).await?)? {
            let batch = batch?;
            let rows =
                batch[ROOT_COLUMN].as_string::<i32>().iter().zip(batch[FINGERPRINT].as_primitive::<UInt64Type>());
            let copies =
                rows.filter(|(_, fingerprint)| fingerprint.is_some_and(|known| self.fingerprints.contains(&known)));
            roots.extend(copies.filter_map(|(root, _)| root).map(str::to_owned));
        }
        Ok(roots)
    }
}
