//! The kind of each tool that an agent is known to have.

use tracewheel_store::Kind;

use crate::Rules;

/// Names in lower case, without `_` and `-`, so that `ReadFile` and `read_file` are one entry.
const KINDS: &[(Kind, &[&str])] = &[
    (Kind::Read, &["read", "readfile", "readmanyfiles", "notebookread", "viewimage", "view", "viewfile", "openfile"]),
    (
        Kind::Search,
        &[
            "grep",
            "glob",
            "grepsearch",
            "grepfiles",
            "searchfilecontent",
            "searchfiles",
            "filesearch",
            "codebasesearch",
            "searchcode",
            "findfiles",
        ],
    ),
    (Kind::List, &["ls", "list", "listdir", "listdirectory", "listfiles"]),
    (
        Kind::Edit,
        &[
            "edit",
            "multiedit",
            "notebookedit",
            "applypatch",
            "patch",
            "replace",
            "editfile",
            "strreplace",
            "strreplaceeditor",
            "strreplacebasededittool",
            "replaceinfile",
        ],
    ),
    (Kind::Write, &["write", "writefile", "createfile", "writetofile"]),
    (
        Kind::Shell,
        &[
            "bash",
            "powershell",
            "shell",
            "localshell",
            "shellcommand",
            "execcommand",
            "writestdin",
            "container.exec",
            "runshellcommand",
            "runcommand",
            "executebash",
            "executecommand",
            "bashcommand",
            "runterminalcmd",
            "terminal",
            "runtests",
        ],
    ),
    (Kind::Web, &["webfetch", "websearch", "webrun", "googlewebsearch", "codesearch", "fetch"]),
    (
        Kind::Mcp,
        &[
            "mcptool",
            "listmcpresources",
            "listmcpresourcetemplates",
            "readmcpresource",
            "listmcpresourcestool",
            "readmcpresourcetool",
        ],
    ),
    (Kind::Skill, &["skill", "activateskill"]),
    (
        Kind::Subagent,
        &["task", "agent", "subagent", "spawnagent", "invokeagent", "delegatetoagent", "codebaseinvestigator"],
    ),
    (
        Kind::Plan,
        &[
            "todowrite",
            "todoread",
            "writetodos",
            "updateplan",
            "enterplanmode",
            "exitplanmode",
            "taskcreate",
            "taskupdate",
            "tasklist",
            "taskget",
            "planenter",
            "planexit",
        ],
    ),
];

pub(super) fn plain_name(tool: &str) -> String {
    tool.chars()
        .filter(|character| !matches!(character, '_' | '-'))
        .map(|character| character.to_ascii_lowercase())
        .collect()
}

pub(super) fn kind(tool: &str, rules: &Rules) -> Kind {
    if let Some(kind) = rules.tools.get(tool) {
        return *kind;
    }
    if mcp_server(tool).is_some() {
        return Kind::Mcp;
    }
    let name = plain_name(tool);
    KINDS.iter().find(|(_, names)| names.contains(&&*name)).map_or(Kind::Other, |(kind, _)| *kind)
}

/// The server of `mcp__<server>__<tool>`. Its name can hold `-` and single `_`.
pub(crate) fn mcp_server(tool: &str) -> Option<&str> {
    Some(tool.strip_prefix("mcp__")?.split_once("__")?.0)
}
