//! Secrets are put together at run time, so that no scanner finds one in these files.
//!
//! A case is a line, in which a secret stands between `«` and `»`. `‹16›` is that many random letters
//! and digits, `‹hex16›`, `‹upper16›` and `‹digits16›` have smaller alphabets, and `⏎` is a line end.

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::mask;
use super::rules::{RULES, Rule};
use super::stand_in::MASK;
use super::vendors::VENDORS;

fn cases(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.starts_with("## "))
}

/// The same string for the same `seed`, so that a failure repeats.
fn random(kind: &str, seed: &str) -> String {
    let (alphabet, length) = kind.split_at(kind.find(|c: char| c.is_ascii_digit()).unwrap());
    let alphabet: &[u8] = match alphabet {
        "hex" => b"0123456789abcdef",
        "upper" => b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
        "digits" => b"0123456789",
        _ => b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
    };
    let pick = |i: usize| xxh3_64(format!("{seed} {i}").as_bytes()) % alphabet.len() as u64;
    (0..length.parse::<usize>().unwrap()).map(|i| char::from(alphabet[pick(i) as usize])).collect()
}

/// The text of a case, and what it should become.
fn expand(case: &str) -> (String, String) {
    let pieces = case.split(['‹', '›']).enumerate();
    let filled: String = pieces
        .map(|(i, piece)| if i % 2 == 0 { piece.to_owned() } else { random(piece, &format!("{case} {i}")) })
        .collect();
    let filled = filled.replace('⏎', "\n").replace('␛', "\u{1b}");
    let pieces = filled.split(['«', '»']).enumerate();
    let masked = pieces.map(|(i, piece)| if i % 2 == 0 { piece } else { MASK }).collect();
    (filled.replace(['«', '»'], ""), masked)
}

/// What goes wrong with a case as plain text, in JSON, or in JSON within JSON.
fn failure(case: &str) -> Option<String> {
    let (mut text, mut expected) = expand(case);
    for _ in 0..3 {
        if let Some(input) = [&text, &expected].into_iter().find(|input| mask(input) != expected.as_str()) {
            return Some(format!("{input}\n  became {}\n  not    {expected}", mask(input)));
        }
        text = json!({ "text": text }).to_string();
        expected = json!({ "text": expected }).to_string();
    }
    None
}

fn check(cases: impl IntoIterator<Item = impl AsRef<str>>) {
    let failures = cases.into_iter().filter_map(|case| failure(case.as_ref())).join("\n");
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn secrets_are_masked() {
    check(cases(include_str!("secrets.txt")));
}

#[test]
fn vendors_credentials_are_masked_without_a_name() {
    check(cases(include_str!("vendors.txt")).map(|token| format!("«{token}»\nuse «{token}» here")));
}

#[test]
fn credentials_without_a_prefix_are_masked_by_their_names() {
    let names =
        ["DATADOG_API_KEY=", "algolia_key: ", "oktaToken = ", "linkedin.client.secret=", "twitter-access-secret: "];
    let values = ["‹16›", "‹hex32›", "‹upper24›", "‹20›-‹20›_‹4›=", "‹hex8›-‹hex4›-‹hex4›-‹hex4›-‹hex12›"];
    check(itertools::iproduct!(names, values).map(|(name, value)| format!("{name}«{value}»")));
}

#[test]
fn ordinary_text_is_left_alone() {
    check(cases(include_str!("ordinary.txt")));
    assert!(matches!(mask("token = next_token(stream)"), Cow::Borrowed(_)));
}

#[test]
fn private_keys_are_masked_line_by_line() {
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA PRIVATE KEY-----"));
    check([
        format!("{begin}\n«‹64›»\n«‹20›/‹43›»\n«aB3x»\n{end}\nDone"),
        format!("     1→{begin}\n     2→«‹64›»\n     3→«aB3»"),
        format!("if pem.starts_with(\"{begin}\") {{ return Kind::Rsa }}"),
    ]);
}

#[test]
fn any_mix_of_syntax_stays_valid_and_settles() {
    let syntax = ["", "\"", "'", "\\", "\n", " ", ":", "=", ",", ">", "é", "aB3x9Zq7Lm2Xw"];
    let leads = ["password", "A_TOKEN=", "Cookie: a=b", "mysql -p", "curl -u ", "x://a:", "password value:"];
    for (lead, a, b, c) in itertools::iproduct!(leads, syntax, syntax, syntax) {
        let text = format!("{lead}{a}{b}{c}");
        let document =
            json!([text, 12_345_678, { (text.as_str()): 1234 }, { (text.as_str()): [text] }, "@x"]).to_string();
        let masked = mask(&document);
        assert!(serde_json::from_str::<Value>(&masked).is_ok(), "{masked}");
        assert_eq!(mask(&masked), masked);
    }
}

/// At this size, quadratic time would not finish.
#[test]
fn repeated_near_misses_are_read_in_linear_time() {
    for piece in
        ["eyJ-", "key=", "mysql -p ", "--user=a:xxxx", "a://b:", "s.", "pass", "a=\"key\" ", "sqlplus -", "token\\"]
    {
        let text = piece.repeat(20_000);
        assert_eq!(mask(&text), text);
    }
}

#[test]
fn patterns_compile_and_literals_suit_the_vectorised_search() {
    let literals: Vec<&str> = RULES.iter().flat_map(|(literals, _)| literals.iter().copied()).unique().collect();
    assert!(literals.len() <= 64 && literals.iter().all(|literal| literal.len() >= 3));
    assert!(itertools::iproduct!(&literals, &literals).all(|(a, b)| a == b || !a.starts_with(*b)));
    for (literals, rule) in &RULES {
        let matches_nothing = match rule {
            Rule::Part(pattern) | Rule::Before(pattern) | Rule::Lead(pattern) | Rule::PrivateKey(pattern) => {
                pattern.is_match("")
            }
            Rule::Flag { program, lead } => program.is_match("") || lead.is_match(""),
            Rule::Name | Rule::Manifest => false,
        };
        assert!(!matches_nothing, "{literals:?}");
    }
    assert!(VENDORS.iter().all(|vendor| !vendor.rest.is_match("")));
}
