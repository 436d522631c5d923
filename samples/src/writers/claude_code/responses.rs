//! A response's records in a transcript, and those of its calls.

use serde_json::{Value, json};

use super::{Transcript, tools};
use crate::script::{Action, Call, Millis, Response, Step};

/// Claude Code caches all but the last few tokens of a request.
const UNCACHED_TOKENS: u64 = 4;
/// A command that runs this long gets a progress record. Real logs add one each second.
const PROGRESS_SECONDS: Millis = 3;
/// Only the longer turns get a record of their duration, about half as in real logs.
const REPORTED_WORK: Millis = 40_000;
const THOUGHT: &str = "The value comes in with the request, so each caller may pass another. I should see what the \
                       tests assume before I settle on a bound. ";
const THOUGHT_BYTES_A_TOKEN: f64 = 3.7;

impl Transcript<'_> {
    /// One record for each content block, each repeating the usage; then the results.
    pub(super) fn respond(&mut self, mut at: Millis, response: &Response) {
        let key = self.ids.hex(20);
        let call_ids: Vec<String> = response.calls.iter().map(|_| format!("toolu_{}", self.ids.hex(20))).collect();
        let tokens = response.usage;
        let mut blocks: Vec<Value> = Vec::new();
        // Reasoning is bulky, so it is written only where a reader needs it to estimate the output.
        if self.setting.logs_placeholders && tokens.reasoning > 0 {
            let bytes = (THOUGHT_BYTES_A_TOKEN * tokens.reasoning as f64) as usize;
            let thought: String = THOUGHT.chars().cycle().take(bytes).collect();
            blocks.push(json!({"type": "thinking", "thinking": thought}));
        }
        blocks.extend(response.text.iter().map(|text| json!({"type": "text", "text": text})));
        for (call, id) in response.calls.iter().zip(&call_ids) {
            let (name, input) = tools::request(self.setting, call);
            blocks.push(json!({"type": "tool_use", "id": id, "name": name, "input": input}));
        }
        let usage = json!({
            "input_tokens": UNCACHED_TOKENS,
            "cache_creation_input_tokens": tokens.input - tokens.cached - UNCACHED_TOKENS,
            "cache_read_input_tokens": tokens.cached,
            "output_tokens": tokens.logged_output(),
        });
        let stop_reason = if call_ids.is_empty() { "end_turn" } else { "tool_use" };
        for block in blocks {
            let message = json!({
                "id": format!("msg_{key}"),
                "role": "assistant",
                "model": self.setting.model.name,
                "content": [block],
                "stop_reason": tokens.placeholder.is_none().then_some(stop_reason),
                "usage": usage,
            });
            let fields = json!({
                "message": message,
                "requestId": format!("req_{key}"),
                "effort": self.setting.effort,
            });
            self.push(at, "assistant", fields);
        }
        for (call, id) in response.calls.iter().zip(&call_ids) {
            self.working_since += call.wait;
            self.finish(at + call.wait, call, id);
            at += call.wait + call.duration;
        }
        let worked = at - self.working_since;
        if call_ids.is_empty() && self.agent_id.is_none() && worked >= REPORTED_WORK {
            let fields = json!({"subtype": "turn_duration", "durationMs": worked});
            self.push(at, "system", fields);
        }
    }

    fn finish(&mut self, started_at: Millis, call: &Call, id: &str) {
        let at = started_at + call.duration;
        let mut reply = tools::reply(self.setting, call);
        if matches!(call.action, Action::Shell { .. }) && call.duration > 1_000 * PROGRESS_SECONDS {
            let data = json!({"type": "bash_progress", "output": "", "elapsedTimeSeconds": PROGRESS_SECONDS});
            self.push(started_at + 1_000 * PROGRESS_SECONDS, "progress", json!({"data": data, "parentToolUseID": id}));
        }
        if let Action::Delegate { task, steps, is_logged } = &call.action {
            let agent_id = format!("a{}", self.ids.hex(16));
            if *is_logged {
                self.delegate(started_at, &agent_id, task, steps, id);
            }
            reply.fields["toolUseResult"]["agentId"] = json!(agent_id);
        }
        let mut block = json!({"type": "tool_result", "tool_use_id": id, "content": reply.content});
        if reply.is_error {
            block["is_error"] = json!(true);
        }
        self.user(at, json!([block]), reply.fields);
        if matches!(call.action, Action::Plan { clears_context: true, .. }) {
            let text = "[Request interrupted by user for tool use]";
            self.user(at, json!([{"type": "text", "text": text}]), json!({}));
        }
        if let Action::Skill { name } = &call.action {
            let folder = format!("/home/{}/.claude/skills/{name}", self.setting.user);
            let text = format!("Base directory for this skill: {folder}\n\n{}", call.output);
            let fields = json!({"isMeta": true, "sourceToolUseID": id});
            self.user(at, json!([{"type": "text", "text": text}]), fields);
        }
    }

    /// Writes a sub-agent's files.
    fn delegate(&mut self, at: Millis, agent_id: &str, task: &str, steps: &[Step], call_id: &str) {
        let mut child = Self::new(self.setting, self.session_id.clone(), self.ids.split());
        child.agent_id = Some(agent_id.to_owned());
        child.user(at + 50, json!(task), json!({}));
        child.play(steps, at);
        let meta = json!({"agentType": "Explore", "description": task, "toolUseId": call_id});
        self.subagent_files.push((format!("agent-{agent_id}.jsonl"), child.records));
        self.subagent_files.push((format!("agent-{agent_id}.meta.json"), vec![meta]));
    }
}
