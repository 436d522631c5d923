//! Parses one message or part, so that a bad one costs only itself.

use serde::Deserialize;

use crate::read::Collector;

pub(super) fn parse_or_skip<'a, T: Deserialize<'a>>(json: &'a str, out: &mut Collector) -> Option<T> {
    serde_json::from_str(json).map_err(|error| out.skip_unreadable(&error.into())).ok()
}
