//! What a batch may hold. A server refuses a batch that breaks a limit, so a sender leaves such a
//! record out and accounts for it: one absurd record must not hold up all that follow.
//!
//! Deriving subtracts times, adds counts and copies a session's names into each of its rows, and
//! these limits keep all three in range.

use std::ops::Range;

use tracewheel_store::Time;

use super::FileAccount;
use crate::evidence::{Body, Head, NAME_BYTES, Record, Usage};
use crate::meaning::Shown;

/// The most that a batch may hold after decompression.
pub const BATCH_LIMIT_BYTES: usize = 64 << 20;
pub(super) const LINE_BYTES: usize = 8 << 20;
/// The records of a batch, their edits, and the links of its heads.
pub(super) const ROWS: usize = 200_000;
/// The heads, files and skips of a batch.
pub(super) const ENTRIES: usize = 5_000;

const MACHINE_BYTES: usize = 64;
const LINKS: usize = ROWS / 2;
const STANDINGS: usize = ROWS / 4;
const HASH_DIGITS: usize = 64;
const HEAD_BYTES: usize = 64 << 10;
const PATH_BYTES: usize = 8 << 10;
const LIST_ITEMS: usize = 64;
const EDITS: usize = 10_000;
/// The years 1700 to 2199. Calendar functions count in nanoseconds, which reach little further.
const TIMES_MS: Range<i64> = -8_520_336_000_000..7_258_118_400_000;
/// An input can be the sum of three counts, each of which adapters hold below 10^12.
const TOKENS: Range<i64> = 0..4_000_000_000_000;
/// Bytes, lines and line numbers within one record.
const SIZES: Range<i64> = 0..1 << 33;
const TOTALS: Range<i64> = 0..1 << 48;

/// The error says which limit is broken.
type Checked = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn check_times(times: impl IntoIterator<Item = Option<Time>>) -> Checked {
    require(times.into_iter().flatten().all(|time| TIMES_MS.contains(&time.0)), "a time is outside 1700 to 2199")
}

fn are_names<'a>(names: impl IntoIterator<Item = &'a String>) -> bool {
    names.into_iter().all(|name| name.len() <= NAME_BYTES)
}

/// A machine's name has no colon, so that it can stand before a path.
pub fn check_machine(name: &str) -> Result<(), &'static str> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    require(
        is_plain && (1..=MACHINE_BYTES).contains(&name.len()),
        "a machine's name must be 1 to 64 letters, digits, dots, hyphens or underscores",
    )
}

/// Returns how many of a batch's [`ROWS`] it takes.
pub(super) fn check_head(head: &Head) -> Result<usize, &'static str> {
    require(!head.id.is_empty(), "a session has no id")?;
    let names = [&head.parent, &head.root].into_iter().flatten().chain([&head.id]);
    let labels = [&head.labels.model, &head.labels.user, &head.labels.run, &head.labels.dataset].into_iter().flatten();
    let mut bare = Head { ties: Default::default(), standings: Default::default(), ..head.clone() };
    let are_short = are_names(names.chain(labels)) && are_names(bare.names_mut().map(|name| &*name));
    require(are_short, "a session's id or a name is over 1 KiB")?;
    // Ties grow with the session, so they are counted and not measured.
    let links = head.links().count();
    require(links <= LINKS, "a session is tied to over 100,000 others")?;
    let bytes = serde_json::to_vec(&bare).map_or(0, |json| json.len());
    require(bytes <= HEAD_BYTES, "a session's names and tags are over 64 KiB")?;
    check_times([head.started_at, head.verdict.as_ref().and_then(|verdict| verdict.at)])?;
    check_times(head.plan_starts.iter().copied().map(Some))?;
    let is_hash = |hash: &str| hash.len() <= HASH_DIGITS && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
    require(head.standings.iter().all(|(.., hash)| is_hash(hash)), "a turn's commit is no hash")?;
    require(head.standings.len() <= STANDINGS, "a session has the commits of over 50,000 prompts")?;
    Ok(links + head.standings.len())
}

/// Returns how many of a batch's [`ROWS`] it takes.
pub(super) fn check_record(record: &Record) -> Result<usize, &'static str> {
    check_times([record.mark.at, record.mark.clock])?;
    let (mut sizes, mut rows) = (Vec::new(), 1);
    match &record.body {
        Body::Response(response) => {
            let Usage { output, input, cache_read, cache_write, cache_write_1h, reasoning } = response.usage;
            let counts = [output, input, cache_read, cache_write, cache_write_1h, reasoning];
            require(counts.iter().flatten().all(|count| TOKENS.contains(count)), "a token count is out of range")?;
        }
        Body::Call(call) => {
            let intent = &call.intent;
            let programs = intent.command.as_ref().map_or(0, |command| command.programs.len());
            require(intent.targets.len().max(programs) <= LIST_ITEMS, "a call has over 64 targets or programs")?;
            require(intent.edits.len() <= EDITS, "a call edits over 10,000 files")?;
            rows += intent.edits.len();
            let lines = intent.edits.iter().flat_map(|edit| [&edit.added, &edit.removed]).flatten();
            sizes.extend(lines.map(|lines| lines.count));
            if let Shown::From(first) = intent.shown {
                sizes.push(first);
            }
        }
        Body::Reply(reply) => {
            require(reply.duration_ms.is_none_or(|ms| TOTALS.contains(&ms)), "a duration is out of range")?;
            if let Some(signals) = &reply.signals {
                require(are_names(&signals.remote), "a repository's name is over 1 KiB")?;
                require(are_names(&signals.pull_request), "a pull request's name is over 1 KiB")?;
                sizes.extend([signals.bytes, signals.lines]);
                sizes.extend(signals.numbered.into_iter().flat_map(|(first, last)| [first, last]));
            }
        }
        Body::Event(event) => sizes.extend(event.bytes),
        Body::Prompt(_) | Body::Message(_) | Body::Notice => {}
    }
    require(sizes.iter().all(|size| SIZES.contains(size)), "a size or a line number is out of range")?;
    Ok(rows)
}

pub(super) fn check_file(file: &FileAccount) -> Checked {
    require((1..=PATH_BYTES).contains(&file.path.len()), "a file's path is empty or over 8 KiB")?;
    let totals = [file.size_bytes, file.records, file.repaired_records, file.impossible_times, file.dropped_images];
    let mut totals = totals.into_iter().chain(file.skips.iter().map(|skip| skip.count));
    require(totals.all(|total| TOTALS.contains(&total)), "a file's size or count is out of range")?;
    let of_skips = file.skips.iter().flat_map(|skip| skip.lines.iter().chain([&skip.reason, &skip.detail]));
    let names = [&file.format, &file.agent, &file.agent_version].into_iter().flatten().chain(of_skips);
    let are_few = file.skips.iter().all(|skip| skip.lines.len() <= LIST_ITEMS);
    require(are_few && are_names(names), "a file's account is too long")
}

/// Cuts what an account quotes from a log, since without its account a file would be sent for ever.
pub(super) fn shorten(file: &mut FileAccount) {
    for name in [&mut file.agent, &mut file.agent_version].into_iter().flatten() {
        name.truncate(name.floor_char_boundary(NAME_BYTES));
    }
    if file.session_ids.iter().map(|id| id.len() + 3).sum::<usize>() > LINE_BYTES / 2 {
        file.session_ids.clear();
    }
}
