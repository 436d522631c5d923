//! Makes up a session's script. This file keeps the clock and the context window; `session` strings
//! turns together, and `turns` decides what one holds, out of the pieces in the other files.

mod checks;
mod mishaps;
mod moves;
mod output;
mod person;
mod prompts;
mod recurring;
mod repository;
mod session;
mod templates;
mod turns;
mod waste;

use std::collections::BTreeSet;
use std::mem;

pub(crate) use session::compose;

use crate::dice::Dice;
use crate::script::{Action, Call, Event, Fault, Millis, Outcome, Response, Setting, Step};
use repository::Repository;

/// The system prompt and tool descriptions.
const OPENING_TOKENS: u64 = 15_000;
const WIKI_TOKENS: u64 = 2_400;
const COMPACTION_TOKENS: u64 = 110_000;
const SUMMARY_TOKENS: u64 = 6_000;
const CACHE_LIFETIME: Millis = 300_000;

struct Author<'a> {
    setting: &'a Setting,
    dice: Dice,
    /// For what happens around the work, such as waits, waste and pushback. A change to their rates
    /// thus leaves the work and its failures as they were.
    habits: Dice,
    repository: Repository,
    steps: Vec<Step>,
    now: Millis,
    /// What the next request will send, and how much of that the provider has cached.
    context_tokens: u64,
    cached_tokens: u64,
    /// Text for the next response.
    remark: Option<String>,
    /// Files that were read or written in this session.
    known: BTreeSet<String>,
    /// Files that were read in this turn.
    shown: BTreeSet<String>,
    has_edited: bool,
    /// Reasoning tokens that are due, and that a later response will hold.
    pending_thought: f64,
    /// The first session's steps, once `steps` are those of its sequel.
    first_session: Option<Vec<Step>>,
}

impl<'a> Author<'a> {
    fn new(setting: &'a Setting, mut dice: Dice, now: Millis) -> Self {
        Self {
            setting,
            habits: dice.twin(),
            repository: Repository::new(setting.project, dice.split()),
            context_tokens: opening_tokens(setting) + dice.below(3_000) as u64,
            cached_tokens: 0,
            dice,
            steps: Vec::new(),
            now,
            remark: None,
            known: BTreeSet::new(),
            shown: BTreeSet::new(),
            has_edited: false,
            pending_thought: 0.0,
            first_session: None,
        }
    }

    /// Now and then plays a scene, on the dice of `habits`.
    fn sometimes(&mut self, probability: f64, scene: impl FnOnce(&mut Self)) {
        if self.habits.chance(probability) {
            self.aside(scene);
        }
    }

    fn aside(&mut self, scene: impl FnOnce(&mut Self)) {
        let work = mem::replace(&mut self.dice, self.habits.split());
        scene(self);
        self.dice = work;
    }

    fn record(&mut self, event: Event) {
        self.steps.push(Step { at: self.now, event });
    }

    fn prompt(&mut self, text: String) {
        self.context_tokens += text.len() as u64 / 4;
        self.shown.clear();
        self.record(Event::Prompt(text));
    }

    fn begin_sequel(&mut self) {
        self.first_session = Some(mem::take(&mut self.steps));
    }

    /// Ends the session, and begins one that knows only the plan.
    fn hand_over(&mut self, plan: String) {
        self.begin_sequel();
        self.now += 400;
        self.context_tokens = opening_tokens(self.setting) + plan.len() as u64 / 4;
        self.cached_tokens = 0;
        self.known.clear();
        self.shown.clear();
        self.record(Event::Handover(plan));
    }

    /// The person reads the answer, and sometimes leaves for long enough to lose the cache.
    fn pause(&mut self) {
        let pause = ((90_000.0 * self.dice.spread(1.0)) as Millis).clamp(5_000, 1_200_000);
        if pause > CACHE_LIFETIME {
            self.cached_tokens = 0;
        }
        self.now += pause;
    }

    fn interrupt(&mut self) {
        self.now += 2_000;
        self.record(Event::Interrupt);
    }

    fn remark(&mut self, text: impl Into<String>) {
        self.remark = Some(text.into());
    }

    fn answer(&mut self, text: String) {
        self.remark(text);
        self.respond(Vec::new());
    }

    fn call(&mut self, call: Call) {
        self.respond(vec![call]);
    }

    fn respond(&mut self, mut calls: Vec<Call>) {
        if self.context_tokens > COMPACTION_TOKENS {
            self.now += 30_000;
            self.record(Event::Compaction { tokens_before: self.context_tokens });
            self.context_tokens = opening_tokens(self.setting) + SUMMARY_TOKENS;
            self.cached_tokens = 0;
        }
        if self.dice.chance(0.002) {
            self.now += 1_000;
            self.record(Event::ApiError);
        }
        let text = self.remark.take();
        let usage = self.usage(text.as_deref(), &calls);
        self.now += 1_800 + 20 * usage.output as Millis;
        self.cached_tokens = self.context_tokens;
        self.context_tokens += usage.output;

        let mut busy = 0;
        for call in &mut calls {
            call.wait = self.wait(call);
            call.duration = duration(call, &mut self.dice);
            busy += call.wait + call.duration;
            self.has_edited |= matches!(call.action, Action::Edit { .. } | Action::Create { .. });
            // Results are logged far shorter than real ones, to keep the files small. The context
            // grows as if they were not.
            let unlogged = if call.outcome == Outcome::Ok { 650.0 } else { 120.0 };
            self.context_tokens += call.output.len() as u64 / 4;
            self.context_tokens += (unlogged * self.dice.spread(0.7)) as u64;
        }
        self.record(Event::Response(Response { text, usage, calls }));
        if busy > CACHE_LIFETIME {
            self.cached_tokens = 0;
        }
        self.now += busy;
    }
}

fn opening_tokens(setting: &Setting) -> u64 {
    OPENING_TOKENS + if setting.has_wiki { WIKI_TOKENS } else { 0 }
}

fn duration(call: &Call, dice: &mut Dice) -> Millis {
    let median = match (&call.action, call.outcome) {
        (Action::Delegate { steps, .. }, _) => return steps.last().map_or(0, |step| step.at) + 200,
        (_, Outcome::Failed(Fault::Timeout)) => return 120_000,
        (Action::Shell { .. }, Outcome::Ok) => 3_000.0,
        (Action::Shell { .. } | Action::Fetch { .. } | Action::Ticket { .. }, _) => 700.0,
        _ => 60.0,
    };
    5 + (median * dice.spread(0.6)) as Millis
}
