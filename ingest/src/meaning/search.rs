//! Where a tool that searches the text of files looks, and whether its request can find anything.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{resolve, tools};
use crate::evidence::is_default;

/// The tools that search text, by their plain names. Tools that match the names of files follow other rules.
const TEXT_SEARCHES: [&str; 4] = ["grep", "grepsearch", "grepfiles", "searchfilecontent"];
const PLACE: [&str; 2] = ["path", "dir_path"];
/// Arguments that say what to find or how to show it, and not where to look.
const NOT_SCOPE: [&str; 11] =
    ["pattern", "query", "output_mode", "-A", "-B", "-C", "-n", "context", "head_limit", "description", "explanation"];

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Search {
    /// The file or folder, where the call names one.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) place: Option<String>,
    /// Equal for searches of the same files with the same options.
    pub(crate) scope: u32,
    /// If it finds nothing, a slip in the request is the likely cause.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_suspect: bool,
}

impl Search {
    pub(super) fn of(tool: &str, pattern: &str, arguments: &Value, cwd: Option<&str>) -> Option<Self> {
        let fields = arguments.as_object().filter(|_| TEXT_SEARCHES.contains(&&*tools::plain_name(tool)))?;
        let options = fields.iter().filter(|(name, _)| !NOT_SCOPE.contains(&name.as_str()));
        let scope = options.fold(crate::hash(cwd.unwrap_or_default()), |sum, (name, value)| {
            sum.wrapping_add(crate::hash_all([name.as_str(), value.to_string().as_str()]))
        });
        // The offset skips results, and is easily taken for a line number.
        let skips_results = arguments["offset"].as_u64().is_some_and(|offset| offset > 0);
        Some(Self {
            place: PLACE.iter().find_map(|name| fields.get(*name)?.as_str()).map(|path| resolve(cwd, path)),
            scope: scope as u32,
            is_suspect: skips_results || has_slip(pattern),
        })
    }
}

/// A quote that closes nothing, or plain grep's `a\|b`, which these tools take for a literal bar.
fn has_slip(pattern: &str) -> bool {
    let is_between_words = |(at, _): (usize, &str)| {
        pattern[..at].ends_with(char::is_alphanumeric) && pattern[at + 2..].starts_with(char::is_alphanumeric)
    };
    (pattern.ends_with('"') && pattern.matches('"').count() % 2 == 1)
        || pattern.match_indices("\\|").any(is_between_words)
}

#[cfg(test)]
mod tests {
    use super::has_slip;

    #[test]
    fn a_slip_is_a_stray_quote_or_an_escaped_bar_between_words() {
        for pattern in ["def total\"", "\"cart\"\"", r"total\|tax"] {
            assert!(has_slip(pattern), "{pattern}");
        }
        for pattern in ["def total", "import \"cart\"", "\"cart", "total|tax", r"a \|\| b", r"^\|"] {
            assert!(!has_slip(pattern), "{pattern}");
        }
    }
}
