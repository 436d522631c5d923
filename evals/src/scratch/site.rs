//! A commit with its dependencies. The setup runs once, and each desk gets a copy of what it left.
//!
//! A copy keeps relative links, such as those between a workspace's packages, within itself. An editable install or a
//! virtual environment holds the whole path where the setup ran, so that path becomes a link to the copy in use.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{fs, io};

use super::Job;
use super::checkout::{check_out, hash_of};
use super::folder::{Desk, Folder};
use super::workshop::{Streams, Workshop};
use crate::{Error, Result};

const SAVED: &str = "saved";
const SHOWN_LINES: usize = 200;
/// It succeeds if no file or link below the working folder holds its argument.
const IS_UNNAMED: &str = r#"grep -rqF -e "$1" .; [ $? = 1 ] && [ -z "$(find . -lname "*$1*")" ]"#;

/// A failure is kept too, so that no job of the commit tries again.
#[derive(Default)]
pub(super) struct Site(OnceLock<Result<Prepared, String>>);

pub(super) struct Prepared {
    /// The git folder that holds the commit.
    pub(super) origin: PathBuf,
    pub(super) hash: String,
    /// Where the setup ran.
    installed: Option<Desk>,
    /// Whether desks need the link, and so must take turns.
    pub(super) is_linked: bool,
}

impl Site {
    pub(super) fn prepared(&self, workshop: &Workshop, job: &Job) -> Result<&Prepared> {
        let prepared = self.0.get_or_init(|| Prepared::new(workshop, job).map_err(|error| error.to_string()));
        prepared.as_ref().map_err(|reason| Error::Refused(reason.clone()))
    }
}

impl Prepared {
    fn new(workshop: &Workshop, job: &Job) -> Result<Self> {
        let origin = workshop.git_folder(&job.repository)?;
        let hash = hash_of(&origin, &job.commit)?;
        let Some(setup) = &job.case.setup else { return Ok(Self { origin, hash, installed: None, is_linked: false }) };
        let folder = Folder::new("tracewheel-setup-", None)?;
        let name = folder.path.file_name().unwrap_or_default().to_owned();
        let desk = Desk::new(folder, &job.repository)?;
        check_out(&origin, &hash, &desk.checkout)?;
        let ending = workshop.run(setup, &desk, "setup.txt", Streams::default())?;
        if let Some(fault) = ending.fault() {
            return Err(Error::Refused(format!("the setup {fault}\n{}", ending.last_lines(SHOWN_LINES))));
        }
        fs::rename(&desk.checkout, desk.path(SAVED))?;
        let is_unnamed = || {
            let mut search = Command::new("sh");
            let output = search.args(["-c", IS_UNNAMED, "sh"]).arg(&name).current_dir(desk.path(SAVED)).output();
            output.is_ok_and(|output| output.status.success())
        };
        // A container has paths of its own, and one job at a time loses nothing by the link.
        let is_linked = !workshop.is_contained() && (workshop.options.jobs == 1 || !is_unnamed());
        Ok(Self { origin, hash, installed: Some(desk), is_linked })
    }

    /// Gives a desk the commit's checkout.
    pub(super) fn furnish(&self, desk: &mut Desk) -> Result<()> {
        let Some(installed) = &self.installed else { return check_out(&self.origin, &self.hash, &desk.checkout) };
        copy(&installed.path(SAVED), &desk.checkout)?;
        copy(&installed.home().join("."), &desk.home())?;
        desk.alias = Some(installed.checkout.clone());
        if self.is_linked {
            // There is none before the first desk.
            let _ = fs::remove_file(&installed.checkout);
            #[cfg(unix)]
            std::os::unix::fs::symlink(&desk.checkout, &installed.checkout)?;
        }
        Ok(())
    }
}

/// Links and times stay as they are, so that build tools find their caches fresh. No file is shared.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let output = Command::new("cp").arg("-a").args([from, to]).output()?;
    let complaint = format!("cannot copy what the setup installed: {}", String::from_utf8_lossy(&output.stderr).trim());
    if output.status.success() { Ok(()) } else { Err(io::Error::other(complaint)) }
}
