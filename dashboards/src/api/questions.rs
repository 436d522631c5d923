//! The API without a socket: its reading routes, asked from this process under one grant.

use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;

use axum::Router;
use axum::body::to_bytes;
use axum::middleware::from_fn_with_state;
use serde::Deserialize;
use tower::ServiceExt;
use tracewheel_engine::{Answer, Engine, Grant, Record};

use super::question::Question;
use super::route::ROOT;
use super::{needs, routes, table};
use crate::access::{Caller, Needs, admit_local};
use crate::queries::{Queries, Threads};

pub struct Questions {
    allowed: Vec<Question>,
    router: Router,
    _threads: Threads,
}

/// The body of an answer, or of a refusal.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Sent {
    rows: Vec<Record>,
    summary: Record,
    warnings: Vec<String>,
    error: String,
}

impl Questions {
    pub fn new(engine: Arc<Engine>, grant: Grant, queries_at_once: NonZeroUsize) -> io::Result<Self> {
        let (queries, threads) = Queries::start(queries_at_once)?;
        let caller = Caller::local(engine, grant, queries, Needs(needs().collect()));
        let allowed = table().iter().filter(|route| caller.meets(route.need)).filter_map(Question::of).collect();
        let router = Router::new().nest(ROOT, routes()).layer(from_fn_with_state(caller, admit_local));
        Ok(Self { allowed, router, _threads: threads })
    }

    /// Those that the grant allows.
    pub fn list(&self) -> &[Question] {
        &self.allowed
    }

    /// The answer that a token with this grant would get, or the reason that it would be given.
    pub async fn ask(&self, question: &Question, arguments: &Record) -> Result<Answer, String> {
        let request = question.request(arguments)?;
        let Ok(response) = self.router.clone().oneshot(request).await;
        let is_answer = response.status().is_success();
        let body = to_bytes(response.into_body(), usize::MAX).await.map_err(|error| error.to_string())?;
        match serde_json::from_slice::<Sent>(&body) {
            Ok(Sent { rows, summary, warnings, .. }) if is_answer => {
                Ok(Answer { rows, summary, warnings, ..Answer::default() })
            }
            Ok(Sent { error, .. }) => Err(error),
            Err(error) => Err(format!("the answer cannot be read: {error}")),
        }
    }
}
