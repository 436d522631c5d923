//! The agents' spellings of an MCP tool's name, brought to the store's, which is `mcp__<server>__<tool>`.

pub(super) fn name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}

/// Respells `mcp_<server>_<tool>`, and leaves any other name as it is. Nothing shows where a server's name ends,
/// so it is taken to be one word.
pub(super) fn from_prefixed(logged: &str) -> String {
    match logged.strip_prefix("mcp_").and_then(|rest| rest.split_once('_')) {
        Some((server, tool)) if !server.is_empty() => name(server, tool),
        _ => logged.to_owned(),
    }
}

/// Respells `<server><separator><tool>`, and leaves any other name as it is.
pub(super) fn from_separated(logged: &str, separator: &str) -> String {
    match logged.split_once(separator).filter(|_| !logged.starts_with("mcp__")) {
        Some((server, tool)) => name(server, tool),
        None => logged.to_owned(),
    }
}

/// Codex logs the server apart, as the namespace `mcp__<server>__`. Any other namespace is left out of the name.
pub(super) fn from_namespace(namespace: Option<&str>, tool: &str) -> String {
    match namespace.filter(|namespace| namespace.starts_with("mcp__")) {
        Some(namespace) => format!("{}__{tool}", namespace.trim_end_matches('_')),
        None => tool.to_owned(),
    }
}
