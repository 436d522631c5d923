//! Replaces people's names by keyed hashes: in user ids, and wherever a path names a home folder.
//!
//! A pseudonym is its own pseudonym, so evidence can pass through here any number of times. What
//! becomes of a text depends on nothing but it and the key, so the order of ingests does not matter.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io;
use std::sync::LazyLock;

use regex::Regex;
use ring::hmac;

use crate::Logs;
use crate::evidence::{Log, SHARED_LOGINS};
use crate::meaning::home_user;

const PREFIX: &str = "anon-";
const DIGITS: usize = 16;
/// The most words of a name that is searched for by its pseudonym, and the signs that can join them.
const NAME_WORDS: usize = 4;
const NAME_SIGNS: [&str; 4] = [".", "-", "_", " "];

/// A home folder in text, with one group for the name. The text can be JSON, in which `\` is doubled.
static HOME: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[\w.@+-]*\w";
    let forms = [
        // Only on Windows are names with spaces common, and only a slash shows where one ends.
        format!(r"[A-Za-z]:[/\\]+[Uu]sers[/\\]+(?:({name}(?: {name}){{1,3}})[/\\]|({name}))"),
        // `src/home/index.js` is no home folder, but `/mnt/c/Users/ana` and `file:///home/ana` are.
        format!(r"(?:^|[^\w.)}}\]~*@-]|\\[nrt])(?:/mnt/[a-z]|/[a-z]|/var|/export)?/(?:home|Users)\\?/({name})"),
        // Claude Code names a project's folder for its path, with a hyphen for each sign. Pi adds more in front.
        r"[/\\](?:(?:--)?[A-Za-z]-|-)?-(?:home|Users)-([A-Za-z0-9]+)".to_owned(),
        // Cursor leaves out the first, so only the folders above tell it from a name such as `home-page`.
        r"\.cursor[/\\]+projects[/\\]+(?:[A-Za-z]-)?(?:home|Users)-([A-Za-z0-9]+)".to_owned(),
    ];
    Regex::new(&forms.join("|")).expect("the pattern is a constant")
});

#[derive(Clone, Debug)]
pub struct Pseudonyms(hmac::Key);

fn leading_pseudonym(text: &str) -> Option<&str> {
    let digits = text.strip_prefix(PREFIX)?.get(..DIGITS)?;
    digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).then(|| &text[..PREFIX.len() + DIGITS])
}

impl Pseudonyms {
    pub fn new(key: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, key))
    }

    pub fn is_pseudonym(id: &str) -> bool {
        leading_pseudonym(id) == Some(id)
    }

    /// Equal for equal keys, and no help in finding one.
    pub fn fingerprint(&self) -> String {
        // No name has this byte, which is not UTF-8.
        self.sign(b"\xff")
    }

    fn sign(&self, bytes: &[u8]) -> String {
        hex::encode(&hmac::sign(&self.0, bytes).as_ref()[..DIGITS / 2])
    }

    pub fn of_user(&self, name: &str) -> String {
        if Self::is_pseudonym(name) { name.to_owned() } else { format!("{PREFIX}{}", self.sign(name.as_bytes())) }
    }

    /// For a whole path, in which the name is all up to the next slash, or else for any text.
    pub fn in_path(&self, path: &str) -> String {
        let is_absolute = path.starts_with('/') || matches!(path.get(1..3), Some(":/" | ":\\"));
        if is_absolute { self.in_folder(path) } else { self.in_text(path).into_owned() }
    }

    /// Replaces exactly the name that deriving would take for the user's.
    fn in_folder(&self, path: &str) -> String {
        let slashed = path.replace('\\', "/");
        let Some(name) = home_user(&slashed) else { return self.in_text(path).into_owned() };
        let start = name.as_ptr().addr() - slashed.as_ptr().addr();
        let home = format!("{}{}", &path[..start], self.of_user(name));
        self.replace(&format!("{home}{}", &path[start + name.len()..]), home.len(), Some(name)).into_owned()
    }

    pub fn in_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, 0, None)
    }

    /// `owner` is the last name met, which shows where a name ends among hyphens.
    fn replace<'a>(&self, text: &'a str, mut from: usize, mut owner: Option<&'a str>) -> Cow<'a, str> {
        // Nearly all text has none of these, and this search is many times faster than the pattern's.
        if !["home", "Users", "/users", "\\users"].iter().any(|word| text.contains(word)) {
            return text.into();
        }
        let (mut replaced, mut done) = (String::new(), 0);
        while let Some(found) = HOME.captures_at(text, from).and_then(|groups| groups.iter().skip(1).flatten().next()) {
            let rest = &text[found.start()..];
            let (mut name, mut length) = (found.as_str(), found.len());
            if !text[..found.start()].ends_with('-') {
                owner = Some(name);
            } else if let Some(pseudonym) = leading_pseudonym(rest) {
                (name, length) = (pseudonym, pseudonym.len());
            } else if let Some((whole, spelled)) = owner.and_then(|owner| Some((owner, self.spelled(rest, owner)?))) {
                (name, length) = (whole, spelled);
            }
            from = found.start() + length;
            if !Self::is_pseudonym(&rest[..length]) {
                replaced.extend([&text[done..found.start()], &self.of_user(name)]);
                done = from;
            }
        }
        if done == 0 { text.into() } else { (replaced + &text[done..]).into() }
    }

    /// The length of the owner's name at the start of `text`. An earlier version can have replaced it in the home
    /// folder alone, and that path must come out as the real one does.
    fn spelled(&self, text: &str, owner: &str) -> Option<usize> {
        if !Self::is_pseudonym(owner) {
            return hyphenated(text, owner);
        }
        let gaps = text.match_indices(|letter: char| !letter.is_ascii_alphanumeric()).map(|(at, _)| at);
        let is_owner =
            |end: usize| NAME_SIGNS.iter().any(|sign| self.of_user(&text[..end].replace('-', sign)) == owner);
        gaps.chain([text.len()]).take(NAME_WORDS).find(|end| is_owner(*end))
    }
}

/// The length of a name at the start of `text`, spelled with a hyphen for each sign.
fn hyphenated(text: &str, name: &str) -> Option<usize> {
    let spelled = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let rest = text.strip_prefix(&spelled)?;
    (!rest.starts_with(|letter: char| letter.is_ascii_alphanumeric())).then_some(spelled.len())
}

impl Logs {
    /// Text is changed too, since the paths of calls are read from it again when the rules change.
    pub fn pseudonymise(&mut self, pseudonyms: &Pseudonyms) -> io::Result<()> {
        let shared = SHARED_LOGINS.map(|login| pseudonyms.of_user(login));
        for Log { head, records } in self.by_session.values_mut() {
            for user in [&mut head.user, &mut head.labels.user].into_iter().flatten() {
                *user = pseudonyms.of_user(user);
            }
            head.cwd = head.cwd.as_deref().map(|cwd| pseudonyms.in_folder(cwd));
            let login = head.cwd.as_deref().and_then(home_user);
            head.shared_login = shared.iter().find(|name| Some(name.as_str()) == login).cloned();
            head.texts_mut().for_each(|text| *text = pseudonyms.in_path(text));
            for record in records {
                record.body.names_mut().into_iter().for_each(|name| *name = pseudonyms.in_path(name));
                let text = record.text.as_ref().map(|text| text.load()).transpose()?;
                if let Some(Cow::Owned(changed)) = text.as_deref().map(|text| pseudonyms.in_text(text)) {
                    record.text = Some(self.spool.restore(changed));
                }
            }
        }
        Ok(())
    }
}
