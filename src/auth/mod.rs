//! Who mailwarden is to Google: the OAuth client, the consent, the token file and the bearer on each request.

mod credentials;
mod files;
mod flight;
mod oauth;
mod passphrase;
mod sealed;
mod session;
#[cfg(test)]
pub mod testing;
mod token;
mod token_file;

pub use self::credentials::{ClientKind, Credentials};
pub use self::files::{Exposed, exposed_files, other_accounts};
pub use self::session::Session;
pub use self::token::{can_change_mail, missing_scopes};
pub use self::token_file::{TokenFile, TokenKind};
