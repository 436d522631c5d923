//! Bearer tokens. The store keeps only their hashes, among the manifest's settings.

use chrono::{SecondsFormat, Utc};
use serde_json::json;
use tracewheel_analytics::{Answer, record};
use tracewheel_writer::sections::{TOKENS, keep, stored};

use super::grant::{Grant, Token, Tokens, new_secret, sha256};
use super::ownership::Ownership;
use crate::{Engine, QueryError, Result};

const NAME_CHARACTERS: usize = 64;

impl Engine {
    /// Its one row has the `token`, which cannot be had again.
    pub async fn create_token(&self, name: &str, grant: Grant) -> Result<Answer> {
        // Names go into logs.
        let is_plain = |character: char| character.is_alphanumeric() || "-_.@".contains(character);
        if !(1..=NAME_CHARACTERS).contains(&name.chars().count()) || !name.chars().all(is_plain) {
            return Err(QueryError::Usage(format!(
                "a token's name is 1 to {NAME_CHARACTERS} letters, digits and any of - _ . @"
            ))
            .into());
        }
        if grant.projects.iter().any(|project| project.trim().is_empty()) {
            return Err(QueryError::Usage("a project's name cannot be empty".to_owned()).into());
        }
        let warnings = self.unknown_projects(&grant).await?;

        let secret = new_secret()?;
        let row = vec![json!(name), json!(grant.role), json!(grant.projects), json!(secret)];
        let created_at = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        let token = Token { grant, created_at, sha256: sha256(&secret) };
        self.change_tokens(|tokens| match tokens.0.insert(name.to_owned(), token.clone()) {
            // A commit can land and still be reported as lost, and is then made again.
            Some(other) if other != token => Err(tracewheel_writer::Error::Refused(format!(
                "a token is already named `{name}`; revoke it, or choose another name"
            ))),
            _ => Ok(()),
        })
        .await?;
        Ok(Answer { warnings, ..Answer::table(["name", "role", "projects", "token"], [row]) })
    }

    pub async fn list_tokens(&self) -> Result<Answer> {
        let Tokens(tokens) = stored(&self.store.snapshot().await?.manifest, TOKENS)?;
        let rows = tokens.iter().map(|(name, Token { grant, created_at, .. })| {
            vec![json!(name), json!(grant.role), json!(grant.projects), json!(created_at)]
        });
        let table = Answer::table(["name", "role", "projects", "created_at"], rows);
        Ok(Answer { summary: record! {"tokens": tokens.len()}, ..table })
    }

    /// Lists the tokens that are left.
    pub async fn revoke_token(&self, name: &str) -> Result<Answer> {
        let unknown = || QueryError::NotFound("no token has that name; `tokens list` shows them".to_owned()).into();
        self.change_tokens(|tokens| tokens.0.remove(name).map(drop).ok_or_else(unknown)).await?;
        let mut left = self.list_tokens().await?;
        if left.rows.is_empty() {
            let warning = "That was the last token. The server now takes only the owner's key, \
                which `tracewheel tokens owner` prints, and it can be started on loopback only.";
            left.warnings.push(warning.to_owned());
        }
        Ok(left)
    }

    async fn change_tokens(&self, change: impl Fn(&mut Tokens) -> tracewheel_writer::Result<()>) -> Result<()> {
        let writer = self.writer.lock().await;
        writer
            .amend(|manifest| {
                let mut tokens = stored(manifest, TOKENS)?;
                change(&mut tokens)?;
                keep(manifest, TOKENS, &tokens);
                Ownership::mark_tokens(manifest)
            })
            .await
            .map_err(Into::into)
    }
}
