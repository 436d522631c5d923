//! States what a framework's span says, once its dialect has been read.

use serde::de::IgnoredAny;
use tracewheel_store::{ErrorClass, EventKind, MessageRole};

use super::item::{Item, NANOS_PER_MS, mark, time};
use super::messages::{Asked, Heard, Message, Role};
use super::session;
use crate::evidence::{Call, Ending, Head, LOCAL_KEY, Mark, Part, PromptKind, Reply, Response, Usage, session_id};
use crate::meaning::{Fault, reads_as_error};
use crate::read::{Collector, Thread};

const SESSION: &[&str] = &[
    "gen_ai.conversation.id",
    "session.id",
    "langfuse.session.id",
    "ai.telemetry.metadata.sessionId",
    "ai.telemetry.metadata.session_id",
    "ai.settings.context.sessionId",
    "traceloop.association.properties.session_id",
    "traceloop.association.properties.thread_id",
];
const PARENT_SESSION: &[&str] = &["ai.request.headers.x-parent-session-id"];
const USER: &[&str] = &[
    "user.email",
    "user.id",
    "enduser.id",
    "langfuse.user.id",
    "ai.telemetry.metadata.userId",
    "traceloop.association.properties.user_id",
];

// The order within one instant. JavaScript's clock has whole milliseconds, in which a quick tool
// and the next request can both start.
const TOOL_STEP: u64 = 0;
const INPUT_STEP: u64 = 1;
const RESPONSE_STEP: u64 = 2;
const OUTPUT_STEP: u64 = 3;

pub(super) enum Step {
    Model(Exchange),
    Tool(Run),
    /// Calls that the model's own span leaves out.
    Unparsed(Vec<Asked>),
    /// A span that can at most name its trace's session. Any usage on it repeats its children's.
    Other,
}

/// A request to a model, and its response.
#[derive(Default)]
pub(super) struct Exchange {
    pub(super) id: Option<String>,
    pub(super) model: Option<String>,
    pub(super) usage: Usage,
    pub(super) input: Vec<Message>,
    pub(super) output: Vec<Message>,
    /// The tools on offer. Empty where they are not listed.
    pub(super) offered: Vec<String>,
}

/// A tool's run. It failed if its span did, or if `is_error` says so.
#[derive(Default)]
pub(super) struct Run {
    pub(super) call: Asked,
    pub(super) output: Option<String>,
    pub(super) is_error: bool,
    pub(super) exit_code: Option<i64>,
}

impl Run {
    pub(super) fn with_result(self, result: Option<Heard>) -> Self {
        let Some(result) = result else { return self };
        let id = if self.call.id.is_empty() { result.id } else { self.call.id };
        let is_error = self.is_error || result.is_error == Some(true);
        Self { call: Asked { id, ..self.call }, output: result.text, is_error, ..self }
    }
}

pub(super) fn state(item: &Item, step: Step, out: &mut Collector) {
    if matches!(step, Step::Other) && item.attributes.word(SESSION).is_none() {
        return;
    }
    let mut span = Span::open(item, out);
    match step {
        Step::Model(exchange) => span.exchange(exchange),
        Step::Tool(run) => span.run(&run),
        Step::Unparsed(calls) => {
            for (number, call) in (0..).zip(&calls) {
                span.call(Part::Ran, number, mark(item.end, TOOL_STEP), call, &[]);
            }
        }
        Step::Other => {}
    }
}

/// Where the records of one span, or of one event in it, go.
pub(super) struct Span<'a, 'r> {
    pub(super) item: &'a Item,
    pub(super) thread: Thread,
    pub(super) out: &'a mut Collector<'r>,
}

impl<'a, 'r> Span<'a, 'r> {
    pub(super) fn open(item: &'a Item, out: &'a mut Collector<'r>) -> Self {
        let agent = item.service();
        let mut head = match item.inherited(SESSION) {
            Some(session) => Head::new(agent, session),
            None => Head { is_fragment: true, ..Head::new(agent, &format!("trace-{}", item.trace)) },
        };
        head = head.with_parent(item.attributes.word(PARENT_SESSION).map(|parent| session_id(agent, parent)));
        head.user = item.inherited(USER).map(str::to_owned);
        head.agent_version = item.resource.word(&["service.version"]).map(str::to_owned);
        let mut span = Self { item, thread: session::open(item, head, out), out };
        span.tie(["trace", &item.trace]);
        span
    }

