//! One route of the API: its path, its options, who may ask it and what answers.

use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::extract::{Query, RawPathParams};
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get, post};
use axum::{Extension, Json};
use serde::de::DeserializeOwned;
use tracewheel_engine::Engine;

use super::asked::{Asked, PAGING, Parameter, Reply};
use crate::access::{Caller, Need};
use crate::error::Failure;

/// Every route's path is below this one.
pub(crate) const ROOT: &str = "/api/v1";

/// The name in a part of a path such as `{id}`.
pub(super) fn placeholder(part: &str) -> Option<&str> {
    part.strip_prefix('{')?.strip_suffix('}')
}

pub(super) struct Route {
    pub(super) path: &'static str,
    pub(super) about: &'static str,
    /// The options of a GET, or the fields of a POST's JSON body.
    pub(super) parameters: Vec<Parameter>,
    pub(super) is_post: bool,
    /// The most, unless the table says less.
    pub(super) need: Need,
    pub(super) handler: MethodRouter,
}

impl Route {
    /// Its answers have no transcript, path or command, once `Caller::redact` has seen them.
    pub(super) fn for_readers(self) -> Self {
        Self { need: Need::Read, ..self }
    }

    /// It needs a full token, and answers from the view alone, so that the token can be limited to projects.
    pub(super) fn by_project(self) -> Self {
        Self { need: Need::Full, ..self }
    }

    /// Rows that can be paged, as JSON or CSV.
    pub(super) fn rows<F>(
        path: &'static str,
        about: &'static str,
        options: &[&[Parameter]],
        answer: impl Fn(Asked) -> F + Copy + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Reply> + Send + 'static,
    {
        let options = [&options.concat(), PAGING].concat();
        Self::get(path, about, &options, move |asked| async move { asked.present(answer(asked.clone()).await?) })
    }

    pub(super) fn get<F, R>(
        path: &'static str,
        about: &'static str,
        options: &[Parameter],
        answer: impl Fn(Asked) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Reply<R>> + Send + 'static,
        R: IntoResponse + 'static,
    {
        let known = options.to_vec();
        let handler = move |Extension(caller): Extension<Caller>, in_path: RawPathParams, Query(pairs)| async move {
            let id = in_path.iter().next().map(|(_, id)| id.to_owned()).unwrap_or_default();
            let answer = answer(Asked::new(caller.clone(), id, pairs, &known)?);
            caller.queries().run(async { Ok(answer.await?.into_response()) }).await
        };
        Self {
            path,
            about,
            parameters: options.to_vec(),
            is_post: false,
            need: Need::WholeStore,
            handler: get(handler),
        }
    }

    /// The body must be JSON, which a page on another site cannot send without a preflight.
    pub(super) fn post<B, F>(
        path: &'static str,
        about: &'static str,
        fields: &[Parameter],
        answer: fn(Arc<Engine>, B) -> F,
    ) -> Self
    where
        B: DeserializeOwned + Send + 'static,
        F: Future<Output = Reply> + Send + 'static,
    {
        let handler = move |Extension(caller): Extension<Caller>, body: Result<Json<B>, JsonRejection>| async move {
            let Json(body) = body.map_err(|refusal| Failure::bad_request(refusal.body_text()))?;
            let answer = answer(caller.engine(), body);
            caller.queries().run(async { Ok(Json(answer.await?).into_response()) }).await
        };
        Self { path, about, parameters: fields.to_vec(), is_post: true, need: Need::WholeStore, handler: post(handler) }
    }
}
