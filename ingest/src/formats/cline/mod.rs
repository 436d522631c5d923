//! Cline and its descendants, Roo Code and Kilo Code. The extensions keep a folder for each task. Cline's CLI, and
//! its extension since version 4, keep sessions in another format. Kilo Code 7 has OpenCode's database.

mod kilo_database;
mod names;
mod session;
mod task;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use self::names::EXTENSIONS;
use super::agent::{Agent, Whereabouts, roots};
use super::editors::user_folders;

pub(super) static DECLARED: Agent = Agent {
    folders,
    places: &[
        Whereabouts {
            agent: "Cline",
            folders: "`~/.cline/data/sessions`, `~/.cline/data/tasks`, \
                `EDITOR/globalStorage/saoudrizwan.claude-dev/tasks`",
            variables: &["CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR"],
        },
        Whereabouts {
            agent: "Kilo Code",
            folders: "`~/.local/share/kilo/kilo*.db`, `~/.kilocode/cli/global/tasks`, \
                `EDITOR/globalStorage/kilocode.kilo-code/tasks`",
            variables: &["XDG_DATA_HOME"],
        },
        Whereabouts {
            agent: "Roo Code",
            folders: "`~/.vscode-mock/global-storage/tasks`, `EDITOR/globalStorage/rooveterinaryinc.roo-cline/tasks`",
            variables: &[],
        },
    ],
    partners: |path, names| match names {
        [task::SCREEN, ..] => task::PARTNERS.iter().map(|name| path.with_file_name(name)).collect(),
        [name, ..] if name.ends_with(session::ENDING) => session::manifest_of(path).into_iter().collect(),
        _ => Vec::new(),
    },
    is_side_entry,
    is_companion: |name, folder| name.strip_suffix(".compaction.json").is_some_and(|session| session == folder),
    ..Agent::of(&[
        &session::SESSION,
        &task::CLINE_TASK,
        &task::ROO_TASK,
        &task::KILO_TASK,
        &task::WITHOUT_HISTORY,
        &task::HISTORY_ALONE,
        &kilo_database::DATABASE,
    ])
};

fn folders() -> Vec<PathBuf> {
    let or_below = |variable: &str, above: &[PathBuf], name: &str| -> Vec<PathBuf> {
        let moved = roots(variable, &[]);
        if moved.is_empty() { above.iter().map(|folder| folder.join(name)).collect() } else { moved }
    };
    let data = or_below("CLINE_DATA_DIR", &roots("CLINE_DIR", &[".cline"]), "data");
    let mut folders = or_below("CLINE_SESSION_DATA_DIR", &data, "sessions");
    // Kilo Code's and Roo Code's command lines run their extensions, with these for the editor's storage.
    let in_home = dirs::home_dir()
        .into_iter()
        .flat_map(|home| [".kilocode/cli/global", ".vscode-mock/global-storage"].map(|below| home.join(below)));
    let in_editors =
        user_folders().into_iter().flat_map(|user| EXTENSIONS.map(|name| user.join("globalStorage").join(name)));
    folders.extend(data.into_iter().chain(in_home).chain(in_editors).map(|storage| storage.join("tasks")));
    folders.extend(kilo_database::files());
    folders
}

/// Settings with credentials lie beside the tasks, and whole checkouts inside them.
fn is_side_entry(path: &Path, names: [&str; 4]) -> bool {
    match names {
        [name, id, "tasks", _] if task::is_id(id) => name != task::SCREEN && path.with_file_name(task::SCREEN).exists(),
        ["_index.json", "tasks", ..] | ["hooks.jsonl", _, "sessions", "data"] => true,
        [name, ".cline", ..] | [name, "data", ".cline", _] => !matches!(name, "data" | "sessions" | "tasks"),
        [name, "cli", ".kilocode", _] => name != "global",
        [name, "global", "cli", ".kilocode"] | [name, "global-storage", ".vscode-mock", _] => name != "tasks",
        [name, "kilo", "share", _] => !kilo_database::is_named(name),
        [name, extension, ..] => EXTENSIONS.contains(&extension) && name != "tasks",
    }
}
