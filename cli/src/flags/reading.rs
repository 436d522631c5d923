//! The flags that say which logs to read, how to label them and whether to keep their text.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tracewheel_engine::{Labels, Request, TextMode};

#[derive(Args)]
pub(crate) struct Reading {
    /// Log files, and folders to search
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Whose sessions these are
    #[arg(long)]
    user: Option<String>,
    /// The benchmark run that they belong to
    #[arg(long)]
    run: Option<String>,
    /// The model, for logs that name none
    #[arg(long)]
    model: Option<String>,
    /// A label for these sessions; can be repeated
    #[arg(long, value_name = "K=V", value_parser = tag)]
    tag: Vec<(String, String)>,
    /// `none` keeps no prompts, file contents or outputs, from now until `full` is given [default: the last choice, else full]
    #[arg(long, value_enum, ignore_case = true)]
    text: Option<Text>,
}

impl Reading {
    pub(crate) fn text(&self) -> Option<TextMode> {
        self.text.map(Into::into)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Text {
    Full,
    None,
}

impl From<Text> for TextMode {
    fn from(text: Text) -> Self {
        match text {
            Text::Full => Self::Full,
            Text::None => Self::None,
        }
    }
}

pub(crate) fn tag(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()));
    pair.filter(|(key, value)| !key.is_empty() && !value.is_empty()).ok_or("write it like prompt=v2")
}

impl From<Reading> for Request {
    fn from(Reading { paths, user, run, model, tag, .. }: Reading) -> Self {
        let labels = Labels { user, run, model, tags: tag.into_iter().collect(), ..Labels::default() };
        Self { paths, labels }
    }
}
