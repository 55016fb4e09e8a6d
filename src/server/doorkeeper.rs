//! Decides from a request's head alone, before any of its body is read, whether the HTTP listener serves it.

use std::net::SocketAddr;

use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::{HeaderMap, Method, StatusCode};
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::config::Http;

pub struct Doorkeeper {
    /// Digests have one length, so comparing them does not give the token's away.
    token_digest: Option<[u8; 32]>,
    /// Empty where any will do.
    hosts: Vec<String>,
    origins: Vec<String>,
}

pub type Refusal = (StatusCode, &'static str);

impl Doorkeeper {
    pub fn new(settings: &Http, bound: SocketAddr) -> Self {
        let port = bound.port();
        let mut own: Vec<_> = ["localhost", "127.0.0.1", "[::1]"]
            .map(|name| format!("{name}:{port}"))
            .into();
        own.push(bound.to_string());
        // On another interface the names by which it is reached are not known, unless they are listed.
        let checks_host = bound.ip().is_loopback() || !settings.allowed_hosts.is_empty();
        let listed = settings
            .allowed_origins
            .iter()
            .map(|origin| origin.trim_end_matches('/').to_owned());
        Self {
            token_digest: settings
                .token
                .as_ref()
                .map(|token| Sha256::digest(token.expose_secret()).into()),
            origins: own
                .iter()
                .map(|host| format!("http://{host}"))
                .chain(listed)
                .collect(),
            hosts: own
                .into_iter()
                .chain(settings.allowed_hosts.iter().cloned())
                .filter(|_| checks_host)
                .collect(),
        }
    }

    pub fn admit(&self, method: &Method, headers: &HeaderMap) -> Result<(), Refusal> {
        let among = |list: &[String], value: &http::HeaderValue| {
            value.to_str().is_ok_and(|value| {
                list.iter().any(|known| {
                    known.eq_ignore_ascii_case(value) || known.strip_suffix(":80") == Some(value)
                })
            })
        };
        let own_host = headers.contains_key(HOST)
            && headers
                .get_all(HOST)
                .iter()
                .all(|host| among(&self.hosts, host));
        if !self.hosts.is_empty() && !own_host {
            return Err((
                StatusCode::FORBIDDEN,
                "That Host is not this server's. List it in MAILWARDEN_ALLOWED_HOSTS.",
            ));
        }
        if !headers
            .get_all(ORIGIN)
            .iter()
            .all(|origin| among(&self.origins, origin))
        {
            return Err((
                StatusCode::FORBIDDEN,
                "That Origin is foreign. List it in MAILWARDEN_ALLOWED_ORIGINS.",
            ));
        }
        // A browser's preflight never carries credentials, and is answered without reaching the server.
        let is_preflight = method == Method::OPTIONS && headers.contains_key(ORIGIN);
        if !is_preflight && !self.bears_token(headers) {
            return Err((
                StatusCode::UNAUTHORIZED,
                "Send MAILWARDEN_TOKEN as the header Authorization: Bearer <token>.",
            ));
        }
        Ok(())
    }

    fn bears_token(&self, headers: &HeaderMap) -> bool {
        let Some(expected) = &self.token_digest else {
            return true;
        };
        let given = headers
            .get(AUTHORIZATION)
            .and_then(|value| value.as_bytes().split_at_checked("Bearer ".len()));
        given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case(b"Bearer ")
                && bool::from(
                    Sha256::digest(token.trim_ascii())
                        .as_slice()
                        .ct_eq(expected),
                )
        })
    }
}
