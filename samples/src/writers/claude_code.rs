//! Claude Code transcripts, with their sub-agent files and sequels.

mod responses;
mod tools;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::logs::Logs;
use super::spelling::{SUMMARY, timestamp};
use crate::dice::Dice;
use crate::script::{Event, Millis, Script, Setting, Step};

const MCP_TOOLS: [&str; 4] =
    ["mcp__tracker__get_issue", "mcp__wiki__get_page", "mcp__wiki__list_spaces", "mcp__wiki__search"];

pub(super) fn render(setting: &Setting, script: &Script, mut ids: Dice) -> Logs {
    let folder = format!("claude/projects/{}", setting.cwd().replace(['/', '.'], "-"));
    let mut main = Transcript::new(setting, ids.uuid(), ids.split());
    main.open(setting.started_at);

    // A runaway turn may follow a fork, so the history is copied as it stood at that time.
    let parted_at = script.sequel.first().map_or(Millis::MAX, |step| step.at);
    let (shared, later) = script.steps.split_at(script.steps.partition_point(|step| step.at < parted_at));
    main.play(shared, 0);
    let sequel = script.sequel.first().map(|first| {
        let mut sequel = if matches!(first.event, Event::Handover(_)) {
            let mut fresh = Transcript::new(setting, ids.uuid(), ids.split());
            fresh.planning_log = format!("/home/{}/.{folder}/{}.jsonl", setting.user, main.session_id);
            fresh.open(first.at);
            fresh
        } else {
            main.fork(ids.uuid(), ids.split())
        };
        sequel.play(&script.sequel, 0);
        sequel
    });
    main.play(later, 0);

    let folder = PathBuf::from(folder);
    let mut logs = Logs { session_ids: Vec::new(), files: Vec::new() };
    for transcript in [Some(main), sequel].into_iter().flatten() {
        let id = transcript.session_id;
        logs.files.push((folder.join(format!("{id}.jsonl")), transcript.records));
        for (name, records) in transcript.subagent_files {
            logs.files.push((folder.join(&id).join("subagents").join(name), records));
        }
        logs.session_ids.push(id);
    }
    logs
}

struct Transcript<'a> {
    setting: &'a Setting,
    ids: Dice,
    session_id: String,
    agent_id: Option<String>,
    records: Vec<Value>,
    subagent_files: Vec<(String, Vec<Value>)>,
    /// The path of the transcript whose plan this session carries out. Mostly empty.
    planning_log: String,
    /// The start of the turn, put forward by its waits for the person.
    working_since: Millis,
}

impl<'a> Transcript<'a> {
    fn new(setting: &'a Setting, session_id: String, ids: Dice) -> Self {
        Self {
            setting,
            ids,
            session_id,
            agent_id: None,
            records: Vec::new(),
            subagent_files: Vec::new(),
            planning_log: String::new(),
            working_since: 0,
        }
    }

    fn open(&mut self, at: Millis) {
        let offered: Vec<_> = MCP_TOOLS.iter().filter(|tool| self.setting.has_wiki || !tool.contains("wiki")).collect();
        let tools = json!({
            "type": "deferred_tools_delta",
            "addedNames": offered,
            "addedLines": offered,
            "removedNames": [],
        });
        self.push(at, "attachment", json!({"attachment": tools}));
    }

    /// Copies keep their ids and times, and take the new session's id.
    fn fork(&self, session_id: String, ids: Dice) -> Self {
        let mut fork = Self::new(self.setting, session_id, ids);
        for record in &self.records {
            let mut copy = record.clone();
            copy["sessionId"] = json!(fork.session_id);
            copy["forkedFrom"] = json!({
                "sessionId": self.session_id,
                "messageUuid": record["uuid"],
            });
            if record["type"] == "assistant" {
                copy["requestSessionId"] = json!(self.session_id);
            }
            fork.records.push(copy);
        }
        fork
    }

    fn last_uuid(&self) -> Option<&Value> {
        self.records.last().and_then(|record| record.get("uuid"))
    }

    fn push(&mut self, at: Millis, kind: &str, fields: Value) {
        let uuid = self.ids.uuid();
        let mut record = json!({
            "parentUuid": self.last_uuid(),
            "isSidechain": self.agent_id.is_some(),
            "cwd": self.setting.cwd(),
            "sessionId": self.session_id,
            "version": self.setting.version,
            "gitBranch": self.setting.branch,
            "type": kind,
            "uuid": uuid,
            "timestamp": timestamp(at),
        });
        if let Some(agent_id) = &self.agent_id {
            record["agentId"] = json!(agent_id);
        }
        if let (Value::Object(record), Value::Object(fields)) = (&mut record, fields) {
            record.extend(fields);
        }
        self.records.push(record);
    }

    fn user(&mut self, at: Millis, content: Value, mut fields: Value) {
        fields["message"] = json!({"role": "user", "content": content});
        self.push(at, "user", fields);
    }

    fn prompt(&mut self, at: Millis, text: &str, fields: Value) {
        self.working_since = at;
        self.user(at, json!(text), fields);
    }

    fn play(&mut self, steps: &[Step], origin: Millis) {
        for step in steps {
            let at = origin + step.at;
            match &step.event {
                Event::Prompt(text) => self.prompt(at, text, json!({})),
                Event::Handover(plan) => {
                    let text = format!(
                        "Implement the following plan:\n\n{plan}\n\nFor details, read the full transcript at: {}",
                        self.planning_log
                    );
                    self.prompt(at, &text, json!({"planContent": plan}));
                }
                Event::Response(response) => self.respond(at, response),
                Event::Compaction { tokens_before } => self.compact(at, *tokens_before),
                Event::Interrupt => {
                    let text = "[Request interrupted by user]";
                    self.user(at, json!([{"type": "text", "text": text}]), json!({}));
                }
                Event::ApiError => {
                    let fields = json!({
                        "subtype": "api_error",
                        "level": "error",
                        "error": {"status": 529, "formatted": "529 Overloaded"},
                        "retryInMs": 600,
                        "retryAttempt": 1,
                        "maxRetries": 10,
                    });
                    self.push(at, "system", fields);
                }
            }
        }
    }

    fn compact(&mut self, at: Millis, tokens_before: u64) {
        let boundary = json!({
            "parentUuid": null,
            "logicalParentUuid": self.last_uuid(),
            "subtype": "compact_boundary",
            "content": "Conversation compacted",
            "compactMetadata": {"trigger": "auto", "preTokens": tokens_before},
        });
        self.push(at, "system", boundary);
        let text = format!("This session is being continued from a previous conversation. {SUMMARY}");
        self.user(at, json!(text), json!({"isCompactSummary": true}));
    }
}
