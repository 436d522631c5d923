//! What a response said and asked for, from the history or else from what the panel showed of it.

use itertools::Itertools;
use serde_json::{Value, json};

use super::results::Answer;
use super::wire::Entry;
use super::xml;
use crate::formats::json::parse;
use crate::formats::loose::text_of;
use crate::formats::mcp;
use crate::formats::message_blocks::Blocks;

const MCP: &str = "use_mcp_tool";
/// The tools by which the model ends its turn, and the argument that has its words.
const CLOSINGS: [(&str, &str); 3] =
    [("attempt_completion", "result"), ("plan_mode_respond", "response"), ("plan_mode_response", "response")];
const CUT_OFF: &str = "[Response interrupted";
/// What stands between Cline's key for an MCP server and the tool's name.
const CLINE_MCP: &str = "0mcp0";
/// The panel's names for tools, where they are not just the model's in another spelling.
const SHOWN_AS: [(&str, &str); 9] = [
    ("appliedDiff", "apply_diff"),
    ("editedExistingFile", "replace_in_file"),
    ("fileDeleted", "delete_file"),
    ("listFilesRecursive", "list_files"),
    ("listFilesTopLevel", "list_files"),
    ("newFileCreated", "write_to_file"),
    ("newTask", "new_task"),
    ("readFile", "read_file"),
    ("searchFiles", "search_files"),
];

#[derive(Default)]
pub(super) struct Wanted {
    pub(super) id: Option<String>,
    /// Every MCP tool is [`MCP`] here, as it is in the heading of its result.
    pub(super) name: String,
    arguments: Value,
    /// The response was stopped in the middle of it.
    pub(super) is_cut_off: bool,
}

#[derive(Default)]
pub(super) struct Said {
    pub(super) thoughts: String,
    pub(super) prose: String,
    pub(super) calls: Vec<Wanted>,
}

impl Said {
    /// `shown` are the calls that the panel has of the same response.
    pub(super) fn in_history(blocks: &Blocks, shown: &[Wanted]) -> Self {
        let (thoughts, text) = (blocks.thoughts(), blocks.texts().join("\n"));
        if blocks.has("tool_use") {
            let calls = blocks.of_kind("tool_use").map(|block| {
                let (name, arguments) = (block.name.as_deref().unwrap_or_default(), parse::<Value>(block.input));
                let id = block.id.as_deref().map(str::to_owned);
                Wanted { id, ..Wanted::native(name, arguments.unwrap_or_default(), shown) }
            });
            return Self { thoughts, prose: text, calls: calls.collect() };
        }
        let (prose, elements) = xml::split(&text);
        let calls = elements.iter().map(|element| Wanted {
            is_cut_off: !element.is_closed && element.body.contains(CUT_OFF),
            ..Wanted::new(element.name, xml::arguments(element.body))
        });
        Self { thoughts, prose, calls: calls.collect() }
    }

    /// The panel shows nothing of a call that was refused as invalid, but the heading of its result names it.
    pub(super) fn on_screen(entries: &[Entry], mut calls: Vec<Wanted>, answer: Option<&Answer>) -> Self {
        if let Some((answer, name)) = answer.and_then(|answer| Some((answer, answer.tool()?))) {
            match calls.first_mut() {
                Some(call) => name.clone_into(&mut call.name),
                None => {
                    calls.push(Wanted::new(name, answer.path().map_or(Value::Null, |path| json!({ "path": path }))))
                }
            }
        }
        let texts = |kind: &str| entries.iter().filter(|entry| entry.kind() == kind).map(Entry::text).join("\n");
        Self { thoughts: texts("reasoning"), prose: texts("text"), calls }
    }
}

impl Wanted {
    fn new(name: &str, arguments: Value) -> Self {
        Self { name: name.to_owned(), arguments, ..Self::default() }
    }

