//! The encrypted token file: AES-256-GCM under a key that scrypt derives from the passphrase.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::{ExposeSecret, ExposeSecretMut, SecretBox, SecretString};
use serde_json::{Value, json};

use crate::call::random;
use crate::error::{Error, Result};

pub const FILE_TYPE: &str = "mailwarden-encrypted";
const TAG_BYTES: usize = 16;

pub struct Key(SecretBox<[u8; 32]>);

#[derive(Clone)]
pub struct Encrypted {
    pub salt: [u8; 16],
    iv: [u8; 12],
    ciphertext_and_tag: Vec<u8>,
}

impl Key {
    /// Runs scrypt with N = 2^15, r = 8 and p = 1. That is slow by design, so it runs off the async threads.
    pub async fn derive(passphrase: SecretString, salt: [u8; 16]) -> Result<Self> {
        let derivation = tokio::task::spawn_blocking(move || {
            let cost = scrypt::Params::new(15, 8, 1).ok()?;
            let mut key = SecretBox::<[u8; 32]>::default();
            let passphrase = passphrase.expose_secret().as_bytes();
            scrypt::scrypt(passphrase, &salt, &cost, key.expose_secret_mut()).ok()?;
            Some(Self(key))
        });
        match derivation.await {
            Ok(Some(key)) => Ok(key),
            _ => Err(Error::internal("Deriving the token's key failed.")),
        }
    }

    fn cipher(&self) -> Aes256Gcm {
        Aes256Gcm::new(self.0.expose_secret().into())
    }
}

impl Encrypted {
    /// `salt` is the one that `key` was derived with. Each call takes a fresh IV.
    pub fn encrypt(plaintext: &[u8], key: &Key, salt: [u8; 16]) -> Result<Self> {
        let iv = random([0; 12])?;
        let ciphertext_and_tag = key
            .cipher()
            .encrypt(&iv.into(), plaintext)
            .map_err(|_| Error::internal("Encrypting the token failed."))?;
        Ok(Self {
            salt,
            iv,
            ciphertext_and_tag,
        })
    }

    /// Returns `None` for a wrong key or an altered file, which cannot be told apart.
    pub fn decrypt(&self, key: &Key) -> Option<Vec<u8>> {
        key.cipher()
            .decrypt(&self.iv.into(), self.ciphertext_and_tag.as_slice())
            .ok()
    }

    /// The error says what the file is instead.
    pub fn from_json(file: &Value) -> Result<Self, String> {
        if file["v"] != 1 || file["kdf"] != "scrypt" {
            return Err("an encrypted token in a format that this version does not know".into());
        }
        let tag: [u8; TAG_BYTES] = base64_field(file, "tag")?;
        let mut ciphertext_and_tag: Vec<u8> = base64_field(file, "ciphertext")?;
        ciphertext_and_tag.extend(tag);
        Ok(Self {
            salt: base64_field(file, "salt")?,
            iv: base64_field(file, "iv")?,
            ciphertext_and_tag,
        })
    }

    pub fn to_json(&self) -> Value {
        let tag_start = self.ciphertext_and_tag.len() - TAG_BYTES;
        let (ciphertext, tag) = self.ciphertext_and_tag.split_at(tag_start);
        json!({
            "type": FILE_TYPE,
            "v": 1,
            "kdf": "scrypt",
            "salt": STANDARD.encode(self.salt),
            "iv": STANDARD.encode(self.iv),
            "tag": STANDARD.encode(tag),
            "ciphertext": STANDARD.encode(ciphertext),
        })
    }
}

fn base64_field<T: TryFrom<Vec<u8>>>(file: &Value, name: &str) -> Result<T, String> {
    let damaged = || format!("an encrypted token with a damaged {name}");
    let text = file[name].as_str().ok_or_else(damaged)?;
    let bytes = STANDARD.decode(text).map_err(|_| damaged())?;
    T::try_from(bytes).map_err(|_| damaged())
}
