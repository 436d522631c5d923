//! The crate's maps, and the hashes that are stored.

/// The maps of this crate hash short keys by the million.
pub(crate) type HashMap<K, V> = foldhash::HashMap<K, V>;
pub(crate) type HashSet<K> = foldhash::HashSet<K>;

/// A hash that is stored, and so must never change.
pub(crate) fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// A stored hash of several parts, which differs when they are split differently.
pub(crate) fn hash_all<'a>(parts: impl IntoIterator<Item = &'a str>) -> u64 {
    parts.into_iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part.as_bytes(), seed))
}
