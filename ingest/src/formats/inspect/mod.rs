//! Inspect AI's logs: one JSON document, or a zip file with an entry for each sample.
//!
//! One model on one task is a run, a sample's id is the case, and each of its epochs is a trial.

mod endings;
mod exchange;
mod nan;
#[cfg(test)]
mod tests;
mod transcript;
mod trial;
mod wire;

use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;
use tracewheel_store::Channel;

pub(crate) use self::nan::without_nan;
use self::trial::{Eval, drop_verdicts_of_other_scales};
use super::agent::Agent;
use super::holds::Holds;
use super::json::Shape;
use super::{Adapter, Format, Shows, Unreadable};
use crate::read::{Archive, Collector};

/// The first is written when a run ends, and the second when it starts.
const HEADERS: [&str; 2] = ["header.json", "_journal/start.json"];

pub(super) static DECLARED: Agent = Agent {
    is_companion: |name, _| matches!(name, ".eval-set-id" | "eval-set.json"),
    ..Agent::of(&[&ARCHIVE, &DOCUMENT])
};

static ARCHIVE: Format = Format {
    name: "Inspect AI log (.eval)",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real("Exit codes, so the failure rate is a lower bound; the working folder"),
    recognises: |_, _| false,
    adapter: Adapter::Archive(
        |archive| archive.has(HEADERS[1]) || (archive.has(HEADERS[0]) && archive.has("summaries.json")),
        read_archive,
    ),
};

static DOCUMENT: Format = Format {
    name: "Inspect AI log (JSON)",
    channel: Channel::File,
    shows: Shows::ALL,
    holds: Holds::real("As for `.eval`"),
    recognises: |shape, _| {
        !shape.is_array && shape.get::<Shape>("eval").is_some_and(|eval| eval.has("task") && eval.has("model"))
    },
    adapter: Adapter::Document(read_document),
};

fn read_document(text: &str, _: &Path, out: &mut Collector) -> Result<(), Unreadable> {
    let log: Shape = serde_json::from_str(text)?;
    let eval = Eval::of(log.get("version"), &log.get::<Value>("eval").unwrap_or_default())?;
    for (index, sample) in log.get::<Vec<&RawValue>>("samples").unwrap_or_default().into_iter().enumerate() {
        if let Err(unreadable) = eval.state_sample(sample.get(), out) {
            out.skip_unreadable(&Unreadable::within(format!("samples[{index}]"), unreadable));
        }
    }
    drop_verdicts_of_other_scales(out);
    Ok(())
}

fn read_archive(archive: &mut Archive, _: &Path, out: &mut Collector) {
    let present: Vec<&str> = HEADERS.into_iter().filter(|name| archive.has(name)).collect();
    let header = present.into_iter().find_map(|name| {
        archive.read(name, out, |text, _| {
            let text = without_nan(text);
            let header: Shape = serde_json::from_str(&text)?;
            Ok((header.get::<u64>("version"), header.get::<Value>("eval").unwrap_or_default()))
        })
    });
    let Some((version, eval)) = header else { return };
    let eval = match Eval::of(version, &eval) {
        Ok(eval) => eval,
        Err(unreadable) => return out.skip_unreadable(&unreadable),
    };
    for name in archive.names().iter().filter(|name| name.starts_with("samples/") && name.ends_with(".json")) {
        archive.read(name, out, |text, out| eval.state_sample(&without_nan(text), out));
    }
    drop_verdicts_of_other_scales(out);
}
