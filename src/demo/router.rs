//! Finds the service that a request is for, and hands it over.

use bytes::Bytes;
use serde_json::Value;

use super::call::{Call, Effect};
use super::failure::Outcome;
use super::wire::{Params, Reply, header_of};
use super::{State, hosted, rest};

pub enum Service {
    Token,
    Revoke,
    Rest(rest::Route),
    /// Holds the JSON-RPC request.
    Hosted(Value),
}

pub fn recognise(request: &http::Request<Bytes>) -> (Service, Call) {
    let free = |method: &str| Call {
        method: method.into(),
        price: 0,
        effect: Effect::Reads,
    };
    let uri = request.uri();
    match (request.method().as_str(), uri.host(), uri.path()) {
        ("POST", Some("oauth2.googleapis.com"), "/token")
        | ("POST", Some("accounts.google.com"), "/o/oauth2/token") => {
            (Service::Token, free("token"))
        }
        ("POST", Some("oauth2.googleapis.com"), "/revoke") => (Service::Revoke, free("revoke")),
        ("POST", Some("gmailmcp.googleapis.com"), "/mcp/v1") => {
            let (rpc, call) = hosted::recognise(request);
            (Service::Hosted(rpc), call)
        }
        _ => {
            let (route, call) = rest::recognise(request);
            (Service::Rest(route), call)
        }
    }
}

impl Service {
    pub fn is_oauth(&self) -> bool {
        matches!(self, Self::Token | Self::Revoke)
    }

    /// Checks the access token and its scopes.
    pub(super) fn authorize(
        &self,
        state: &State,
        call: &Call,
        request: &http::Request<Bytes>,
    ) -> Outcome<()> {
        if self.is_oauth() {
            return Ok(());
        }
        state
            .grant
            .check(header_of(request, "authorization"), call.effect.scopes())
    }

    pub(super) fn serve(&self, state: &mut State, request: &http::Request<Bytes>) -> Reply {
        match self {
            Self::Token => state.grant.token(&Params::parse(request.body())),
            Self::Revoke => state.grant.revoke(),
            Self::Rest(route) => route.serve(state, request),
            Self::Hosted(rpc) => hosted::serve(state, rpc, request),
        }
    }
}
