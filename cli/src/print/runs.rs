//! The layouts of eval runs.

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;
use tracewheel_engine::{Answer, Record};

use super::cells::{count, counted, day, decimal, in_unit, percent, plain, raw};
use super::{Column, Printer, field, rows_in};

const NAMES_LISTED: usize = 10;

impl Printer {
    pub(crate) fn runs(self, answer: &Answer) -> Result<()> {
        let names = [Column::text("run_id"), Column::new("started", |row| day(field(row, "started_at")))];
        let counts = ["cases", "trials", "passed", "unjudged"].map(|name| Column::figure(name, count));
        let labels = ["model", "dataset", "tags"].map(Column::text);
        let columns: Vec<_> =
            names.into_iter().chain(counts).chain([Column::figure("pass_rate", percent)]).chain(labels).collect();
        self.print(answer, |page| page.table(&columns, &answer.rows))
    }

    pub(crate) fn grid(self, answer: &Answer) -> Result<()> {
        let names = ["case_id", "run_id"].map(Column::text);
        let counts = ["trials", "passed", "unjudged"].map(|name| Column::figure(name, count));
        let rest = [Column::figure("pass_rate", percent), Column::figure("total_tokens", count)];
        let columns: Vec<_> = names.into_iter().chain(counts).chain(rest).collect();
        self.print(answer, |page| page.table(&columns, &answer.rows))
    }

    pub(crate) fn started(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let (run, ran, passed) = (plain(about("run_id")), counted(about("ran"), "trial"), count(about("passed")));
        let [before, verified, cases] = ["done_before", "verified", "cases"].map(|name| count(about(name)));
        self.print(answer, |page| {
            page.lines(&format!("Run {run}: ran {ran}, of which {passed} passed; {before} done before."));
            page.lines(&format!("Verified cases: {verified} of {cases}."));
        })
    }

