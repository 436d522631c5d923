//! The latest complete week of every metric, and its findings, in Prometheus's text format.

use tracewheel_engine::{Engine, QueryError, Record, Slice, View};

use crate::error::Failure;

/// Each gauge's name, its field in a metric's row, and its help text.
const GAUGES: [(&str, &str, &str); 4] = [
    ("value", "value", "A metric in the latest complete week with work. Rates are fractions; unknown is absent."),
    ("value_low", "low", "The lower end of its 95% interval."),
    ("value_high", "high", "The upper end of its 95% interval."),
    ("sessions", "sessions", "The sessions that it rests on."),
];

/// The series that need no scan.
pub(super) async fn values(view: &View) -> Result<String, Failure> {
    let week = view.latest_complete_week().await?;
    let mut rows = Vec::new();
    for metric in view.metrics() {
        match view.metric(&metric.name, &["model".to_owned()], &Slice::weeks(week, week)).await {
            // The list of metrics names a user's file that fails.
            Err(QueryError::Usage(_)) => {}
            answer => rows.extend(answer?.rows.into_iter().map(|mut row| {
                row.insert("metric".to_owned(), metric.name.clone().into());
                row
            })),
        }
    }

    let mut text = String::new();
    for (name, field, help) in GAUGES {
        let samples = rows.iter().filter_map(|row| Some((labels(row), row[field].as_f64()?)));
        gauge(&mut text, name, help, samples);
    }
    let monday = week.monday().and_time(Default::default()).and_utc().timestamp() as f64;
    gauge(&mut text, "week_start_seconds", "The Monday of that week, at midnight UTC.", [(String::new(), monday)]);
    Ok(text)
}

pub(super) async fn findings(engine: &Engine) -> Result<String, Failure> {
    let scan = engine.regressions(None, 1).await?;
    let mut text = String::new();
    let judged = scan.rows.iter().filter(|row| row["verdict"] != "too_little_data");
    let flags = judged.map(|row| (labels(row), f64::from(row["verdict"] == "regressed")));
    gauge(&mut text, "regressed", "1 where the metric regressed; absent with too little data.", flags);
    Ok(text)
}

fn labels(row: &Record) -> String {
    let escape = |text: &str| text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
    let label = |name: &&str| Some(format!(r#"{name}="{}""#, escape(row.get(*name)?.as_str()?)));
    format!("{{{}}}", ["metric", "model", "kind"].iter().filter_map(label).collect::<Vec<_>>().join(","))
}

fn gauge(text: &mut String, name: &str, help: &str, samples: impl IntoIterator<Item = (String, f64)>) {
    *text += &format!("# HELP tracewheel_{name} {help}\n# TYPE tracewheel_{name} gauge\n");
    text.extend(samples.into_iter().map(|(labels, value)| format!("tracewheel_{name}{labels} {value}\n")));
}
