//! The steps of one attempt. `history` and each step's `query` repeat them, so only the task is taken from there.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tracewheel_store::{ErrorClass, MessageRole};

use super::commands::{BASH, Editor};
use super::endings;
use crate::evidence::{Call, Covers, Ending, LOCAL_KEY, PromptKind, Reply, Response, Usage};
use crate::formats::Unreadable;
use crate::formats::json::{Parts, Str, between, parse};
use crate::formats::loose::{count, structure_of};
use crate::meaning::Fault;
use crate::read::{Collector, Thread};

/// How the step starts that the agent writes itself when it gives up.
const EXITS: [&str; 2] = ["Exit due to ", "Exiting due to "];
/// Text has about four bytes a token, so a count that implies more than this is not of all the text.
const MOST_BYTES_A_TOKEN: i64 = 8;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Attempt<'a> {
    pub(super) trajectory: Vec<&'a RawValue>,
    history: Vec<&'a RawValue>,
    pub(super) info: Value,
    /// Some versions write it as a string of JSON.
    pub(super) replay_config: Value,
    pub(super) attempts: Vec<Attempt<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Message<'a> {
    role: Str<'a>,
    content: Parts<'a>,
    is_demo: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Step<'a> {
    thought: Option<Str<'a>>,
    action: Option<Str<'a>>,
    observation: Option<Str<'a>>,
    execution_time: Option<f64>,
    state: Value,
}

impl Attempt<'_> {
    pub(super) fn opening_hash(&self) -> u64 {
        let task = self.opening().pop().map(|message| message.content.text().into_owned()).unwrap_or_default();
        crate::hash_all([task.as_str()].into_iter().chain(self.trajectory.first().map(|step| step.get())))
    }

    /// The messages before the first response, without the worked examples.
    fn opening(&self) -> Vec<Message<'_>> {
        let messages = self.history.iter().filter_map(|raw| parse::<Message>(Some(*raw)));
        let own = messages.filter(|message| message.is_demo != Some(true));
        own.take_while(|message| &*message.role != "assistant").collect()
    }

    pub(super) fn state(&self, thread: Thread, out: &mut Collector) {
        let start = out.mark(None);
        self.state_task(thread, out);
        let (mut editor, mut said, mut sent_again) = (Editor::default(), 0_i64, 0_i64);
        for (index, raw) in self.trajectory.iter().enumerate() {
            match serde_json::from_str::<Step>(raw.get()) {
                Ok(step) => {
                    step.state(index, &mut editor, thread, out);
                    sent_again += said;
                    said +=
                        [&step.thought, &step.action].into_iter().flatten().map(|text| text.len() as i64).sum::<i64>();
                }
                Err(error) => {
                    out.skip_unreadable(&Unreadable::within(format!("trajectory[{index}]"), error));
                }
            }
        }

        let total = |name: &str| count(&self.info["model_stats"][name]).filter(|sum| *sum > 0);
        // Each request holds all that the model said before. Some versions count only a small part of a request.
        let input = total("tokens_sent").filter(|sent| sent * MOST_BYTES_A_TOKEN >= sent_again);
        let usage = Usage { input, output: total("tokens_received"), ..Usage::default() };
        if usage != Usage::default() {
            let author = out.author(None, None, None);
            out.total(thread, start, format!("{LOCAL_KEY}total"), Covers::Session, usage, author);
        }
    }

    fn state_task(&self, thread: Thread, out: &mut Collector) {
        let (opening, is_main) = (self.opening(), out.head(thread).parent.is_none());
        let task = opening.iter().rposition(|message| &*message.role == "user");
        for (index, message) in opening.iter().enumerate() {
            let (mark, key, text) = (out.mark(None), format!("{LOCAL_KEY}opening{index}"), message.content.text());
            let issue = between(&text, "<pr_description>", "</pr_description>");
            let issue = issue.or_else(|| between(&text, "ISSUE:\n", "\nINSTRUCTIONS:")).unwrap_or(&text).trim();
            match (Some(index) == task, is_main) {
                (true, true) => out.prompt(thread, mark, key, PromptKind::Typed, Some(issue)),
                (true, false) => out.message(thread, mark, key, MessageRole::User, issue),
                (false, _) => out.message(thread, mark, key, MessageRole::System, &text),
            }
        }
    }
}

impl Step<'_> {
    fn state(&self, index: usize, editor: &mut Editor, thread: Thread, out: &mut Collector) {
        let [thought, action, output] =
            [&self.thought, &self.action, &self.observation].map(|text| text.as_deref().unwrap_or_default());
        let (key, mark) = (format!("{LOCAL_KEY}{index}"), out.mark(None));
        if EXITS.iter().any(|opening| thought.starts_with(opening)) {
            return out.message(thread, mark, key, MessageRole::System, thought);
        }
        // Where the state is a string it is that before the step, and elsewhere that after it.
        let state = structure_of(&self.state);
        if self.state.is_string() || index == 0 {
            editor.note_state(&state);
        }
        let head = out.head(thread);
        head.cwd = head.cwd.take().or_else(|| editor.cwd.clone());

        let author = out.author(None, None, None);
        out.response(thread, mark, key.clone(), Response { author: author.clone(), ..Response::default() });
        out.message(thread, mark, key.clone(), MessageRole::Assistant, thought);
        let (tool, arguments) = editor.call(action);
        let call =
            Call { tool: tool.to_owned(), batch: key.clone(), author, cwd: editor.cwd.clone(), ..Call::default() };
        let mark = out.mark(None);
        out.call(thread, mark, key.clone(), call, arguments.map(|fields| fields.to_string()).as_deref());

        // A reply with no action, a blocked command or bad syntax is never run, and the model is asked again.
        let has_no_state = self.state.as_object().is_some_and(|fields| fields.is_empty());
        let is_refused = action.trim().is_empty() || (has_no_state && self.execution_time == Some(0.0));
        let ending =
            if is_refused { Ending::Fault(Fault::Failed(ErrorClass::BadArguments)) } else { endings::of(tool, output) };
        let seconds = self.execution_time.filter(|seconds| !is_refused && (0.0..1e9).contains(seconds));
        let reply = Reply { duration_ms: seconds.map(|seconds| (seconds * 1000.0) as i64), ..Reply::ended(ending) };
        let mark = out.mark(None);
        out.reply(thread, mark, key, reply, (!is_refused).then_some(output));

        editor.note_state(&state);
        if tool != BASH && ending == Ending::Done {
            editor.note_window(output);
        }
    }
}
