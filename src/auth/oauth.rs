//! The calls to Google's token endpoint, all through the checkpoint, and what its refusals mean.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderValue, Request, Response, StatusCode};
use hyper_util::client::legacy::Client as HttpClient;
use hyper_util::rt::TokioExecutor;
use secrecy::ExposeSecret;
use serde_json::Value;
use yup_oauth2::authorized_user::AuthorizedUserSecret;
use yup_oauth2::{AccessToken, AuthorizedUserAuthenticator, CustomHyperClientBuilder};

use super::files;
use super::token::{Token, scopes_in};
use crate::config::Config;
use crate::egress::{Egress, Responder};
use crate::error::{Code, Error, Result, quoted};

pub const BLOCKED_BY_ADMIN: &str = "Your Google Workspace administrator blocks this app's access to Gmail. Ask them to trust its OAuth client.";
const REAUTH_POLICY: &str =
    "Your Google Workspace administrator requires signing in again at intervals. Run";

#[derive(Clone)]
pub struct Endpoint {
    pub egress: Egress,
    /// What to tell the person to run when Google refuses.
    pub auth_command: String,
}

/// A short-lived access token.
pub struct Access {
    token: AccessToken,
    pub scopes: Option<Vec<String>>,
}

impl Endpoint {
    pub fn new(config: &Config, egress: Egress) -> Self {
        Self {
            egress,
            auth_command: config.auth_command(),
        }
    }

    /// yup-oauth2 insists on its own HTTP client, so that client's connections are pipes into the checkpoint.
    /// It hands secrets to the `log` crate at debug level, which is why no `log` logger may ever be installed.
    pub async fn refresh(&self, token: &Token) -> Result<Access> {
        // It also drops the status and the scopes, so the reply is read on its way back.
        let seen = Arc::new(OnceLock::new());
        let (endpoint, noted) = (self.clone(), seen.clone());
        let pipe = Responder::new(move |mut request| {
            let (endpoint, noted) = (endpoint.clone(), noted.clone());
            request.headers_mut().remove(CONTENT_LENGTH);
            async move {
                let reply = endpoint.egress.send(request).await;
                noted.get_or_init(|| {
                    reply
                        .as_ref()
                        .map_err(Error::clone)
                        .and_then(|reply| endpoint.read(reply))
                });
                reply.ok()
            }
        });
        let secret = AuthorizedUserSecret {
            client_id: token.client.id.clone(),
            client_secret: token.client.secret.expose_secret().into(),
            refresh_token: token.refresh_token.expose_secret().into(),
            key_type: "authorized_user".into(),
        };
        let client =
            CustomHyperClientBuilder::from(HttpClient::builder(TokioExecutor::new()).build(pipe));
        let authenticator = AuthorizedUserAuthenticator::with_client(secret, client)
            .build()
            .await;
        let renewed = authenticator
            .map_err(|_| garbled())?
            .token::<&str>(&[])
            .await;
        let reply = seen.get().cloned().ok_or_else(garbled)??;
        // Its errors can quote the reply.
        let token = renewed
            .ok()
            .filter(|token| token.token().is_some())
            .ok_or_else(garbled)?;
        Ok(Access {
            token,
            scopes: scopes_in(&reply),
        })
    }

    /// Ends the whole grant that the token belongs to. False when Google had already ended it.
    pub async fn revoke(&self, token: &Token) -> Result<bool> {
        Ok(self
            .post(
                "revoke",
                &[("token", token.refresh_token.expose_secret())],
                "invalid_token",
            )
            .await?
            .is_some())
    }

    /// `None` when Google answers with the error named `expected`.
    pub(super) async fn post(
        &self,
        path: &str,
        form: &[(&str, &str)],
        expected: &str,
    ) -> Result<Option<Value>> {
        let body = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(form)
            .finish();
        let request = Request::post(format!("https://oauth2.googleapis.com/{path}"));
        let request = request
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(body.into());
        let reply = self
            .egress
            .send(request.map_err(|cause| Error::internal(cause.to_string()))?)
            .await?;
        let is_expected = serde_json::from_slice::<Value>(reply.body())
            .is_ok_and(|body| body["error"] == expected);
        if is_expected && reply.status().is_client_error() {
            Ok(None)
        } else {
            self.read(&reply).map(Some)
        }
    }

    /// Only the error's name is repeated, since the rest of a reply could echo the request.
    fn read(&self, reply: &Response<Bytes>) -> Result<Value> {
        let body: Value = serde_json::from_slice(reply.body()).unwrap_or_default();
        let (status, command) = (reply.status(), &self.auth_command);
        let passing = |code| {
            let message = format!(
                "Google's sign-in service answered HTTP {}. Try again shortly.",
                status.as_u16()
            );
            Error::new(code, message)
        };
        let dead = |why: &str| {
            Error::new(
                Code::NeedsReauth,
                format!("{why} `{command}` in a terminal."),
            )
        };
        let name = files::text(&body, "error")
            .filter(|name| name.bytes().all(|c| c.is_ascii_lowercase() || c == b'_'));
        Err(match name {
            _ if status == StatusCode::TOO_MANY_REQUESTS => passing(Code::RateLimited),
            _ if status.is_server_error() => passing(Code::UpstreamUnavailable),
            None if status.is_success() && (body.is_object() || reply.body().is_empty()) => {
                return Ok(body);
            }
            None if status.is_success() => garbled(),
            None | Some("temporarily_unavailable" | "server_error" | "internal_failure") => {
                passing(Code::UpstreamUnavailable)
            }
            Some("rate_limit_exceeded") => passing(Code::RateLimited),
            Some("invalid_rapt") => dead(REAUTH_POLICY),
            Some("invalid_grant") if body["error_subtype"] == "invalid_rapt" => dead(REAUTH_POLICY),
            Some("invalid_grant" | "invalid_token") => dead(
                "Google no longer accepts this sign-in: it was revoked, the password changed, or the app is in \
                 \"Testing\", where a sign-in lasts 7 days. Run",
            ),
            Some(
                name @ ("invalid_client"
                | "deleted_client"
                | "disabled_client"
                | "unauthorized_client"),
            ) => dead(&format!(
                "Google does not accept the OAuth client ({name}). Save a current client from \
                 https://console.cloud.google.com/auth/clients as credentials.json, then run"
            )),
            Some("admin_policy_enforced") => Error::new(Code::NotAuthorized, BLOCKED_BY_ADMIN),
            Some(name) => Error::new(
                Code::NotAuthorized,
                format!(
                    "Google refused the sign-in with {}. Run `{command}` in a terminal.",
                    quoted(name)
                ),
            ),
        })
    }
}

impl Access {
    pub fn is_expired(&self) -> bool {
        self.token.is_expired()
    }

    pub fn token(&self) -> &str {
        self.token.token().unwrap_or_default()
    }
}

pub fn with_bearer(mut request: Request<Bytes>, access_token: &str) -> Result<Request<Bytes>> {
    let mut bearer =
        HeaderValue::try_from(format!("Bearer {access_token}")).map_err(|_| garbled())?;
    bearer.set_sensitive(true);
    request.headers_mut().insert(AUTHORIZATION, bearer);
    Ok(request)
}

pub fn garbled() -> Error {
    Error::new(
        Code::UpstreamUnavailable,
        "Google's sign-in service answered without a usable token. Try again shortly.",
    )
}
