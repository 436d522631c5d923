//! The flags of `setup`, and the `ingest` that they stand for.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::script::Target;
use crate::flags::{Global, tag};
use crate::shell::absolute;

#[derive(Args)]
pub(crate) struct Setup {
    /// Log files and folders to read every day [default: those of this machine's agents]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Install the timer without asking
    #[arg(long, short)]
    pub(super) yes: bool,
    /// Stop the timer and delete its files; the store stays
    #[arg(long, conflicts_with_all = ["paths", "user", "tag", "text", "to"])]
    pub(super) remove: bool,
    /// Whose sessions these are
    #[arg(long)]
    user: Option<String>,
    /// A label for these sessions; can be repeated
    #[arg(long, value_name = "K=V", value_parser = tag)]
    tag: Vec<(String, String)>,
    /// Keep and send no prompts, file contents or outputs [default: the last choice, else full]
    // A daily `full` would undo any later `none`.
    #[arg(long, value_parser = ["none"])]
    text: Option<String>,
    /// Send the masked evidence to this server instead; its token is read from TRACEWHEEL_TOKEN now
    #[arg(long, value_name = "URL")]
    pub(super) to: Option<String>,
    /// Send the token over plain http to another machine
    #[arg(long, requires = "to")]
    pub(super) allow_http: bool,
    /// This machine's name among the senders [default: a hash that names nobody]
    #[arg(long, value_name = "NAME", requires = "to")]
    pub(super) machine: Option<String>,
}

fn is_bucket(store: &Path) -> bool {
    store.to_string_lossy().contains("://")
}

impl Setup {
    pub(super) fn target(&self, store: &Path) -> Target {
        match self.to {
            Some(_) => Target::Server,
            None if is_bucket(store) => Target::Bucket,
            None => Target::Folder,
        }
    }

    /// It names the store even for a push, since the settings there can forbid text.
    pub(super) fn daily_command(&self, program: &Path, global: &Global) -> Result<Vec<String>> {
        let store = global.store_folder()?;
        let store = if is_bucket(&store) { store.display().to_string() } else { absolute(&store)? };
        let options = [
            ("--store", Some(store)),
            ("--config", global.config.as_deref().map(absolute).transpose()?),
            ("--to", self.to.clone()),
            ("--machine", self.machine.clone()),
            ("--user", self.user.clone()),
            ("--text", self.text.clone()),
        ];
        let tags = self.tag.iter().map(|(key, value)| ("--tag", Some(format!("{key}={value}"))));

        let mut words = vec![absolute(program)?, "ingest".to_owned()];
        for (flag, value) in options.into_iter().chain(tags) {
            match value {
                Some(value) if value.starts_with('-') => words.push(format!("{flag}={value}")),
                Some(value) => words.extend([flag.to_owned(), value]),
                None => {}
            }
        }
        words.extend(self.allow_http.then(|| "--allow-http".to_owned()));
        for path in &self.paths {
            ensure!(path.exists(), "{} does not exist", path.display());
            words.push(absolute(path)?);
        }
        Ok(words)
    }
}
