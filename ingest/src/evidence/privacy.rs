//! Takes private text out of evidence that has been read already: its secrets, or all of it.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use itertools::Itertools;
use tracewheel_store::{Kind, Time};
use url::Url;

use super::{Author, Body, Head, Log, Logs, Record};
use crate::mask::{mask, mask_in_place};
use crate::meaning::garbled::first_word;

impl Record {
    /// The fields that the collector masks and cuts.
    pub(crate) fn mask_names(&mut self) {
        let mask_author = |author: &mut Arc<Author>| {
            let Author { model, effort, agent_version } = Arc::make_mut(author);
            mask_in_place([model, effort, agent_version].into_iter().flatten());
        };
        match &mut self.body {
            Body::Response(response) => mask_author(&mut response.author),
            Body::Call(call) => mask_author(&mut call.author),
            _ => {}
        }
        mask_in_place(self.body.names_mut());
        self.cut_garbled();
    }

    /// Of what a call asked the web for, only the host and a hash stay.
    pub(crate) fn drop_text(&mut self) {
        self.text = None;
        self.cut_names();
        let Body::Call(call) = &mut self.body else { return };
        let intent = &mut call.intent;
        if intent.kind == Kind::Web {
            intent.address_hash = intent.address();
            intent.targets = intent.targets.iter().filter_map(|target| origin(target)).collect();
        }
        let programs = intent.command.iter_mut().flat_map(|command| &mut command.programs);
        for name in intent.targets.iter_mut().chain(programs) {
            let asks_github = name.starts_with("gh api ");
            if asks_github || url_in(name).is_some() {
                let word = |word: &str| match url_in(word) {
                    Some(url) => origin(url),
                    None => (!(asks_github && word.contains('/'))).then(|| word.to_owned()),
                };
                *name = name.split(' ').filter_map(word).join(" ");
            }
        }
    }
}

/// A URL that was given as a path has been put below the working folder, with one slash left.
fn url_in(text: &str) -> Option<&str> {
    let start = ["http:/", "https:/"].into_iter().find_map(|scheme| text.find(scheme));
    start.map(|start| &text[start..]).or(text.contains("://").then_some(text))
}

/// A URL's scheme and host. None for anything else, such as a query.
fn origin(text: &str) -> Option<String> {
    let url = Url::parse(text).ok()?;
    Some(format!("{}://{}", url.scheme(), url.host_str()?))
}

impl Head {
    pub(crate) fn mask(&mut self) {
        mask_in_place(self.texts_mut());
        self.mcp_servers = self.mcp_servers.iter().map(|server| mask(server).into_owned()).collect();
    }

    /// Spells the servers as the names of their tools then do.
    pub(crate) fn cut_names(&mut self) {
        self.mcp_servers = self.mcp_servers.iter().map(|server| first_word(server)).collect();
    }
}

impl Log {
    /// Whether its text was not kept, as opposed to never logged. An older version left more of it in the names.
    pub(crate) fn has_lost_text(&self) -> bool {
        let had_text =
            |record: &Record| matches!(&record.body, Body::Call(call) if call.intent.arguments_hash.is_some());
        self.records.iter().all(|record| record.text.is_none()) && self.records.iter().any(had_text)
    }

    pub(crate) fn drop_text(&mut self) {
        self.head.cut_names();
        self.records.iter_mut().for_each(Record::drop_text);
    }
}

impl Logs {
    /// Masks by today's rules what was stored under earlier ones.
    pub(super) fn mask_again(&mut self) -> io::Result<()> {
        for log in self.by_session.values_mut() {
            log.head.mask();
            for record in &mut log.records {
                record.mask_names();
                let text = record.text.as_ref().map(|text| text.load()).transpose()?;
                if let Some(Cow::Owned(masked)) = text.as_deref().map(mask) {
                    record.text = Some(self.spool.restore(masked));
                }
            }
            if log.has_lost_text() {
                log.head.cut_names();
                log.records.iter_mut().for_each(Record::cut_names);
            }
        }
        Ok(())
    }

    pub fn has_text(&self) -> bool {
        self.records().any(|record| record.text.is_some())
    }

    /// Leaves what a reader that keeps no text would have made, and returns how many texts that drops.
    pub fn drop_text(&mut self) -> usize {
        let texts = self.records().filter(|record| record.text.is_some()).count();
        self.by_session.values_mut().for_each(Log::drop_text);
        texts
    }

    /// Drops the text of the records from before a time. They keep the meaning that they have.
    pub fn drop_text_before(&mut self, limit: Time) {
        let records = self.by_session.values_mut().flat_map(|log| &mut log.records);
        records.filter(|record| record.time().is_some_and(|at| at < limit)).for_each(|record| record.text = None);
    }
}
