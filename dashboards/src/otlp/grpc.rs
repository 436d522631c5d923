//! OTLP over gRPC, on the same port as HTTP.

use std::sync::Arc;

use axum::Router;
use axum::middleware::map_response;
use axum::response::Response as HttpResponse;
use opentelemetry_proto::tonic::collector::logs::v1::logs_service_server::{LogsService, LogsServiceServer};
use opentelemetry_proto::tonic::collector::logs::v1::{
    ExportLogsPartialSuccess, ExportLogsServiceRequest, ExportLogsServiceResponse,
};
use opentelemetry_proto::tonic::collector::metrics::v1::metrics_service_server::{
    MetricsService, MetricsServiceServer,
};
use opentelemetry_proto::tonic::collector::metrics::v1::{
    ExportMetricsPartialSuccess, ExportMetricsServiceRequest, ExportMetricsServiceResponse,
};
use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{TraceService, TraceServiceServer};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTracePartialSuccess, ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use prost::Message;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::{Code, Request, Response, Status};
use tracewheel_engine::{Dropped, Encoding, Receiver, Refusal, Signal};

use super::limit::BODY_BYTES;
use crate::access::Caller;

#[derive(Clone)]
struct Collector(Arc<Receiver>);

pub(super) fn routes(receiver: Arc<Receiver>) -> Router {
    let collector = Collector(receiver);
    let traces =
        TraceServiceServer::new(collector.clone()).accept_compressed(Gzip).max_decoding_message_size(BODY_BYTES);
    let logs = LogsServiceServer::new(collector.clone()).accept_compressed(Gzip).max_decoding_message_size(BODY_BYTES);
    let metrics = MetricsServiceServer::new(collector).accept_compressed(Gzip).max_decoding_message_size(BODY_BYTES);
    Router::new()
        .route_service("/opentelemetry.proto.collector.trace.v1.TraceService/Export", traces)
        .route_service("/opentelemetry.proto.collector.logs.v1.LogsService/Export", logs)
        .route_service("/opentelemetry.proto.collector.metrics.v1.MetricsService/Export", metrics)
        .route_layer(map_response(final_when_too_large))
}

/// Tonic answers a message over the limit with `OUT_OF_RANGE`, which OTLP has senders retry. They do not retry
/// `RESOURCE_EXHAUSTED` unless it says when to.
async fn final_when_too_large(response: HttpResponse) -> HttpResponse {
    let too_large = response.extensions().get::<Status>().filter(|status| status.code() == Code::OutOfRange);
    let replacement: Option<HttpResponse> =
        too_large.map(|status| Status::resource_exhausted(status.message()).into_http());
    replacement.unwrap_or(response)
}

impl Collector {
    async fn store(&self, signal: Signal, request: Request<impl Message>) -> Result<Option<Dropped>, Status> {
        let projects = request.extensions().get().map(Caller::projects);
        let projects = projects.ok_or_else(|| Status::internal("the request has no caller"))?;
        let body = request.into_inner().encode_to_vec();
        match self.0.receive(signal, Encoding::Protobuf, &body, projects).await {
            Ok(dropped) => Ok(dropped),
            Err(Refusal::Unusable(reason)) => Err(Status::invalid_argument(reason)),
            Err(Refusal::Forbidden(reason)) => Err(Status::permission_denied(reason)),
            Err(refusal @ Refusal::TooLarge) => Err(Status::resource_exhausted(refusal.to_string())),
            Err(Refusal::Unavailable(reason)) => Err(Status::unavailable(reason)),
        }
    }
}

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        let dropped = self.store(Signal::Traces, request).await?;
        let partial_success =
            dropped.map(|it| ExportTracePartialSuccess { rejected_spans: it.count, error_message: it.causes });
        Ok(Response::new(ExportTraceServiceResponse { partial_success }))
    }
}

#[tonic::async_trait]
impl LogsService for Collector {
    async fn export(
        &self,
        request: Request<ExportLogsServiceRequest>,
    ) -> Result<Response<ExportLogsServiceResponse>, Status> {
        let dropped = self.store(Signal::Logs, request).await?;
        let partial_success =
            dropped.map(|it| ExportLogsPartialSuccess { rejected_log_records: it.count, error_message: it.causes });
        Ok(Response::new(ExportLogsServiceResponse { partial_success }))
    }
}

#[tonic::async_trait]
impl MetricsService for Collector {
    async fn export(
        &self,
        request: Request<ExportMetricsServiceRequest>,
    ) -> Result<Response<ExportMetricsServiceResponse>, Status> {
        let dropped = super::metrics::of_request(request.get_ref());
        let partial_success =
            dropped.map(|it| ExportMetricsPartialSuccess { rejected_data_points: it.count, error_message: it.causes });
        Ok(Response::new(ExportMetricsServiceResponse { partial_success }))
    }
}
