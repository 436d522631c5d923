//! The script that a timer starts. A scheduler has none of a shell's variables, so it sets those of today.

use std::env;
use std::path::Path;

use anyhow::{Result, anyhow};
use tracewheel_engine::agent_variables;

use crate::push::TOKEN_VARIABLE;
use crate::shell::{absolute, line, quoted};
use crate::timer::MARK;

/// An ingest runs git, and a push or a store on S3 checks certificates.
const GENERAL: [&str; 4] = ["HOME", "PATH", "SSL_CERT_FILE", "SSL_CERT_DIR"];
/// In either letter case. Their addresses can hold a password.
const PROXIES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

/// Where the logs go, which decides the secrets that the script needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Folder,
    Bucket,
    Server,
}

/// Each variable's name and value.
pub(super) type Variables = Vec<(String, String)>;

fn value(name: &str) -> Result<Option<String>> {
    let found = env::var_os(name).filter(|value| !value.is_empty());
    found.map(|value| value.into_string().map_err(|_| anyhow!("the value of {name} is not Unicode"))).transpose()
}

/// The variables that move an agent's folders, and are set.
pub(super) fn moved_folders() -> Result<Variables> {
    let mut moved = Vec::new();
    for name in agent_variables() {
        let Some(folder) = value(name)? else { continue };
        // By their standard these count only where they are absolute, and a run must not begin to heed one.
        let folder = if name.starts_with("XDG_") { folder } else { absolute(Path::new(&folder))? };
        moved.push((name.to_owned(), folder));
    }
    Ok(moved)
}

pub(super) fn secrets(target: Target) -> Result<Variables> {
    let is_needed = |name: &str| {
        let is_proxy = PROXIES.iter().any(|proxy| proxy.eq_ignore_ascii_case(name));
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match target {
            Target::Folder => false,
            Target::Bucket => is_proxy || (name.starts_with("AWS_") && is_plain),
            Target::Server => is_proxy || name == TOKEN_VARIABLE,
        }
    };
    let mut secrets = Vec::new();
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(|name| is_needed(name)) {
        secrets.extend(value(&name)?.map(|secret| (name, secret)));
    }
    secrets.sort();
    Ok(secrets)
}

pub(super) fn exports(variables: &[(String, String)]) -> String {
    variables
        .iter()
        .fold(format!("# {MARK}\n"), |text, (name, value)| format!("{text}export {name}={}\n", quoted(value)))
}

/// It holds no secret itself, so it can be shown.
pub(super) fn text(command: &[String], secrets_file: Option<&Path>) -> Result<String> {
    let mut variables = Vec::new();
    for name in GENERAL {
        variables.extend(value(name)?.map(|value| (name.to_owned(), value)));
    }
    variables.extend(moved_folders()?);
    // The scheduler can have variables of its own, which this shell does not.
    let unset: Vec<&str> =
        agent_variables().into_iter().filter(|name| variables.iter().all(|set| set.0 != *name)).collect();
    let secrets = secrets_file.map(absolute).transpose()?.map(|file| format!(". {}\n", quoted(&file)));
    Ok(format!(
        "{}unset TRACEWHEEL_CLUSTER {}\n{}exec {}\n",
        exports(&variables),
        unset.join(" "),
        secrets.unwrap_or_default(),
        line(command)
    ))
}
