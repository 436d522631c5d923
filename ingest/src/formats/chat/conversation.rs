//! One conversation, with what the object around it says.

use serde_json::value::RawValue;
use tracewheel_store::MessageRole;

use super::message::Message;
use crate::evidence::{Head, Trial, Verdict, session_id};
use crate::formats::Unreadable;
use crate::formats::field::{Field, field};
use crate::formats::ids::is_uuid;
use crate::formats::json::{Parts, Shape};
use crate::read::Collector;

/// Where an object can have its messages.
pub(super) const MESSAGES: [&str; 2] = ["messages", "traj"];
/// tau-bench's own test of success allows this much rounding.
const FULL_REWARD: f64 = 1.0 - 1e-6;
/// A call id of this length is a provider's random one, not a counter.
const RANDOM_ID_BYTES: usize = 24;

pub(super) struct Conversation {
    /// It has no `id` until the results file around it has had its say.
    pub(super) head: Head,
    /// Whether the log's id names a session, and not a row of a data set.
    is_named: bool,
    /// Each with the hash of the conversation up to and including it.
    pub(super) messages: Vec<(Message, u64)>,
}

/// The first of the fields that has a value. One of another type is reported, and costs only itself.
fn first<T: Field>(object: &Shape, names: &[&str], out: &mut Collector) -> Option<T> {
    names.iter().find_map(|name| field(name, object.get(name)).map_err(|wrong| out.skip_unreadable(&wrong)).ok()?)
}

impl Conversation {
    pub(super) fn of_object(object: &Shape, out: &mut Collector) -> Result<Self, Unreadable> {
        let messages = MESSAGES.iter().find_map(|name| object.get::<Vec<&RawValue>>(name));
        let messages = messages.ok_or_else(|| Unreadable::Bad("the record has no list of `messages`".into()))?;
        let system = object.get::<Parts>("system").map(|parts| Message {
            role: MessageRole::System,
            text: parts.text().into_owned(),
            ..Message::default()
        });

        let reward = first::<f64>(object.get::<Shape>("reward_info").as_ref().unwrap_or(object), &["reward"], out);
        let passed = first(object, &["passed", "resolved", "success", "outcome"], out)
            .or(reward.map(|reward| reward >= FULL_REWARD));
        let score = reward.or_else(|| first(object, &["score"], out));
        let at = first(object, &["end_time"], out);
        let name = first(object, &["session_id", "conversation_id"], out);
        let is_named = name.is_some();
        let head = Head {
            native_id: name.or_else(|| first(object, &["id"], out)),
            agent: first(object, &["agent"], out),
            model: first(object, &["model"], out),
            user: first(object, &["user_id"], out),
            repository: first(object, &["project"], out),
            started_at: first(object, &["start_time", "timestamp"], out),
            tags: first(object, &["tags"], out).unwrap_or_default(),
            trial: Trial {
                run: first(object, &["run_id"], out),
                dataset: first(object, &["dataset"], out),
                case: first(object, &["case_id", "task_id", "instance_id"], out),
                name: first(object, &["trial"], out),
            },
            verdict: (passed.is_some() || score.is_some()).then_some(Verdict { at, passed, score }),
            ..Head::default()
        };
        Ok(Self { head, is_named, ..Self::of_messages(system, &messages, out) })
    }

    pub(super) fn of_messages(system: Option<Message>, logged: &[&RawValue], out: &mut Collector) -> Self {
        let parsed = logged.iter().filter_map(|raw| Message::parse(raw).map_err(|why| out.skip_unreadable(&why)).ok());
        let mut digest = 0;
        let messages = system.into_iter().chain(parsed).map(|message| {
            digest = message.digest(digest);
            (message, digest)
        });
        Self { head: Head::default(), is_named: false, messages: messages.collect() }
    }

    pub(super) fn is_trial(&self) -> bool {
        self.head.trial.case.is_some()
    }

    pub(super) fn digest(&self) -> u64 {
        self.messages.last().map_or(0, |(_, digest)| *digest)
    }

    /// Made of content alone, so that a copy has the same id wherever it lies. To keep it while the
    /// conversation grows, only as much is used as tells this one from all others.
    pub(super) fn session_id(&self) -> String {
        let head = &self.head;
        if let Some(uuid) = head.native_id.as_ref().filter(|native| is_uuid(native)) {
            return uuid.clone();
        }
        let has_random_id = |message: &Message| {
            message.calls.iter().filter_map(|call| call.id.as_ref()).any(|id| id.len() >= RANDOM_ID_BYTES)
        };
        // Trials share their opening, and a cache or a seed can give them the same call ids.
        let is_finished = self.is_trial() || head.verdict.is_some();
        let telling = self.messages.iter().find(|(message, _)| {
            message.role == MessageRole::Assistant && (self.is_named || (!is_finished && has_random_id(message)))
        });
        let content = telling.map_or(self.digest(), |(_, digest)| *digest).to_string();
        let Trial { run, dataset, case, name } = &head.trial;
        let model = if is_finished { &head.model } else { &None };
        let names = [&head.native_id, &head.agent, model, run, dataset, case, name];
        let parts = names.into_iter().map(|part| part.as_deref().unwrap_or_default()).chain([content.as_str()]);
        session_id("chat", &format!("{:016x}", crate::hash_all(parts)))
    }
}
