//! Gives each span or log record to the dialect that reads it.

use super::item::Item;
use super::{claude_code, codex, gemini_cli, genai, langfuse, openinference, openllmetry, span, vercel};
use crate::read::Collector;

pub(super) fn state(items: Vec<Item>, out: &mut Collector) {
    // Otherwise, of two versions of a record, the one from the longer file would win.
    out.set_extent(0);
    for mut item in items {
        // The three CLIs say everything in log records, and repeat it in spans under other names.
        let stated = if claude_code::is_sender(&item) {
            claude_code::read(&item, out)
        } else if codex::is_sender(&item) {
            codex::read(&item, out)
        } else if gemini_cli::is_sender(&item) {
            gemini_cli::read(&item, out)
        } else {
            if item.trace.is_empty() || item.span.is_empty() {
                let made_up = format!("{:x}", item.digest());
                (item.trace, item.span) = (made_up.clone(), made_up);
            }
            read_framework(&item, out);
            Ok(())
        };
        if let Err(unreadable) = stated {
            out.skip_unreadable(&unreadable);
        }
    }
}

fn read_framework(item: &Item, out: &mut Collector) {
    if !item.is_span {
        return genai::read_event(item, out);
    }
    // Several dialects add the GenAI names to their own, so those come last.
    let dialects = [langfuse::read, openinference::read, vercel::read, openllmetry::read, genai::read];
    span::state(item, dialects.iter().find_map(|read| read(item)).unwrap_or(span::Step::Other), out);
}
