//! The calls that open a pull request, and its name in what they print.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::shell::output::pattern;

/// Each program with the words after it.
const COMMANDS: [(&str, [&str; 2]); 4] =
    [("gh", ["pr", "create"]), ("gh", ["pr", "new"]), ("glab", ["mr", "create"]), ("glab", ["mr", "new"])];
/// The endings of the names of tools.
pub(super) const OPENING_TOOLS: [&str; 2] = ["create_pull_request", "create_merge_request"];
/// The groups are the repository and the number, as GitHub, Gitea, GitLab and Bitbucket spell them.
const ADDRESS: &str =
    r"https?://[\w.:-]+/([\w.-][\w./-]{0,200}?)/(?:-/)?(?:pulls?|merge_requests|pull-requests)/(\d{1,9})";

pub(super) fn is_opened_by(program: &str, operands: &[&str]) -> bool {
    COMMANDS.iter().any(|(name, words)| *name == program && operands.starts_with(words))
}

pub(crate) fn is_opening_tool(tool: &str) -> bool {
    OPENING_TOOLS.iter().any(|ending| tool.ends_with(ending))
}

/// `acme/shop#12`, of an address that is alone on its line or is a field of JSON. One in a sentence is only cited.
pub(crate) fn name_in(text: &str) -> Option<String> {
    static FOUND: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r#"(?:^[ \t]*|"(?:html_|web_)?url": ?"){ADDRESS}(?:[ \t]*$|")"#)));
    // Nearly all output has no such word, and this search is many times faster than the pattern's.
    if !["/pull", "/merge_requests"].iter().any(|word| text.contains(word)) {
        return None;
    }
    // A server can give the address of its API too, which has more in its path.
    let names = FOUND.captures_iter(text.as_bytes()).filter(|found| !is_of_api(&found[1]));
    names.map(|found| [&found[1], &found[2]].map(String::from_utf8_lossy).join("#")).next()
}

fn is_of_api(path: &[u8]) -> bool {
    path.starts_with(b"repos/") || path.starts_with(b"api/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_that_stands_alone_names_a_pull_request() {
        let answer = r#"{"url":"https://api.github.com/repos/acme/shop/pulls/12","html_url":"https://github.com/acme/shop/pull/12"}"#;
        for (text, name) in [
            ("Warning: 1 uncommitted change\nhttps://github.com/acme/shop/pull/12\n", Some("acme/shop#12")),
            (
                "!12 Round once\n https://git.example.com:8443/acme/web/shop/-/merge_requests/12",
                Some("acme/web/shop#12"),
            ),
            (answer, Some("acme/shop#12")),
            ("See https://github.com/acme/shop/pull/12", None),
            ("remote:   https://github.com/acme/shop/pull/new/round-once", None),
            ("https://github.com/acme/shop/pull/12#issuecomment-3", None),
        ] {
            assert_eq!(name_in(text).as_deref(), name, "{text}");
        }
    }
}
