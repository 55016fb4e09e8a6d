//! The encrypted token file: AES-256-GCM under a key that scrypt derives from the passphrase.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::{ExposeSecret, ExposeSecretMut, SecretBox, SecretString};
use serde_json::{Value, json};

use crate::call::random;
use crate::error::{Error, Result};

pub const TYPE: &str = "mailwarden-encrypted";
const TAG_BYTES: usize = 16;

#[derive(Clone)]
pub struct Sealed {
    salt: [u8; 16],
    iv: [u8; 12],
    ciphertext_and_tag: Vec<u8>,
}

impl Sealed {
    /// Slow by design, as is [`Self::open`]: keep both off the async threads.
    pub fn seal(plaintext: &[u8], passphrase: &SecretString) -> Result<Self> {
        let (salt, iv) = (random([0; 16])?, random([0; 12])?);
        let sealed =
            cipher(passphrase, &salt).and_then(|cipher| cipher.encrypt(&iv.into(), plaintext).ok());
        Ok(Self {
            salt,
            iv,
            ciphertext_and_tag: sealed
                .ok_or_else(|| Error::internal("Encrypting the token failed."))?,
        })
    }

    /// `None` for a wrong passphrase or an altered file, which cannot be told apart.
    pub fn open(&self, passphrase: &SecretString) -> Option<Vec<u8>> {
        cipher(passphrase, &self.salt)?
            .decrypt(&self.iv.into(), self.ciphertext_and_tag.as_slice())
            .ok()
    }

    /// The error says what the file is instead.
    pub fn from_json(file: &Value) -> Result<Self, String> {
        if file["v"] != 1 || file["kdf"] != "scrypt" {
            return Err("an encrypted token in a format that this version does not know".into());
        }
        let tag: [u8; TAG_BYTES] = field(file, "tag")?;
        let ciphertext: Vec<u8> = field(file, "ciphertext")?;
        let ciphertext_and_tag = [ciphertext.as_slice(), &tag].concat();
        Ok(Self {
            salt: field(file, "salt")?,
            iv: field(file, "iv")?,
            ciphertext_and_tag,
        })
    }

    pub fn to_json(&self) -> Value {
        let (ciphertext, tag) = self
            .ciphertext_and_tag
            .split_at(self.ciphertext_and_tag.len() - TAG_BYTES);
        json!({
            "type": TYPE,
            "v": 1,
            "kdf": "scrypt",
            "salt": STANDARD.encode(self.salt),
            "iv": STANDARD.encode(self.iv),
            "tag": STANDARD.encode(tag),
            "ciphertext": STANDARD.encode(ciphertext),
        })
    }
}

fn field<T: TryFrom<Vec<u8>>>(file: &Value, name: &str) -> Result<T, String> {
    let bytes = file[name]
        .as_str()
        .and_then(|text| STANDARD.decode(text).ok());
    bytes
        .and_then(|bytes| bytes.try_into().ok())
        .ok_or_else(|| format!("an encrypted token with a damaged {name}"))
}

fn cipher(passphrase: &SecretString, salt: &[u8]) -> Option<Aes256Gcm> {
    let mut key = SecretBox::<[u8; 32]>::default();
    let cost = scrypt::Params::new(15, 8, 1).ok()?;
    scrypt::scrypt(
        passphrase.expose_secret().as_bytes(),
        salt,
        &cost,
        key.expose_secret_mut(),
    )
    .ok()?;
    Aes256Gcm::new_from_slice(key.expose_secret()).ok()
}
