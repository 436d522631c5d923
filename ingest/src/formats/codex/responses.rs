//! Finds the responses in a rollout, whose items carry no response id.
//!
//! Depending on the version, a response's usage comes before its items, after them, or after their outputs.

use std::sync::Arc;

use super::wire::Payload;
use crate::evidence::{Author, LOCAL_KEY, Mark, Response, Usage};
use crate::formats::ids::{Ids, is_counter};
use crate::read::{Collector, Thread};

#[derive(Clone, Default)]
pub(super) struct Responses {
    current: Option<Batch>,
    /// The running total at the last `token_count`.
    total: Usage,
    /// Once a rollout has usage records, its `token_count` events only repeat them.
    has_records: bool,
    progress: String,
    /// The key of the last response that had counts.
    last: String,
    ids: Ids,
    /// A hash of the id of the turn that is running.
    pub(super) turn: Option<u64>,
}

/// The items of one response.
#[derive(Clone)]
struct Batch {
    mark: Mark,
    takes_items: bool,
    has_items: bool,
    has_usage: bool,
}

impl Batch {
    fn new(mark: Mark) -> Self {
        Self { mark, takes_items: true, has_items: false, has_usage: false }
    }

    fn name(&self) -> String {
        format!("{LOCAL_KEY}{}:{}", self.mark.clock.unwrap_or_default().0, self.mark.position)
    }
}

impl Responses {
    /// The last call or response, which tells records of equal content apart.
    pub(super) fn progress(&self) -> &str {
        &self.progress
    }

    /// Tells two calls with this id apart. Under a random id, the same arguments are a line written twice.
    pub(super) fn occasion(&self, id: &str, arguments: &str) -> u64 {
        let place = if is_counter(id) { crate::hash(&self.last).wrapping_add(self.turn.unwrap_or(0)) } else { 0 };
        crate::hash(arguments).wrapping_add(place)
    }

    /// Takes a running total that this session's responses did not make.
    pub(super) fn inherit(&mut self, event: &Payload) {
        let total = event.info.as_ref().and_then(|info| info.total_token_usage);
        self.total = total.map_or(self.total, Usage::from);
    }

    pub(super) fn passed(&mut self, key: &str) {
        key.clone_into(&mut self.progress);
    }

    /// Notes an item that the model made, and returns the name of its response.
    pub(super) fn item(&mut self, mark: Mark) -> String {
        self.current.take_if(|batch| !batch.takes_items);
        let batch = self.current.get_or_insert_with(|| Batch::new(mark));
        batch.has_items = true;
        batch.name()
    }

    /// A call has been answered, so the next item is of another response. The usage may still come.
    pub(super) fn close(&mut self) {
        self.current.iter_mut().for_each(|batch| batch.takes_items = false);
    }

    pub(super) fn end(&mut self) {
        self.current = None;
    }

    pub(super) fn record(
        &mut self,
        record: &Payload,
        thread: Thread,
        mark: Mark,
        author: &Arc<Author>,
        out: &mut Collector,
    ) {
        let Some(usage) = record.usage.map(Usage::from) else { return };
        self.has_records = true;
        let model = record.model.as_deref().or(author.model.as_deref());
        let author = out.author(model, author.effort.as_deref(), author.agent_version.as_deref());
        let counts = format!("{:?} {:?}", usage.input, usage.output);
        let occasion = crate::hash_all([record.turn_id.as_deref().unwrap_or_default(), counts.as_str()]);
        let key = match record.response_id.as_deref().filter(|id| !id.is_empty()) {
            Some(id) => self.ids.key(id, occasion),
            None => Batch::new(mark).name(),
        };
        self.state(key, usage, thread, mark, author, out);
    }

    /// The event repeats itself, and its total restarts or continues a parent's, so neither the sum
    /// of the events nor the last total is right. A response is a total that moved.
    pub(super) fn count(
        &mut self,
        event: &Payload,
        thread: Thread,
        mark: Mark,
        author: &Arc<Author>,
        out: &mut Collector,
    ) {
        let Some(info) = event.info.as_ref().filter(|_| !self.has_records) else { return };
        let last = info.last_token_usage.map(Usage::from);
        let (key, usage) = match info.total_token_usage.map(Usage::from) {
            Some(total) if total == self.total => return,
            Some(total) => {
                let before = std::mem::replace(&mut self.total, total);
                let [input, cached, output] =
                    [total.input, total.cache_read, total.output].map(|count| count.unwrap_or(0));
                (format!("{LOCAL_KEY}{input}:{cached}:{output}"), last.unwrap_or_else(|| step(before, total)))
            }
            None => (Batch::new(mark).name(), last.unwrap_or_default()),
        };
        // After a compaction or an overflow, Codex reports a size with no input and no output.
        if usage.input.unwrap_or(0) + usage.output.unwrap_or(0) > 0 {
            self.state(key, usage, thread, mark, author.clone(), out);
        }
    }

    fn state(
        &mut self,
        key: String,
        usage: Usage,
        thread: Thread,
        mark: Mark,
        author: Arc<Author>,
        out: &mut Collector,
    ) {
        self.passed(&key);
        self.last.clone_from(&key);
        self.current.take_if(|batch| batch.has_usage);
        let batch = self.current.get_or_insert_with(|| Batch::new(mark));
        batch.has_usage = true;
        batch.takes_items = !batch.has_items;
        // Counts that come before any item may repeat those of the parent's last response, in a turn of the fork.
        let turn = self.turn.filter(|_| batch.has_items);
        let response = Response { batch: Some(batch.name()), turn, ..Response::new(usage, author) };
        out.response(thread, batch.mark, key, response);
    }
}

/// What a running total grew by. One that fell has started again from zero.
fn step(before: Usage, total: Usage) -> Usage {
    let before = if total.input < before.input { Usage::default() } else { before };
    let grown = |total: Option<i64>, before: Option<i64>| Some((total? - before.unwrap_or(0)).max(0));
    Usage {
        input: grown(total.input, before.input),
        cache_read: grown(total.cache_read, before.cache_read),
        cache_write: grown(total.cache_write, before.cache_write),
        cache_write_1h: None,
        output: grown(total.output, before.output),
        reasoning: grown(total.reasoning, before.reasoning),
    }
}
