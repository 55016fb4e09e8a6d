//! One account's token file, plain or encrypted.

use std::io;
use std::path::{Path, PathBuf};

use super::sealed::{self, Sealed};
use super::token::Token;
use super::{files, passphrase};
use crate::config::{Config, Passphrase};
use crate::error::{Code, Error, Result};

#[derive(Clone)]
pub struct TokenFile {
    path: PathBuf,
    passphrase: Option<Passphrase>,
    auth_command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Plain,
    Encrypted,
}

#[derive(Clone)]
pub enum Contents {
    Plain(Token),
    Encrypted(Locked),
}

#[derive(Clone)]
pub struct Locked {
    file: TokenFile,
    sealed: Sealed,
}

impl TokenFile {
    pub fn of(config: &Config) -> Self {
        Self {
            path: config.token_path(),
            passphrase: config.passphrase.clone(),
            auth_command: config.auth_command(),
        }
    }

    /// Runs the passphrase command now, so that it fails early and asks the person only once.
    pub async fn unlocked(mut self) -> Result<Self> {
        if let Some(source) = &self.passphrase {
            self.passphrase = Some(Passphrase::Given(passphrase::obtain(source).await?));
        }
        Ok(self)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `None` when there is no file. Decrypts nothing.
    pub fn kind(&self) -> Result<Option<TokenKind>> {
        Ok(self.contents()?.map(|contents| match contents {
            Contents::Plain(_) => TokenKind::Plain,
            Contents::Encrypted(_) => TokenKind::Encrypted,
        }))
    }

    /// `None` when there is no file.
    pub async fn load(&self) -> Result<Option<Token>> {
        match self.contents()? {
            Some(Contents::Plain(token)) => Ok(Some(token)),
            Some(Contents::Encrypted(locked)) => locked.open().await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn save(&self, token: &Token) -> Result<TokenKind> {
        let plain = token.to_json();
        let (kind, file) = match &self.passphrase {
            None => (TokenKind::Plain, plain),
            Some(source) => {
                let passphrase = passphrase::obtain(source).await?;
                let sealed =
                    blocking(move || Sealed::seal(plain.to_string().as_bytes(), &passphrase))
                        .await??;
                (TokenKind::Encrypted, sealed.to_json())
            }
        };
        files::write(&self.path, format!("{file:#}\n").as_bytes())
            .map_err(|cause| self.blocked("written", &cause))?;
        self.path.parent().into_iter().for_each(files::make_private);
        Ok(kind)
    }

    /// Whether there was a file.
    pub fn remove(&self) -> Result<bool> {
        match std::fs::remove_file(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
            other => other
                .map(|()| true)
                .map_err(|cause| self.blocked("removed", &cause)),
        }
    }

    fn contents(&self) -> Result<Option<Contents>> {
        self.bytes()?.map(|bytes| self.parse(&bytes)).transpose()
    }

    pub(super) fn bytes(&self) -> Result<Option<Vec<u8>>> {
        files::read(&self.path).map_err(|cause| self.blocked("read", &cause))
    }

    pub(super) fn parse(&self, bytes: &[u8]) -> Result<Contents> {
        let contents = files::parse(bytes).and_then(|file| match file["type"].as_str() {
            Some(sealed::TYPE) => Sealed::from_json(&file).map(|sealed| {
                Contents::Encrypted(Locked {
                    file: self.clone(),
                    sealed,
                })
            }),
            _ => Token::from_json(&file).map(Contents::Plain),
        });
        contents.map_err(|instead| self.unusable(&instead))
    }

    pub(super) fn absent(&self) -> Error {
        self.fault(&format!(
            "does not exist, so nobody is signed in. Run `{}` in a terminal",
            self.auth_command
        ))
    }

    fn unusable(&self, instead: &str) -> Error {
        self.fault(&format!(
            "is {instead}. Run `{} --force` to replace it",
            self.auth_command
        ))
    }

    fn blocked(&self, action: &str, cause: &io::Error) -> Error {
        self.fault(&format!(
            "cannot be {action}: {cause}. Check it and its folder, or set MAILWARDEN_DIR"
        ))
    }

    fn fault(&self, what: &str) -> Error {
        Error::new(
            Code::NotAuthorized,
            format!("The token file {} {what}.", self.path.display()),
        )
    }
}

impl Locked {
    pub async fn open(self) -> Result<Token> {
        let Self { file, sealed } = self;
        let locked = |fault: &str| {
            file.fault(&format!(
                "{fault}, or run `{} --force` to replace it",
                file.auth_command
            ))
        };
        let source = file.passphrase.as_ref().ok_or_else(|| {
            locked("is encrypted. Set MAILWARDEN_TOKEN_PASSPHRASE or MAILWARDEN_TOKEN_PASSPHRASE_COMMAND")
        })?;
        let passphrase = passphrase::obtain(source).await?;
        let plain = blocking(move || sealed.open(&passphrase)).await?.ok_or_else(|| {
            let suffix = if matches!(source, Passphrase::Command(_)) { "_COMMAND" } else { "" };
            locked(&format!("does not open with this passphrase. Correct MAILWARDEN_TOKEN_PASSPHRASE{suffix}"))
        })?;
        files::parse(&plain)
            .and_then(|json| Token::from_json(&json))
            .map_err(|instead| file.unusable(&instead))
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|cause| Error::internal(format!("Deriving the key failed: {cause}.")))
}
