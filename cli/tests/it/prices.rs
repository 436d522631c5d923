//! Costs. A test that needs a real model's price takes one that is history.

use serde_json::{Value, json};

use crate::harness::{Claude, Scratch, rows};

const SETTINGS: &str = "store/tracewheel.toml";

/// A turn of one response, with its uncached input, cache reads, cache writes, one-hour writes and output.
fn turn(name: &str, model: &str, day: &str, [input, read, written, for_an_hour, output]: [u32; 5]) -> Claude {
    let usage = json!({
        "input_tokens": input, "cache_read_input_tokens": read, "output_tokens": output,
        "cache_creation_input_tokens": written + for_an_hour,
        "cache_creation": {"ephemeral_1h_input_tokens": for_an_hour},
    });
    let log = Claude::new(name).at(&format!("{day}T00:00:00Z")).model(model).on_messages("usage", usage);
    log.prompt("Fix the cart total.").say("Done.")
}

/// Checks each project's cost, and returns the warnings.
#[track_caller]
fn assert_costs(scratch: &Scratch, expected: &[(&str, Option<f64>)]) -> String {
    let answer = scratch.run(&["metric", "cost_per_turn_usd", "--by", "project"]);
    for (project, usd) in expected {
        let row = rows(&answer).iter().find(|row| row["project"] == *project).unwrap();
        let rounded = |usd: f64| (usd * 1e9).round();
        assert_eq!(row["value"].as_f64().map(rounded), usd.map(rounded), "{row}");
    }
    answer["warnings"].to_string()
}

#[test]
fn listed_prices_follow_the_cache_the_size_and_the_day() {
    let scratch = Scratch::with([
        turn("one-hour", "claude-opus-4-5-20251101", "2026-01-05", [0, 0, 0, 3904, 0]),
        turn("all-kinds", "claude-opus-4-5-20251101", "2026-01-05", [1000, 10_000, 2000, 100, 400]),
        turn("at-the-limit", "claude-opus-4-6", "2026-03-12", [200_000, 0, 0, 0, 1000]),
        turn("past-it", "claude-opus-4-6", "2026-03-12", [1, 200_000, 0, 0, 1000]),
        turn("a-day-later", "claude-opus-4-6", "2026-03-13", [1, 200_000, 0, 0, 1000]),
    ]);
    let expected = [
        ("one-hour", Some(0.03904)),
        ("all-kinds", Some(0.005 + 0.005 + 0.0125 + 0.001 + 0.01)),
        ("at-the-limit", Some(1.0 + 0.025)),
        ("past-it", Some(0.00001 + 0.2 + 0.0375)),
        ("a-day-later", Some(0.000005 + 0.1 + 0.025)),
    ];
    assert_eq!(assert_costs(&scratch, &expected), "[]");
}

#[test]
fn a_cost_that_is_unknown_partial_or_estimated_says_so() {
    let opus = |name| turn(name, "claude-opus-4-5", "2026-01-05", [1000, 0, 0, 0, 1]);
    let scratch = Scratch::with([
        turn("similar", "claude-opus-4-5-turbo", "2026-01-05", [1000, 0, 0, 0, 100]),
        opus("partly").delegate(|subagent| subagent.model("atlas").say("Found it.")),
        opus("placeholder").on_messages("stop_reason", Value::Null).say("More."),
    ]);
    let warnings =
        assert_costs(&scratch, &[("similar", None), ("partly", Some(0.01005)), ("placeholder", Some(0.010325))]);
    for expected in ["claude-opus-4-5-turbo is unpriced", "atlas is unpriced", "1.3% of the total of these turns"] {
        assert!(warnings.contains(expected), "{expected}: {warnings}");
    }
    let parts = "select unpriced_responses, round(estimated_usd * 1e6) from turn_costs where cost_usd > 0 order by 1";
    assert_eq!(scratch.sql(parts), json!([[0, 275.0], [1, 0.0]]));
}

#[test]
fn the_settings_price_stored_sessions() {
    let million = [1_000_000, 0, 0, 0, 0];
    let scratch = Scratch::with([
        turn("before", "acme-1.5", "2026-05-31", million),
        turn("after", "acme-1.5", "2026-06-01", million),
        turn("no-cache-rate", "acme-1.5", "2026-06-01", [10, 10, 0, 0, 10]),
        turn("alias", "gateway", "2026-01-05", million),
        turn("replaced", "claude-haiku-4-5", "2026-01-05", million),
        turn("other-name", "claude-haiku-4-5-20251001", "2026-01-05", million),
    ]);
    let settings = r#"[prices]
        "Acme-1.5" = [{ from = 2026-06-01, input = 2, output = 8 }, { input = 3, output = 9 }]
        gateway = "claude-opus-4-5"
        claude-haiku-4-5 = { input = 0.5, output = 2 }"#;
    scratch.write(SETTINGS, settings);
    let expected = [
        ("before", Some(3.0)),
        ("after", Some(2.0)),
        ("no-cache-rate", None),
        ("alias", Some(5.0)),
        ("replaced", Some(0.5)),
        ("other-name", Some(1.0)),
    ];
    assert!(assert_costs(&scratch, &expected).contains("acme-1.5 is unpriced where it used a cache rate"));

    for (entry, cause) in [
        ("a = { input = 1 }", "output"),
        ("a = { input = -1, output = 1 }", "negative"),
        ("a = { input = 1, output = 1, cached = 1 }", "cache_read"),
        ("a = { input = 1, output = 1, from = 'June' }", "a day"),
        ("a = [{ input = 1, output = 1 }, { input = 2, output = 2 }]", "the same"),
        ("a = 'a'", "no price"),
        ("gpt-5.4 = { input = 1, output = 1 }", "quotes"),
    ] {
        scratch.write(SETTINGS, format!("[prices]\n{entry}"));
        let (_, message) = scratch.refusal(&["metric"]);
        assert!(message.contains(cause), "{entry}: {message}");
    }
}

#[test]
fn the_cost_ratio_needs_prices_and_names_placeholders() {
    let work = |model| Claude::new(model).model(model).place("dev", "shop").prompt("Fix the cart total.").say("Done.");
    let opus = work("claude-opus-4-5").on_messages("stop_reason", Value::Null).say("More.");
    let logs = [work("claude-haiku-4-5"), opus, work("atlas")];
    let answer = Scratch::with(logs).run(&["ratios", "--baseline", "claude-haiku-4-5"]);
    let cost = |model: &str| rows(&answer).iter().find(|row| row["model"] == model && row["measure"] == "cost_usd");
    // Twice the tokens at five times the price.
    let opus = cost("claude-opus-4-5").unwrap();
    assert!((opus["ratio"].as_f64().unwrap() - 10.0).abs() < 1e-6, "{opus}");
    assert!(opus["note"].as_str().unwrap().contains("placeholder"), "{opus}");
    assert!(cost("atlas").unwrap()["ratio"].is_null());
    assert!(answer["warnings"].to_string().contains("atlas is unpriced"), "{answer}");
}
