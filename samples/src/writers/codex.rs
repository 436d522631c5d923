//! Codex rollouts in the legacy history mode, with tools called directly.

mod tools;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::logs::Logs;
use super::spelling::{SUMMARY, time, timestamp};
use crate::dice::Dice;
use crate::script::{Event, Millis, Response, Setting, Step, Usage};

pub(super) fn render(setting: &Setting, steps: &[Step], mut ids: Dice) -> Logs {
    let id = ids.uuid();
    let mut rollout = Rollout { setting, ids, records: Vec::new(), turn_id: String::new(), total: Usage::default() };
    rollout.open(&id);
    for step in steps {
        rollout.play(step);
    }
    let dated = time(setting.started_at).format("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S");
    let path = PathBuf::from(format!("codex/sessions/{dated}-{id}.jsonl"));
    Logs { session_ids: vec![id], files: vec![(path, rollout.records)] }
}

struct Rollout<'a> {
    setting: &'a Setting,
    ids: Dice,
    records: Vec<Value>,
    turn_id: String,
    total: Usage,
}

impl Rollout<'_> {
    fn push(&mut self, at: Millis, kind: &str, payload: Value) {
        let mut record = json!({"timestamp": timestamp(at), "type": kind});
        record["payload"] = payload;
        self.records.push(record);
    }

    fn event(&mut self, at: Millis, payload: Value) {
        self.push(at, "event_msg", payload);
    }

    fn message(&mut self, at: Millis, role: &str, part: &str, text: &str) {
        let item = json!({
            "type": "message",
            "role": role,
            "content": [{"type": part,
            "text": text}],
        });
        self.push(at, "response_item", item);
    }

    fn open(&mut self, id: &str) {
        let setting = self.setting;
        let (at, cwd) = (setting.started_at, setting.cwd());
        let meta = json!({
            "id": id,
            "timestamp": timestamp(at),
            "cwd": cwd,
            "originator": "codex_cli_rs",
            "cli_version": setting.version,
            "source": "cli",
            "git": {"branch": setting.branch, "repository_url": setting.remote()},
        });
        self.push(at, "session_meta", meta);
        let instructions =
            format!("# AGENTS.md instructions for {cwd}\n\n<INSTRUCTIONS>\nRun the tests.\n</INSTRUCTIONS>");
        self.message(at, "user", "input_text", &instructions);
    }

    fn play(&mut self, step: &Step) {
        let at = step.at;
        match &step.event {
            Event::Prompt(text) | Event::Handover(text) => self.start_turn(at, text),
            Event::Response(response) => self.respond(at, response),
            Event::Compaction { .. } => {
                self.push(at, "compacted", json!({"message": SUMMARY}));
                self.event(at, json!({"type": "context_compacted"}));
            }
            Event::Interrupt => {
                let aborted = json!({
                    "type": "turn_aborted",
                    "turn_id": self.turn_id,
                    "reason": "interrupted",
                });
                self.event(at, aborted);
            }
            // Codex does not log a request that it sent again.
            Event::ApiError => {}
        }
    }

    fn start_turn(&mut self, at: Millis, text: &str) {
        let turn_id = self.ids.uuid();
        self.event(at, json!({"type": "task_started", "turn_id": turn_id}));
        let context = json!({
            "turn_id": turn_id,
            "cwd": self.setting.cwd(),
            "model": self.setting.model.name,
            "effort": self.setting.effort,
        });
        self.push(at, "turn_context", context);
        self.message(at, "user", "input_text", text);
        self.event(at, json!({"type": "user_message", "message": text}));
        self.turn_id = turn_id;
    }

    fn respond(&mut self, mut at: Millis, response: &Response) {
        if let Some(text) = &response.text {
            self.event(at, json!({"type": "agent_message", "message": text}));
            self.message(at, "assistant", "output_text", text);
        }
        let mut results = Vec::new();
        for call in &response.calls {
            let call_id = format!("call_{}", self.ids.hex(20));
            let exchange = tools::exchange(self.setting, call, &call_id);
            self.push(at, "response_item", exchange.request);
            results.push((call.wait + call.duration, exchange.event, exchange.output));
        }
        for (duration, event, output) in results {
            at += duration;
            if let Some(event) = event {
                self.event(at, event);
            }
            self.push(at, "response_item", output);
        }
        self.count_tokens(at, response.usage);
        if response.calls.is_empty() {
            let complete = json!({"type": "task_complete", "turn_id": self.turn_id});
            self.event(at, complete);
        }
    }

    fn count_tokens(&mut self, at: Millis, last: Usage) {
        self.total.input += last.input;
        self.total.cached += last.cached;
        self.total.output += last.output;
        self.total.reasoning += last.reasoning;
        let info = json!({"total_token_usage": usage(self.total), "last_token_usage": usage(last)});
        self.event(at, json!({"type": "token_count", "info": info}));
    }
}

fn usage(tokens: Usage) -> Value {
    json!({
        "input_tokens": tokens.input,
        "cached_input_tokens": tokens.cached,
        "output_tokens": tokens.output,
        "reasoning_output_tokens": tokens.reasoning,
        "total_tokens": tokens.input + tokens.output,
    })
}
