//! Finds the store and the settings. Only a command that brings data in may create a store, or change its rules.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tracewheel_engine::{Engine, Error, Settings, TextChoice, TextMode};

use crate::flags::Global;
use crate::print::{DEMO_NOTICE, note};

const STORE: &str = "store";
const SENDS_NO_TEXT: &str = "sends-no-text";

fn in_data_folder(name: &str) -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("tracewheel").join(name))
}

async fn announced(engine: Engine) -> Result<Engine> {
    if engine.is_demo().await? {
        note(DEMO_NOTICE);
    }
    Ok(engine)
}

impl Global {
    /// The store that was given, or else the one of this name in the user's data folder.
    pub(crate) fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.store.clone().or_else(|| in_data_folder(name));
        folder.context("there is no data folder to keep the store in; give --store")
    }

    pub(crate) fn store_folder(&self) -> Result<PathBuf> {
        self.folder(STORE)
    }

    pub(crate) fn settings(&self, store: &Path) -> Result<Settings> {
        Ok(Settings::find(self.config.as_deref(), store)?
            .in_zone(self.timezone)
            .on_cluster(self.cluster.clone())
            .caching_in(dirs::cache_dir().map(|folder| folder.join("tracewheel"))))
    }

    pub(crate) async fn open(&self, store: &Path) -> Result<Engine> {
        Ok(Engine::open(store, self.settings(store)?).await?)
    }

    async fn open_or_create(&self) -> Result<Engine> {
        announced(self.open(&self.store_folder()?).await?).await
    }

    pub(crate) async fn open_for_logs(&self, text: Option<TextMode>) -> Result<Engine> {
        let engine = self.open_or_create().await?;
        if engine.choose_text(text).await? {
            note("The store takes no more text. What it has already stays; `tracewheel store prune --all` drops that.");
        }
        Ok(engine)
    }

    pub(crate) async fn open_existing(&self) -> Result<Engine> {
        let folder = self.store_folder()?;
        let (engine, unapplied) = Engine::open_existing(&folder, self.settings(&folder)?).await?;
        if let Some(file) = self.config.as_ref().filter(|_| !unapplied.is_empty()) {
            note(format!(
                "warning: the store's own rules differ from {} in {file:?}, and this answer uses the store's. \
                 To apply the file for everyone, run `tracewheel store apply --config {file:?}`.",
                unapplied.join(" and "),
            ));
        }
        announced(engine).await
    }

    /// A key can be made before there is a store, but making one changes no rules.
    pub(crate) async fn open_for_keys(&self) -> Result<Engine> {
        match self.open_existing().await {
            Err(error) if error.downcast_ref().is_some_and(Error::is_absent_store) => self.open_or_create().await,
            opened => opened,
        }
    }

    /// For a command that has an answer without stored data.
    pub(crate) async fn open_or_empty(&self) -> Result<Engine> {
        match self.open_existing().await {
            Err(error) if error.downcast_ref().is_some_and(Error::is_absent_store) => self.open_scratch().await,
            opened => opened,
        }
    }

    pub(crate) async fn open_scratch(&self) -> Result<Engine> {
        let folder = self.store_folder()?;
        Ok(Engine::scratch(&folder, self.settings(&folder)?).await?)
    }

    /// Whether this machine sends text, after any new choice by the flag or the settings.
    pub(crate) fn text_choice(&self, flag: Option<TextMode>) -> Result<TextChoice> {
        let file = in_data_folder(SENDS_NO_TEXT).context("there is no data folder to keep the choice of --text in")?;
        let choice = TextChoice(file);
        if let Some(mode) = self.settings(&self.store_folder()?)?.text_choice(flag) {
            choice.set(mode)?;
        }
        Ok(choice)
    }
}
