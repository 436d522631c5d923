//! Values as text. Log text is untrusted: it must not steer a terminal or a page.

use serde_json::Value;
pub(super) use tracewheel_engine::{as_text as raw, for_markdown, for_terminal};

const UNKNOWN: &str = "–";

pub(super) fn plain(value: &Value) -> String {
    if value.is_null() { UNKNOWN.to_owned() } else { raw(value) }
}

/// A whole number is shown with its digits in threes.
pub(super) fn count(value: &Value) -> String {
    value.as_u64().map_or_else(
        || if value.is_f64() { decimal(value) } else { plain(value) },
        |number| indicatif::HumanCount(number).to_string(),
    )
}

/// "1 file", "2 files".
pub(super) fn counted(value: &Value, noun: &str) -> String {
    let plural = noun.strip_suffix('y').map_or_else(|| format!("{noun}s"), |stem| format!("{stem}ies"));
    format!("{} {}", count(value), if *value == 1 { noun } else { &plural })
}

pub(super) fn percent(value: &Value) -> String {
    match value.as_f64().map(|rate| 100.0 * rate) {
        None => UNKNOWN.to_owned(),
        Some(percent) if percent > 0.0 && percent < 0.05 => "<0.1%".to_owned(),
        Some(percent) => format!("{percent:.1}%"),
    }
}

pub(super) fn decimal(value: &Value) -> String {
    value.as_f64().map_or_else(|| UNKNOWN.to_owned(), |number| format!("{number:.2}"))
}

/// How the values of a metric with this unit are shown.
pub(super) fn in_unit(unit: &Value) -> fn(&Value) -> String {
    fn known(value: &Value, show: fn(f64) -> String) -> String {
        value.as_f64().map_or_else(|| UNKNOWN.to_owned(), show)
    }
    match unit.as_str() {
        Some("rate") => percent,
        Some("usd") => |value| {
            known(value, |usd| {
                let has_part_of_a_cent = usd > 0.0 && usd < 0.1 && (1e4 * usd).round() % 100.0 != 0.0;
                format!("${usd:.*}", if has_part_of_a_cent { 4 } else { 2 })
            })
        },
        Some("ms") => {
            |value| known(value, |ms| if ms < 1000.0 { format!("{ms:.0} ms") } else { format!("{:.1} s", ms / 1000.0) })
        }
        Some("minutes") => |value| known(value, |minutes| format!("{minutes:.1} min")),
        Some("tokens") => |value| known(value, |tokens| count(&(tokens.round() as u64).into())),
        _ => |value| if value.is_u64() { count(value) } else { decimal(value) },
    }
}

/// A commit's first ten digits.
pub(super) fn short_hash(value: &Value) -> String {
    plain(value).chars().take(10).collect()
}

/// The day of an RFC 3339 time.
pub(super) fn day(value: &Value) -> String {
    plain(value).chars().take("2026-01-01".len()).collect()
}

pub(super) fn for_html(text: &str) -> String {
    for_terminal(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
