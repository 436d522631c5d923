//! The commands' answers, under `/api/v1`. One table of routes gives the router, the checks of each
//! request's token and options, and the OpenAPI document, so they cannot drift apart.

mod advice;
mod asked;
mod cases;
mod openapi;
mod question;
mod questions;
mod route;
mod routes;
mod runs;

use axum::http::{Method, StatusCode};
use axum::routing::get;
use axum::{Json, Router};

use crate::access::Need;
use crate::error::Failure;
pub use question::Question;
pub use questions::Questions;
pub(crate) use route::ROOT;
use route::Route;

const DOCUMENT: &str = "/openapi.json";

fn table() -> Vec<Route> {
    routes::all().into_iter().chain(advice::all()).chain(cases::all()).chain(runs::all()).collect()
}

pub(crate) fn needs() -> impl Iterator<Item = (Method, String, Need)> {
    let listed = table()
        .into_iter()
        .map(|route| (if route.is_post { Method::POST } else { Method::GET }, route.path, route.need));
    listed
        .chain([(Method::GET, DOCUMENT, Need::Read)])
        .map(|(method, path, need)| (method, format!("{ROOT}{path}"), need))
}

pub(crate) fn routes() -> Router {
    let routes = table();
    let document = Json(openapi::document(&routes));
    routes
        .into_iter()
        .fold(Router::new(), |router, route| router.route(route.path, route.handler))
        .route(DOCUMENT, get(async move || document))
        .fallback(async || Failure(StatusCode::NOT_FOUND, "there is no such route".to_owned()))
        .method_not_allowed_fallback(async || {
            Failure(StatusCode::METHOD_NOT_ALLOWED, "the route takes another method".to_owned())
        })
}
