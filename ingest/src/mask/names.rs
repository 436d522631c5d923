//! What a name says about its value. A name is a stem, such as `password`, with any words around it.

use std::ops::Range;

use super::bytes::is_word;
use super::words::Words;

/// How far a name is followed, to either side of the literal that was found in it.
const NAME_BYTES: usize = 64;
/// A shorter stem is the start of other words too: `passed`, `author`, `keyboard`.
const MIN_JOINED_STEM_BYTES: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    /// What a person chose, so it may be a plain word.
    Password,
    /// What a machine issued.
    Token,
    /// A secret only if it is long and random: tests pass, and functions have signatures.
    MaybeSecret,
    /// `key` alone, which maps and caches have too.
    Key,
    /// A scheme, then a secret.
    Authorization,
    /// Pairs, to the end of the line.
    Cookie,
    /// A one-time code, or the recovery code that takes its place.
    Code,
}

/// The first that fits decides.
const STEMS: &[(&str, Holds)] = &[
    ("key", Holds::Key),
    ("token", Holds::Token),
    ("password", Holds::Password),
    ("passwd", Holds::Password),
    ("passphrase", Holds::Password),
    ("passcode", Holds::Password),
    ("pass", Holds::MaybeSecret),
    ("pwd", Holds::Password),
    ("pw", Holds::MaybeSecret),
    ("secret", Holds::Password),
    ("authorization", Holds::Authorization),
    ("auth", Holds::MaybeSecret),
    ("credential", Holds::MaybeSecret),
    ("creds", Holds::MaybeSecret),
    ("cookie", Holds::Cookie),
    ("signature", Holds::MaybeSecret),
    ("sig", Holds::MaybeSecret),
    ("pat", Holds::MaybeSecret),
    ("otp", Holds::Code),
    ("mfa", Holds::Code),
];

/// Words that make a credential of the `key` after them.
static KEY_OWNERS: Words = Words::new(
    "api access secret private priv signing master encryption account license licence client app \
    application auth deploy subscription admin service hmac shared consumer",
);
/// Words that make a secret of a number under the `key` or `token` after them. An `account_key` is a row's.
static NUMBER_OWNERS: Words =
    Words::new("api access secret private priv signing master encryption license licence auth deploy admin hmac");
/// Those that do so even in code, where `accessToken: 900000` is a lifetime.
static SURE_NUMBER_OWNERS: Words = Words::new("api secret");
/// Words that make an amount of the name after them.
static AMOUNTS: Words = Words::new("max min total num count limit ttl expiry expires timeout");
/// Words that make a password of the `pass` or `pw` after them.
static PASSWORD_OWNERS: Words = Words::new(
    "db database smtp mail email admin root user mysql pg postgres redis ftp ssh ldap proxy \
    store key require master default",
);
/// Words that may follow the stem in the name of a one-time code.
static CODE_ENDINGS: Words = Words::new("code token");
/// Words that make the stem after them no secret.
static HARMLESS_BEFORE: Words = Words::new(
    "public pub publishable page next continuation cache primary foreign idempotency sort \
    partition row object storage routing dedup lookup host by com thought",
);
/// Last words of names whose value describes a secret, or says where it is.
static DESCRIBING: Words = Words::new(
    "name names file files path dir url uri endpoint type kind id ids arn ref hash digest \
    fingerprint length len size count limit usage used ttl expiry expires expiration at time timeout header field \
    label prefix suffix pattern regex format method mode provider env var version algorithm alg policy error message \
    prompt hint placeholder required enabled address stdin command cmd source",
);

pub(super) struct Name<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
    /// Where the stem is in `text`.
    stem: Range<usize>,
    /// What the stem alone holds.
    holds: Holds,
}

