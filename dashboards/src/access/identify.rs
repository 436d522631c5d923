//! Who a request comes from: a token's holder, the store's owner, or someone on this machine with no key.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use tracewheel_engine::{Grant, Keys, Role};

use super::{Caller, Gate, Need, guard};
use crate::error::Failure;

/// No token can have this name, since it has a space.
const OWNER: &str = "the owner";

impl Gate {
    pub(super) fn identify(self: Arc<Self>, keys: &Keys, request: &Request) -> Result<Caller, Failure> {
        let (name, grant) = self.grant_of(keys, request)?;
        Ok(Caller { name: name.map(str::to_owned), grant, gate: self })
    }

    fn grant_of<'a>(&self, keys: &'a Keys, request: &Request) -> Result<(Option<&'a str>, Grant), Failure> {
        let unlimited = |role| Grant { role, projects: Default::default() };
        let had_tokens = keys.ever_had_tokens();
        let demands_token = self.demands_token.fetch_or(had_tokens, Ordering::Relaxed) || had_tokens;
        let secret = bearer(request.headers());
        if let Some((name, grant)) = secret.and_then(|secret| keys.token(secret)) {
            return Ok((Some(name), grant.clone()));
        }
        if secret.is_some_and(|secret| self.is_owners(keys, secret)) {
            return Ok((Some(OWNER), unlimited(Role::Full)));
        }
        if demands_token {
            let reason = match secret {
                None => "this server needs a token; send it as `Authorization: Bearer TOKEN`",
                Some(_) => "the token is unknown, or was revoked",
            };
            return Err(Failure(StatusCode::UNAUTHORIZED, reason.to_owned()));
        }
        // An unknown secret counts as none, since an exporter may send one that was meant for another service.
        guard::check_direct(request)?;
        Ok((None, unlimited(if self.opening.is_demo && keys.is_demo { Role::Full } else { Role::Read })))
    }

    fn is_owners(&self, keys: &Keys, secret: &str) -> bool {
        // A key that the store keeps is looked up there alone, so that replacing it ends it.
        let unsaved = self.opening.key.as_ref().filter(|_| self.opening.unsaved.is_some());
        keys.is_owners(secret) || unsaved.is_some_and(|key| key.matches(secret))
    }
}

impl Caller {
    /// Someone who was let in with no key may send, besides what the grant allows.
    pub(super) fn check(&self, need: Need, headers: &HeaderMap) -> Result<(), Failure> {
        if need.is_met_by(&self.grant) || (self.name.is_none() && need == Need::Send) {
            return Ok(());
        }
        if self.name.is_some() {
            return Err(Failure(StatusCode::FORBIDDEN, format!("this route needs {}", need.in_words())));
        }
        let fault = match bearer(headers) {
            None => "this route needs the owner's key",
            Some(_) => "that is not the owner's key",
        };
        let advice = "`tracewheel tokens owner` prints it; send it as `Authorization: Bearer KEY`";
        Err(Failure(StatusCode::UNAUTHORIZED, format!("{fault}: {advice}")))
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(secret.trim())
}