    fn tie<'p>(&mut self, parts: impl IntoIterator<Item = &'p str>) {
        self.out.head(self.thread).ties.insert(format!("{LOCAL_KEY}{:x}", crate::hash_all(parts)));
    }

    /// With no session id, a conversation is followed by its calls: the next request repeats them.
    pub(super) fn tie_calls(&mut self, message: &Message) {
        if !self.out.head(self.thread).is_fragment {
            return;
        }
        let item = self.item;
        let sender = item.resource.word(&["service.instance.id"]).unwrap_or(item.service());
        for call in message.calls.iter().filter(|call| !call.id.is_empty()) {
            let arguments: String = call.arguments.iter().flat_map(|text| text.split_whitespace()).collect();
            self.tie(["call", sender, &call.id, &call.tool, &arguments]);
        }
    }

    /// Says where the span lies, by which one that repeats another is known.
    fn place(&mut self, at: Mark) {
        let item = self.item;
        if item.is_span {
            self.out.notice(self.thread, at, item.key(Part::Within, crate::hash(&item.scope), &item.parent), "");
        }
    }

    fn exchange(&mut self, exchange: Exchange) {
        let (item, mut usage) = (self.item, exchange.usage);
        let start = mark(item.start, RESPONSE_STEP);
        self.place(start);
        if item.error.is_some() {
            let key = format!("{LOCAL_KEY}{}", item.span);
            let detail = item.attributes.text(&["http.response.status_code", "error.type"]);
            self.out.event(self.thread, start, key, EventKind::ApiError, detail.as_deref());
            if usage.input.unwrap_or(0) + usage.output.unwrap_or(0) == 0 {
                return;
            }
        }
        // The conventions count the cache as input. Some libraries pass on Anthropic's count, which does not.
        if usage.input < Some(usage.cached()) {
            usage = usage.with_cache_in_input();
        }

        let id = exchange.id.as_deref().unwrap_or_default();
        if !id.is_empty() {
            self.tie(["response", item.service(), id, &format!("{:?} {:?}", usage.input, usage.output)]);
        }
        let effort = item.attributes.word(&["gen_ai.request.reasoning_effort"]);
        let author = self.out.author(exchange.model.as_deref(), effort, item.resource.word(&["service.version"]));
        self.out.response(self.thread, start, item.key(Part::Response, 0, id), Response::new(usage, author));

        // Every request repeats the conversation, and only what follows the last answer is new.
        let input = &exchange.input;
        let new = input.iter().rposition(|message| message.role == Role::Assistant).map_or(0, |last| last + 1);
        (0..).zip(&input[new..]).for_each(|(number, message)| self.input(number, message));
        if let Some(message) = input.iter().rfind(|message| !message.calls.is_empty()) {
            self.tie_calls(message);
        }
        if input.is_empty() {
            let key = item.key(Part::Opening, 0, "");
            self.out.prompt(self.thread, mark(item.start, INPUT_STEP), key, PromptKind::Typed, None);
        }
        self.output(0, &exchange.output, &exchange.offered);
    }

    pub(super) fn input(&mut self, number: u64, message: &Message) {
        let (item, at) = (self.item, mark(self.item.start, INPUT_STEP));
        self.out.drop_images(message.images);
        if message.role == Role::User && message.results.is_empty() {
            let text = Some(message.text.trim()).filter(|text| !text.is_empty());
            self.out.prompt(self.thread, at, item.key(Part::Prompt, number, ""), PromptKind::Typed, text);
        }
        for result in &message.results {
            let reply = match (result.is_error, &result.text) {
                (Some(is_error), _) => Reply::flagged(is_error),
                (None, Some(text)) => Reply::ended(if reads_as_error(text) { Ending::Error } else { Ending::Done }),
                (None, None) => Reply::default(),
            };
            self.out.reply(self.thread, at, item.key(Part::Heard, number, &result.id), reply, result.text.as_deref());
        }
    }

    /// Output takes its place at the request's start, since a tool can begin before a stream ends.
    pub(super) fn output(&mut self, first_number: u64, messages: &[Message], offered: &[String]) {
        let item = self.item;
        let at = |step: u64| Mark { at: time(item.end), ..mark(item.start, OUTPUT_STEP + step) };
        for (index, message) in (0..).zip(messages) {
            self.tie_calls(message);
            let key = item.key(Part::Said, first_number.wrapping_add(index), "");
            self.out.message(self.thread, at(0), key, MessageRole::Assistant, &message.text);
        }
        for (index, call) in (0..).zip(messages.iter().flat_map(|message| &message.calls)) {
            self.call(Part::Asked, first_number.wrapping_add(index), at(index + 1), call, offered);
        }
    }

    fn call(&mut self, part: Part, number: u64, at: Mark, asked: &Asked, offered: &[String]) {
        let call = Call { tool: asked.tool.clone(), ..Call::default() };
        self.out.call(self.thread, at, self.item.key(part, number, &asked.id), call, asked.arguments.as_deref());
        let is_broken = |text: &str| text.starts_with('{') && serde_json::from_str::<IgnoredAny>(text).is_err();
        let flaw = if !offered.is_empty() && !offered.contains(&asked.tool) {
            ErrorClass::UnknownTool
        } else if asked.is_invalid || (part == Part::Asked && asked.arguments.as_deref().is_some_and(is_broken)) {
            ErrorClass::BadArguments
        } else {
            return;
        };
        let reply = Reply::ended(Ending::Fault(Fault::Failed(flaw)));
        self.out.reply(self.thread, at, self.item.key(Part::Flaw, number, &asked.id), reply, None);
    }

    fn run(&mut self, run: &Run) {
        let item = self.item;
        let reply = Reply {
            exit_code: run.exit_code,
            duration_ms: (item.start > 0).then_some(((item.end - item.start) / NANOS_PER_MS) as i64),
            ..Reply::flagged(run.is_error || item.error.is_some())
        };
        let output = run.output.as_deref().or(item.error.as_deref().filter(|message| !message.is_empty()));
        if run.call.id.is_empty() {
            self.place(mark(item.start, TOOL_STEP));
        }
        self.call(Part::Ran, 0, mark(item.start, TOOL_STEP), &run.call, &[]);
        // The key leaves out the id, or the span's own arguments would decide whether this is a check's output.
        self.out.reply(self.thread, mark(item.end, TOOL_STEP), item.key(Part::Ran, 0, ""), reply, output);
    }
}
