//! Tells the requests of this machine from those of proxies and other web sites, and keeps scripts out of the pages.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Version, header};

use crate::error::Failure;

const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'";

/// How the names begin of the headers that proxies add.
const PROXY_HEADERS: [&str; 4] = ["forwarded", "via", "x-forwarded-", "x-real-ip"];

/// A proxy on this machine connects from loopback, whoever it speaks for.
pub(super) fn check_direct(request: &Request) -> Result<(), Failure> {
    let is_marked =
        request.headers().keys().any(|name| PROXY_HEADERS.iter().any(|start| name.as_str().starts_with(start)));
    // An nginx that is told nothing more adds no header, but speaks HTTP/1.0, which no browser or exporter does.
    if is_marked || request.version() == Version::HTTP_10 {
        let reason = "a request through a proxy needs a token or the owner's key, as `Authorization: Bearer TOKEN`";
        return Err(Failure(StatusCode::UNAUTHORIZED, reason.to_owned()));
    }
    check_host(request)
}

/// A site can point its own name at 127.0.0.1, but the browser still sends that name. A site's posts
/// fail too, since every route that takes one demands a content type that needs a preflight.
/// A request with a token or the key needs none of this, as no browser sends those by itself.
fn check_host(request: &Request) -> Result<(), Failure> {
    let named = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if !named.as_ref().or(request.uri().authority()).is_some_and(is_loopback) {
        let reason = "without a token or the owner's key, this server answers to localhost only";
        return Err(Failure(StatusCode::FORBIDDEN, reason.to_owned()));
    }
    Ok(())
}

/// What needed a token is kept in no cache, where it would outlast a sign-out.
pub(super) fn protect(headers: &mut HeaderMap, is_open: bool) {
    headers.extend([
        (header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY)),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (header::REFERRER_POLICY, HeaderValue::from_static("no-referrer")),
        (header::CACHE_CONTROL, HeaderValue::from_static(if is_open { "no-cache" } else { "no-store" })),
    ]);
}

fn is_loopback(authority: &Authority) -> bool {
    let host = authority.host().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
