//! A path to this program that will still be there tomorrow.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::print::note;

/// How the folders' names begin in which npx, uvx and bunx unpack what they run once.
const THROWAWAY: [&str; 4] = ["_npx", "archive-v", "environments-v", "bunx-"];

pub(super) fn lasting_path() -> Result<PathBuf> {
    let started = env::current_exe().context("cannot find this program's own file")?;
    let real = started.canonicalize().with_context(|| started.display().to_string())?;
    let is_below = |folder: PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
    ensure!(
        !is_throwaway(&real) && !dirs::cache_dir().is_some_and(is_below),
        "this tracewheel is in a cache, as npx and uvx leave it, and a timer would stop once that is cleared: {}. \
         Install the package with `npm install --global` or `uv tool install`, and run `tracewheel setup` again",
        real.display()
    );
    if is_below(env::temp_dir()) {
        note(format!("warning: {} is in a temporary folder, and the timer stops when it is gone.", real.display()));
    }
    // A package manager's link on the PATH outlasts an upgrade, and the folder of one version does not.
    let path = env::var_os("PATH").unwrap_or_default();
    let mut links = env::split_paths(&path).map(|folder| folder.join("tracewheel"));
    let link = links.find(|link| link.is_absolute() && link.canonicalize().is_ok_and(|target| target == real));
    Ok(link.unwrap_or(started))
}

fn is_throwaway(program: &Path) -> bool {
    let is_cache = |name: &str| THROWAWAY.iter().any(|start| name.starts_with(start));
    program.iter().filter_map(|name| name.to_str()).any(is_cache) || program.to_string_lossy().contains("pipx/.cache/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_run_once_is_told_from_what_was_installed() {
        for (folder, expected) in [
            ("/home/ana/.npm/_npx/0a1b/node_modules/tracewheel-linux-x64/bin", true),
            ("/Users/ana/.cache/uv/archive-v0/Zx9/bin", true),
            ("/home/ana/.local/pipx/.cache/77aa/bin", true),
            ("/home/ana/.local/share/uv/tools/tracewheel/bin", false),
            ("/home/ana/.local/pipx/venvs/tracewheel/bin", false),
            ("/usr/lib/node_modules/tracewheel/node_modules/tracewheel-linux-x64/bin", false),
        ] {
            assert_eq!(is_throwaway(&Path::new(folder).join("tracewheel")), expected, "{folder}");
        }
    }
}
