//! The settings file.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use tracewheel_analytics::{Cluster, Guardrails, Kept, Memory, Prices, QueryFile, Scope, Thresholds, Tz, parse_zone};
use tracewheel_evals::judge::JudgeSettings;
use tracewheel_ingest::{Rules, TextMode, command_outline, read_text};
use tracewheel_store::Manifest;
use tracewheel_writer::{Derivation, Naming, PseudonymSettings, Wanted};

use crate::alerts::AlertSettings;
use crate::{Error, Result};

/// The name of the file, in a store's folder, that is read when no other is given.
pub const SETTINGS_FILE: &str = "tracewheel.toml";
const QUERIES_FOLDER: &str = "queries";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    baseline: Option<String>,
    #[serde(deserialize_with = "checked_fraction")]
    change_that_matters: Option<f64>,
    #[serde(skip)]
    cluster: Option<Cluster>,
    timezone: Option<Zone>,
    teams: Teams,
    prices: Prices,
    pub(crate) alerts: AlertSettings,
    /// The folder of the user's own metrics, from the settings file's own folder.
    queries: Option<PathBuf>,
    #[serde(deserialize_with = "checked_guardrails")]
    guardrails: Guardrails,
    judge: Option<JudgeSettings>,
    /// Each project's clone, from the settings file's own folder.
    pub(crate) repositories: BTreeMap<String, PathBuf>,
    text: TextMode,
    pub(crate) pseudonyms: Option<PseudonymSettings>,
    pub(crate) rules: Option<Rules>,
    pub(crate) thresholds: Option<Thresholds>,
    /// Whether the settings come from a file other than the store's own.
    #[serde(skip)]
    pub(crate) is_foreign: bool,
    #[serde(skip)]
    pub(crate) scope: Scope,
    #[serde(skip)]
    pub(crate) memory: Memory,
    #[serde(skip)]
    pub(crate) kept: Kept,
    #[serde(skip)]
    cache: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
struct Zone(Tz);

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        parse_zone(&name).map(Self)
    }
}

/// Each user's team. The file lists each team's users.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, Vec<String>>")]
struct Teams(BTreeMap<String, String>);

impl TryFrom<BTreeMap<String, Vec<String>>> for Teams {
    type Error = String;

    fn try_from(teams: BTreeMap<String, Vec<String>>) -> Result<Self, String> {
        let mut by_user = BTreeMap::new();
        for (team, users) in teams {
            for user in users {
                if let Some(other) = by_user.insert(user.clone(), team.clone()).filter(|other| *other != team) {
                    return Err(format!("{user} is in two teams, {other} and {team}"));
                }
            }
        }
        Ok(Self(by_user))
    }
}