    fn mcp(server: Option<&str>, tool: Option<&str>, arguments: Value) -> Self {
        Self::new(MCP, json!({"server_name": server, "tool_name": tool, "arguments": arguments}))
    }

    fn native(name: &str, arguments: Value, shown: &[Self]) -> Self {
        if let Some((server, tool)) = name.strip_prefix("mcp--").and_then(|rest| rest.split_once("--")) {
            return Self::mcp(Some(server), Some(tool), arguments);
        }
        let Some((key, tool)) = name.split_once(CLINE_MCP) else { return Self::new(name, arguments) };
        // The key is made up, and only the panel has the server's name.
        let same = shown.iter().find(|call| call.arguments["tool_name"] == tool);
        Self::mcp(same.and_then(|call| call.arguments["server_name"].as_str()).or(Some(key)), Some(tool), arguments)
    }

    /// None for an entry that shows no call.
    pub(super) fn shown(entry: &Entry) -> Option<Self> {
        let text = Some(entry.text()).filter(|text| !text.is_empty())?;
        let fields = || serde_json::from_str::<Value>(text).unwrap_or_default();
        Some(match entry.kind() {
            "tool" => Self::shown_tool(&fields())?,
            "command" => Self::new("execute_command", json!({"command": text.trim_end_matches("REQ_APP")})),
            "completion_result" => {
                Self::new("attempt_completion", json!({"result": text.trim_end_matches("HAS_CHANGES")}))
            }
            "use_mcp_server" => {
                let fields = fields();
                let (server, tool) = (fields["serverName"].as_str(), fields["toolName"].as_str());
                let resource =
                    || Self::new("access_mcp_resource", json!({"server_name": server, "uri": fields["uri"]}));
                if tool.is_some() { Self::mcp(server, tool, fields["arguments"].clone()) } else { resource() }
            }
            "followup" => Self::new("ask_followup_question", fields()),
            "browser_action_launch" => Self::new("browser_action", json!({"action": "launch", "url": text})),
            kind @ ("browser_action" | "plan_mode_respond" | "use_subagents") => Self::new(kind, fields()),
            _ => return None,
        })
    }

    fn shown_tool(fields: &Value) -> Option<Self> {
        // This asks the person whether a sub-task may end.
        let shown = fields["tool"].as_str().filter(|tool| *tool != "finishTask")?;
        let name = SHOWN_AS.iter().find(|(known, _)| *known == shown).map_or(shown, |(_, name)| *name);
        let kept =
            ["path", "regex", "filePattern", "query", "diff"].into_iter().filter(|name| fields[name].is_string());
        let mut arguments: Value = kept.map(|name| (name, fields[name].clone())).collect();
        // For other tools this is the result. Later versions of Roo Code show a unified diff here.
        let content = fields["content"].as_str().filter(|_| matches!(name, "replace_in_file" | "write_to_file"));
        if let Some(content) = content.filter(|content| !content.starts_with("@@") && !content.contains("\n@@ -")) {
            let is_diff = name == "replace_in_file" && content.lines().any(|line| line.ends_with(" SEARCH"));
            arguments[if is_diff { "diff" } else { "content" }] = content.into();
        }
        Some(Self::new(name, arguments))
    }

    /// What the model says to the person as it ends its turn.
    pub(super) fn closing_words(&self) -> Option<&str> {
        let (_, argument) = CLOSINGS.iter().find(|(name, _)| *name == self.name).filter(|_| !self.is_cut_off)?;
        self.arguments[argument].as_str().filter(|words| !words.is_empty())
    }

    /// Its tool and arguments as the store has them.
    pub(super) fn spelled(&self) -> (String, Option<String>) {
        let text = |value: &Value| text_of(value).map(String::from);
        match self.arguments["server_name"].as_str().zip(self.arguments["tool_name"].as_str()) {
            Some((server, tool)) if self.name == MCP => (mcp::name(server, tool), text(&self.arguments["arguments"])),
            _ => (self.name.clone(), text(&self.arguments)),
        }
    }
}
