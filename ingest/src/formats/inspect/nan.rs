//! Python writes `NaN` and `Infinity` into JSON, which has neither. Inspect does so for each sample without a score.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// The same document with null in their place.
pub(crate) fn without_nan(json: &str) -> Cow<'_, str> {
    static STRING_OR_CONSTANT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"?|NaN|-?Infinity"#).expect("the pattern is a constant"));
    if !json.contains("NaN") && !json.contains("Infinity") {
        return json.into();
    }
    let (mut repaired, mut done) = (String::new(), 0);
    for constant in STRING_OR_CONSTANT.find_iter(json).filter(|found| !found.as_str().starts_with('"')) {
        repaired.extend([&json[done..constant.start()], "null"]);
        done = constant.end();
    }
    if done == 0 {
        return json.into();
    }
    repaired.push_str(&json[done..]);
    repaired.into()
}

#[cfg(test)]
mod tests {
    use super::without_nan;

    #[test]
    fn only_the_constants_outside_strings_become_null() {
        let logged = r#"{"a": NaN, "b": ["say \"NaN\" \\", -Infinity, "Infinity"]}"#;
        assert_eq!(without_nan(logged), r#"{"a": null, "b": ["say \"NaN\" \\", null, "Infinity"]}"#);
    }
}