impl Settings {
    /// The settings in the file that was given, else those in the store's folder, else the defaults.
    /// A store on S3 has no folder.
    pub fn find(given: Option<&Path>, store: &Path) -> Result<Self> {
        let path = given.map_or_else(|| store.join(SETTINGS_FILE), Path::to_owned);
        let failed = |reason: String| Error::Settings { place: path.display().to_string(), reason };
        let mut settings = Self::default();
        if given.is_some() || path.exists() {
            let text = read_text(&path).map_err(|error| failed(error.to_string()))?;
            settings = toml::from_str(&text).map_err(|error| failed(error.to_string().trim_end().to_owned()))?;
        }
        let place = |path: &Path| path.canonicalize().ok();
        settings.is_foreign = given.is_some_and(|given| place(given) != place(&store.join(SETTINGS_FILE)));
        settings.pseudonyms.iter_mut().try_for_each(|section| section.read_key(&path)).map_err(failed)?;
        for folder in settings.repositories.values_mut() {
            let in_home = folder.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(below, home)| home.join(below));
            *folder = in_home.unwrap_or_else(|| path.with_file_name("").join(&*folder));
        }
        settings.queries = match settings.queries.map(|folder| path.with_file_name("").join(folder)) {
            Some(folder) if !folder.is_dir() => {
                return Err(failed(format!("`queries`: {} is no folder", folder.display())));
            }
            named => named.or_else(|| Some(store.join(QUERIES_FOLDER))),
        };
        Ok(settings)
    }

    /// Reads the user's own metrics as they are now, so that a running server sees a new one.
    pub(crate) fn query_files(&self) -> Result<Vec<QueryFile>> {
        let Some(folder) = self.queries.as_ref().filter(|folder| folder.is_dir()) else { return Ok(Vec::new()) };
        let paths: Vec<PathBuf> = folder.read_dir()?.map_ok(|entry| entry.path()).try_collect()?;
        let mut files = paths.into_iter().sorted().filter_map(query_file).collect_vec();
        if self.scope != Scope::default() {
            // Errors and warnings name these files, and the server's folders are not everyone's to know.
            files.iter_mut().for_each(|file| file.path = file.path.file_name().unwrap_or_default().into());
        }
        Ok(files)
    }

    /// The choice that a command makes, if any. A setting can only turn text off: turning it on takes the flag.
    pub fn text_choice(&self, flag: Option<TextMode>) -> Option<TextMode> {
        flag.or(Some(self.text).filter(|text| *text == TextMode::None))
    }

    pub fn in_zone(self, zone: Option<Tz>) -> Self {
        Self { timezone: zone.map(Zone).or(self.timezone), ..self }
    }

    /// Makes questions run on a cluster. Writing never does.
    pub fn on_cluster(self, cluster: Option<Cluster>) -> Self {
        Self { cluster, ..self }
    }

    pub(crate) fn judge(&self) -> Result<&JudgeSettings> {
        let off = "the judge is off; set `url` and `model` under `[judge]` in the settings";
        self.judge.as_ref().ok_or_else(|| Error::Refused(off.to_owned()))
    }

    pub(crate) fn zone(&self) -> Tz {
        self.timezone.map_or(Tz::UTC, |zone| zone.0)
    }

    pub(crate) fn with(&self, derivation: &Derivation) -> Self {
        Self { rules: Some(derivation.rules.clone()), thresholds: Some(derivation.thresholds.clone()), ..self.clone() }
    }

    pub(crate) fn has_cluster(&self) -> bool {
        self.cluster.is_some()
    }

    /// Names the folder for what is kept only to save time.
    pub fn caching_in(self, cache: Option<PathBuf>) -> Self {
        Self { cache, ..self }
    }

    pub(crate) fn for_queries(
        &self,
        queries: Vec<QueryFile>,
        naming: &Naming,
    ) -> Result<tracewheel_analytics::Settings> {
        let timezone = self.zone();
        let teams = self.teams.0.iter().map(|(user, team)| Ok((naming.user(user)?, team.clone())));
        Ok(tracewheel_analytics::Settings {
            baseline: self.baseline.clone(),
            change_that_matters: self.change_that_matters,
            cluster: self.cluster.clone(),
            teams: teams.collect::<Result<_>>()?,
            guardrails: self.guardrails.clone(),
            timezone,
            prices: self.prices.clone(),
            queries,
            scope: self.scope.clone(),
            memory: self.memory.clone(),
            kept: self.kept.clone(),
            log_text: tracewheel_analytics::LogText {
                own_words: tracewheel_ingest::own_words,
                typed_words: tracewheel_ingest::typed_words,
                refusal_reason: tracewheel_ingest::refusal_reason,
                hook_message: tracewheel_ingest::hook_message,
                command_line: tracewheel_ingest::command_line,
            },
            sessions_at_once: None,
            cache: self.cache.clone(),
        })
    }

    /// A section of the settings replaces the stored one.
    pub(crate) fn derivation(&self, manifest: &Manifest) -> Result<Derivation> {
        let Self { rules, thresholds, pseudonyms, .. } = self.clone();
        Ok(Derivation::of(manifest, &Wanted { rules, thresholds, pseudonyms })?)
    }

    /// What the store holds to now, which another process may have changed since these were applied.
    pub(crate) fn stored_derivation(&self, manifest: &Manifest) -> Result<Derivation> {
        let mut settings = self.clone();
        settings.yield_to(manifest)?;
        settings.derivation(manifest)
    }

    /// Takes out the sections that would change the store for everyone, and returns their names.
    pub(crate) fn yield_to(&mut self, manifest: &Manifest) -> Result<Vec<&'static str>> {
        let kept = Self::default().derivation(manifest)?;
        let differing = [
            ("[rules]", self.rules.take().is_some_and(|rules| rules != kept.rules)),
            ("[thresholds]", self.thresholds.take().is_some_and(|thresholds| thresholds != kept.thresholds)),
            ("[pseudonyms]", self.pseudonyms.take_if(|_| kept.naming.fingerprint.is_empty()).is_some()),
        ];
        Ok(differing.into_iter().filter_map(|(section, differs)| differs.then_some(section)).collect())
    }
}

/// None for a file that is not meant as a metric. Editors and macOS leave hidden ones beside the real ones.
fn query_file(path: PathBuf) -> Option<QueryFile> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let text = match name {
        _ if name.starts_with('.') || !path.is_file() => return None,
        // Notepad adds the ending, and Explorer hides it.
        _ if name.ends_with(".sql.txt") => Err("the name ends in .txt; rename the file".to_owned()),
        _ if name.ends_with(".sql") => read_text(&path).map_err(|error| error.to_string()),
        _ => return None,
    };
    Some(QueryFile { path, text })
}

/// Checked while the file is parsed, so that the error has a line.
fn checked_fraction<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<f64>, D::Error> {
    match f64::deserialize(value)? {
        fraction @ 0.01..=1.0 => Ok(Some(fraction)),
        _ => Err(serde::de::Error::custom("give a fraction from 0.01 to 1, such as 0.25 for a quarter")),
    }
}

fn checked_guardrails<'de, D: serde::Deserializer<'de>>(section: D) -> Result<Guardrails, D::Error> {
    let guardrails = Guardrails::deserialize(section)?;
    guardrails.commands().try_for_each(|rule| check_command(rule)).map_err(serde::de::Error::custom)?;
    Ok(guardrails)
}

/// A rule that names more than the store keeps of a command would never match, and say nothing.
fn check_command(rule: &str) -> Result<(), String> {
    let is_runner = rule != "sudo" && command_outline(&format!("{rule} program")).is_some_and(|kept| kept == "program");
    match command_outline(rule) {
        Some(_) if is_runner => {
            Err(format!("[guardrails]: `{rule}` only starts other programs and would never match; name those"))
        }
        Some(kept) if kept.split(' ').eq(rule.split_whitespace()) => Ok(()),
        Some(kept) => Err(format!(
            "[guardrails]: `{rule}` would never match, since runners, folders and operands are not kept; write `{kept}`"
        )),
        None => Err(format!("[guardrails]: `{rule}` is no command")),
    }
}
