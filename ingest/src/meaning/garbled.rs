//! Tells a name from the text that stands in its place.
//!
//! A model can write a whole command where a tool's name belongs. What no name could be is always cut. But
//! `Search the web` is some agent's tool and `git commit now` is none, so without text both keep only a word.
//! Cutting twice changes nothing, since evidence passes through here at each step of its way.

use itertools::Itertools;

pub(crate) const CUT: char = '…';
const TAG_DIGITS: usize = 4;
/// The longest name that MCP recommends for a tool.
const WORD_BYTES: usize = 128;
const CODE_SIGNS: &str = "\"`<>=|;";
/// A program, its subcommand and a task, as in `npm run build`.
const COMMAND_WORDS: usize = 3;

fn has_code(text: &str) -> bool {
    text.contains(|sign: char| sign.is_control() || CODE_SIGNS.contains(sign))
}

pub(crate) fn is_garbled(name: &str) -> bool {
    let is_argument = |word: &str| word.len() > 1 && word.starts_with(['-', '/', '~']);
    name.len() > 2 * WORD_BYTES || has_code(name) || name.split(' ').any(is_argument)
}

/// What stands for the part that is cut. A few digits of a hash keep real names apart, and give no word away.
fn cut_mark(name: &str) -> String {
    if has_code(name) { CUT.to_string() } else { format!("{CUT}{:04x}", crate::hash(name) as u16) }
}

pub(crate) fn first_word(name: &str) -> String {
    let start = usize::from(name.starts_with(['/', '@', '$']));
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:".contains(byte);
    let (word, rest) = name.split_at(start + name.bytes().skip(start).take(WORD_BYTES).take_while(is_plain).count());
    let is_tag = |tag: &str| matches!(tag.len(), 0 | TAG_DIGITS) && tag.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_short = rest.is_empty() || rest.strip_prefix(CUT).is_some_and(is_tag);
    if is_short { name.to_owned() } else { format!("{word}{}", cut_mark(name)) }
}

/// A tool's name with nothing after its first word. An MCP tool keeps that of its server too.
pub(crate) fn short_name(tool: &str) -> String {
    let Some((server, tool)) = tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) else {
        return first_word(tool);
    };
    // Text that was split at an underscore goes on in the second part.
    let tool = if server.contains(' ') || has_code(server) { cut_mark(tool) } else { first_word(tool) };
    format!("mcp__{}__{tool}", first_word(server))
}

/// Takes out the code or prose that stands in the place of a command's subcommand or script.
pub(crate) fn cut_command(outline: &mut String) {
    let is_option = |word: &str| word.starts_with('-') && word.chars().all(|sign| sign == '-' || sign.is_alphabetic());
    let words = outline.split(' ').collect_vec();
    let options = words[1..].iter().rev().take_while(|word| is_option(word)).count();
    let (named, options) = words.split_at(words.len() - options);
    // A script's path can have spaces.
    if (named.len() <= COMMAND_WORDS || named[1].contains('/')) && !named.iter().any(|word| has_code(word)) {
        return;
    }
    let kept = if matches!(named, ["gh", ..] | [_, "run", ..]) { 2 } else { 1 };
    let short = named.iter().take(kept).take_while(|word| !has_code(word)).chain(options).join(" ");
    *outline = short;
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    #[test]
    fn a_short_name_has_one_word_and_stays_as_it_is() {
        let tag = Regex::new("…[0-9a-f]{4}").unwrap();
        for (name, short, is_no_name) in [
            ("mcp__plugin_docs-2__query.all", "mcp__plugin_docs-2__query.all", false),
            ("$web_search", "$web_search", false),
            ("Search the web", "Search…#", false),
            ("删除购物车", "…#", false),
            ("mcp__example.com/acme/git__create_pull_request", "mcp__example.com…#__create_pull_request", false),
            ("mcp__cat src/__init__.py", "mcp__cat…#__…#", false),
            ("Task\" >\n<parameter name=\"description", "Task…", true),
            ("mcp__docs__find(query='tax')", "mcp__docs__find…", true),
            ("rm -rf build", "rm…#", true),
            ("/home/ana/cart.py", "/home…#", true),
        ] {
            let found = short_name(name);
            assert_eq!((&*tag.replace_all(&found, "…#"), is_garbled(name)), (short, is_no_name));
            assert_eq!(short_name(&found), found);
        }
        assert_ne!(short_name("Search the web"), short_name("Search the docs"));
        assert_eq!(short_name(&"a".repeat(300)).chars().count(), WORD_BYTES + 1 + TAG_DIGITS);
    }

    #[test]
    fn a_command_loses_what_is_no_subcommand_or_script() {
        for (outline, short) in [
            ("npm run build --silent", "npm run build --silent"),
            ("python /srv/My Web Shop/seed.py -v", "python /srv/My Web Shop/seed.py -v"),
            ("gh api .[] | .body --jq", "gh api --jq"),
            ("mix run IO.puts(\"hi\") -e", "mix run -e"),
            ("task mend the cart total", "task"),
        ] {
            let mut found = outline.to_owned();
            cut_command(&mut found);
            assert_eq!(found, short);
        }
    }
}
