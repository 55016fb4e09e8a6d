//! Page tokens that carry their own state, so that they work in any process, and only for what they were made for.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

const CHECKSUM_BYTES: usize = 3;

/// `scope` is whatever has to stay the same from page to page, such as the query.
pub fn encode(scope: &str, position: &impl Serialize) -> String {
    let state = serde_json::to_vec(position).unwrap_or_default();
    URL_SAFE_NO_PAD.encode([checksum(scope, &state), state].concat())
}

pub fn decode<T: DeserializeOwned>(scope: &str, token: &str) -> Result<T> {
    open(scope, token).ok_or_else(|| {
        Error::invalid(
            "That page token or cursor is damaged, or was made for other arguments. Pass it exactly as it was \
             returned, with the same arguments, or leave it out to start again.",
        )
    })
}

fn open<T: DeserializeOwned>(scope: &str, token: &str) -> Option<T> {
    let bytes = URL_SAFE_NO_PAD.decode(token.trim()).ok()?;
    let (found, state) = bytes.split_at_checked(CHECKSUM_BYTES)?;
    if found != checksum(scope, state) {
        return None;
    }
    serde_json::from_slice(state).ok()
}

/// It catches slips, and is no secret: a token holds nothing that its caller may not choose.
fn checksum(scope: &str, state: &[u8]) -> Vec<u8> {
    Sha256::new()
        .chain_update(scope)
        .chain_update(state)
        .finalize()[..CHECKSUM_BYTES]
        .to_vec()
}
