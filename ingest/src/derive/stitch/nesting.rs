//! Finds the spans that report another span's work again, as when both a framework and its client
//! library are instrumented.

use itertools::Itertools;
use tracewheel_store::EventKind;

use super::stand_in::StandIn;
use crate::evidence::{Body, LOCAL_KEY, Part, Piece, Record, Usage};
use crate::{HashMap, HashSet};

/// More wrappers than any stack has. It also ends a circle of spans that are each other's parents.
const DEPTH: usize = 8;

/// Everything is by the span's id.
#[derive(Default)]
pub(super) struct Nesting {
    parents: HashMap<String, String>,
    /// A span's children are in order of time.
    children: HashMap<String, Vec<String>>,
    /// A hash of the name of the instrumentation.
    scopes: HashMap<String, u64>,
    usages: HashMap<String, Usage>,
    failed: HashSet<String>,
}

impl Nesting {
    pub(super) fn of(stand_ins: &[StandIn]) -> Self {
        let mut nesting = Self::default();
        for StandIn { record, .. } in stand_ins {
            match (Piece::of(&record.key), &record.body) {
                (Some(Piece { part: Part::Within, span, number, id: parent, .. }), _) => {
                    nesting.parents.insert(span.to_owned(), parent.to_owned());
                    nesting.children.entry(parent.to_owned()).or_default().push(span.to_owned());
                    nesting.scopes.insert(span.to_owned(), number);
                }
                (Some(piece), Body::Response(response)) => {
                    nesting.usages.entry(piece.span.to_owned()).or_insert(response.usage);
                }
                _ => nesting.failed.extend(failed_span(record).map(str::to_owned)),
            }
        }
        nesting
    }

    pub(super) fn parent(&self, span: &str) -> Option<&str> {
        self.parents.get(span).map(String::as_str)
    }

    /// The innermost span of this span's request, and the counts nearest to it.
    pub(super) fn request<'a>(&'a self, span: &'a str) -> (&'a str, Option<Usage>) {
        let chain = std::iter::successors(Some(span), |span| self.wrapped(span)).take(DEPTH).collect_vec();
        let usage = chain.iter().rev().filter_map(|span| self.usages.get(*span)).find(|usage| output(usage) > 0);
        (chain.last().copied().unwrap_or(span), usage.copied())
    }

    pub(super) fn are_of_two_instrumentations(&self, first: &str, second: &str) -> bool {
        self.scopes.get(first).zip(self.scopes.get(second)).is_some_and(|(first, second)| first != second)
    }

    /// Whether this is an API error that a span only passed on from one inside it.
    pub(super) fn repeats_error(&self, record: &Record) -> bool {
        let children = failed_span(record).and_then(|span| self.children.get(span));
        children.is_some_and(|children| children.iter().any(|child| self.failed.contains(child)))
    }

    /// The last request inside a model span, unless the counts show that the outer one is a request of
    /// its own. Only output is compared, since libraries differ on whether input holds the cache.
    fn wrapped(&self, span: &str) -> Option<&str> {
        let own = output(self.usages.get(span)?);
        let children = self.children.get(span)?.iter();
        let inner = children.filter_map(|child| Some((child.as_str(), output(self.usages.get(child)?)))).collect_vec();
        let (last, its) = *inner.last()?;
        let total: i64 = inner.iter().map(|(_, output)| *output).sum();
        (its == 0 || [0, its, total].contains(&own)).then_some(last)
    }
}

fn output(usage: &Usage) -> i64 {
    usage.output.unwrap_or(0)
}

fn failed_span(record: &Record) -> Option<&str> {
    let is_error = matches!(&record.body, Body::Event(event) if event.kind == EventKind::ApiError);
    record.key.strip_prefix(LOCAL_KEY).filter(|_| is_error)
}
