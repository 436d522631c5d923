//! Values that stand where a secret would, and are none: variables, templates, types, code and labels.

use super::Pattern;
use super::random::{is_random, is_surely_random, looks_chosen};
use super::words::Words;

pub(super) const MASK: &str = "[masked]";

/// Whole values that are types, keywords or stand-ins.
static NON_VALUES: Words = Words::new(
    "string str bytes text bool boolean int number any object unknown true false yes no on off flag option none null \
    nil undefined required optional inherit read write password passwd pass pwd secret token key value test xxx empty",
);
/// Words by which a value is an example or a test's dummy, unless it is random.
static DUMMIES: Words =
    Words::new("test testing fake dummy mock example sample invalid wrong your placeholder redacted xxx");
/// Words by which a value is a description, unless it has a password's digits or signs.
static LABELS: Words = Words::new("password secret secrets token key required must here");
/// Pieces that show a value to be left out, or filled in later.
const CLEAR_GAPS: &[&str] = &["****", "xxxxxx", "XXXXXX", "${{", "{{.", "{{ "];
/// Weaker signs of a gap, which a random password can hold by chance.
const GAPS: &[&str] = &["...", "…", "***", "xxxx", "XXXX", "${", "$(", "{{", "#{", "REDACTED"];

/// The start of a variable, a template, a format or a collection; or a flag, ports, or a constant.
static OPENING: Pattern = Pattern::new(
    r"^(?:[$%*&+][\w({]|[{<\[(`]|[-=|>.*#/?!]+$|--?[a-z]|[\d.]+:[\d:]+$|0x[[:xdigit:]]{1,16}(?:_?[uUiL]\w{0,3})?$|\d+(?:\.\d+){3,}$|==?[\w$]|!!|![A-Z][a-z]+$)",
);
/// A call, an index, a generic type, or a path of fields.
static EXPRESSION: Pattern = Pattern::new(
    r"^[!@]*[A-Za-z_]\w*(?:(?:(?:[?!]?\.|::|->)[A-Za-z_$#]\w*)*(?:!?[(\[{<]|\?\.)|(?:(?:[?!]?\.|::|->)[A-Za-z_$#]\w*)+(?:[!?:.]?$|[,;)]))",
);
static VARIABLE: Pattern = Pattern::new(r"^_?[A-Z]+\d{0,3}(?:_+[A-Z]*\d{0,3})+$");
static SENTENCE: Pattern = Pattern::new(r"^(?:[A-Z][A-Za-z]* [a-z]|[^\x00-\x7f])");
static PATH: Pattern =
    Pattern::new(r"^(?:~|\.\.?|[A-Z]:)?[/\\]|^[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|[jt]sx?|go|py|rs|md)\b");

/// Whether `value` stands for a secret that is kept elsewhere, or was masked before.
pub(super) fn is_placeholder(value: &str) -> bool {
    // A store of format 1 can hold the rest of a password, since its masks stopped at punctuation.
    if let Some(rest) = value.strip_prefix(MASK) {
        return rest.contains(' ') || rest.contains(MASK) || !is_random(rest);
    }
    let has_mark = OPENING.is_match(value) || GAPS.iter().any(|gap| value.contains(gap));
    let is_clear = value.starts_with("${") || CLEAR_GAPS.iter().any(|gap| value.contains(gap));
    NON_VALUES.has(value) || value.contains(MASK) || is_clear || (has_mark && !is_surely_random(value))
}

/// Whether `value` says where the secret is: a path, a URL or a variable's name.
pub(super) fn is_reference(value: &str) -> bool {
    let is_name = VARIABLE.is_match(value);
    is_name || value.contains("://") || (PATH.is_match(value) && !is_surely_random(value))
}

pub(super) fn is_expression(value: &str) -> bool {
    EXPRESSION.is_match(value) && !is_surely_random(value)
}

/// Whether `value` is words about a secret, such as `test-token` or `Choose one`.
pub(super) fn is_label(value: &str) -> bool {
    let mut words = value.split(['-', '_', ' ', '.', ':']);
    let is_plain = !looks_chosen(&value.replace(' ', "_"));
    let is_wordy =
        (is_plain && SENTENCE.is_match(value)) || words.any(|word| DUMMIES.has(word) || (is_plain && LABELS.has(word)));
    is_wordy && !is_surely_random(value)
}
