//! One name for each model and user, however a log spells it.

use itertools::Itertools;

use crate::Rules;

/// What Bedrock puts before a model's name, after an optional region.
#[rustfmt::skip]
const VENDORS: &[&str] = &[
    "anthropic", "openai", "amazon", "google", "meta", "mistral", "minimax", "moonshot", "moonshotai", "qwen", "zai",
];
/// What other resellers put before a model's name.
const RESELLER_PREFIXES: [&str; 2] = ["anthropic--", "databricks-"];
/// What an agent logs where it let a router choose, or where no model answered.
const NO_MODELS: [&str; 5] = ["auto", "default", "unknown", "gateway-injected", "delivery-mirror"];
const CLAUDE_FAMILIES: [&str; 3] = ["opus", "sonnet", "haiku"];
/// What Cursor adds to a model's name for a setting of it.
const SETTINGS: [&str; 6] = ["thinking", "low", "medium", "high", "xhigh", "max"];

/// Whether a name that [`model_name`] gave stands for no model.
pub(crate) fn names_no_model(name: &str) -> bool {
    NO_MODELS.contains(&name)
}

/// Takes off what providers and gateways add. A date stays, since it can name another version.
pub(crate) fn model_name(logged: &str, rules: &Rules) -> String {
    let lower = logged.trim().to_lowercase();
    let name = lower.rsplit('/').next().unwrap_or(&lower).trim_start_matches('@');
    let name = name.strip_suffix("[1m]").unwrap_or(name);
    let name = RESELLER_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let name = on_bedrock(name).unwrap_or(name);
    let name = match name.split_once('@') {
        // Vertex writes the date after an `@`, or `default` for a model that has none.
        Some((name, "default")) => name.to_owned(),
        Some((name, date)) if name.starts_with("claude-") => format!("{}-{date}", name.trim_end_matches("-v2")),
        Some((name, version)) => format!("{name}-{version}"),
        None => name.to_owned(),
    };
    let name = with_family_first(&name).unwrap_or(name);
    // Some gateways write Anthropic's `4-5` as `4.5`.
    let name = if name.starts_with("claude-") { name.replace('.', "-") } else { name };
    rules.models.get(logged).or(rules.models.get(&name)).cloned().unwrap_or(name)
}

/// Cursor's `claude-4.5-sonnet-thinking` in Anthropic's order, which has been the other one since version 4.
fn with_family_first(name: &str) -> Option<String> {
    let mut parts = name.strip_prefix("claude-")?.split('-');
    let (version, family) = (parts.next()?, parts.next()?);
    let major: u32 = version.split('.').next()?.parse().ok()?;
    let rest = parts.filter(|part| !SETTINGS.contains(part));
    (major >= 4 && CLAUDE_FAMILIES.contains(&family))
        .then(|| ["claude", family, version].into_iter().chain(rest).join("-"))
}

/// The model in `us.anthropic.<model>-v1:0:200k`, less Bedrock's own revision and size of context.
fn on_bedrock(name: &str) -> Option<&str> {
    let (dot, _) =
        name.match_indices('.').find(|(dot, _)| VENDORS.iter().any(|vendor| name[..*dot].ends_with(vendor)))?;
    let model = name[dot + 1..].split(':').next()?;
    let revisions: &[&str] = if model.starts_with("gpt-oss") { &["-1"] } else { &["-v1", "-v2"] };
    Some(revisions.iter().find_map(|revision| model.strip_suffix(revision)).unwrap_or(model))
}

/// The owner of the home folder that a path is in.
pub(crate) fn home_user(path: &str) -> Option<&str> {
    let mut parts = path.split('/').filter(|part| !part.is_empty() && !part.ends_with(':'));
    // On a network share, the host comes first, and can be followed by the share's name.
    let (hosts, places) = if path.starts_with("//") { (1, 2) } else { (0, 1) };
    parts.by_ref().skip(hosts).take(places).find(|part| *part == "home" || part.eq_ignore_ascii_case("users"))?;
    parts.next()
}
