//! Reads a call's intent from its tool and arguments.

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::Value;
use tracewheel_store::Kind;

use super::edits::{self, Change, Edit};
use super::garbled::is_name_of;
use super::intent::{Intent, Shown};
use super::search::Search;
use super::shell::gist::Gist;
use super::{edit_shapes, is_windows, resolve, shell, tools};
use crate::Rules;
use crate::mask::mask_in_place;

const TARGET_BYTES: usize = 512;
const MOST_TARGETS: usize = 64;

// The names that agents give to the same argument.
#[rustfmt::skip]
pub(super) const PATH: &[&str] = &[
    "file_path", "filePath", "notebook_path", "absolute_path", "path", "file", "filename", "target_file",
    "absolutePath", "targetFile", "target_notebook", "relativeWorkspacePath",
];
#[rustfmt::skip]
const FOLDER: &[&str] = &[
    "path", "dir_path", "directory", "dir", "target_directory", "targetDirectory", "relative_workspace_path",
    "directory_path",
];
const WORKING_FOLDER: &[&str] = &["workdir", "working_directory", "cwd", "dir_path", "directory", "workingDirectory"];
pub(super) const COMMAND: &[&str] = &["command", "cmd", "keystrokes"];
const PATTERN: &[&str] =
    &["pattern", "query", "regex", "q", "glob_pattern", "globPattern", "filePattern", "search_term"];
pub(super) const OLD_TEXT: &[&str] = &["old_string", "oldString", "old_str", "old_text", "oldText", "old"];
pub(super) const NEW_TEXT: &[&str] = &["new_string", "newString", "new_str", "new_text", "newText", "new"];
pub(super) const CONTENT: &[&str] = &["content", "contents", "file_text", "fileText", "text"];
pub(super) const PATCH: &[&str] = &["input", "patch", "patchText"];
/// Arguments that say why or how long, and so do not make a call another call.
#[rustfmt::skip]
const INCIDENTAL: &[&str] = &[
    "description", "justification", "yield_time_ms", "max_output_tokens", "explanation", "goal", "task_progress",
    "requires_approval", "security_risk", "summary", "initial_wait", "block_until_ms", "yieldMs", "toolCallId",
];
const ADDRESS: &[&str] = &["url", "query", "prompt", "search_term", "searchTerm"];

pub(super) fn text<'a>(arguments: &'a Value, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| arguments.get(name)?.as_str())
}

/// The items of an argument that is a list of strings, or of objects that each have a path.
fn listed<'a>(arguments: &'a Value, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    arguments[name].as_array().into_iter().flatten().filter_map(|item| item.as_str().or_else(|| text(item, PATH)))
}

/// Arguments that are free text, such as a patch, become one string.
pub(super) fn parse_arguments(logged: &str) -> Value {
    serde_json::from_str(logged).unwrap_or_else(|_| logged.into())
}

/// A shell call's command, which is a script or a list of words.
pub(super) fn command_of(arguments: &Value) -> Cow<'_, Value> {
    match COMMAND.iter().find_map(|name| arguments.get(name)) {
        Some(command) => Cow::Borrowed(command),
        // Cline's CLI takes several commands in one call.
        None if arguments["commands"].is_array() => Cow::Owned(Value::String(listed(arguments, "commands").join("\n"))),
        None => Cow::Borrowed(arguments),
    }
}

/// The replacements that a call makes in one file: those that it lists, or else the call itself.
pub(super) fn replacements(arguments: &Value) -> &[Value] {
    arguments["edits"].as_array().map_or(std::slice::from_ref(arguments), Vec::as_slice)
}

impl Intent {
    pub(crate) fn of(tool: &str, logged: Option<&str>, cwd: Option<&str>, rules: &Rules) -> Self {
        let kind = tools::kind(tool, logged, rules);
        // The arguments of these kinds can be large, and their hash is enough.
        let is_read = !matches!(kind, Kind::Plan | Kind::Mcp | Kind::Other | Kind::Subagent);
        let parsed = logged.filter(|_| is_read).map(parse_arguments);
        let mut intent = Self { kind, ..Self::default() };
        match &parsed {
            Some(arguments) => intent.read(tool, arguments, cwd, rules),
            None => intent.command = (kind == Kind::Shell).then(shell::Command::default),
        }
        if tools::plain_name(tool) == "runtests" || rules.checks.iter().any(|check| is_name_of(check, tool)) {
            intent.command = Some(shell::Command::check());
        }
        intent.arguments_hash = parsed.as_ref().map(hash_arguments).or(logged.map(crate::hash));
        if intent.targets.is_empty() {
            intent.targets = intent.edits.iter().map(|edit| edit.path.clone()).collect();
        }
        if intent.kind == Kind::Read {
            let folder = intent.targets.iter().find_map(|path| path.strip_suffix("/SKILL.md"));
            intent.skill = folder.map(|folder| super::paths::file_name(folder).to_owned());
        }
        intent.targets.truncate(MOST_TARGETS);
        for name in intent.names_mut() {
            mask_in_place([&mut *name]);
            name.truncate(name.floor_char_boundary(TARGET_BYTES));
        }
        intent
    }

