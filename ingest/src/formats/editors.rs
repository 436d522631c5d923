//! Where VS Code and its forks keep their own state and their extensions', on any system.

use std::path::PathBuf;

/// The editors' folders within the system's folder for settings.
const EDITORS: [&str; 11] = [
    "Code",
    "Code - Insiders",
    "Code - OSS",
    "VSCodium",
    "VSCodium - Insiders",
    "Cursor",
    "Windsurf",
    "Kiro",
    "Trae",
    "Positron",
    "Antigravity",
];
/// Within the home folder: the servers for remote work, and the editors that Flatpak installs.
const IN_HOME: [&str; 9] = [
    ".vscode-server/data",
    ".vscode-server-insiders/data",
    ".vscode-remote/data",
    ".vscodium-server/data",
    ".cursor-server/data",
    ".windsurf-server/data",
    ".local/share/code-server",
    ".var/app/com.visualstudio.code/config/Code",
    ".var/app/com.vscodium.codium/config/VSCodium",
];
pub(super) const VARIABLES: [&str; 4] = ["XDG_CONFIG_HOME", "VSCODE_APPDATA", "VSCODE_PORTABLE", "VSCODE_AGENT_FOLDER"];

/// The `User` folder of each editor on this machine, which holds `globalStorage` and `workspaceStorage`.
pub(super) fn user_folders() -> Vec<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    // The second is `~/.config`, `~/Library/Application Support` or `%APPDATA%`, as it is for the editors.
    existing(dirs::home_dir(), dirs::config_dir(), variable)
}

/// A variable moves one editor's folder, and the others stay where they were.
fn existing(
    home: Option<PathBuf>,
    settings: Option<PathBuf>,
    variable: impl Fn(&str) -> Option<PathBuf>,
) -> Vec<PathBuf> {
    let roots = settings.into_iter().chain(variable("VSCODE_APPDATA"));
    let installed = roots.flat_map(|root| EDITORS.map(|editor| root.join(editor)));
    let in_home = home.into_iter().flat_map(|home| IN_HOME.map(|below| home.join(below)));
    let portable = variable("VSCODE_PORTABLE").map(|root| root.join("user-data"));
    let server = variable("VSCODE_AGENT_FOLDER").map(|root| root.join("data"));
    let all = installed.chain(in_home).chain(portable).chain(server);
    all.map(|folder| folder.join("User")).filter(|folder| folder.is_dir()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::paths::in_each;

    #[test]
    fn forks_servers_and_moved_editors_are_found_where_they_exist() {
        let machine = tempfile::tempdir().unwrap();
        let at = |below: &str| machine.path().join(below);
        let folders = [
            "home/Library/Application Support/Code - Insiders/User",
            "home/Library/Application Support/Cursor/User",
            "home/.vscode-server/data/User",
            "stick/user-data/User",
        ]
        .map(at);
        for folder in folders.iter().chain([&at("home/Library/Application Support/Mail/User")]) {
            std::fs::create_dir_all(folder).unwrap();
        }
        let variable = |name: &str| (name == "VSCODE_PORTABLE").then(|| at("stick"));
        assert_eq!(existing(Some(at("home")), Some(at("home/Library/Application Support")), variable), folders);
        assert_eq!(in_each(machine.path(), "user-data"), [at("stick/user-data")]);
    }
}
