//! Where things are in a store.
//!
//! ```text
//! manifests/00000000000000000042.json    one for each of the latest commits
//! data/tool_calls-<uuid>.parquet         immutable; live only while a manifest lists it
//! journal/<time>-<size>-<uuid>.zst       a write that is durable, but in no table yet
//! latest/commit                          the number of a recent commit, which shows up a lost manifest
//! retired/<time>-<uuid>.json             names of files that were replaced by then
//! waiting/<since>-<until>-<uuid>.claim   a writer that asks the others to let it commit
//! ```

use object_store::path::Path;
use uuid::Uuid;

use crate::Time;

pub(crate) const MANIFESTS: &str = "manifests";
pub(crate) const DATA: &str = "data";
pub(crate) const JOURNAL: &str = "journal";
pub(crate) const LATEST: &str = "latest";
pub(crate) const RETIRED: &str = "retired";
pub(crate) const WAITING: &str = "waiting";
/// Starts the name of a file that is still being written.
pub(crate) const STAGED: &str = ".staged-";

pub(crate) fn manifest(number: u64) -> Path {
    Path::from(format!("{MANIFESTS}/{number:020}.json"))
}

pub(crate) fn manifest_number(path: &Path) -> Option<u64> {
    path.filename()?.strip_suffix(".json")?.parse().ok().filter(|number| manifest(*number) == *path)
}

/// The file that holds the number of a recent commit.
pub(crate) fn mark() -> Path {
    Path::from(format!("{LATEST}/commit"))
}

pub(crate) fn new_data_file(table: &str) -> Path {
    Path::from(format!("{DATA}/{table}-{}.parquet", Uuid::new_v4().simple()))
}

pub(crate) fn new_entry(micros: i64, plain_bytes: u64) -> Path {
    Path::from(format!("{JOURNAL}/{micros:017}-{plain_bytes}-{}.zst", Uuid::new_v4().simple()))
}

pub(crate) fn entry_numbers(path: &Path) -> Option<(i64, u64)> {
    let (micros, plain_bytes) = before_id(path, ".zst")?.split_once('-')?;
    Some((micros.parse().ok()?, plain_bytes.parse().ok()?))
}

pub(crate) fn new_retired_list(at: Time) -> Path {
    Path::from(format!("{RETIRED}/{}-{}.json", at.0, Uuid::new_v4().simple()))
}

pub(crate) fn retired_at(path: &Path) -> Option<Time> {
    before_id(path, ".json")?.parse().ok().map(Time)
}

pub(crate) fn new_claim(since: Time, until: Time) -> Path {
    Path::from(format!("{WAITING}/{}-{}-{}.claim", since.0, until.0, Uuid::new_v4().simple()))
}

pub(crate) fn claim_times(path: &Path) -> Option<(Time, Time)> {
    let (since, until) = before_id(path, ".claim")?.split_once('-')?;
    Some((Time(since.parse().ok()?), Time(until.parse().ok()?)))
}

pub(crate) fn is_data_file(path: &Path) -> bool {
    before_id(path, ".parquet").is_some()
}

/// The start of a name that goes on with an id and this ending.
fn before_id<'a>(path: &'a Path, ending: &str) -> Option<&'a str> {
    let (start, id) = path.filename()?.strip_suffix(ending)?.rsplit_once('-')?;
    (path.parts().count() == 2 && Uuid::try_parse(id).is_ok()).then_some(start)
}

/// Whether a store wrote this file, and may delete it. Someone may point `--store` at a folder that
/// has a `data` of its own. An entry of the journal is not among them: it goes only once a commit has it.
pub(crate) fn is_ours(path: &Path) -> bool {
    let is_staged = path.parts().count() == 2 && path.filename().is_some_and(|name| name.starts_with(STAGED));
    is_staged
        || is_data_file(path)
        || manifest_number(path).is_some()
        || retired_at(path).is_some()
        || claim_times(path).is_some()
}
