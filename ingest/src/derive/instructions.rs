//! The instructions file of a session whose agent does not log it, from a read that shows all of it.

use tracewheel_store::{FileText, Kind};

use super::timeline::Entry;
use crate::evidence::{Body, Head, Record};
use crate::meaning::{instructions_file, instructions_hash, shown_text};

/// `entries` are the session's own. After the session's first edit of the file, it is no longer what the agent was given.
pub(super) fn hash_by_read(head: &Head, entries: &[&Entry]) -> Option<String> {
    let path = format!("{}/{}", head.cwd.as_deref()?, instructions_file(head.agent.as_deref()?));
    let mut asked: Option<&Record> = None;
    for record in entries.iter().map(|entry| entry.record) {
        match &record.body {
            Body::Call(call) if call.intent.edits.iter().any(|edit| edit.path == path) => return None,
            Body::Call(call) if call.intent.kind == Kind::Read && call.intent.targets.contains(&path) => {
                asked = Some(record)
            }
            Body::Reply(_) => {
                let Some(call) = asked.take_if(|call| call.key == record.key) else { continue };
                let (arguments, result) = (call.text.as_ref()?.load().ok()?, record.text.as_ref()?.load().ok()?);
                if let Some(FileText::Whole(content)) = shown_text(&arguments, &result) {
                    return instructions_hash(&content);
                }
            }
            _ => {}
        }
    }
    None
}
