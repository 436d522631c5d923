//! The kind of each tool that an agent is known to have.

use serde::de::IgnoredAny;
use tracewheel_store::Kind;

use super::garbled::is_name_of;
use crate::{HashMap, Rules};

/// Names in lower case, without `_` and `-`, so that `ReadFile` and `read_file` are one entry.
#[rustfmt::skip]
const KINDS: &[(Kind, &[&str])] = &[
    (Kind::Read, &[
        "read", "readfile", "readmanyfiles", "notebookread", "viewimage", "view", "viewfile", "openfile", "readfiles",
        "readfilev2", "readimage", "readmediafile",
    ]),
    (Kind::Search, &[
        "grep", "glob", "grepsearch", "grepfiles", "searchfilecontent", "searchfiles", "filesearch", "codebasesearch",
        "searchcode", "findfiles", "rg", "ripgrep", "ripgreprawsearch", "greptool", "globfilesearch", "findfile",
        "searchfile", "searchdir", "searchcodebase", "semanticsearch", "semanticsearchfull", "semsearch",
    ]),
    (Kind::List, &["ls", "list", "listdir", "listdirectory", "listfiles", "listdirv2"]),
    (Kind::Edit, &[
        "edit", "multiedit", "notebookedit", "applypatch", "patch", "replace", "editfile", "strreplace",
        "strreplaceeditor", "strreplacebasededittool", "replaceinfile", "replacestringinfile",
        "multireplacestringinfile", "inserteditintofile", "editnotebook", "editnotebookfile", "editfilev2", "applydiff",
        "searchreplace", "searchandreplace", "insertcontent", "strreplacefile", "fileeditor", "developeredit",
        "fasteditfile", "texteditor", "developertexteditor", "undoedit", "deletefile",
    ]),
    (Kind::Write, &["write", "writefile", "createfile", "writetofile", "developerwrite"]),
    (Kind::Shell, &[
        "bash", "powershell", "shell", "localshell", "shellcommand", "execcommand", "writestdin", "container.exec",
        "runshellcommand", "runcommand", "executebash", "executecommand", "bashcommand", "runterminalcmd", "terminal",
        "runtests", "runinterminal", "runcommands", "runterminalcommandv2", "developershell",
    ]),
    (Kind::Web, &[
        "webfetch", "websearch", "webrun", "googlewebsearch", "codesearch", "fetch", "fetchurl", "fetchwebpage",
        "fetchwebcontent", "readwebpage", "searchweb", "webbrowsergo",
    ]),
    (Kind::Mcp, &[
        "mcptool", "listmcpresources", "listmcpresourcetemplates", "readmcpresource", "listmcpresourcestool",
        "readmcpresourcetool", "usemcptool", "callmcptool", "accessmcpresource", "fetchmcpresource",
    ]),
    (Kind::Skill, &["skill", "activateskill", "skills", "useskill", "loadskill"]),
    (Kind::Subagent, &[
        "task", "agent", "subagent", "spawnagent", "invokeagent", "delegatetoagent", "codebaseinvestigator", "oracle",
        "librarian", "finder", "codebasesearchagent", "newtask", "taskv2", "runsubagent", "executionsubagent",
        "searchsubagent", "usesubagents", "sessionsspawn", "agentswarm",
    ]),
    (Kind::Plan, &[
        "todowrite", "todoread", "writetodos", "updateplan", "enterplanmode", "exitplanmode", "taskcreate",
        "taskupdate", "tasklist", "taskget", "planenter", "planexit", "todolist", "managetodolist", "settodolist",
        "updatetodolist", "updatetodo", "updatetodos", "todotodowrite", "tasktracker", "createplan", "planmoderespond",
    ]),
];

/// Names so common that they count only with this argument. Codex's `exec` runs a script, and OpenClaw's a command.
const KINDS_BY_ARGUMENT: [(&str, &str, Kind); 15] = [
    ("create", "file_path", Kind::Write),
    ("exec", "command", Kind::Shell),
    ("execute", "command", Kind::Shell),
    ("open", "path", Kind::Read),
    ("goto", "path", Kind::Read),
    ("scrollup", "path", Kind::Read),
    ("scrolldown", "path", Kind::Read),
    ("create", "path", Kind::Write),
    ("editor", "path", Kind::Edit),
    ("insert", "path", Kind::Edit),
    ("delete", "path", Kind::Edit),
    ("tree", "path", Kind::List),
    ("find", "pattern", Kind::Search),
    ("search", "path", Kind::Search),
    ("delegate", "instructions", Kind::Subagent),
];
const DELETIONS: [&str; 2] = ["delete", "deletefile"];

pub(super) fn plain_name(tool: &str) -> String {
    tool.chars()
        .filter(|character| !matches!(character, '_' | '-'))
        .map(|character| character.to_ascii_lowercase())
        .collect()
}

/// The kind that a team's own rules give a tool.
pub(super) fn given_kind(tool: &str, rules: &Rules) -> Option<Kind> {
    rules.tools.iter().find(|(name, _)| is_name_of(name, tool)).map(|(_, kind)| *kind)
}

pub(super) fn kind(tool: &str, arguments: Option<&str>, rules: &Rules) -> Kind {
    if let Some(kind) = given_kind(tool, rules) {
        return kind;
    }
    if mcp_server(tool).is_some() {
        return Kind::Mcp;
    }
    let name = plain_name(tool);
    let named = KINDS.iter().find(|(_, names)| names.contains(&&*name)).map(|(kind, _)| *kind);
    named.or_else(|| kind_by_argument(&name, arguments?)).unwrap_or(Kind::Other)
}

fn kind_by_argument(name: &str, arguments: &str) -> Option<Kind> {
    let mut rows = KINDS_BY_ARGUMENT.into_iter().filter(|(known, ..)| *known == name).peekable();
    let fields: HashMap<String, IgnoredAny> = rows.peek().and_then(|_| serde_json::from_str(arguments).ok())?;
    rows.find(|(_, argument, _)| fields.contains_key(*argument)).map(|(.., kind)| kind)
}

pub(super) fn deletes(tool: &str) -> bool {
    DELETIONS.contains(&&*plain_name(tool))
}

/// The server of `mcp__<server>__<tool>`. Its name can hold `-` and single `_`.
pub(crate) fn mcp_server(tool: &str) -> Option<&str> {
    Some(tool.strip_prefix("mcp__")?.split_once("__")?.0)
}
