//! OTLP over HTTP, as protobuf or JSON, plain or gzipped.

use std::io::Read;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Router};
use flate2::read::MultiGzDecoder;
use opentelemetry_proto::tonic::collector::trace::v1::{ExportTracePartialSuccess, ExportTraceServiceResponse};
use prost::Message;
use serde_json::json;
use tokio::task::block_in_place;
use tracewheel_engine::{Dropped, Encoding, Receiver, Signal};

use super::limit::BODY_BYTES;
use super::metrics;
use crate::access::Caller;
use crate::error::Failure;

const PROTOBUF: &str = "application/x-protobuf";
const JSON: &str = "application/json";

/// `google.rpc.Status`, which the protocol puts in the body of a failure.
#[derive(Message)]
struct Status {
    #[prost(string, tag = "2")]
    message: String,
}

pub(super) fn routes(receiver: Arc<Receiver>) -> Router {
    let route =
        |signal| post(move |State(receiver), Extension(caller), request| export(receiver, caller, signal, request));
    Router::new()
        .route("/v1/traces", route(Some(Signal::Traces)))
        // The Langfuse SDK adds this to the address that it is given.
        .route("/api/public/otel/v1/traces", route(Some(Signal::Traces)))
        .route("/v1/logs", route(Some(Signal::Logs)))
        .route("/v1/metrics", route(None))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .with_state(receiver)
}

/// A header's value, in lower case and without its parameters.
fn plain(headers: &HeaderMap, name: HeaderName) -> String {
    let text = headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    text.split(';').next().unwrap_or_default().trim().to_lowercase()
}

/// Metrics, which have no signal here, are counted and discarded.
async fn export(receiver: Arc<Receiver>, caller: Caller, signal: Option<Signal>, request: Request) -> Response {
    let encoding = match &*plain(request.headers(), header::CONTENT_TYPE) {
        PROTOBUF | "application/protobuf" => Encoding::Protobuf,
        JSON => Encoding::Json,
        _ => return Failure(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("send {PROTOBUF} or {JSON}")).into_response(),
    };
    let stored = async {
        let body = body(request).await?;
        let Some(signal) = signal else { return Ok(block_in_place(|| metrics::of_body(encoding, &body))) };
        receiver.receive(signal, encoding, &body, caller.projects()).await.map_err(Failure::refused)
    };
    let (status, body) = match (stored.await, encoding) {
        (Ok(dropped), _) => (StatusCode::OK, success(signal, encoding, dropped)),
        (Err(Failure(status, message)), Encoding::Protobuf) => (status, Status { message }.encode_to_vec()),
        (Err(Failure(status, message)), Encoding::Json) => {
            (status, json!({"message": message}).to_string().into_bytes())
        }
    };
    let media_type = if encoding == Encoding::Json { JSON } else { PROTOBUF };
    (status, [(header::CONTENT_TYPE, media_type)], body).into_response()
}

fn success(signal: Option<Signal>, encoding: Encoding, dropped: Option<Dropped>) -> Vec<u8> {
    match (encoding, dropped) {
        (Encoding::Protobuf, dropped) => {
            // The three signals' answers differ only in their fields' names, which protobuf does not send.
            let partial_success =
                dropped.map(|it| ExportTracePartialSuccess { rejected_spans: it.count, error_message: it.causes });
            ExportTraceServiceResponse { partial_success }.encode_to_vec()
        }
        (Encoding::Json, None) => b"{}".to_vec(),
        (Encoding::Json, Some(Dropped { count, causes })) => {
            let rejected = match signal {
                Some(Signal::Traces) => "rejectedSpans",
                Some(Signal::Logs) => "rejectedLogRecords",
                None => "rejectedDataPoints",
            };
            // OTLP's JSON has 64-bit integers as strings.
            json!({"partialSuccess": {rejected: count.to_string(), "errorMessage": causes}}).to_string().into_bytes()
        }
    }
}

async fn body(request: Request) -> Result<Bytes, Failure> {
    let too_large = || Failure(StatusCode::PAYLOAD_TOO_LARGE, "the body is over the limit of 64 MiB".to_owned());
    let compression = plain(request.headers(), header::CONTENT_ENCODING);
    let sent = Bytes::from_request(request, &()).await.map_err(|refusal| match refusal.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(),
        status => Failure(status, refusal.body_text()),
    })?;
    match &*compression {
        "" | "identity" => Ok(sent),
        "gzip" => {
            let mut body = Vec::new();
            let read =
                block_in_place(|| MultiGzDecoder::new(&*sent).take(BODY_BYTES as u64 + 1).read_to_end(&mut body));
            let length = read.map_err(|error| Failure::bad_request(format!("the body is not gzip: {error}")))?;
            if length > BODY_BYTES { Err(too_large()) } else { Ok(body.into()) }
        }
        _ => Err(Failure(StatusCode::UNSUPPORTED_MEDIA_TYPE, "the only compression taken is gzip".to_owned())),
    }
}
