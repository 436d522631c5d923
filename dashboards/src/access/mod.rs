//! Who is asking, and whether the route is theirs. Every request passes here first.

mod guard;
mod identify;
mod local;
mod need;
mod redact;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::{Value, json};
use tracewheel_engine::{Engine, Grant, Opening, Projects};

pub(crate) use local::admit_local;
pub(crate) use need::{Need, Needs};

use crate::error::Failure;
use crate::log::Entry;
use crate::queries::Queries;

pub(crate) struct Gate {
    pub(crate) engine: Arc<Engine>,
    pub(crate) queries: Queries,
    pub(crate) needs: Needs,
    pub(crate) opening: Opening,
    /// Set once the store has had a token, and never cleared: revoking the last must not open the server.
    pub(crate) demands_token: AtomicBool,
}

/// Whoever was let in. A handler has no other way to the engine, so it cannot reach past their projects.
#[derive(Clone)]
pub(crate) struct Caller {
    /// The token's name, or the owner's. None for a request that brought no key.
    name: Option<String>,
    grant: Grant,
    gate: Arc<Gate>,
}

impl Caller {
    pub(crate) fn engine(&self) -> Arc<Engine> {
        self.gate.engine.for_grant(&self.grant)
    }

    pub(crate) fn queries(&self) -> &Queries {
        &self.gate.queries
    }

    pub(crate) fn projects(&self) -> Projects {
        Projects(self.grant.projects.clone())
    }

    fn may_do_everything(&self) -> bool {
        Need::WholeStore.is_met_by(&self.grant)
    }
}

pub(crate) async fn admit(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().cloned();
    let need = gate.needs.of(request.method(), route.as_ref().map(MatchedPath::as_str), request.uri().path());
    let mut entry = Entry::begin(request.method(), route, need == Need::Nothing);
    let is_grpc = request.uri().path().starts_with(need::GRPC);
    let mut response = match pass(gate, need, request, next, &mut entry).await {
        Ok(response) => response,
        Err(failure) => refusal(failure, is_grpc),
    };
    guard::protect(response.headers_mut(), need == Need::Nothing);
    entry.end(&response);
    response
}

async fn pass(
    gate: Arc<Gate>,
    need: Need,
    mut request: Request,
    next: Next,
    entry: &mut Entry,
) -> Result<Response, Failure> {
    let keys = gate.engine.keys().await.map_err(|error| {
        entry.fault = Some(error.to_string());
        Failure(StatusCode::SERVICE_UNAVAILABLE, "the store cannot be read; the server's log says why".to_owned())
    })?;
    let identified = gate.identify(&keys, &request);
    let caller = match identified {
        Ok(caller) => caller,
        Err(_) if need == Need::Nothing => return Ok(next.run(request).await),
        Err(failure) => return Err(failure),
    };
    entry.token.clone_from(&caller.name);
    caller.check(need, request.headers())?;
    request.extensions_mut().insert(caller.clone());
    let response = next.run(request).await;
    entry.note_fault(&response);
    Ok(caller.without_places(response))
}

fn refusal(Failure(status, reason): Failure, is_grpc: bool) -> Response {
    if is_grpc {
        let code = match status {
            StatusCode::UNAUTHORIZED => tonic::Code::Unauthenticated,
            StatusCode::FORBIDDEN => tonic::Code::PermissionDenied,
            _ => tonic::Code::Unavailable,
        };
        return tonic::Status::new(code, reason).into_http();
    }
    let mut response = Failure(status, reason).into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// `/access`: what the request may do. If it is not let in at all, the role is null.
pub(crate) async fn describe(caller: Option<Extension<Caller>>) -> Json<Value> {
    Json(match caller {
        Some(Extension(Caller { name, grant, .. })) => {
            json!({"name": name, "role": grant.role, "projects": grant.projects})
        }
        None => json!({"name": null, "role": null, "projects": []}),
    })
}
