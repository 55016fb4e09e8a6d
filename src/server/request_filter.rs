//! Decides from a request's head alone, before any of its body is read, whether the HTTP listener serves it.

use std::net::SocketAddr;

use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::config::Http;

const BEARER: &[u8] = b"Bearer ";

pub struct RequestFilter {
    /// Digests all have one length, so comparing them does not reveal the token's length.
    token_digest: Option<[u8; 32]>,
    /// `None` where any `Host` is accepted.
    hosts: Option<Vec<String>>,
    origins: Vec<String>,
}

pub struct Refusal {
    pub status: StatusCode,
    pub message: &'static str,
}

impl RequestFilter {
    pub fn new(settings: &Http, bound: SocketAddr) -> Self {
        let port = bound.port();
        let own_hosts = [
            format!("localhost:{port}"),
            format!("127.0.0.1:{port}"),
            format!("[::1]:{port}"),
            bound.to_string(),
        ];
        let mut origins: Vec<_> = own_hosts
            .iter()
            .map(|host| format!("http://{host}"))
            .collect();
        for origin in &settings.allowed_origins {
            origins.push(origin.trim_end_matches('/').to_owned());
        }
        // Off loopback, the names that reach this server are unknown unless the owner lists them.
        let hosts = if bound.ip().is_loopback() || !settings.allowed_hosts.is_empty() {
            Some([&own_hosts[..], &settings.allowed_hosts].concat())
        } else {
            None
        };
        let token = settings.token.as_ref();
        Self {
            token_digest: token.map(|token| Sha256::digest(token.expose_secret()).into()),
            hosts,
            origins,
        }
    }

    pub fn check(&self, method: &Method, headers: &HeaderMap) -> Result<(), Refusal> {
        if !self.has_own_host(headers) {
            return Err(Refusal {
                status: StatusCode::FORBIDDEN,
                message: "That Host is not this server's. List it in MAILWARDEN_ALLOWED_HOSTS.",
            });
        }
        if self.has_foreign_origin(headers) {
            return Err(Refusal {
                status: StatusCode::FORBIDDEN,
                message: "That Origin is foreign. List it in MAILWARDEN_ALLOWED_ORIGINS.",
            });
        }
        // A browser's preflight never carries credentials, and is answered without reaching the server.
        let is_preflight = method == Method::OPTIONS && headers.contains_key(ORIGIN);
        if !is_preflight && !self.has_token(headers) {
            return Err(Refusal {
                status: StatusCode::UNAUTHORIZED,
                message: "Send MAILWARDEN_TOKEN as the header Authorization: Bearer <token>.",
            });
        }
        Ok(())
    }

    fn has_own_host(&self, headers: &HeaderMap) -> bool {
        let Some(hosts) = &self.hosts else {
            return true;
        };
        let mut given = headers.get_all(HOST).iter();
        headers.contains_key(HOST) && given.all(|host| is_listed(host, hosts))
    }

    fn has_foreign_origin(&self, headers: &HeaderMap) -> bool {
        let mut given = headers.get_all(ORIGIN).iter();
        given.any(|origin| !is_listed(origin, &self.origins))
    }

    fn has_token(&self, headers: &HeaderMap) -> bool {
        let Some(expected) = &self.token_digest else {
            return true;
        };
        let Some(header) = headers.get(AUTHORIZATION) else {
            return false;
        };
        let Some((scheme, token)) = header.as_bytes().split_at_checked(BEARER.len()) else {
            return false;
        };
        let digest = Sha256::digest(token.trim_ascii());
        scheme.eq_ignore_ascii_case(BEARER) && bool::from(digest.as_slice().ct_eq(expected))
    }
}

/// Clients leave out port 80, as it is the default.
fn is_listed(value: &HeaderValue, list: &[String]) -> bool {
    let Ok(value) = value.to_str() else {
        return false;
    };
    list.iter()
        .any(|known| known.eq_ignore_ascii_case(value) || known.strip_suffix(":80") == Some(value))
}
