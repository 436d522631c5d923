//! The OTLP transports. Clients send a request again after a 503, and never after a 400 or 413.

mod grpc;
mod http;
mod limit;
mod metrics;

use std::sync::Arc;

use axum::Router;
use tracewheel_engine::Receiver;

pub(crate) fn routes(receiver: Arc<Receiver>) -> Router {
    http::routes(Arc::clone(&receiver)).merge(grpc::routes(receiver))
}
