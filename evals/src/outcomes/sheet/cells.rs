//! Verdicts and numbers as people type them.

use super::header::fold;
use super::problem::Problem;

const BLANK: [&str; 9] = ["", "-", "–", "—", "?", "n/a", "#n/a", "null", "nan"];
/// These lists hold words as [`fold`] leaves them.
const UNDECIDED: &str = "na none unknown tbd pending open opened draft inreview inprogress skipped";
const YES: &str = "true yes y t ja wahr oui vrai si sí 是";
const NO: &str = "false no n f nein falsch non faux 否";
const PASSED: &str =
    "pass passed ok accept accepted approve approved merged landed success succeeded resolved lgtm 通过";
const FAILED: &str = "fail failed failure reject rejected declined abandoned unresolved 不通过";
const TICKS: [(&str, bool); 6] = [("✓", true), ("✔", true), ("✅", true), ("✗", false), ("✘", false), ("❌", false)];
/// Minutes in each unit.
const UNITS: [(&str, f64); 3] =
    [("m min mins minute minutes", 1.0), ("h hr hrs hour hours", 60.0), ("s sec secs seconds", 1.0 / 60.0)];

fn is_among(words: &str, text: &str) -> bool {
    let text = fold(text);
    words.split(' ').any(|word| word == text)
}

pub(super) fn is_blank(text: &str) -> bool {
    BLANK.iter().any(|blank| blank.eq_ignore_ascii_case(text))
}

pub(super) fn is_unknown(text: &str) -> bool {
    is_blank(text) || is_among(UNDECIDED, text)
}

fn yes_or_no(text: &str) -> Option<bool> {
    let tick = || TICKS.iter().find(|(tick, _)| *tick == text.trim_end_matches('\u{fe0f}')).map(|(_, is)| *is);
    is_among(YES, text).then_some(true).or(is_among(NO, text).then_some(false)).or_else(tick)
}

pub(super) fn passed(text: &str) -> Result<bool, Problem> {
    let digit = number(text, None).ok().filter(|number| [0.0, 1.0].contains(number)).map(|number| number == 1.0);
    let word = is_among(PASSED, text).then_some(true).or(is_among(FAILED, text).then_some(false));
    let found = word.or(digit).or(yes_or_no(text));
    found.ok_or_else(|| Problem::Invalid(format!("`{text}` is no verdict; write yes or no, pass or fail, 1 or 0")))
}

/// A yes or a no, or how many times.
pub(super) fn happened(text: &str) -> Result<bool, Problem> {
    let times = number(text, None).ok().filter(|times| *times >= 0.0 && times.fract() == 0.0);
    let found = yes_or_no(text).or(times.map(|times| times > 0.0));
    found.ok_or_else(|| Problem::Invalid(format!("`{text}` is neither yes nor no, nor a count")))
}

pub(super) fn score(text: &str, mark: Option<char>) -> Result<f64, Problem> {
    text.strip_suffix('%').map_or_else(|| number(text, mark), |percent| Ok(number(percent, mark)? / 100.0))
}

/// `unit` is the minutes in the column's unit, which a value's own outranks.
pub(super) fn minutes(text: &str, unit: f64, mark: Option<char>) -> Result<f64, Problem> {
    let (amount, word) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let own = UNITS.iter().find(|(words, _)| is_among(words, word)).map(|(_, unit)| *unit);
    let minutes = own.map_or_else(|| Ok(number(text, mark)? * unit), |own| Ok(number(amount, mark)? * own))?;
    if minutes >= 0.0 { Ok(minutes) } else { Err(Problem::Invalid(format!("`{text}` is a negative time"))) }
}

/// The decimal mark of a number that can be read with only one.
pub(super) fn decimal_mark(text: &str) -> Option<char> {
    match ['.', ','].map(|mark| with_mark(text, mark)) {
        [Some(_), None] => Some('.'),
        [None, Some(_)] => Some(','),
        _ => None,
    }
}

/// `mark` decides only where both marks give a reading.
fn number(text: &str, mark: Option<char>) -> Result<f64, Problem> {
    match (['.', ','].map(|mark| with_mark(text, mark)), mark) {
        ([Some(point), Some(comma)], None) if point != comma => Err(Problem::Ambiguous(format!(
            "`{text}` is {point} or {comma}; write it with no thousands mark, or with a fourth decimal"
        ))),
        ([_, Some(number)], Some(',')) | ([Some(number), _] | [_, Some(number)], _) => Ok(number),
        _ => Err(Problem::Invalid(format!("`{text}` is no number"))),
    }
}

fn with_mark(text: &str, mark: char) -> Option<f64> {
    let (whole, decimals) = text.trim().split_once(mark).map_or((text.trim(), None), |(a, b)| (a, Some(b)));
    let groups: Vec<&str> = whole.split(|letter: char| ".,'’".contains(letter) || letter.is_whitespace()).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let first = first.trim_start_matches(['-', '+']);
        if !(1..=3).contains(&first.len()) || first.starts_with('0') || rest.iter().any(|group| group.len() != 3) {
            return None;
        }
    }
    let plain = groups.concat() + &decimals.map(|decimals| format!(".{decimals}")).unwrap_or_default();
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_with_one_reading_needs_no_hint() {
        let spellings =
            [("12,5", 12.5), ("0.125", 0.125), ("1.234,5", 1234.5), ("1\u{a0}234,5", 1234.5), ("7.5E-01", 0.75)];
        for (text, expected) in spellings {
            assert_eq!(number(text, None), Ok(expected), "{text}");
        }
        for text in ["inf", "1,2,3", "about 5", "#DIV/0!", "1:30"] {
            assert!(matches!(number(text, None), Err(Problem::Invalid(_))), "{text}");
        }
    }

    #[test]
    fn a_number_with_two_readings_follows_the_sheet_or_is_refused() {
        assert!(matches!(number("1.234", None), Err(Problem::Ambiguous(_))));
        assert_eq!(number("1.234", decimal_mark("0,5")), Ok(1234.0));
        assert_eq!(number("1.234", decimal_mark("0.5")), Ok(1.234));
    }

    #[test]
    fn a_time_may_bring_its_own_unit() {
        assert_eq!(minutes("1,5 h", 1.0, None), Ok(90.0));
        assert_eq!(minutes("20min", 60.0, None), Ok(20.0));
        assert_eq!(minutes("2", 60.0, None), Ok(120.0));
        assert!(minutes("2 days", 1.0, None).is_err() && minutes("-2", 1.0, None).is_err());
    }
}
