//! Tells a name from the text that stands in its place.
//!
//! A model can write a whole command where a tool's name belongs. What no name could be is always cut. But
//! `Search the web` is some agent's tool and `git commit now` is none, so without text both keep only a word.
//! Cutting twice changes nothing, since evidence passes through here at each step of its way.

use itertools::Itertools;

use super::pull_requests::OPENING_TOOLS;

pub(crate) const CUT: char = '…';
/// A tool with this in its name asks a person.
pub(crate) const QUESTION_WORD: &str = "question";
const TAG_DIGITS: usize = 4;
/// The longest name that MCP recommends for a tool.
const WORD_BYTES: usize = 128;
const CODE_SIGNS: &str = "\"`<>=|;";
/// A program, its subcommand and a task, as in `npm run build`.
const COMMAND_WORDS: usize = 3;
/// A tool that was made of an API's description can be named like `GET /pets`.
const HTTP_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const SLASHES: [char; 2] = ['/', '\\'];
/// How many words without a slash can follow each other in a path.
const FOLDER_WORDS: usize = 3;
const ENDING_BYTES: usize = 4;

fn has_code(text: &str) -> bool {
    text.contains(|sign: char| sign.is_control() || CODE_SIGNS.contains(sign))
}

pub(crate) fn is_garbled(name: &str) -> bool {
    let is_argument = |word: &str| word.len() > 1 && word.starts_with(['-', '/', '~']);
    let is_route = |(method, path): (&str, &str)| HTTP_METHODS.contains(&method) && !path.contains(' ');
    let has_arguments = name.split(' ').any(is_argument) && !name.split_once(" /").is_some_and(is_route);
    name.len() > 2 * WORD_BYTES || has_code(name) || has_arguments
}

/// What stands for the part that is cut. A few digits of a hash keep real names apart, and give no word away.
fn cut_mark(name: &str) -> String {
    if has_code(name) { CUT.to_string() } else { format!("{CUT}{:04x}", crate::hash(name) as u16) }
}

/// Whether this is what a cut left at the end of a name.
fn is_cut_mark(text: &str) -> bool {
    let Some(mark) = text.strip_prefix(CUT) else { return false };
    let tag = match mark.split_once(':') {
        Some((tag, word)) if telling_word(word) == Some(word) => tag,
        _ => mark,
    };
    matches!(tag.len(), 0 | TAG_DIGITS) && tag.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// What deriving looks for in a tool's name, and so must outlast a cut.
fn telling_word(tool: &str) -> Option<&'static str> {
    let opening = OPENING_TOOLS.into_iter().find(|ending| tool.ends_with(*ending));
    opening.or_else(|| tool.to_ascii_lowercase().contains(QUESTION_WORD).then_some(QUESTION_WORD))
}

pub(crate) fn first_word(name: &str) -> String {
    let start = usize::from(name.starts_with(['/', '@', '$']));
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:".contains(byte);
    let (word, rest) = name.split_at(start + name.bytes().skip(start).take(WORD_BYTES).take_while(is_plain).count());
    // A skill is the same with and without the name of its plugin before a colon.
    let own = word.rfind(':').map_or(name, |colon| &name[colon + 1..]);
    if rest.is_empty() || is_cut_mark(rest) { name.to_owned() } else { format!("{word}{}", cut_mark(own)) }
}

/// A tool's name with nothing after its first word but a telling one. An MCP tool keeps its server's first word too.
pub(crate) fn short_name(tool: &str) -> String {
    let ended = |short: String, name: &str| match telling_word(name) {
        Some(word) if telling_word(&short) != Some(word) => format!("{short}:{word}"),
        _ => short,
    };
    let Some((server, tool)) = tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) else {
        return ended(first_word(tool), tool);
    };
    // Text that was split at an underscore, as `cat src/__init__.py` is, goes on in the second part.
    let is_text = is_garbled(server) || (server.contains(' ') && server.ends_with(['/', ' ']));
    let short = if is_text && !is_cut_mark(tool) { cut_mark(tool) } else { first_word(tool) };
    format!("mcp__{}__{}", first_word(server), ended(short, tool))
}

/// Whether a name in a team's rules is this tool's, which may have been cut since it was logged.
pub(super) fn is_name_of(name: &str, tool: &str) -> bool {
    name == tool || (tool.contains(CUT) && short_name(name) == tool)
}

/// Whether some words are one path with spaces: they start in a folder, and end in another or in a file's ending.
fn is_path(words: &[&str]) -> bool {
    let [first, .., last] = words else { return false };
    let has_ending = last.rsplit_once('.').is_some_and(|(_, ending)| (1..=ENDING_BYTES).contains(&ending.len()));
    let has_sentence = words.split(|word| word.contains(SLASHES)).any(|run| run.len() > FOLDER_WORDS);
    first.contains(SLASHES) && (last.contains(SLASHES) || has_ending) && !has_sentence
}

/// Takes out the code or prose that stands in the place of a command's subcommand or script.
pub(crate) fn cut_command(outline: &mut String) {
    let is_option = |word: &str| word.starts_with('-') && word.chars().all(|sign| sign == '-' || sign.is_alphabetic());
    let words = outline.split(' ').collect_vec();
    let options = words[1..].iter().rev().take_while(|word| is_option(word)).count();
    let (named, options) = words.split_at(words.len() - options);
    let is_name = match named {
        // An earlier version took the code after `perl -pe` for a script.
        ["perl", code, ..] if code.starts_with("s/") => false,
        [_, "run", rest @ ..] | [_, rest @ ..] => named.len() <= COMMAND_WORDS || is_path(rest),
        [] => true,
    };
    if is_name && !named.iter().any(|word| has_code(word)) {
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
            ("mcp__claude.ai Docs__find", "mcp__claude.ai…#__find", false),
            ("github/create_pull_request", "github…#:create_pull_request", false),
            ("Ask a Question", "Ask…#:question", false),
            ("GET /pets", "GET…#", false),
            ("GET /pets and feed them", "GET…#", true),
            ("mcp__cat src/__init__.py", "mcp__cat…#__…#", false),
            ("mcp__grep -r a__b", "mcp__grep…#__…#", true),
            ("mcp__/srv/git__create_merge_request", "mcp__/srv…#__…#:create_merge_request", false),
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
        assert_eq!(first_word("office:PDF forms"), format!("office:{}", first_word("PDF forms")));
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
            (r"python C:\Users\Ana Maria\My Web Shop\seed.py", r"python C:\Users\Ana Maria\My Web Shop\seed.py"),
            ("deno run tools/seed my shop.ts", "deno run tools/seed my shop.ts"),
            ("task see/also feed the zebra now", "task"),
            ("node src/a feed the zebra --title", "node --title"),
            ("task see/also feed the zebra in src/cart.py", "task"),
            ("perl s/zebra/okapi/ -pe", "perl -pe"),
        ] {
            let mut found = outline.to_owned();
            cut_command(&mut found);
            assert_eq!(found, short);
        }
    }
}
