//! What all the jobs of one command share, and how a shell command is run for them.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};

use super::checkout::Origins;
use super::container::Container;
use super::ending::{Ending, read_output};
use super::folder::Desk;
use super::{WorkOptions, process};
use crate::outcomes::OTHER_REPOSITORY;
use crate::set::EvalSet;
use crate::{Error, Result};

pub(super) struct Workshop {
    origins: Mutex<Origins>,
    container: Option<Container>,
    pub(super) options: WorkOptions,
    /// Once it is set, running commands are ended and no other starts.
    pub(super) stop: AtomicBool,
}

/// What a command is given. Output goes to files, since a pipe would stay open while any child of the command lives.
#[derive(Default)]
pub(crate) struct Streams<'a> {
    pub(crate) input: Option<File>,
    /// With none, standard output joins standard error.
    pub(crate) output: Option<File>,
    pub(crate) variables: &'a [(&'a str, String)],
}

impl Workshop {
    pub(super) fn new(set: &EvalSet, options: &WorkOptions) -> Result<Self> {
        // Commands need `sh`, links and process groups. A case that lacked one would seem to have failed.
        if cfg!(windows) {
            return Err(Error::Refused("cases run only on Linux and macOS; on Windows, use WSL".to_owned()));
        }
        let origins = Mutex::new(Origins::new(&std::path::absolute(set.path())?.with_file_name("")));
        let container = options.container.as_ref().map(|image| Container::find(image, &options.variables));
        Ok(Self { origins, container: container.transpose()?, options: options.clone(), stop: AtomicBool::new(false) })
    }

    pub(super) fn is_contained(&self) -> bool {
        self.container.is_some()
    }

    pub(super) fn git_folder(&self, repository: &str) -> Result<PathBuf> {
        self.origins.lock().unwrap_or_else(PoisonError::into_inner).git_folder(repository)
    }

    /// Runs a script in the desk's checkout. What it says goes to the desk's file of that name.
    pub(super) fn run(&self, script: &str, desk: &Desk, name: &str, streams: Streams) -> io::Result<Ending> {
        let (mut command, container_name) = match &self.container {
            Some(container) => container.command(script, desk, streams.variables),
            None => (shell(script, desk, streams.variables), String::new()),
        };
        let errors = File::create(desk.path(name))?;
        let output = streams.output.map_or_else(|| errors.try_clone(), Ok)?;
        command.stdin(streams.input.map_or_else(Stdio::null, Stdio::from)).stdout(output).stderr(errors);
        let ended = process::run(command, self.options.limit, &self.stop);
        if let Some(container) = self.container.as_ref().filter(|_| !matches!(ended, Ok((Some(_), _)))) {
            container.remove(&container_name);
        }
        let (status, duration) = ended?;
        let output = read_output(&desk.path(name))?.replace(&desk.checkout.display().to_string(), ".");
        Ok(Ending { status, is_contained: self.is_contained(), duration, output })
    }
}

fn shell(script: &str, desk: &Desk, variables: &[(&str, String)]) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).current_dir(&desk.checkout).env("PWD", &desk.checkout).envs(variables.iter().cloned());
    for name in OTHER_REPOSITORY {
        shell.env_remove(name);
    }
    shell
}
