//! Page tokens that carry their own state, so that they work in any process, and only for what they were made for.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

const CHECK_BYTES: usize = 3;

/// `scope` is whatever has to stay the same from page to page, such as the query.
pub fn encode(scope: &str, position: &impl Serialize) -> String {
    let state = serde_json::to_vec(position).unwrap_or_default();
    URL_SAFE_NO_PAD.encode([check(scope, &state), state].concat())
}

pub fn decode<T: DeserializeOwned>(scope: &str, token: &str) -> Result<T> {
    let bytes = URL_SAFE_NO_PAD.decode(token.trim()).unwrap_or_default();
    let intact = bytes
        .split_at_checked(CHECK_BYTES)
        .filter(|(found, state)| *found == check(scope, state));
    intact.and_then(|(_, state)| serde_json::from_slice(state).ok()).ok_or_else(|| {
        Error::invalid(
            "That page token or cursor is damaged, or was made for other arguments. Pass it exactly as it was \
             returned, with the same arguments, or leave it out to start again.",
        )
    })
}

fn check(scope: &str, state: &[u8]) -> Vec<u8> {
    Sha256::new()
        .chain_update(scope)
        .chain_update(state)
        .finalize()[..CHECK_BYTES]
        .to_vec()
}
