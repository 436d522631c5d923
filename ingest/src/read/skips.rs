//! The account of what a file's reader left out.

use tracewheel_store::tables::Skip;

use crate::formats::Unreadable;
use crate::mask::mask;

const LINES_NAMED: usize = 20;
/// Causes listed apart for one file. More are counted under their reason alone.
const CAUSES_NAMED: usize = 50;
const DETAIL_BYTES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Reason {
    Unreadable,
    Empty,
    NotALog,
    TooLarge,
    TooLossy,
    /// Not valid JSON.
    Broken,
    HalfWritten,
    /// Valid JSON that lacks what its format needs.
    BadRecord,
    UnknownRecord,
    NewerFormat,
}

#[derive(Clone, Default)]
pub(super) struct Skips(Vec<Skip>);

impl Skips {
    pub(super) fn add(&mut self, reason: Reason, detail: &str, line: Option<u64>) {
        let reason: &str = reason.into();
        let detail = mask(detail);
        let detail = &detail[..detail.floor_char_boundary(DETAIL_BYTES)];
        let find = |detail: &str| self.0.iter().position(|skip| skip.reason == reason && skip.detail == detail);
        let detail = if find(detail).is_none() && self.0.len() >= CAUSES_NAMED { "other causes" } else { detail };
        let index = find(detail).unwrap_or_else(|| {
            self.0.push(Skip { reason: reason.to_owned(), detail: detail.to_owned(), ..Skip::default() });
            self.0.len() - 1
        });
        let skip = &mut self.0[index];
        skip.count += 1;
        if skip.lines.len() < LINES_NAMED {
            skip.lines.extend(line.map(|line| line.to_string()));
        }
    }

    pub(super) fn of_file(self, path: &str) -> Vec<Skip> {
        self.0.into_iter().map(|skip| Skip { path: path.to_owned(), ..skip }).collect()
    }
}

/// The reason and the detail under which an adapter's error is reported.
pub(super) fn explain(unreadable: &Unreadable) -> (Reason, String) {
    match unreadable {
        Unreadable::Json(error) if error.is_data() => (Reason::BadRecord, describe(error)),
        Unreadable::Json(error) => (Reason::Broken, format!("not valid JSON: {}", describe(error))),
        Unreadable::Bad(cause) => (Reason::BadRecord, cause.clone()),
        Unreadable::UnknownType(name) => (Reason::UnknownRecord, format!("unknown record type `{name:.60}`")),
        Unreadable::Newer(version, known) => (
            Reason::NewerFormat,
            format!("its format has version {version}, and Tracewheel knows those up to {known}; upgrade Tracewheel"),
        ),
        Unreadable::Within(name, inner) => {
            let (reason, detail) = explain(inner);
            match &**inner {
                Unreadable::Json(error) => (reason, format!("in `{name:.120}`, line {}: {detail}", error.line())),
                _ => (reason, format!("in `{name:.120}`: {detail}")),
            }
        }
    }
}

/// What serde says is wrong, less the position and any value that it quotes from the log.
pub(crate) fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    match (message.find('"'), message.rfind('"')) {
        (Some(first), Some(last)) if first < last => format!("{}{}", message[..first].trim_end(), &message[last + 1..]),
        _ => message.to_owned(),
    }
}
