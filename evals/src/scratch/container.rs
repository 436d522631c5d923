//! Runs commands in an image, through docker or podman. A container sees one desk and nothing else of this machine.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use uuid::Uuid;

use super::folder::{Desk, Folder};
use crate::{Error, Result};

const HOME: &str = "/home/tracewheel";

#[derive(Clone, Debug)]
pub(super) struct Container {
    engine: &'static str,
    /// The flag with which what the container writes belongs to this user.
    user: Option<String>,
    image: String,
    variables: Vec<String>,
}

/// As `user:group`.
#[cfg(unix)]
fn owner(path: &Path) -> io::Result<String> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().map(|about| format!("{}:{}", about.uid(), about.gid()))
}

#[cfg(not(unix))]
fn owner(path: &Path) -> io::Result<String> {
    path.metadata().map(|_| "0:0".to_owned())
}

impl Container {
    /// The first way to start the image that leaves files which this user owns. It also pulls the image,
    /// so that the pull takes no trial's time.
    pub(super) fn find(image: &str, variables: &[String]) -> Result<Self> {
        let desk = Desk::new(Folder::new("tracewheel-probe-", None)?, "probe")?;
        fs::create_dir(&desk.checkout)?;
        let own = owner(&desk.checkout)?;
        // Where an engine runs without root, the container's root is this user.
        let ways = [
            ("docker", Some(format!("--user={own}"))),
            ("docker", None),
            ("podman", Some("--userns=keep-id".to_owned())),
            ("podman", None),
        ];
        let mut complaint = None;
        for (index, (engine, user)) in ways.into_iter().enumerate() {
            let container = Self { engine, user, image: image.to_owned(), variables: variables.to_vec() };
            let file = format!("written-{index}");
            let (mut probe, _) = container.command(&format!(": > {file}"), &desk, &[]);
            let Ok(output) = probe.stdin(Stdio::null()).output() else { continue };
            if owner(&desk.checkout.join(file)).is_ok_and(|found| found == own) {
                return Ok(container);
            }
            let said = String::from_utf8_lossy(&output.stderr).trim().to_owned();
            complaint = complaint.or(Some(format!("{engine} could not write to a scratch folder. {said}")));
        }
        let reason = complaint.unwrap_or_else(|| "neither docker nor podman is installed".to_owned());
        Err(Error::Refused(format!("cannot start a container of {image}: {}", reason.trim_end())))
    }

    /// The command and its container's name. Folders keep their paths, so an agent's log names the checkout as here.
    pub(super) fn command(&self, script: &str, desk: &Desk, variables: &[(&str, String)]) -> (Command, String) {
        let name = format!("tracewheel-{}", Uuid::new_v4());
        let mut command = Command::new(self.engine);
        command.args(["run", "--rm", "--interactive", "--entrypoint=", "--name", &name]).args(&self.user);
        let (checkout, logs, home) = (desk.checkout.as_path(), desk.logs(), desk.home());
        let mounts = [(checkout, checkout), (logs.as_path(), logs.as_path()), (home.as_path(), Path::new(HOME))];
        for (outside, inside) in mounts.into_iter().chain(desk.alias.as_deref().map(|alias| (checkout, alias))) {
            // Without `z`, SELinux keeps a container out of the folder.
            let parts = [outside.as_os_str(), ":".as_ref(), inside.as_os_str(), ":z".as_ref()];
            command.arg("--volume").arg(parts.into_iter().collect::<OsString>());
        }
        let given = variables.iter().map(|(name, value)| format!("{name}={value}"));
        for variable in given.chain([format!("HOME={HOME}")]).chain(self.variables.iter().cloned()) {
            command.arg("--env").arg(variable);
        }
        command.arg("--workdir").arg(checkout).arg(&self.image).args(["sh", "-c", script]);
        (command, name)
    }

    /// A container outlives the client that started it.
    pub(super) fn remove(&self, name: &str) {
        let _ = Command::new(self.engine).args(["rm", "--force", name]).output();
    }
}
