//! Matches paths as a line of `.gitignore` does, except that brackets stand for themselves.

use itertools::Itertools;
use regex::Regex;

/// `*` and `?` stay within a name, and `**` spans folders. A pattern with no slash inside matches at any depth,
/// and one that names a folder matches all below it.
pub(super) struct Glob(Option<Regex>);

impl Glob {
    pub(super) fn new(pattern: &str) -> Self {
        let pattern = pattern.trim().trim_end_matches('/');
        let start = if pattern.contains('/') { "^" } else { "(^|/)" };
        let name = |name: &str| match name {
            "**" => "([^/]+/)*".to_owned(),
            _ => regex::escape(name).replace(r"\*", "[^/]*").replace(r"\?", "[^/]") + "/",
        };
        let names = pattern.split('/').filter(|name| !["", "."].contains(name)).map(name).join("");
        Self(Regex::new(&format!("{start}{names}")).ok())
    }

    /// A path is whole only where a log has no working folder, so the repository may start at any of its folders.
    pub(super) fn is_match(&self, path: &str) -> bool {
        let path = format!("{}/", path.trim_start_matches("./"));
        let below = path.match_indices('/').map(|(at, _)| &path[at + 1..]).filter(|_| path.starts_with('/'));
        self.0.as_ref().is_some_and(|glob| below.chain([path.as_str()]).any(|path| glob.is_match(path)))
    }
}

#[cfg(test)]
mod tests {
    use super::Glob;

    #[test]
    fn a_pattern_means_what_it_does_in_gitignore() {
        for (pattern, path, is_match) in [
            ("*.lock", "app/bun.lock", true),
            ("*.lock", "app/bun.lockb", false),
            ("dist/", "app/dist/a.js", true),
            ("dist/**", "dist/a/b.js", true),
            ("dist/**", "app/dist/a.js", false),
            ("dist/**", "/work/shop/dist/a.js", true),
            ("./total", "app/total", false),
            ("src/*.ts", "src/a/b.ts", false),
            ("src/**/*.gen.?s", "src/b.gen.ts", true),
            ("pages/[id].ts", "pages/[id].ts", true),
        ] {
            assert_eq!(Glob::new(pattern).is_match(path), is_match, "{pattern} on {path}");
        }
    }
}
