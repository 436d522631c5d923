//! A call in the database, with its result. Its arguments, result and error are JSON text within the JSON.

use serde_json::Value;

use super::calls::{edit_between, edit_of_diff, mcp_tool, output, own_arguments, store_id};
use crate::evidence::{Call, Ending, Mark, Reply};
use crate::formats::loose::{filled, list, structure_of, text_of};
use crate::formats::mcp;
use crate::meaning::Fault;
use crate::read::{Collector, Thread};

/// Looks up the text of a file by its key.
pub(super) type Contents<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Its arguments have only a path.
const EDIT: &str = "edit_file_v2";
const COMMANDS: [&str; 2] = ["run_terminal_cmd", "run_terminal_command_v2"];
const ENDS: [&str; 3] = ["completed", "error", "cancelled"];

pub(super) struct StoredCall<'a> {
    name: &'a str,
    data: &'a Value,
    params: Value,
    result: Value,
}

impl<'a> StoredCall<'a> {
    /// A message that is no call can have the field too, without a name.
    pub(super) fn of(data: &'a Value) -> Option<Self> {
        let name = filled(&data["name"])?;
        Some(Self { name, data, params: structure_of(&data["params"]), result: structure_of(&data["result"]) })
    }

    /// `call` has all but what is stored here.
    pub(super) fn state(
        &self,
        thread: Thread,
        mark: Mark,
        key: &str,
        call: Call,
        contents: Contents,
        out: &mut Collector,
    ) {
        let has_ended = self.data["status"].as_str().is_some_and(|status| ENDS.contains(&status));
        let remote = &self.params["tools"][0];
        let (tool, given) = match mcp_tool(&remote["serverName"], &remote["name"]) {
            Some(tool) => (tool, text_of(&remote["parameters"]).map(String::from)),
            // A later reading has its lines, and a call with arguments takes the place of one without.
            None if self.name == EDIT && !has_ended => (self.name.to_owned(), None),
            None => (mcp::from_prefixed(self.name), self.edit(contents).or_else(|| self.arguments())),
        };
        let native_id = filled(&self.data["toolCallId"]).map(str::to_owned);
        out.call(thread, mark, key.to_owned(), Call { tool, native_id, ..call }, given.as_deref());

        let mark = out.mark(None);
        if has_ended {
            let error = structure_of(&self.data["error"]);
            let printed = || output(&self.result, COMMANDS.contains(&self.name));
            let text = output(&error, false).filter(|text| !text.is_empty()).or_else(printed);
            out.reply(thread, mark, key.to_owned(), self.reply(), text.as_deref());
        }
    }

    /// `rawArgs` is what the model sent, where that was kept.
    fn arguments(&self) -> Option<String> {
        match structure_of(&self.data["rawArgs"]) {
            Value::String(patch) if patch.starts_with("*** Begin Patch") => Some(patch),
            Value::Object(fields) if !fields.is_empty() => own_arguments(&Value::Object(fields)),
            _ => own_arguments(&self.params),
        }
    }

    fn edit(&self, contents: Contents) -> Option<String> {
        let path = filled(&self.params["relativeWorkspacePath"]).filter(|_| self.name == EDIT)?;
        let diff = list(&self.data["additionalData"]["precomputedDiff"]["lines"]);
        if !diff.is_empty() {
            let lines = diff.iter().map(|line| {
                let sign = match line["type"].as_str() {
                    Some("added") => '+',
                    Some("removed") => '-',
                    _ => ' ',
                };
                (sign, line["content"].as_str().unwrap_or_default())
            });
            return Some(edit_of_diff(path, lines));
        }
        let after = contents(filled(&self.result["afterContentId"])?)?;
        // A new file has no text before.
        let before = filled(&self.result["beforeContentId"]).map_or(Some(String::new()), contents)?;
        Some(edit_between(path, &before, &after))
    }

    fn reply(&self) -> Reply {
        let (status, shown, result) = (&self.data["status"], &self.data["additionalData"], &self.result);
        if self.data["userDecision"] == "rejected" || shown["status"] == "rejected" || result["rejected"] == true {
            return Reply::ended(Ending::Fault(Fault::Denied));
        }
        if status == "cancelled" || shown["status"] == "cancelled" {
            return Reply::ended(Ending::Fault(Fault::Cancelled));
        }
        let spawned = filled(&shown["subagentComposerId"]).or(filled(&result["agentId"])).map(store_id);
        if !COMMANDS.contains(&self.name) {
            return Reply { spawned, ..Reply::flagged(status == "error") };
        }
        // A command is `completed` whatever its exit code, and a code of 0 is not written.
        match result["exitCodeV2"].as_i64().or(result["exitCode"].as_i64()) {
            Some(code) if code != 0 => Reply::exited(code),
            _ if status == "error" || shown["status"] == "error" => Reply::flagged(true),
            _ if result["isRunningInBackground"] == true || result["poppedOutIntoBackground"] == true => {
                Reply::ended(Ending::Background)
            }
            code => Reply { exit_code: code.or((shown["status"] == "success").then_some(0)), ..Reply::flagged(false) },
        }
    }
}
