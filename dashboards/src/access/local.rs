//! A caller in this process. Whoever started it could read the store itself, so it is given its grant and shows no token.

use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tracewheel_engine::{Engine, Grant, Opening};

use super::{Caller, Gate, Need, Needs};
use crate::error::Fault;
use crate::queries::Queries;

impl Caller {
    pub(crate) fn local(engine: Arc<Engine>, grant: Grant, queries: Queries, needs: Needs) -> Self {
        // A server's opening would write the owner's key into the store.
        let opening = Opening { demands_token: true, is_demo: false, key: None, unsaved: None };
        let gate = Gate { engine, queries, needs, opening, demands_token: true.into() };
        Self { name: Some("this process".to_owned()), grant, gate: Arc::new(gate) }
    }

    pub(crate) fn meets(&self, need: Need) -> bool {
        need.is_met_by(&self.grant)
    }
}

/// Holds each of its requests to what a token with its grant may ask and see.
pub(crate) async fn admit_local(State(caller): State<Caller>, mut request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().cloned();
    let need = caller.gate.needs.of(request.method(), route.as_ref().map(MatchedPath::as_str), request.uri().path());
    if let Err(failure) = caller.check(need, request.headers()) {
        return failure.into_response();
    }
    request.extensions_mut().insert(caller.clone());
    let response = next.run(request).await;
    if let Some(Fault(cause)) = response.extensions().get::<Fault>() {
        tracing::error!("{cause}");
    }
    caller.without_places(response)
}
