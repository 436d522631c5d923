//! Scratch folders, and what lies where in one that holds a checkout.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use crate::outcomes::name_in;

/// It is removed when dropped, unless it was made to be kept.
pub(crate) struct Folder {
    pub(super) path: PathBuf,
    is_kept: bool,
}

impl Folder {
    pub(crate) fn new(prefix: &str, kept_in: Option<&Path>) -> io::Result<Self> {
        let parent = kept_in.map_or_else(std::env::temp_dir, Path::to_owned);
        fs::create_dir_all(&parent)?;
        let mut builder = tempfile::Builder::new();
        // It holds source code, prompts and unmasked output.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = builder.prefix(prefix).tempdir_in(parent.canonicalize()?)?.keep();
        Ok(Self { path, is_kept: kept_in.is_some() })
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Go keeps its modules in folders that nobody may write to.
        if !self.is_kept && fs::remove_dir_all(&self.path).is_err() {
            let _ = Command::new("chmod").args(["-R", "u+rwX"]).arg(&self.path).stderr(Stdio::null()).status();
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

/// A checkout, with the folders that the commands in it use.
pub(crate) struct Desk {
    folder: Folder,
    pub(crate) checkout: PathBuf,
    /// Where the setup ran. What it installed may name that path, so it must lead to this checkout.
    pub(super) alias: Option<PathBuf>,
}

impl Desk {
    /// The checkout itself is not made yet.
    pub(super) fn new(folder: Folder, repository: &str) -> io::Result<Self> {
        // A session's project is named for its folder, so the folder has the repository's name.
        let name = Some(name_in(repository)).filter(|name| name.starts_with(char::is_alphanumeric));
        let name = name.unwrap_or("repository");
        for below in ["work", "logs", "home"] {
            fs::create_dir(folder.path.join(below))?;
        }
        Ok(Self { checkout: folder.path.join("work").join(name), folder, alias: None })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path.join(name)
    }

    /// The agent's standard output, and whatever it writes there.
    pub(crate) fn logs(&self) -> PathBuf {
        self.path("logs")
    }

    /// The home folder of a container. It stays empty without one.
    pub(crate) fn home(&self) -> PathBuf {
        self.path("home")
    }
}