    fn read(&mut self, tool: &str, arguments: &Value, cwd: Option<&str>, rules: &Rules) {
        let path = text(arguments, PATH).map(|path| resolve(cwd, path));
        // Some editors are one tool with a verb.
        if self.kind == Kind::Edit && text(arguments, &["command"]) == Some("view") {
            self.kind = Kind::Read;
        }
        match self.kind {
            Kind::Read => {
                let several = listed(arguments, "paths").chain(listed(arguments, "files"));
                self.targets = path.into_iter().chain(several.map(|path| resolve(cwd, path))).collect();
                self.shown = Shown::Numbered;
            }
            Kind::Search => {
                let pattern = text(arguments, PATTERN).or_else(|| listed(arguments, "queries").next());
                self.targets.extend(pattern.map(str::to_owned));
                self.search = pattern.and_then(|pattern| Search::of(tool, pattern, arguments, cwd));
            }
            Kind::List => self.targets.push(resolve(cwd, text(arguments, FOLDER).unwrap_or("."))),
            Kind::Web => {
                let address = listed(arguments, "urls").next().or(text(arguments, ADDRESS));
                self.targets.extend(address.map(str::to_owned));
            }
            Kind::Skill => {
                self.skill = text(arguments, &["skill", "name", "command", "skill_name"]).map(str::to_owned);
                self.targets.extend(self.skill.clone());
            }
            Kind::Edit | Kind::Write => {
                self.edits = match (path, arguments.as_str().or(text(arguments, PATCH))) {
                    (Some(path), _) if tools::deletes(tool) => vec![Edit::unseen(path, Change::Delete)],
                    _ if let Some(edits) = reshaped_edits(tool, arguments, cwd, self.kind) => edits,
                    (Some(path), _) => vec![file_edit(path, arguments, self.kind)],
                    (None, Some(patch)) => edits::of_patch(patch, cwd),
                    (None, None) => Vec::new(),
                };
                if !self.edits.is_empty()
                    && self.edits.iter().all(|edit| matches!(edit.change, Change::Create | Change::Overwrite))
                {
                    self.kind = Kind::Write;
                }
            }
            Kind::Shell => {
                let folder = text(arguments, WORKING_FOLDER).map(|folder| resolve(cwd, folder));
                let command = command_of(arguments);
                // On Windows, Claude Code's `Bash` is Git Bash, and the other agents' shell is PowerShell.
                let is_powershell =
                    tool == "PowerShell" || (!tool.eq_ignore_ascii_case("bash") && cwd.is_some_and(is_windows));
                let steps = match &*command {
                    Value::Array(words) => {
                        shell::parse_words(words.iter().filter_map(Value::as_str).map(str::to_owned).collect())
                    }
                    Value::String(script) if is_powershell && !script.starts_with("{\"") => {
                        shell::parse(&script.replace('\\', "/"))
                    }
                    // Text that starts like JSON is arguments that did not parse.
                    Value::String(script) if !(arguments.is_string() && script.starts_with("{\"")) => {
                        shell::parse(script)
                    }
                    _ => Vec::new(),
                };
                *self = shell::intent(&steps, folder.as_deref().or(cwd), rules);
                if self.kind == Kind::Shell || self.kind == Kind::Edit {
                    self.gist = Gist::of(&steps, folder.as_deref().or(cwd));
                }
            }
            Kind::Mcp | Kind::Subagent | Kind::Plan | Kind::Other => {}
        }
    }
}

/// The test, build or lint in a shell call's arguments, as a command whose exit code is the result.
pub fn check_command(logged: &str, rules: &Rules) -> Option<String> {
    let arguments = parse_arguments(logged);
    let script = match &*command_of(&arguments) {
        Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).ok()?,
        script => script.as_str()?.to_owned(),
    };
    let check = shell::check_in(&script, rules)?;
    match text(&arguments, WORKING_FOLDER) {
        Some(folder) => Some(format!("cd {} && {check}", shlex::try_quote(&resolve(None, folder)).ok()?)),
        None => Some(check),
    }
}

/// None for arguments that name one file and give its old and new text in the usual way.
fn reshaped_edits(tool: &str, arguments: &Value, cwd: Option<&str>, kind: Kind) -> Option<Vec<Edit>> {
    let mut all = Vec::new();
    for (part, reshaped) in edit_shapes::parts(tool, arguments)? {
        let Some(path) = text(part, PATH).or(text(arguments, PATH)) else { continue };
        edits::add(&mut all, file_edit(resolve(cwd, path), reshaped.as_ref().unwrap_or(part), kind));
    }
    Some(all)
}

fn file_edit(path: String, arguments: &Value, kind: Kind) -> Edit {
    let parts = replacements(arguments);
    let side = |names| parts.iter().filter_map(|part| text(part, names)).flat_map(str::lines).collect::<Vec<_>>();
    let (old, new) = (side(OLD_TEXT), side(NEW_TEXT));
    match text(arguments, CONTENT) {
        Some(content) if old.is_empty() => Edit::whole(path, content),
        // Replacing nothing with something is how an edit tool creates a file.
        _ if text(arguments, OLD_TEXT) == Some("") => Edit::between(path, Change::Create, old, new),
        _ if old.is_empty() && new.is_empty() => {
            Edit::unseen(path, if kind == Kind::Write { Change::Overwrite } else { Change::Update })
        }
        _ => {
            let hash = |lines: &[&str]| crate::hash_all(lines.iter().copied()) as u32;
            let texts = Some((hash(&old), hash(&new)));
            Edit { texts, ..Edit::between(path, Change::Update, old, new) }
        }
    }
}

/// Ignores the order of the fields and the white space between them.
fn hash_arguments(arguments: &Value) -> u64 {
    let hash = |value: &Value| value.as_str().map_or_else(|| crate::hash(&value.to_string()), crate::hash);
    match arguments.as_object() {
        Some(fields) => {
            let essential = fields.iter().filter(|(name, _)| !INCIDENTAL.contains(&name.as_str()));
            essential.fold(0, |sum, (name, value)| {
                sum.wrapping_add(xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), hash(value)))
            })
        }
        None => hash(arguments),
    }
}