impl<'a> Name<'a> {
    /// The name whose stem starts at most a byte from `at`, if it may be a secret's.
    pub(super) fn at(text: &'a str, at: usize) -> Option<Self> {
        let bytes = text.as_bytes();
        let (stem_start, stem_end, holds) = [at, at.saturating_sub(1), at + 1].into_iter().find_map(|start| {
            let (stem, holds) = STEMS.iter().find(|(stem, _)| {
                bytes.get(start..start + stem.len()).is_some_and(|found| found.eq_ignore_ascii_case(stem.as_bytes()))
            })?;
            Some((start, start + stem.len(), *holds))
        })?;
        let suffix = &text[stem_end..stem_end + word_length(bytes[stem_end..].iter())];
        let is_shouted = bytes[stem_end - 1].is_ascii_uppercase();
        let is_joined = suffix.starts_with(|c: char| c.is_ascii_lowercase() || (is_shouted && c.is_ascii_uppercase()));
        if is_joined && stem_end - stem_start < MIN_JOINED_STEM_BYTES && !suffix.eq_ignore_ascii_case("s") {
            return None;
        }
        let mut start = stem_start - word_length(bytes[..stem_start].iter().rev());
        if start < stem_start && text[..start].ends_with('\\') {
            start += 1;
        }
        let text = &text[start..stem_end + suffix.len()];
        Some(Self { text, start, stem: stem_start - start..stem_end - start, holds })
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(super) fn has_prefix(&self) -> bool {
        self.stem.start > 0
    }

    /// Words after the stem, as in `DB_PASSWORD_PROD`, may change what it means.
    pub(super) fn has_suffix(&self) -> bool {
        self.stem.end < self.text.len()
    }

    /// Whether digits under this name are a one-time code, as with `--otp`, `MFA_CODE` and `--token-code`.
    pub(super) fn takes_code(&self) -> bool {
        let suffix = self.text[self.stem.end..].trim_start_matches(['_', '-']);
        match self.holds {
            Holds::Code => suffix.is_empty() || CODE_ENDINGS.has(suffix),
            Holds::Token => suffix.eq_ignore_ascii_case("code"),
            _ => false,
        }
    }

    fn prefix(&self) -> &str {
        self.text[..self.stem.start].trim_matches(['_', '-'])
    }

    /// The word before the stem. `api.key` and `API key` are one name.
    fn owner<'b>(&'b self, before: &'b str) -> &'b str {
        let prefix = self.prefix();
        last_word(if prefix.is_empty() { before.strip_suffix(['.', ' ']).unwrap_or("") } else { prefix })
    }

    /// Whether a number under this key or token is a secret. `is_data` is for one in quotes or in a setting.
    pub(super) fn takes_number(&self, before: &str, is_data: bool) -> bool {
        let owner = self.owner(before);
        let earlier = self.prefix().strip_suffix(owner).unwrap_or("").trim_end_matches(['_', '-']);
        let owners = if is_data { &NUMBER_OWNERS } else { &SURE_NUMBER_OWNERS };
        !self.has_suffix() && owners.has(owner) && !AMOUNTS.has(last_word(earlier))
    }

    /// What the whole name holds, if that can be a secret. `before` is the text up to the name.
    pub(super) fn holds(&self, before: &str) -> Option<Holds> {
        let (prefix, owner) = (self.prefix(), self.owner(before));
        let is_harmless =
            !prefix.is_empty() && !matches!(self.holds, Holds::Password | Holds::Code) && HARMLESS_BEFORE.has(owner);
        if is_harmless || (self.has_suffix() && DESCRIBING.has(last_word(self.text))) {
            return None;
        }
        let is_pass = self.text[self.stem.clone()].starts_with(['p', 'P']);
        Some(match self.holds {
            Holds::Key if KEY_OWNERS.has(owner) => Holds::Token,
            Holds::Key if !prefix.is_empty() => Holds::MaybeSecret,
            Holds::MaybeSecret if is_pass && !prefix.is_empty() && PASSWORD_OWNERS.has(owner) => Holds::Password,
            Holds::MaybeSecret if is_pass && !self.has_suffix() => Holds::Token,
            holds => holds,
        })
    }
}

fn word_length<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take(NAME_BYTES).take_while(|byte| is_word(**byte)).count()
}

/// The letters that `text` ends with, back to where a word starts in any style of name.
fn last_word(text: &str) -> &str {
    let length = |is_letter: fn(&u8) -> bool| text.bytes().rev().take(NAME_BYTES).take_while(is_letter).count();
    let start = match length(u8::is_ascii_lowercase) {
        0 => text.len() - length(u8::is_ascii_uppercase),
        lower => {
            text.len() - lower - usize::from(text[..text.len() - lower].ends_with(|c: char| c.is_ascii_uppercase()))
        }
    };
    &text[start..]
}
