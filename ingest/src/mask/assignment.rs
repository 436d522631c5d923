//! Secrets that are known by their names: variables, fields, headers, flags and query parameters.
//!
//! Code gives the same names to expressions and types, so the value has to look like data too. The
//! less its name and its place say, the more random it has to be.

use std::ops::Range;

use super::Pattern;
use super::bytes::{is_word, stretch_before};
use super::names::{Holds, Name};
use super::random::{is_random, is_surely_random, looks_chosen, reads_as_words};
use super::stand_in::{is_expression, is_label, is_placeholder, is_reference};
use super::value::Value;

/// How far a value may stand from its name.
const LINK_BYTES: usize = 256;
/// A shorter value is a count or a switch.
const MIN_BYTES: usize = 4;
const MIN_TOKEN_BYTES: usize = 8;
/// The least for a value that only its randomness gives away.
const MIN_RANDOM_BYTES: usize = 12;
const MIN_KEY_BYTES: usize = 16;
/// Outside a setting, a shorter number is as likely a year or a version as a secret.
const MIN_CODE_DIGITS: usize = 6;

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// The value is a field or an element of its own.
    Field,
    /// The value is an argument, a default, or on the next line.
    Near,
    Sign,
    Space,
}

/// The first that fits decides.
static LINKS: [(Link, Pattern); 6] = [
    (
        Link::Field,
        Pattern::new(
            r"^‹quote›?(?:,| \{)?‹gap›*(?:‹quote›?[Tt]ype‹quote›? *[:=] *‹quote›?\w+‹quote›?,?‹gap›*)?(?:(?:[+>]|- |[\w./:-]*\d[:-])‹gap›+|\d+(?:→|‹gap›)‹gap›*)?‹quote›?(?:Parameter)?(?:[Vv]alue|default)‹quote›? *[:=] *",
        ),
    ),
    (
        Link::Field,
        Pattern::new(r"^(?:</\w+>‹gap›*<(?:value|string)|‹quote›?(?: \w+=‹quote›\w*‹quote›)*)>(?:<!\[CDATA\[)?"),
    ),
    (
        Link::Near,
        Pattern::new(
            r"^(?:‹quote›,‹gap›*|\(‹at-quote›|(?:‹quote›[)\]])? *(?:\|\||\?\?|[=!]==?| or ) *‹at-quote›|:(?: [|>]-?)?(?:\r?\n|(?:\\+r)?\\+n) +|‹quote›? *[:=] *\[‹gap›*‹at-quote›)",
        ),
    ),
    (Link::Near, Pattern::new(r"^ *[:=] *(?:new )?[\w:.]{1,32}\(‹at-quote›")),
    (
        Link::Sign,
        Pattern::new(
            r"^(?:‹quote›\]?|\*\*|\[\d*\]| string)?‹space›*(?:: *&?(?:'static )?[A-Za-z][\w\[\]]* = |:=|=>|\?=|:-|:\*\* |[:=])‹space›*(?:[bru@]‹at-quote›)?",
        ),
    ),
    (Link::Space, Pattern::new(r"^‹space›+(?:(?:is:?|to|\|) +)?")),
];
/// What a name, a space and a password follow: a netrc entry, SQL, a Dockerfile, or a command that sets something.
static SETTER: Pattern = Pattern::new(
    r"(?:(?:machine|default) .*login +\S+|(?:machine|login) +\S+(?:\n|\\+n)|(?:USER|ROLE) .*|ENV|(?:config|configure) set|setx|setenv)‹space›*$",
);
static LINE_END: Pattern = Pattern::new(r#"^(?: *(?:$|[\r\n]|\\+[rn]|\\*"(?:$|[,}\]]))| +#)"#);
static SCHEME: Pattern = Pattern::new(r"^(?i:basic|bearer|token|bot|api-?key|key|negotiate|ntlm|ssws|splunk|oauth) +");

/// The secret given to the name that byte `at` is part of.
pub(super) fn secret(text: &str, at: usize) -> Option<Range<usize>> {
    let name = Name::at(text, at)?;
    let (before, after) = (&text[..name.start], &text[name.end()..]);
    let (link, sign) = link(after)?;
    let value = Value::at(text, name.end() + sign.len())?;
    // After a quoted name, a bare value is code, or a JSON number that a mask would make invalid.
    let is_element = link == Link::Field && sign.ends_with(['>', '[']);
    let is_outside = sign.contains('"') && !is_element && !sign.trim_end().ends_with("alue:");
    if (is_outside && !value.is_quoted()) || (is_element && !value.after_sample().starts_with(['<', ']'])) {
        return None;
    }
    let holds = name.holds(before)?;
    match holds {
        Holds::Authorization if !name.has_suffix() => return credentials(value),
        Holds::Cookie if value.sample().contains('=') => return cookies(value, sign),
        _ => {}
    }
    let sample = value.sample();
    // In a line of a log, the next pair follows a space.
    let is_pair = link == Link::Space && !value.is_quoted() && sample.trim_end_matches('=').contains('=');
    if sample.len() < MIN_BYTES
        || (is_pair && !name.text.starts_with('-') && !is_surely_random(sample.split('=').next()?))
    {
        return None;
    }
    let is_flag = name.text.starts_with('-') && (name.text.starts_with("--") || before.ends_with(' '));
    let is_variable = !name.text.contains(char::is_lowercase);
    let is_parameter = sign == "=" && before.ends_with(['?', '&', ';']);
    // In these places a bare word is data. Elsewhere it may be an identifier.
    let is_setting = match link {
        Link::Field => true,
        Link::Near => is_flag && value.is_quoted() && sign.contains(','),
        Link::Sign => is_parameter || (sign == "=" && (is_flag || is_variable)),
        Link::Space => sign == " " && (is_flag || (holds == Holds::Password && follows_setter(&name, before))),
    };
    let is_assigned = is_setting || link == Link::Sign;
    let is_generated = |bytes: usize| sample.len() >= bytes && !sample.contains(' ') && is_random(sample);
    let is_given_number = sample.len() >= MIN_CODE_DIGITS && is_number(sample) && (is_assigned || value.is_quoted());
    let is_secret = match holds {
        _ if name.takes_code() && is_number(sample) => is_setting || sample.len() >= MIN_CODE_DIGITS,
        Holds::Code => is_setting && name.takes_code() && is_generated(MIN_KEY_BYTES),
        Holds::Password if is_given_number && !name.has_suffix() => true,
        Holds::Token if is_given_number && name.takes_number(before, is_setting || value.is_quoted()) => true,
        Holds::Password if !is_assigned => {
            // The argument in `password = text.encode("latin1")` is no password.
            let is_converted = sign.len() > 1 && sign.ends_with('(');
            let is_given = !name.has_suffix() && !is_converted && (value.is_quoted() || sign.contains("is"));
            is_generated(MIN_RANDOM_BYTES) || (is_given && looks_chosen(sample))
        }
        Holds::Password if name.has_suffix() => {
            is_generated(MIN_TOKEN_BYTES) || is_surely_random(sample) || (is_setting && looks_chosen(sample))
        }
        Holds::Password => is_setting || value.is_quoted() || is_random(sample) || is_bare_password(value, sign),
        Holds::Token if !is_assigned || name.has_suffix() => is_generated(MIN_RANDOM_BYTES),
        Holds::Token => {
            let is_word = is_setting && link == Link::Sign && is_variable && name.text.contains('_');
            // A lexer's `token` can be anything, but an `api_token` is not a lexer's.
            let is_chosen = name.has_prefix() && (is_setting || value.is_quoted()) && looks_chosen(sample);
            is_generated(MIN_TOKEN_BYTES) || is_chosen || (is_word && sample.contains(char::is_alphabetic))
        }
        // Commits, hashes and ids are keys too, and they are in one case.
        Holds::Key if !(is_variable || is_parameter || is_flag) => {
            is_assigned && is_generated(MIN_KEY_BYTES) && has_both_cases(sample)
        }
        _ => (link != Link::Space || is_flag) && is_generated(MIN_KEY_BYTES),
    };
    let is_code = || !value.is_quoted() && is_expression(sample) && (!is_setting || reads_as_words(sample));
    (is_secret && !is_placeholder(sample) && !is_reference(sample) && !is_label(sample) && !is_code())
        .then(|| if holds == Holds::Password { value.range_with_words() } else { value.range() })
}

/// The link that `after` starts with, and its text up to the value or the value's opening quote.
fn link(after: &str) -> Option<(Link, &str)> {
    let bytes = &after.as_bytes()[..after.len().min(LINK_BYTES)];
    // Most names are followed by prose or by more code, which shows without a pattern.
    let (link, length) = match bytes {
        [b' ', rest @ ..] if starts_with_plain_word(rest) => (Link::Space, 1),
        [b' ' | b'\t' | b'\r' | b'\n' | b'=' | b':' | b'"' | b'\'' | b'`' | b'\\', ..]
        | [b'(' | b'<' | b'>' | b'[' | b'*' | b'?', ..]
        | [b',', b'P' | b'V' | b'v', ..] => {
            LINKS.iter().find_map(|(link, pattern)| Some((*link, pattern.get().find(bytes)?.end())))?
        }
        _ => return None,
    };
    // A pattern cannot look ahead, so one that needs a quote to follow has taken it.
    let sign = &after[..length];
    Some((link, sign.strip_suffix(['"', '\'']).map_or(sign, |sign| sign.trim_end_matches('\\'))))
}

/// Whether `bytes` start with a word that is part of no link.
fn starts_with_plain_word(bytes: &[u8]) -> bool {
    let (word, rest) = bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
    !matches!(word, b"" | b"is" | b"to" | b"or" | b"string") && !matches!(rest.first(), Some(b'=' | b':'))
}

fn follows_setter(name: &Name<'_>, before: &str) -> bool {
    matches!(name.text, "requirepass" | "masterauth") || SETTER.get().is_match(stretch_before(before, before.len()))
}

/// Whether a bare value that is not random is a password. In YAML, INI and properties files it ends its line.
fn is_bare_password(value: Value<'_>, sign: &str) -> bool {
    let sample = value.sample();
    let is_word = sign == ": " && sample.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let is_type = sample.ends_with("Array") || sample.ends_with("[]");
    let is_chosen = looks_chosen(sample) && !is_type;
    let after = value.after_sample();
    let is_in_prose = sign == ": " && after.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_alphabetic));
    (is_chosen && (sign == "=" || is_in_prose)) || ((is_word || is_chosen) && LINE_END.is_match(after))
}

