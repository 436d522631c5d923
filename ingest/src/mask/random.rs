//! Tells generated strings from words and identifiers, by how often neighbouring letters spell.
//!
//! About one pair in seven spells in a random string, and four in five in an identifier. Unlike
//! entropy, that works at a dozen characters, and unlike a test for digits it works without any.

/// For each letter from `a` to `z`, the letters that often follow it in English and in code.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeiloruy",
    "acehiklortu",
    "abdeiorsu",
    "acdefglmnpqrstvwxy",
    "aefilortu",
    "aehinorsu",
    "aeiotu",
    "abcdefglmnoprstvxz",
    "aeosw",
    "aeis",
    "adeilostuy",
    "abeilmopsu",
    "acdefgiknostuvy",
    "abcdfgiklmnoprstuvw",
    "aehiloprstu",
    "u",
    "acdegikmnorstuvy",
    "acehikopstuy",
    "acehilorstuy",
    "abcdeilmnprst",
    "aeio",
    "aehior",
    "ept",
    "nps",
    "e",
];

const MIN_PAIRS: usize = 5;
const MIN_LETTERS: usize = 3;
/// With fewer pairs, an expression full of abbreviations passes for random.
const MIN_SURE_PAIRS: usize = 11;

/// How many neighbours are letters or digits, two digits aside, and how many of those spell.
fn pairs(value: &str) -> (usize, usize) {
    let (mut all, mut spelling) = (0, 0);
    for word in value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        let is_shouted = !word.iter().any(u8::is_ascii_lowercase);
        for pair in word.windows(2).filter(|pair| !pair.iter().all(u8::is_ascii_digit)) {
            let second = if is_shouted { pair[1].to_ascii_lowercase() } else { pair[1] };
            let followers = FOLLOWERS.get(usize::from(pair[0].to_ascii_lowercase().wrapping_sub(b'a')));
            all += 1;
            spelling += usize::from(followers.is_some_and(|followers| followers.as_bytes().contains(&second)));
        }
    }
    (all, spelling)
}

pub(super) fn is_random(value: &str) -> bool {
    let (all, spelling) = pairs(value);
    all >= MIN_PAIRS && spelling * 2 <= all && value.bytes().filter(u8::is_ascii_alphabetic).count() >= MIN_LETTERS
}

/// Random enough to outweigh the shape of an expression, a variable or a path.
pub(super) fn is_surely_random(value: &str) -> bool {
    let (all, spelling) = pairs(value);
    all >= MIN_SURE_PAIRS && spelling * 2 < all && value.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Stricter than the opposite of [`is_random`], for values that something else marks as secret.
pub(super) fn reads_as_words(value: &str) -> bool {
    let (all, spelling) = pairs(value);
    all > 0 && spelling * 3 >= all * 2
}

/// Whether `value` has what people add to a word to make a password of it.
pub(super) fn looks_chosen(value: &str) -> bool {
    value.len() >= 6
        && !value.contains(' ')
        && value.contains(|c: char| c.is_ascii_alphabetic())
        && value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+".contains(c))
}
