//! The routes that `ingest --to` uses. A sender tries again after a 503, and never after a 400 or 413.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::{StatusCode, header};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde_json::{Value, json};
use tracewheel_engine::{BATCH_LIMIT_BYTES, Receiver, Refusal, ServerRules, Stamps, Unchanged};

use crate::access::Caller;
use crate::error::Failure;

/// A page on another site cannot send this type without a preflight.
const BATCH_TYPE: &str = "application/zstd";
const STAMPS_BYTES: usize = 16 << 20;

pub(crate) fn routes(receiver: Arc<Receiver>) -> Router {
    Router::new()
        .route("/v1/evidence", get(server_rules).post(batch).layer(DefaultBodyLimit::max(BATCH_LIMIT_BYTES)))
        .route("/v1/evidence/unchanged", post(unchanged).layer(DefaultBodyLimit::max(STAMPS_BYTES)))
        .with_state(receiver)
}

async fn server_rules(State(receiver): State<Arc<Receiver>>) -> Result<Json<ServerRules>, Failure> {
    receiver.server_rules().await.map(Json).map_err(Failure::refused)
}

async fn unchanged(
    State(receiver): State<Arc<Receiver>>,
    stamps: Result<Json<Stamps>, JsonRejection>,
) -> Result<Json<Unchanged>, Failure> {
    let Json(stamps) = stamps.map_err(|refusal| match refusal.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => Failure(status, "the body is over the limit of 16 MiB".to_owned()),
        _ => Failure::bad_request(refusal.body_text()),
    })?;
    receiver.unchanged(stamps).await.map(Json).map_err(Failure::refused)
}

async fn batch(
    State(receiver): State<Arc<Receiver>>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Result<Json<Value>, Failure> {
    if request.headers().get(header::CONTENT_TYPE).is_none_or(|named| named != BATCH_TYPE) {
        return Err(Failure(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("send {BATCH_TYPE}")));
    }
    let body = Bytes::from_request(request, &()).await.map_err(|refusal| match refusal.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Failure::refused(Refusal::TooLarge),
        status => Failure(status, refusal.body_text()),
    })?;
    let moved = receiver.receive_batch(&body, caller.projects()).await.map_err(Failure::refused)?;
    Ok(Json(if moved.is_empty() { json!({"stored": true}) } else { json!({"stored": true, "moved_from": moved}) }))
}
