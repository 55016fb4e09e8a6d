//! Signs requests with the account's token, following the token file as it changes.

mod grant;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http::{Request, Response};

use self::grant::Grant;
use super::credentials::Client;
use super::oauth::TokenEndpoint;
use super::token::Token;
use super::token_file::TokenFile;
use crate::call::lock;
use crate::config::Config;
use crate::egress::Egress;
use crate::error::Result;

pub struct Session {
    endpoint: TokenEndpoint,
    source: Source,
    state: Mutex<State>,
}

enum Source {
    File(TokenFile),
    Fixed(Arc<Grant>),
}

#[derive(Default)]
struct State {
    last_read: Option<LastRead>,
    /// The grant whose mailbox `generation` stands for.
    owner: Option<Arc<Grant>>,
    generation: u64,
}

struct LastRead {
    bytes: Vec<u8>,
    grant: Arc<Grant>,
}

impl Session {
    pub fn stored(config: &Config, egress: Egress) -> Self {
        Self {
            endpoint: TokenEndpoint::new(config, egress),
            source: Source::File(TokenFile::of(config)),
            state: Mutex::default(),
        }
    }

    pub fn demo(egress: Egress) -> Self {
        let token = Token {
            client: Client {
                id: "demo-client".into(),
                secret: "demo-secret".into(),
            },
            refresh_token: "demo-refresh-token".into(),
            scopes: None,
            email: None,
        };
        Self {
            endpoint: TokenEndpoint {
                egress,
                auth_command: "mailwarden --auth".into(),
            },
            source: Source::Fixed(Arc::new(Grant::of_token(token))),
            state: Mutex::default(),
        }
    }

    /// A 401 is met with a new access token, once. A second one is the caller's to explain.
    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>> {
        self.open().await?.send(&self.endpoint, request).await
    }

    /// What Google last reported, or else what the file says. It never decrypts or connects.
    pub fn known_scopes(&self) -> Option<Vec<String>> {
        self.current().ok()?.known_scopes()
    }

    /// The address that is stored with the token.
    pub async fn email(&self) -> Result<Option<String>> {
        Ok(self.open().await?.token().await?.email)
    }

    /// Changes when the token file can no longer be shown to be for the same mailbox.
    ///
    /// A new encrypted file cannot be shown to be until it is opened, so await [`Self::email`] first.
    pub fn generation(&self) -> u64 {
        if let Ok(grant) = self.current() {
            lock(&self.state).set_owner(grant);
        }
        lock(&self.state).generation
    }

    async fn open(&self) -> Result<Arc<Grant>> {
        let grant = self.current()?;
        grant.token().await?;
        lock(&self.state).set_owner(grant.clone());
        Ok(grant)
    }

    /// Reads the file every time: that takes microseconds, and a timestamp can miss a change.
    fn current(&self) -> Result<Arc<Grant>> {
        let file = match &self.source {
            Source::File(file) => file,
            Source::Fixed(grant) => return Ok(grant.clone()),
        };
        let mut state = lock(&self.state);
        let bytes = file.read()?.ok_or_else(|| file.not_signed_in())?;
        if let Some(last) = &state.last_read
            && last.bytes == bytes
        {
            return Ok(last.grant.clone());
        }
        let grant = Arc::new(Grant::of_file(file, file.parse(&bytes)?));
        state.last_read = Some(LastRead {
            bytes,
            grant: grant.clone(),
        });
        Ok(grant)
    }
}

impl State {
    fn set_owner(&mut self, grant: Arc<Grant>) {
        if let Some(owner) = &self.owner
            && !owner.is_for_mailbox_of(&grant)
        {
            self.generation += 1;
        }
        self.owner = Some(grant);
    }
}
