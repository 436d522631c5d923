//! Which of the five parts of a good task a prompt has, by the signs in `parts.txt`.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::frame::task_text;
use super::words::head;
use crate::meaning::shell::output::pattern;

const READ_BYTES: usize = 8 << 10;

/// A bit for each paragraph of `parts.txt`. It is stored, so a new part goes to the end of that file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Parts(u8);

struct Part {
    name: &'static str,
    english: Regex,
    chinese: Vec<&'static str>,
}

static PARTS: LazyLock<Vec<Part>> = LazyLock::new(|| {
    let lines = include_str!("parts.txt").lines().filter(|line| !line.starts_with('#')).collect_vec();
    let part = |lines: &[&'static str]| {
        let (&name, signs) = lines.split_first()?;
        let (chinese, english): (Vec<&'static str>, Vec<&'static str>) =
            signs.iter().copied().partition(|sign| sign.starts_with('='));
        let chinese = chinese.into_iter().flat_map(|words| words.split(' ').skip(1)).collect();
        Some(Part { name, english: pattern(&english.join("|")), chinese })
    };
    lines.split(|line| line.is_empty()).filter_map(part).collect()
});

impl Parts {
    /// None where the task is not in the person's words, as with a slash command or a plan.
    pub(crate) fn of(prompt: &str) -> Option<Self> {
        let prose = head(task_text(prompt)?, READ_BYTES).split("```").step_by(2).join("\n");
        let text = prose.to_lowercase().replace(['\'', '’'], "");
        let has =
            |part: &Part| part.english.is_match(text.as_bytes()) || part.chinese.iter().any(|word| text.contains(word));
        Some(Self(PARTS.iter().positions(has).map(|place| 1_u8 << place).sum()))
    }

    /// Such as `background+requirement`, or `none`.
    pub(crate) fn names(self) -> String {
        let own = PARTS.iter().enumerate().filter(|(place, _)| self.0 & (1 << place) != 0);
        let names = own.map(|(_, part)| part.name).join("+");
        if names.is_empty() { "none".to_owned() } else { names }
    }
}

#[cfg(test)]
mod tests {
    use super::Parts;

    #[test]
    fn each_part_is_told_by_its_signs() {
        for (prompt, parts) in [
            ("the cart", Some("none")),
            ("Fix the cart total.", Some("requirement")),
            (
                "Totals are currently rounded twice. Round once, but don't touch the API.",
                Some("background+constraints"),
            ),
            (
                "Users see wrong totals. Fix the rounding without changing the API, e.g. 1.005 is 1.01. The tests must pass.",
                Some("background+requirement+constraints+example+acceptance"),
            ),
            ("目前总价不对，请修复，不要改接口", Some("background+requirement+constraints")),
            ("/review 12", None),
        ] {
            assert_eq!(Parts::of(prompt).map(Parts::names).as_deref(), parts, "{prompt}");
        }
    }
}
