//! The allowlist for Google's OAuth endpoints: redeeming a consent, renewing a token and revoking one.

use bytes::Bytes;
use http::{Method, Request};

use super::{Verdict, require, require_content_type, unlisted_call};
use crate::error::quoted;

const GRANT_FIELDS: &[&str] = &[
    "grant_type",
    "client_id",
    "client_secret",
    "refresh_token",
    "code",
    "code_verifier",
    "redirect_uri",
];

pub fn allow(host: &str, request: &Request<Bytes>) -> Verdict {
    let fields = match (host, request.uri().path()) {
        _ if request.method() != Method::POST || request.uri().query().is_some() => {
            return Err(unlisted_call(request));
        }
        ("oauth2.googleapis.com", "/token") | ("accounts.google.com", "/o/oauth2/token") => {
            GRANT_FIELDS
        }
        ("oauth2.googleapis.com", "/revoke") => &["token"],
        _ => return Err(unlisted_call(request)),
    };
    require_content_type(request, "application/x-www-form-urlencoded")?;
    for (name, value) in url::form_urlencoded::parse(request.body()) {
        let other_grant =
            name == "grant_type" && !matches!(&*value, "refresh_token" | "authorization_code");
        require(fields.contains(&&*name) && !other_grant, || {
            format!("this use of the field {}", quoted(&name))
        })?;
    }
    Ok(())
}