    pub(crate) fn diff(self, answer: &Answer) -> Result<()> {
        let about = |name: &str| field(&answer.summary, name);
        let [a, b, fixed, broken, unchanged] =
            ["a", "b", "fixed", "broken", "unchanged"].map(|name| plain(about(name)));
        let mut lines = vec![format!(
            "From {a} to {b}, on {}: {} to {} passed. {fixed} fixed, {broken} broken, {unchanged} unchanged.",
            counted(about("cases"), "shared case"),
            percent(about("pass_rate_a")),
            percent(about("pass_rate_b")),
        )];
        lines.extend(about("p_value").as_f64().map(|p| match about("verdict").as_str() {
            Some("noise") => format!("Noise alone could give this (paired test, p = {p:.3})."),
            _ if p < 0.001 => format!("It {} by more than noise (paired test, p < 0.001).", raw(about("verdict"))),
            _ => format!("It {} by more than noise (paired test, p = {p:.3}).", raw(about("verdict"))),
        }));
        for (name, title) in [
            ("easy_failures", format!("Easy cases that fail in {b}")),
            ("only_in_a", format!("Only in {a}")),
            ("only_in_b", format!("Only in {b}")),
            ("unjudged", "Without a verdict on one side".to_owned()),
        ] {
            lines.extend(listed(about(name)).map(|names| format!("{title}: {names}.")));
        }
        let passes = |side: &'static str| {
            let of = move |row: &Record, name| count(field(row, &format!("{name}_{side}")));
            Column::new(&format!("passed_{side}"), move |row| format!("{} of {}", of(row, "passed"), of(row, "trials")))
        };
        let names = ["change", "case_id", "difficulty"].map(Column::text);
        let tokens = ["tokens_a", "tokens_b"].map(|name| Column::figure(name, unit("tokens")));
        let columns: Vec<_> =
            names.into_iter().chain(["a", "b"].map(passes)).chain(tokens).chain([Column::text("session_b")]).collect();
        let changed: Vec<_> = answer.rows.iter().filter(|row| field(row, "change") != "unchanged").collect();
        let mean = |side: &'static str| {
            let show = |row: &Record| unit(raw(field(row, "measure")).rsplit('_').next().unwrap_or_default());
            Column::new(&format!("mean_{side}"), move |row| show(row)(field(row, side)))
        };
        let ratio = [Column::figure("ratio", decimal), Column::interval(decimal), Column::figure("cases", count)];
        let measures: Vec<_> = [Column::text("measure"), mean("a"), mean("b")].into_iter().chain(ratio).collect();
        self.print(answer, |page| {
            page.lines(&lines.join("\n"));
            if !changed.is_empty() {
                page.table(&columns, changed);
            }
            page.table(&measures, rows_in(&answer.summary, "measures"));
        })
    }

    pub(crate) fn quadrants(self, answer: &Answer) -> Result<()> {
        let about = |name| count(field(&answer.summary, name));
        let mut columns = vec![Column::text("case_id")];
        columns.extend(["total_tokens", "median_tokens"].map(|name| Column::figure(name, unit("tokens"))));
        columns.extend([Column::figure("ratio", decimal), Column::text("against"), Column::text("session_id")]);
        columns.push(Column::new("checked its work", |row| yes_or_no(field(row, "is_checked"))));
        let unchecked = about("unchecked_quick_fail");
        self.print(answer, |page| {
            for (name, title, width) in [
                ("wasteful_pass", format!("Passed wastefully: {}", about("wasteful_pass")), columns.len() - 1),
                (
                    "quick_fail",
                    format!("Failed quickly: {} ({unchecked} never checked)", about("quick_fail")),
                    columns.len(),
                ),
            ] {
                page.heading(&title);
                if field(&answer.summary, name) != 0 {
                    page.table(&columns[..width], answer.rows.iter().filter(|row| field(row, "quadrant") == name));
                }
            }
            let [costly, efficient] = ["costly_fail", "efficient_pass"].map(about);
            page.lines(&format!(
                "Also {efficient} passed efficiently and {costly} failed at length; --format csv lists all."
            ));
        })
    }

    pub(crate) fn score(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let counts = ["cases", "trials", "passed"].map(|name| Column::figure(name, count));
        let rate = [Column::figure("pass_rate", percent), Column::interval(percent)];
        let columns: Vec<_> = [Column::text("group")].into_iter().chain(counts).chain(rate).collect();
        let power = |row| format!("pass^{} {}", raw(field(row, "k")), percent(field(row, "value")));
        let [median, p95] = ["median_duration_ms", "p95_duration_ms"].map(|name| unit("ms")(about(name)));
        let mut lines = vec![
            rows_in(&answer.summary, "pass_k").map(power).join(", "),
            format!("Time a trial: median {median}, 95th percentile {p95}"),
            format!("Tokens a trial: {}", unit("tokens")(about("tokens_per_trial"))),
            format!("Cost a case: {}", unit("usd")(about("cost_per_case_usd"))),
        ];
        if about("expected_calls") != 0 {
            lines.push(format!(
                "Of {}: {} with the right tool, {} with the right target and arguments too",
                counted(about("expected_calls"), "expected call"),
                percent(about("tool_accuracy")),
                percent(about("tool_call_accuracy")),
            ));
        }
        if answer.texts("group").any(|group| group == "rubric") {
            lines.push("The row `rubric` is model-labelled, and counts in no other.".to_owned());
        }
        let broken: Vec<_> = rows_in(&answer.summary, "broken_assertions").collect();
        self.print(answer, |page| {
            page.heading(&format!("Run {}", plain(about("run_id"))));
            page.table(&columns, &answer.rows);
            page.lines(lines.join("\n").trim_start());
            if !broken.is_empty() {
                page.heading("Broken assertions");
                page.table(&["case_id", "trial", "assertion", "session_id"].map(Column::text), broken);
            }
        })
    }

    pub(crate) fn judged(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        let [judged, unjudged, sent, cached, waiting, without_text, tokens] =
            ["judged", "unjudged", "sent", "cached", "waiting", "without_text", "tokens"]
                .map(|name| count(about(name)));
        let mut lines = vec![
            format!("Model-labelled by {}: {judged} judged, {unjudged} unjudged.", plain(about("judge"))),
            format!("{sent} sent ({tokens} tokens), {cached} cached, {waiting} waiting, {without_text} without text."),
        ];
        if about("compared") != 0 {
            let [agreement, low, high] = ["agreement", "low", "high"].map(|name| percent(about(name)));
            lines.push(format!(
                "On {} with a real outcome it agrees in {agreement} ({low} to {high}; kappa {}). \
                 Wrongly passed: {}. Wrongly failed: {}.",
                counted(about("compared"), "session"),
                decimal(about("kappa")),
                count(about("false_passes")),
                count(about("false_fails")),
            ));
        }
        let mut columns = vec![Column::text("session_id")];
        columns.extend(["passed", "real_passed"].map(|name| Column::new(name, move |row| yes_or_no(field(row, name)))));
        columns.extend(["outcome_score", "execution_score"].map(|name| Column::figure(name, decimal)));
        columns.extend([Column::text("cause"), Column::figure("invalid_calls", count), Column::text("problem")]);
        self.print(answer, |page| {
            page.lines(&lines.join("\n"));
            if !answer.rows.is_empty() {
                page.table(&columns, &answer.rows);
            }
        })
    }
}

/// What came of one trial, while the run goes on.
pub(crate) fn trial_line(row: &Record) -> String {
    let verdict = match field(row, "passed").as_bool() {
        _ if field(row, "session_id").is_null() => "not run".to_owned(),
        passed => {
            let word = passed.map_or("no verdict", |passed| if passed { "passed" } else { "failed" });
            format!("{word} after {}", unit("ms")(field(row, "duration_ms")))
        }
    };
    let note = field(row, "note").as_str().map(|note| format!(" ({note})")).unwrap_or_default();
    format!("{}, trial {}: {verdict}{note}", raw(field(row, "case_id")), raw(field(row, "trial")))
}

fn unit(name: &str) -> fn(&Value) -> String {
    in_unit(&name.into())
}

fn yes_or_no(value: &Value) -> String {
    value.as_bool().map_or_else(|| plain(value), |is| if is { "yes" } else { "no" }.to_owned())
}

fn listed(names: &Value) -> Option<String> {
    let names = names.as_array().filter(|names| !names.is_empty())?;
    let first = names.iter().take(NAMES_LISTED).map(raw).join(", ");
    Some(if names.len() > NAMES_LISTED { format!("{first} and {} more", names.len() - NAMES_LISTED) } else { first })
}
