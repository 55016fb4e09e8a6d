//! One account's token file, plain or encrypted.

use std::io;
use std::path::{Path, PathBuf};

use super::encryption::{self, Encrypted, Key};
use super::passphrase::PassphraseSource;
use super::token::Token;
use super::{json, secret_file};
use crate::call::random;
use crate::config::Config;
use crate::error::{Code, Error, Result};

#[derive(Clone)]
pub struct TokenFile {
    path: PathBuf,
    passphrase: Option<PassphraseSource>,
    auth_command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Plain,
    Encrypted,
}

/// The file as it is parsed, before anything is decrypted.
#[derive(Clone)]
pub enum Contents {
    Plain(Token),
    Encrypted(Encrypted),
}

impl TokenFile {
    pub fn of(config: &Config) -> Self {
        Self {
            path: config.token_path(),
            passphrase: config.passphrase.clone().map(PassphraseSource::new),
            auth_command: config.auth_command(),
        }
    }

    /// Runs the passphrase command now, so that it fails before the person is asked for consent.
    pub async fn unlocked(mut self) -> Result<Self> {
        if let Some(source) = &mut self.passphrase {
            source.settle().await?;
        }
        Ok(self)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns `None` when there is no file. It decrypts nothing.
    pub fn kind(&self) -> Result<Option<TokenKind>> {
        Ok(self.contents()?.map(|contents| match contents {
            Contents::Plain(_) => TokenKind::Plain,
            Contents::Encrypted(_) => TokenKind::Encrypted,
        }))
    }

    /// Returns `None` when there is no file.
    pub async fn load(&self) -> Result<Option<Token>> {
        match self.contents()? {
            Some(Contents::Plain(token)) => Ok(Some(token)),
            Some(Contents::Encrypted(encrypted)) => self.decrypt(&encrypted).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn save(&self, token: &Token) -> Result<TokenKind> {
        let plain = token.to_json();
        let (kind, file) = match &self.passphrase {
            None => (TokenKind::Plain, plain),
            Some(source) => {
                let salt = random([0; 16])?;
                let key = Key::derive(source.get().await?, salt).await?;
                let encrypted = Encrypted::encrypt(plain.to_string().as_bytes(), &key, salt)?;
                (TokenKind::Encrypted, encrypted.to_json())
            }
        };
        secret_file::write(&self.path, format!("{file:#}\n").as_bytes())
            .map_err(|cause| self.io_error("written", &cause))?;
        if let Some(folder) = self.path.parent() {
            secret_file::make_private(folder);
        }
        Ok(kind)
    }

    /// Returns whether there was a file.
    pub fn remove(&self) -> Result<bool> {
        match std::fs::remove_file(&self.path) {
            Ok(()) => Ok(true),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(cause) => Err(self.io_error("removed", &cause)),
        }
    }

    fn contents(&self) -> Result<Option<Contents>> {
        match self.read()? {
            Some(bytes) => self.parse(&bytes).map(Some),
            None => Ok(None),
        }
    }

    pub(super) fn read(&self) -> Result<Option<Vec<u8>>> {
        secret_file::read(&self.path).map_err(|cause| self.io_error("read", &cause))
    }

    pub(super) fn parse(&self, bytes: &[u8]) -> Result<Contents> {
        Contents::parse(bytes).map_err(|description| self.wrong_file(&description))
    }

    pub(super) async fn decrypt(&self, encrypted: &Encrypted) -> Result<Token> {
        let Some(source) = &self.passphrase else {
            return Err(self.cannot_open(
                "is encrypted. Set MAILWARDEN_TOKEN_PASSPHRASE or MAILWARDEN_TOKEN_PASSPHRASE_COMMAND",
            ));
        };
        let key = Key::derive(source.get().await?, encrypted.salt).await?;
        let Some(plaintext) = encrypted.decrypt(&key) else {
            let variable = source.variable;
            let error = self.cannot_open(&format!(
                "does not open with this passphrase. Correct {variable}"
            ));
            source.reject(&error).await;
            return Err(error);
        };
        json::parse(&plaintext)
            .and_then(|file| Token::from_json(&file))
            .map_err(|description| self.wrong_file(&description))
    }

    pub(super) fn not_signed_in(&self) -> Error {
        let command = &self.auth_command;
        self.error(&format!(
            "does not exist, so nobody is signed in. Run `{command}` in a terminal"
        ))
    }

    fn cannot_open(&self, advice: &str) -> Error {
        let command = &self.auth_command;
        self.error(&format!(
            "{advice}, or run `{command} --force` to replace it"
        ))
    }

    fn wrong_file(&self, description: &str) -> Error {
        let command = &self.auth_command;
        self.error(&format!(
            "is {description}. Run `{command} --force` to replace it"
        ))
    }

    fn io_error(&self, action: &str, cause: &io::Error) -> Error {
        self.error(&format!(
            "cannot be {action}: {cause}. Check it and its folder, or set MAILWARDEN_DIR"
        ))
    }

    fn error(&self, predicate: &str) -> Error {
        let message = format!("The token file {} {predicate}.", self.path.display());
        Error::new(Code::NotAuthorized, message)
    }
}

impl Contents {
    /// The error says what the file is instead.
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let file = json::parse(bytes)?;
        if file["type"] == encryption::FILE_TYPE {
            Encrypted::from_json(&file).map(Self::Encrypted)
        } else {
            Token::from_json(&file).map(Self::Plain)
        }
    }
}
