//! Figures and lists as a sentence has them.

use itertools::Itertools;

/// A fraction as a change: 0.5 is `+50%`.
pub fn signed(change: f64) -> String {
    match (100.0 * change).round() {
        0.0 => "0%".to_owned(),
        percent => format!("{percent:+.0}%"),
    }
}

/// A share in whole percent. It is never rounded to none or to all.
pub(crate) fn percent(share: f64) -> String {
    match (100.0 * share).round() {
        0.0 if share > 0.0 => "under 1%".to_owned(),
        100.0 if share < 1.0 => "over 99%".to_owned(),
        percent => format!("{percent:.0}%"),
    }
}

/// A whole number with its thousands set apart.
pub(crate) fn whole(number: f64) -> String {
    let digits = format!("{:.0}", number.abs()).chars().collect_vec();
    digits.rchunks(3).rev().map(String::from_iter).join(",")
}

/// An amount without its sign, in whole dollars from ten up.
pub(crate) fn dollars(usd: f64) -> String {
    match usd.abs() {
        usd @ 9.995.. => format!("${}", whole(usd)),
        usd if usd > 0.0 && usd < 0.005 => "under $0.01".to_owned(),
        usd => format!("${usd:.2}"),
    }
}

/// `noun` is in the singular, and takes an s.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", whole(count as f64), if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, or `a, b and c`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    match &items.into_iter().map(|item| item.to_string()).collect_vec()[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        all => all.concat(),
    }
}

/// The numbers in a version or a name, by which 2.1.9 comes before 2.1.10.
pub(crate) fn version_order(name: &str) -> Vec<u64> {
    name.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// One or two versions, or else the first and the last.
pub(crate) fn versions<'a>(all: impl IntoIterator<Item = &'a str>) -> String {
    match &all.into_iter().unique().sorted_by_key(|name| (version_order(name), *name)).collect_vec()[..] {
        [first, _, .., last] => format!("{first} to {last}"),
        few => listed(few),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_makes_something_into_nothing() {
        assert_eq!([0.0, 0.002, 0.5, 0.998].map(percent), ["0%", "under 1%", "50%", "over 99%"]);
        assert_eq!([0.001, 9.994, 9.996, -1234.6].map(dollars), ["under $0.01", "$9.99", "$10", "$1,235"]);
        assert_eq!([-0.001, 0.25].map(signed), ["0%", "+25%"]);
    }

    #[test]
    fn versions_are_in_the_order_of_their_numbers() {
        assert_eq!(versions(["2.1.10", "2.1.9", "2.0.76", "2.1.9"]), "2.0.76 to 2.1.10");
        assert_eq!(versions(["2.1.10", "2.1.9"]), "2.1.9 and 2.1.10");
    }
}
