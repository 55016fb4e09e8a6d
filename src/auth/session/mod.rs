//! Signs requests with the account's token, following the token file as it changes.

#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http::{Request, Response, StatusCode};

use super::credentials::Client;
use super::flight::Flight;
use super::oauth::{Access, Endpoint, with_bearer};
use super::token::Token;
use super::token_file::{Contents, TokenFile};
use crate::call::lock;
use crate::config::Config;
use crate::egress::Egress;
use crate::error::Result;

pub struct Session {
    endpoint: Endpoint,
    source: Source,
    state: Mutex<State>,
}

enum Source {
    File(TokenFile),
    Fixed(Arc<Grant>),
}

#[derive(Default)]
struct State {
    /// The file as it was last read.
    seen: Option<(Vec<u8>, Arc<Grant>)>,
    /// Whose mailbox `generation` stands for.
    owner: Option<Arc<Grant>>,
    generation: u64,
}

/// One version of the token file, and what has been made of it so far.
struct Grant {
    contents: Contents,
    opened: Flight<Token>,
    access: Flight<Arc<Access>>,
}

impl Session {
    pub fn stored(config: &Config, egress: Egress) -> Self {
        let endpoint = Endpoint::new(config, egress);
        Self {
            endpoint,
            source: Source::File(TokenFile::of(config)),
            state: Mutex::default(),
        }
    }

    pub fn demo(egress: Egress) -> Self {
        let client = Client {
            id: "demo-client".into(),
            secret: "demo-secret".into(),
        };
        let token = Token {
            client,
            refresh_token: "demo-refresh-token".into(),
            scopes: None,
            email: None,
        };
        let endpoint = Endpoint {
            egress,
            auth_command: "mailwarden --auth".into(),
        };
        Self {
            endpoint,
            source: Source::Fixed(Grant::new(Contents::Plain(token))),
            state: Mutex::default(),
        }
    }

    /// A 401 is met with a new access token, once. A second one is the caller's to explain.
    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>> {
        let (grant, token) = self.open().await?;
        let access = self.access(&grant, &token, None).await?;
        let reply = self
            .endpoint
            .egress
            .send(with_bearer(request.clone(), access.token())?)
            .await?;
        if reply.status() != StatusCode::UNAUTHORIZED {
            return Ok(reply);
        }
        let renewed = self.access(&grant, &token, Some(&access)).await?;
        self.endpoint
            .egress
            .send(with_bearer(request, renewed.token())?)
            .await
    }

    /// What Google last reported, or else what the file says. Never decrypts or connects.
    pub fn known_scopes(&self) -> Option<Vec<String>> {
        let grant = self.current().ok()?;
        grant
            .access
            .landed()
            .and_then(|access| access.scopes.clone())
            .or_else(|| grant.known_token()?.scopes)
    }

    /// The address stored with the token.
    pub async fn email(&self) -> Result<Option<String>> {
        Ok(self.open().await?.1.email)
    }

    /// Changes when the token file can no longer be shown to be for the same mailbox.
    /// A new encrypted file cannot be until it is opened, which awaiting [`Self::email`] first sees to.
    pub fn generation(&self) -> u64 {
        if let Ok(grant) = self.current() {
            lock(&self.state).adopt(grant);
        }
        lock(&self.state).generation
    }

    async fn open(&self) -> Result<(Arc<Grant>, Token)> {
        let grant = self.current()?;
        let token = match &grant.contents {
            Contents::Plain(token) => token.clone(),
            Contents::Encrypted(locked) => {
                grant.opened.get(|_| true, || locked.clone().open()).await?
            }
        };
        lock(&self.state).adopt(grant.clone());
        Ok((grant, token))
    }

    async fn access(
        &self,
        grant: &Grant,
        token: &Token,
        rejected: Option<&Arc<Access>>,
    ) -> Result<Arc<Access>> {
        let usable = |access: &Arc<Access>| {
            !access.is_expired() && rejected.is_none_or(|old| !Arc::ptr_eq(old, access))
        };
        let renew = || {
            let (endpoint, token) = (self.endpoint.clone(), token.clone());
            async move { endpoint.refresh(&token).await.map(Arc::new) }
        };
        grant.access.get(usable, renew).await
    }

    /// Reads the file every time: that takes microseconds, and a timestamp can miss a change.
    fn current(&self) -> Result<Arc<Grant>> {
        let file = match &self.source {
            Source::File(file) => file,
            Source::Fixed(grant) => return Ok(grant.clone()),
        };
        let mut state = lock(&self.state);
        let bytes = file.bytes()?.ok_or_else(|| file.absent())?;
        if let Some((_, grant)) = state.seen.as_ref().filter(|(seen, _)| *seen == bytes) {
            return Ok(grant.clone());
        }
        let grant = Grant::new(file.parse(&bytes)?);
        state.seen = Some((bytes, grant.clone()));
        Ok(grant)
    }
}

impl State {
    fn adopt(&mut self, grant: Arc<Grant>) {
        let same = |owner: &Arc<Grant>| {
            Arc::ptr_eq(owner, &grant)
                || owner
                    .known_token()
                    .zip(grant.known_token())
                    .is_some_and(|(old, new)| old.is_for_mailbox_of(&new))
        };
        self.generation += u64::from(!self.owner.as_ref().is_none_or(same));
        self.owner = Some(grant);
    }
}

impl Grant {
    fn new(contents: Contents) -> Arc<Self> {
        Arc::new(Self {
            contents,
            opened: Flight::new(),
            access: Flight::new(),
        })
    }

    fn known_token(&self) -> Option<Token> {
        match &self.contents {
            Contents::Plain(token) => Some(token.clone()),
            Contents::Encrypted(_) => self.opened.landed(),
        }
    }
}
