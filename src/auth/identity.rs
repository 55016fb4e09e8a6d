//! Whose mailbox a token opens, and so whether a new sign-in may replace the token file.

use std::time::Duration;

use bytes::Bytes;
use http::Request;
use serde_json::Value;

use super::files;
use super::oauth::{Endpoint, with_bearer};
use super::token::Token;
use super::token_file::TokenFile;
use crate::config::UpstreamKind;
use crate::error::{Code, Error, Result};

const PROFILE: &str = "https://gmail.googleapis.com/gmail/v1/users/me/profile";
const RETRY_WAITS: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

/// `None` with Google's MCP server, which has no call that tells.
pub async fn address(
    endpoint: &Endpoint,
    upstream: UpstreamKind,
    access_token: &str,
) -> Result<Option<String>> {
    if upstream == UpstreamKind::GoogleMcp {
        return Ok(None);
    }
    let mut outcome = profile(endpoint, access_token).await;
    for wait in RETRY_WAITS {
        if outcome.as_ref().is_err_and(|error| error.retryable) {
            tokio::time::sleep(wait).await;
            outcome = profile(endpoint, access_token).await;
        }
    }
    outcome.map(Some)
}

async fn profile(endpoint: &Endpoint, access_token: &str) -> Result<String> {
    let mut request = Request::new(Bytes::new());
    *request.uri_mut() = http::Uri::from_static(PROFILE);
    let reply = endpoint
        .egress
        .send(with_bearer(request, access_token)?)
        .await?;
    let body: Value = serde_json::from_slice(reply.body()).unwrap_or_default();
    if let Some(address) = files::text(&body, "emailAddress") {
        return Ok(address.into());
    }
    let refused = |message| Error::new(Code::NotAuthorized, message);
    Err(match body["error"]["errors"][0]["reason"].as_str() {
        Some("accessNotConfigured") => refused(
            "The Gmail API is not enabled in the Cloud project. Enable it at \
             https://console.cloud.google.com/apis/library/gmail.googleapis.com.",
        ),
        Some("domainPolicy") => refused(super::oauth::BLOCKED_BY_ADMIN),
        _ => {
            let message = format!(
                "Gmail answered HTTP {}; `mailwarden --check` tells more.",
                reply.status().as_u16()
            );
            Error::new(Code::UpstreamUnavailable, message)
        }
    })
}

/// Passes when the file is absent, is for the mailbox of `new`, or holds a token that Google says is dead.
pub async fn guard(
    file: &TokenFile,
    new: &Token,
    endpoint: &Endpoint,
    upstream: UpstreamKind,
) -> Result<()> {
    let Some(mut old) = file.load().await? else {
        return Ok(());
    };
    if old.is_for_mailbox_of(new) {
        return Ok(());
    }
    match endpoint.refresh(&old).await {
        Err(error) if error.code == Code::NeedsReauth => return Ok(()),
        Ok(access) if old.email.is_none() => {
            old.email = address(endpoint, upstream, access.token())
                .await
                .ok()
                .flatten()
        }
        _ => {}
    }
    let whose = match (&old.email, &new.email) {
        _ if old.is_for_mailbox_of(new) => return Ok(()),
        (Some(old), Some(new)) => format!("is for {old}, not {new}"),
        (Some(old), None) => format!("is for {old}, and the new sign-in's address is not known"),
        (None, _) => "is for a mailbox that could not be identified".into(),
    };
    Err(Error::forbidden(format!(
        "The token file {} {whose}, so it was kept. Run `{} --force` to replace it, or `mailwarden --auth --account \
         NAME` to keep both.",
        file.path().display(),
        endpoint.auth_command
    )))
}
