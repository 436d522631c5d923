//! The `[alerts]` section.

use std::num::NonZeroU32;

use reqwest::Url;
use serde::{Deserialize, Deserializer, de};
use tracewheel_analytics::alerts::Limit;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AlertSettings {
    pub(super) every_minutes: NonZeroU32,
    /// The weeks that each check takes as one.
    pub(super) window: NonZeroU32,
    #[serde(deserialize_with = "checked_webhooks")]
    pub(super) webhooks: Vec<Webhook>,
    pub(super) limits: Vec<Limit>,
}

impl Default for AlertSettings {
    fn default() -> Self {
        let every_minutes = const { NonZeroU32::new(60).unwrap() };
        Self { every_minutes, window: NonZeroU32::MIN, webhooks: Vec::new(), limits: Vec::new() }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Webhook {
    pub(super) url: Address,
    #[serde(default)]
    pub(super) format: Dialect,
    /// The name of the environment variable that holds a Feishu bot's signing secret.
    pub(super) secret_env: Option<String>,
    /// The work that it is told of, as it was typed.
    #[serde(default, rename = "where")]
    pub(super) filters: Vec<String>,
    /// Whether it also gets the weekly report. That tells what was spent, which no channel should learn unasked.
    #[serde(default)]
    pub(super) digest: bool,
}

fn checked_webhooks<'de, D: Deserializer<'de>>(section: D) -> Result<Vec<Webhook>, D::Error> {
    let webhooks = Vec::<Webhook>::deserialize(section)?;
    if webhooks.iter().any(|webhook| webhook.secret_env.is_some() && !matches!(webhook.format, Dialect::Feishu)) {
        return Err(de::Error::custom("`secret_env` signs for Feishu only, and needs `format = \"feishu\"`"));
    }
    Ok(webhooks)
}

/// A webhook's path is its password, so only its host is ever shown, and only its hash stored.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Address(pub(super) Url);

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = Url::parse(text.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        url.map(Self).ok_or("a webhook's address starts with https:// or http://")
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Dialect {
    #[default]
    Json,
    Slack,
    Feishu,
}
