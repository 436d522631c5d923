//! OTLP metrics are not stored. Their points are only counted, so that the sender can be told.

use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use prost::Message;
use serde_json::Value;
use tracewheel_engine::{Dropped, Encoding};

const ADVICE: &str = "Tracewheel stores no OTLP metrics; send logs and traces, and turn the metrics exporter off";

pub(super) fn of_request(request: &ExportMetricsServiceRequest) -> Option<Dropped> {
    let metrics = request.resource_metrics.iter().flat_map(|group| &group.scope_metrics).flat_map(|it| &it.metrics);
    let points = metrics.filter_map(|metric| metric.data.as_ref()).map(|data| match data {
        Data::Gauge(gauge) => gauge.data_points.len(),
        Data::Sum(sum) => sum.data_points.len(),
        Data::Histogram(histogram) => histogram.data_points.len(),
        Data::ExponentialHistogram(histogram) => histogram.data_points.len(),
        Data::Summary(summary) => summary.data_points.len(),
    });
    dropped(points.sum())
}

/// A body that cannot be decoded has no points to count.
pub(super) fn of_body(encoding: Encoding, body: &[u8]) -> Option<Dropped> {
    match encoding {
        Encoding::Protobuf => of_request(&ExportMetricsServiceRequest::decode(body).ok()?),
        Encoding::Json => dropped(points_in(&serde_json::from_slice::<Value>(body).ok()?)),
    }
}

fn points_in(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(points_in).sum(),
        Value::Object(fields) => match fields.get("dataPoints").or_else(|| fields.get("data_points")) {
            Some(points) => points.as_array().map_or(0, Vec::len),
            None => fields.values().map(points_in).sum(),
        },
        _ => 0,
    }
}

fn dropped(points: usize) -> Option<Dropped> {
    (points > 0).then(|| Dropped { count: points as i64, causes: ADVICE.to_owned() })
}
