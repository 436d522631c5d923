//! A title or a proposal that knows which of its words come from a log.
//!
//! Only constant text converts to a phrase by itself, so nothing from a log can get into one unmarked.

use itertools::Itertools;

use super::text::{code, excerpt};

#[derive(Clone, Debug, Default)]
pub(crate) struct Phrase {
    pub(crate) words: String,
    /// The paths, commands, tools and rules from a log that it names.
    pub(crate) names: Vec<String>,
    /// Whether it repeats what a person, a hook or a program said.
    pub(crate) is_quoting: bool,
}

impl From<&'static str> for Phrase {
    fn from(words: &'static str) -> Self {
        Self { words: words.to_owned(), ..Self::default() }
    }
}

impl Phrase {
    /// It stands as code.
    pub(crate) fn name(name: &str) -> Self {
        Self { words: code(name), names: vec![excerpt(name)], is_quoting: false }
    }

    pub(crate) fn quote(said: &str) -> Self {
        Self { words: said.to_owned(), names: Vec::new(), is_quoting: true }
    }

    /// Each `{}` of the template stands for the next part.
    pub(crate) fn of(template: &'static str, parts: &[&Self]) -> Self {
        let fixed = template.split("{}").collect_vec();
        debug_assert_eq!(fixed.len(), parts.len() + 1, "{template}");
        Self {
            words: fixed.into_iter().interleave(parts.iter().map(|part| part.words.as_str())).collect(),
            names: parts.iter().flat_map(|part| part.names.iter().cloned()).collect(),
            is_quoting: parts.iter().any(|part| part.is_quoting),
        }
    }

    /// The names, with commas between them.
    pub(super) fn names<'a>(all: impl IntoIterator<Item = &'a str>) -> Self {
        all.into_iter().map(Self::name).reduce(|first, next| Self::of("{}, {}", &[&first, &next])).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_keeps_the_marks_of_its_parts_and_has_none_for_its_own_words() {
        let files = Phrase::names(["a.py", "{}.py"]);
        let named = Phrase::of("Read {} with `--stat` and “care”.", &[&files]);
        assert_eq!(named.words, "Read `a.py`, `{}.py` with `--stat` and “care”.");
        assert_eq!(named.names, ["a.py", "{}.py"]);
        assert!(!named.is_quoting && Phrase::of("{} {}", &[&named, &Phrase::quote("Ask Bob")]).is_quoting);
    }
}
