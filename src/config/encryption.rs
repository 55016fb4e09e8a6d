//! How the token is encrypted.

use secrecy::SecretString;

use super::environment::Environment;
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub enum Passphrase {
    Given(SecretString),
    /// A shell command that prints it. The command line itself may hold a secret.
    Command(SecretString),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keystore {
    Off,
    /// `--auth` keeps the token's key in the system's keystore where there is one.
    Auto,
    /// `--auth` refuses to go on where there is none.
    Require,
}

impl Passphrase {
    pub(super) fn read(env: &Environment) -> Result<Option<Self>> {
        // It is not trimmed, since spaces are part of a passphrase.
        let given = env
            .exact("MAILWARDEN_TOKEN_PASSPHRASE")?
            .filter(|text| !text.is_empty());
        match (given, env.text("MAILWARDEN_TOKEN_PASSPHRASE_COMMAND")?) {
            (Some(_), Some(_)) => Err(Error::invalid(
                "MAILWARDEN_TOKEN_PASSPHRASE and MAILWARDEN_TOKEN_PASSPHRASE_COMMAND are both set. Unset one of them.",
            )),
            (Some(text), None) => Ok(Some(Self::Given(text.into()))),
            (None, command) => Ok(command.map(|text| Self::Command(text.into()))),
        }
    }
}

impl Keystore {
    pub(super) fn read(env: &Environment) -> Result<Self> {
        const VARIABLE: &str = "MAILWARDEN_KEYSTORE";
        match env.switch(VARIABLE) {
            Ok(true) => Ok(Self::Auto),
            Ok(false) => Ok(Self::Off),
            Err(_) => {
                let words = [
                    ("off", Self::Off),
                    ("auto", Self::Auto),
                    ("require", Self::Require),
                ];
                Ok(env.choice(VARIABLE, &words)?.unwrap_or(Self::Off))
            }
        }
    }
}