fn is_number(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_both_cases(value: &str) -> bool {
    value.contains(char::is_lowercase) && value.contains(char::is_uppercase)
}

fn credentials(value: Value<'_>) -> Option<Range<usize>> {
    let scheme = SCHEME.get().find(value.whole_line()?.sample().as_bytes()).map(|scheme| scheme.end());
    let value = value.skip(scheme.unwrap_or(0))?.first_word()?;
    let sample = value.sample();
    let is_secret = match scheme {
        Some(_) => is_random(sample) || looks_chosen(sample) || (sample.len() >= MIN_BYTES && is_number(sample)),
        None => sample.len() >= MIN_RANDOM_BYTES && is_random(sample) && !sample.starts_with("AWS4-"),
    };
    if is_secret && !is_reference(sample) && !is_expression(sample) { value.literal() } else { None }
}

fn cookies(value: Value<'_>, sign: &str) -> Option<Range<usize>> {
    let line = value.whole_line()?;
    let (name, rest) = line.sample().split_once('=')?;
    let first = rest.split(';').next()?;
    let is_header = sign.contains(':') && !first.is_empty() && !is_placeholder(first);
    let is_secret = is_header || rest.split([';', '=', ' ']).any(is_surely_random);
    let is_pair = name.bytes().all(|byte| is_word(byte) || byte == b'.');
    (is_pair && is_secret).then(|| if sign.contains(':') { line.range() } else { value.range() })
}
