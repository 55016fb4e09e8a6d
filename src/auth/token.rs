//! What a sign-in leaves behind: the refresh token, its client, its scopes and its mailbox.

use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use super::credentials::Client;
use super::files;
use crate::tier::{SCOPE_MODIFY, SCOPE_READONLY, Tiers};

const SCOPE_EVERYTHING: &str = "https://mail.google.com/";

#[derive(Clone, Debug)]
pub struct Token {
    pub client: Client,
    pub refresh_token: SecretString,
    pub scopes: Option<Vec<String>>,
    pub email: Option<String>,
}

impl Token {
    /// The error says what the file is instead.
    pub fn from_json(file: &Value) -> Result<Self, String> {
        if file.get("refresh_token").is_none()
            && file.get("access_token").is_none()
            && file["type"] != "authorized_user"
        {
            return Err(files::describe(file).into());
        }
        let field = |name| files::text(file, name).ok_or_else(|| format!("a token with no {name}"));
        Ok(Self {
            refresh_token: field("refresh_token")?.into(),
            client: Client {
                id: field("client_id")?.into(),
                secret: field("client_secret")?.into(),
            },
            scopes: scopes_in(file),
            email: files::text(file, "email").map(str::to_owned),
        })
    }

    pub fn to_json(&self) -> Value {
        let mut file = json!({
            "type": "authorized_user",
            "client_id": self.client.id,
            "client_secret": self.client.secret.expose_secret(),
            "refresh_token": self.refresh_token.expose_secret(),
        });
        if let Some(scopes) = &self.scopes {
            file["scope"] = scopes.join(" ").into();
        }
        if let Some(email) = &self.email {
            file["email"] = email.as_str().into();
        }
        file
    }

    /// False also when that cannot be told.
    pub fn is_for_mailbox_of(&self, other: &Self) -> bool {
        self.refresh_token.expose_secret() == other.refresh_token.expose_secret()
            || self
                .email
                .as_ref()
                .zip(other.email.as_ref())
                .is_some_and(|(one, two)| one.eq_ignore_ascii_case(two))
    }
}

/// The `scope` field of a token file or of the token endpoint's reply.
pub fn scopes_in(object: &Value) -> Option<Vec<String>> {
    Some(
        files::text(object, "scope")?
            .split_whitespace()
            .map(str::to_owned)
            .collect(),
    )
}

/// The scopes that these tiers ask for, and that neither `granted` nor a wider scope in it covers.
pub fn missing_scopes(tiers: Tiers, granted: &[String]) -> Vec<&'static str> {
    let covered = |scope: &str| {
        granted.iter().any(|held| held == scope)
            || (matches!(scope, SCOPE_READONLY | SCOPE_MODIFY) && can_change_mail(granted))
    };
    tiers
        .scopes()
        .into_iter()
        .filter(|scope| !covered(scope))
        .collect()
}

/// Such a token could also send mail, in the hands of another program.
pub fn can_change_mail(granted: &[String]) -> bool {
    granted
        .iter()
        .any(|scope| scope == SCOPE_MODIFY || scope == SCOPE_EVERYTHING)
}
