//! The daily timer. Each scheduler only starts one shell script, so all else is quoted in one way.

mod launchd;
mod scheduler;
mod systemd;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tracewheel_engine::write_private_file;

pub(crate) use scheduler::{MARK, Scheduler};

use crate::print::note;
use crate::shell;

fn folder() -> Result<PathBuf> {
    Ok(dirs::data_dir().context("there is no data folder to keep the timer in")?.join("tracewheel/timer"))
}

pub(crate) fn script_file() -> Result<PathBuf> {
    Ok(folder()?.join("daily.sh"))
}

pub(crate) fn secrets_file() -> Result<PathBuf> {
    Ok(folder()?.join("secrets.sh"))
}

fn schedulers() -> Result<Vec<Scheduler>> {
    if cfg!(windows) {
        return Ok(Vec::new());
    }
    let script = shell::absolute(&script_file()?)?;
    ensure!(!script.contains(char::is_control), "a timer cannot name {script:?}, which has a control character");
    Ok(vec![systemd::scheduler(&script)?, launchd::scheduler(&script)?])
}

/// The scheduler that is running for this user.
pub(crate) fn available() -> Result<Option<Scheduler>> {
    Ok(schedulers()?.into_iter().find(|scheduler| run(&scheduler.probe).is_ok()))
}

fn is_ours(file: &Path) -> bool {
    fs::read_to_string(file).is_ok_and(|text| text.contains(MARK))
}

impl Scheduler {
    fn has_timer(&self) -> bool {
        self.files.iter().any(|(file, _)| is_ours(file))
    }
}

pub(crate) fn is_installed() -> bool {
    schedulers().is_ok_and(|all| all.iter().any(Scheduler::has_timer))
}

/// Takes the place of an earlier timer. `scripts` are the files that the scheduler's own refer to.
pub(crate) fn install(scheduler: &Scheduler, scripts: &[(PathBuf, String)]) -> Result<()> {
    let files = || scripts.iter().chain(&scheduler.files);
    for (file, _) in files() {
        ensure!(!file.exists() || is_ours(file), "{} is not from `tracewheel setup`; move it away", file.display());
    }
    remove()?;
    let installed = files()
        .try_for_each(|(file, text)| write_private_file(file, text.as_bytes()).context(file.display().to_string()))
        .and_then(|()| scheduler.start.iter().try_for_each(|command| run(command)));
    if installed.is_err() {
        remove()?;
    }
    installed.context("no timer is installed")
}

/// Returns the files that it deleted. They go even if the scheduler cannot be reached, so that no secret stays.
pub(crate) fn remove() -> Result<Vec<PathBuf>> {
    let mut deleted = Vec::new();
    for scheduler in schedulers()?.into_iter().filter(Scheduler::has_timer) {
        for error in scheduler.stop.iter().filter_map(|command| run(command).err()) {
            note(format!("warning: {error:#}"));
        }
        let own = scheduler.files.into_iter().map(|(file, _)| file).filter(|file| is_ours(file));
        deleted.extend(delete(own.chain(scheduler.leftovers))?);
        for command in &scheduler.forget {
            let _ = run(command);
        }
    }
    deleted.extend(delete([script_file()?, secrets_file()?].into_iter().filter(|file| is_ours(file)))?);
    // These two folders are Tracewheel's, and only an empty one goes.
    for own in folder()?.ancestors().take(2) {
        let _ = fs::remove_dir(own);
    }
    Ok(deleted)
}

/// Returns those that were there.
fn delete(files: impl Iterator<Item = PathBuf>) -> Result<Vec<PathBuf>> {
    let mut deleted = Vec::new();
    for file in files {
        match fs::remove_file(&file) {
            Ok(()) => deleted.push(file),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error).context(format!("cannot delete {}", file.display())),
        }
    }
    Ok(deleted)
}

/// What it prints is shown only if it fails.
fn run(words: &[String]) -> Result<()> {
    let (program, arguments) = words.split_first().context("the command is empty")?;
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{}` failed: {}", shell::line(words), complaint.trim());
    Ok(())
}
