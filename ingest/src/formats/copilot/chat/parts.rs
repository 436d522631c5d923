//! The parts of a response that show a call. They have other names for the tools, omit the calls that were
//! invalid, can come twice, and in older builds have ids of their own.

use serde_json::{Value, json};

use crate::formats::loose::{filled, list};
use crate::{HashMap, HashSet};

pub(super) const TERMINAL: &str = "run_in_terminal";
const EXECUTION_SUBAGENT: &str = "execution_subagent";
pub(super) const SUBAGENTS: [&str; 3] = ["runSubagent", "search_subagent", EXECUTION_SUBAGENT];
/// The editor's name for a tool, and the model's.
const NAMES: [(&str, &str); 12] = [
    ("copilot_applyPatch", "apply_patch"),
    ("copilot_createFile", "create_file"),
    ("copilot_editNotebook", "edit_notebook_file"),
    ("copilot_fetchWebPage", "fetch_webpage"),
    ("copilot_findFiles", "file_search"),
    ("copilot_findTextInFiles", "grep_search"),
    ("copilot_insertEdit", "insert_edit_into_file"),
    ("copilot_listDirectory", "list_dir"),
    ("copilot_multiReplaceString", "multi_replace_string_in_file"),
    ("copilot_readFile", "read_file"),
    ("copilot_replaceString", "replace_string_in_file"),
    ("copilot_searchCodebase", "semantic_search"),
];

/// A round's id for a call, less what the editor adds to it.
pub(super) fn provider_id(id: &str) -> &str {
    id.split_once("__vscode-").map_or(id, |(id, _)| id)
}

#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) id: &'a str,
    pub(super) json: &'a Value,
    /// The id of the call whose sub-agent made this one.
    owner: Option<&'a str>,
    /// The file of the first change that was shown after it.
    edited: Option<&'a str>,
}

impl<'a> Part<'a> {
    pub(super) fn tool(self) -> &'a str {
        let id = self.json["toolId"].as_str().unwrap_or_default();
        NAMES.iter().find(|(shown, _)| *shown == id).map_or(id, |(_, name)| *name)
    }

    pub(super) fn terminal(self) -> &'a Value {
        &self.json["toolSpecificData"]
    }

    fn command(self) -> Option<&'a str> {
        filled(&self.terminal()["commandLine"]["original"]).or(filled(&self.terminal()["command"]))
    }

    /// As much of them as it shows. With only a path, the id keeps two calls from passing for the same one.
    pub(super) fn arguments(self) -> Option<String> {
        let linked = self.json["invocationMessage"]["uris"].as_object().and_then(|uris| uris.values().next());
        let path = linked.and_then(|uri| filled(&uri["path"])).or(self.edited);
        match (self.command(), filled(&self.json["resultDetails"]["input"])) {
            (Some(command), _) => Some(json!({ "command": command }).to_string()),
            (None, Some(input)) => Some(input.to_owned()),
            (None, None) => path.map(|path| json!({"path": path, "id": self.id}).to_string()),
        }
    }
}

/// The parts that no call has taken yet.
pub(super) struct Parts<'a> {
    all: Vec<Option<Part<'a>>>,
    places: HashMap<&'a str, usize>,
}

impl<'a> Parts<'a> {
    pub(super) fn of(request: &'a Value) -> Self {
        let rounds = list(&request["result"]["metadata"]["toolCallRounds"]);
        let calls = rounds.iter().flat_map(|round| list(&round["toolCalls"]));
        let asked: HashSet<&str> = calls.filter_map(|call| call["id"].as_str()).map(provider_id).collect();
        let mut parts = Self { all: Vec::new(), places: HashMap::default() };
        // This sub-agent's commands do not name it. They follow its call, and are in no round.
        let mut executing = None;
        for json in list(&request["response"]) {
            if let Some(Some(last)) = parts.all.last_mut().filter(|_| json["kind"] == "textEditGroup") {
                last.edited = last.edited.or(filled(&json["uri"]["path"]));
            }
            let Some(id) = filled(&json["toolCallId"]).filter(|_| json["kind"] == "toolInvocationSerialized") else {
                continue;
            };
            let mut part = Part { id, json, owner: filled(&json["subAgentInvocationId"]), edited: None };
            if let Some(Some(first)) = parts.places.get(id).and_then(|place| parts.all.get_mut(*place)) {
                first.json = json;
                continue;
            }
            if asked.contains(id) {
                executing = (part.tool() == EXECUTION_SUBAGENT).then_some(id);
            } else if part.tool() == TERMINAL {
                part.owner = part.owner.or(executing);
            }
            // One tool can use another to do its work.
            if !part.tool().ends_with("_internal") {
                parts.places.insert(id, parts.all.len());
                parts.all.push(Some(part));
            }
        }
        parts
    }

    /// The part of a round's call: by its id, or else, given a command's arguments, the first with that command.
    pub(super) fn take(&mut self, id: &str, arguments: Option<&str>) -> Option<Part<'a>> {
        let place = self.places.get(id).copied().or_else(|| {
            let arguments: Value = serde_json::from_str(arguments?).ok()?;
            let command = arguments["command"].as_str()?;
            self.all
                .iter()
                .position(|part| part.is_some_and(|part| part.owner.is_none() && part.command() == Some(command)))
        })?;
        self.all.get_mut(place)?.take()
    }

    /// Takes those of one sub-agent, or with None the main agent's.
    pub(super) fn owned_by(&mut self, owner: Option<&str>) -> Vec<Part<'a>> {
        self.all.iter_mut().filter_map(|part| part.take_if(|part| part.owner == owner)).collect()
    }
}
