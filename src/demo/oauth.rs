//! Google's token and revocation endpoints. Any code or refresh token is good until the grant is revoked.

use serde_json::json;

use super::failure::{Failure, Outcome};
use super::wire::{Params, Reply, pruned};

const TOKEN_PREFIX: &str = "demo-access-";

#[derive(Clone)]
pub struct Grant {
    pub revoked: bool,
    /// Without their URL prefix, such as `gmail.modify`.
    pub scopes: Vec<String>,
    /// The number of the latest access token.
    pub issued: u64,
    /// Access tokens up to this number are dead.
    pub expired: u64,
}

impl Default for Grant {
    fn default() -> Self {
        let scopes = ["gmail.modify", "gmail.settings.basic"]
            .map(String::from)
            .into();
        Self {
            revoked: false,
            scopes,
            issued: 0,
            expired: 0,
        }
    }
}

pub fn refusal(status: u16, error: &str, description: &str) -> Reply {
    Reply::json(
        status,
        &json!({"error": error, "error_description": description}),
    )
}

impl Grant {
    pub fn token(&mut self, form: &Params) -> Reply {
        let refresh_token = match form.get("grant_type") {
            Some("refresh_token") if form.get("refresh_token").is_some() => {
                if self.revoked {
                    return refusal(400, "invalid_grant", "Token has been expired or revoked.");
                }
                None
            }
            Some("authorization_code") if form.get("code").is_some() => Some("demo-refresh"),
            _ => {
                return refusal(
                    400,
                    "invalid_request",
                    "Missing grant_type, code or refresh_token.",
                );
            }
        };

        self.revoked = false;
        self.issued += 1;
        let scopes: Vec<_> = self
            .scopes
            .iter()
            .map(|scope| format!("https://www.googleapis.com/auth/{scope}"))
            .collect();
        let token = json!({
            "access_token": format!("{TOKEN_PREFIX}{}", self.issued),
            "expires_in": 3599,
            "refresh_token": refresh_token,
            "scope": scopes.join(" "),
            "token_type": "Bearer",
        });
        Reply::json(200, &pruned(token))
    }

    pub fn revoke(&mut self) -> Reply {
        self.revoked = true;
        Reply::json(200, &json!({}))
    }

    /// `scopes` are those of which the call needs one.
    pub fn check(&self, authorization: &str, scopes: &[&str]) -> Outcome<()> {
        let token = authorization.strip_prefix("Bearer ").unwrap_or_default();
        let number = token
            .strip_prefix(TOKEN_PREFIX)
            .and_then(|number| number.parse::<u64>().ok());
        if token.is_empty() || self.revoked || number.is_some_and(|number| number <= self.expired) {
            return Err(Failure::usual(401, "authError"));
        }
        if !self
            .scopes
            .iter()
            .any(|scope| scopes.contains(&scope.as_str()))
        {
            return Err(Failure::usual(403, "insufficientPermissions"));
        }
        Ok(())
    }
}
