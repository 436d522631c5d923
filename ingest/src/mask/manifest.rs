//! The data of a Kubernetes `Secret`, whose entries are secret whatever they are called.

use std::ops::Range;

use super::Pattern;
use super::value::Value;

/// How far the data may start from the kind. `kubectl` prints it first, and people write it last.
const REACH_BYTES: usize = 1024;

static KIND: Pattern = Pattern::new(r"^d: Secret(?:\r?\n|\\+[rn])");
static DATA: Pattern = Pattern::new(r"(?:\n|\\n)(?:data|stringData):");
static ENTRY: Pattern = Pattern::new(r"^‹quote›?(?:\r?\n|(?:\\+r)?\\+n) +[\w.-]+: +");

/// The values of the manifest whose kind is at `at`.
pub(super) fn values(text: &str, at: usize) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    if !KIND.is_match(&text[at..]) {
        return values;
    }
    // The manifests next to this one may be of other kinds.
    let start = text.floor_char_boundary(at.saturating_sub(REACH_BYTES));
    let start = start + text[start..at].rfind("---").unwrap_or(0);
    let end = text.floor_char_boundary(at + REACH_BYTES);
    let end = text[at..end].find("---").map_or(end, |length| at + length);
    for data in DATA.get().find_iter(&text.as_bytes()[start..end]) {
        let mut from = start + data.end();
        while let Some(entry) = ENTRY.get().find(&text.as_bytes()[from..])
            && let Some(value) = Value::at(text, from + entry.end())
        {
            from = value.range().end;
            values.extend(value.literal());
        }
    }
    values
}
