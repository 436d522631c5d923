//! Gives an adapter one record at a time, however the records were laid out, and accounts for those that it refuses.

use std::io::{self, Read};

use super::lines::{Line, Lines, TOO_LARGE};
use super::{Collector, Reason, records};
use crate::formats::{LineAdapter, Unreadable};

/// Every line that is left. What came before a damaged part of a compressed file is kept.
pub(super) fn all(
    adapter: &mut dyn LineAdapter,
    unpacks_arrays: bool,
    lines: &mut Lines<impl Read>,
    out: &mut Collector,
) -> io::Result<()> {
    while let Some(line) = lines.next()? {
        one(adapter, unpacks_arrays, &line, out);
    }
    Ok(())
}

/// With `unpacks_arrays`, a line that is an array holds several records, and is not itself one.
pub(super) fn one(adapter: &mut dyn LineAdapter, unpacks_arrays: bool, text: &Line<&str>, out: &mut Collector) {
    if out.is_refused() {
        return;
    }
    match text.text.filter(|_| unpacks_arrays).and_then(records::of_array) {
        Some(records) => items(adapter, text, records, out),
        None => line(adapter, text, out),
    }
}

/// Only a line that fails to parse is searched for several records, so a sound one costs nothing more.
fn line(adapter: &mut dyn LineAdapter, line: &Line<&str>, out: &mut Collector) {
    out.next_line(line.number, line.is_repaired);
    let Some(text) = line.text else { return out.skip(Reason::TooLarge, TOO_LARGE) };
    let Err(unreadable) = adapter.line(text, out) else { return };
    let parts = if matches!(unreadable, Unreadable::Json(_)) { records::glued(text) } else { None };
    let Some(parts) = parts else { return skip(&unreadable, line.is_complete, out) };
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            out.next_line(line.number, false);
        }
        if let Err(unreadable) = adapter.line(part, out) {
            skip(&unreadable, line.is_complete || index + 1 < parts.len(), out);
        }
    }
}

/// The items of an array, each with the number of lines by which it lies below the array's start.
pub(super) fn items(adapter: &mut dyn LineAdapter, array: &Line<&str>, items: Vec<(u64, &str)>, out: &mut Collector) {
    for (index, (below, item)) in items.into_iter().enumerate() {
        if out.is_refused() {
            return;
        }
        out.next_line(array.number + below, array.is_repaired && index == 0);
        if let Err(unreadable) = adapter.line(item, out) {
            out.skip_unreadable(&unreadable);
        }
    }
}

fn skip(unreadable: &Unreadable, is_complete: bool, out: &mut Collector) {
    match unreadable {
        Unreadable::Json(error) if error.is_eof() && !is_complete => {
            out.skip(Reason::HalfWritten, "it will be read once it is complete");
        }
        _ => out.skip_unreadable(unreadable),
    }
}
