//! Who mailwarden is to Google: the OAuth client, the consent, the token file and the bearer on each request.

pub mod consent;
mod credentials;
mod files;
mod flight;
pub mod identity;
mod oauth;
mod passphrase;
mod sealed;
mod session;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod token;
mod token_file;

pub use self::credentials::{ClientKind, Credentials};
pub use self::files::{exposed_files, other_accounts};
pub use self::oauth::Endpoint;
pub use self::session::Session;
pub use self::token::{can_change_mail, missing_scopes};
pub use self::token_file::{TokenFile, TokenKind};
