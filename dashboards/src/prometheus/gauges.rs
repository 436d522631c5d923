//! The latest complete week of every metric, and its findings, in Prometheus's text format.

use tracewheel_engine::{Engine, QueryError, ScanRequest, Slice, Verdict, View};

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
            answer => rows
                .extend(answer?.rows.into_iter().map(|row| (labels(&metric.name, row["model"].as_str(), None), row))),
        }
    }

    let mut text = String::new();
    for (name, field, help) in GAUGES {
        let samples = rows.iter().filter_map(|(labels, row)| Some((labels.clone(), row[field].as_f64()?)));
        gauge(&mut text, name, help, samples);
    }
    let monday = week.monday().and_time(Default::default()).and_utc().timestamp() as f64;
    gauge(&mut text, "week_start_seconds", "The Monday of that week, at midnight UTC.", [(String::new(), monday)]);
    Ok(text)
}

pub(super) async fn findings(engine: &Engine) -> Result<String, Failure> {
    let scan = engine.scan(ScanRequest { week: None, window: 1, filters: Vec::new() }).await?;
    let mut text = String::new();
    let judged = scan.findings.iter().filter(|finding| finding.figures.verdict != Verdict::TooLittleData);
    let flags = judged.map(|finding| {
        let (model, figures) = (finding.model.as_str(), &finding.figures);
        (
            labels(&figures.metric, Some(model), figures.kind.as_deref()),
            f64::from(figures.verdict == Verdict::Regressed),
        )
    });
    gauge(&mut text, "regressed", "1 where the metric is clearly worse, else 0; absent with too little data.", flags);
    Ok(text)
}

fn labels(metric: &str, model: Option<&str>, kind: Option<&str>) -> String {
    let escape = |text: &str| text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
    let pairs = [("metric", Some(metric)), ("model", model), ("kind", kind)].into_iter();
    let pairs: Vec<_> = pairs.filter_map(|(name, value)| Some(format!(r#"{name}="{}""#, escape(value?)))).collect();
    format!("{{{}}}", pairs.join(","))
}

fn gauge(text: &mut String, name: &str, help: &str, samples: impl IntoIterator<Item = (String, f64)>) {
    *text += &format!("# HELP tracewheel_{name} {help}\n# TYPE tracewheel_{name} gauge\n");
    text.extend(samples.into_iter().map(|(labels, value)| format!("tracewheel_{name}{labels} {value}\n")));
}
