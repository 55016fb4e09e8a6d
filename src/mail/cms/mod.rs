//! Takes the content out of CMS (RFC 5652), the format of S/MIME and of `.p7m` files. No signature
//! is verified.
//!
//! Signed mail is opened in the server's own process, so this reads only the few values before the
//! content, in one pass and without recursion. It takes BER, which streaming signers write, as well
//! as DER.

#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use mail_parser::decoders::base64::base64_decode;

const END_OF_CONTENTS: u8 = 0x00;
const OCTET_STRING: u8 = 0x04;
const OBJECT_IDENTIFIER: u8 = 0x06;
const CONSTRUCTED_OCTET_STRING: u8 = 0x24;
const SEQUENCE: u8 = 0x30;
const EXPLICIT_0: u8 = 0xA0;

/// 1.2.840.113549.1, under which all the content types lie.
const PKCS: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Encrypted,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// It is a signature or a list of certificates, with nothing inside.
    NoContent,
    Damaged,
}

/// `None` for anything but signed or encrypted CMS.
pub fn kind(bytes: &[u8]) -> Option<Kind> {
    let start = without_base64(&bytes[..bytes.len().min(256)]);
    Ber(&start).content_type()
}

pub fn signed_content(bytes: &[u8]) -> Result<Vec<u8>, Fault> {
    let bytes = without_base64(bytes);
    let mut ber = Ber(&bytes);
    if !ber.seek_content().ok_or(Fault::Damaged)? {
        return Err(Fault::NoContent);
    }
    ber.octet_string().ok_or(Fault::Damaged)
}

/// Some signers save the file in base64, with or without PEM's first and last lines.
fn without_base64(bytes: &[u8]) -> Cow<'_, [u8]> {
    let text = bytes.trim_ascii_start();
    let openings: [&[u8]; 3] = [b"MI", b"-----BEGIN PKCS7-----", b"-----BEGIN CMS-----"];
    if !openings.iter().any(|opening| text.starts_with(opening)) {
        return Cow::Borrowed(bytes);
    }
    let lines = text.split(|byte| matches!(byte, b'\r' | b'\n'));
    let data: Vec<&[u8]> = lines.filter(|line| !line.starts_with(b"-----")).collect();
    Cow::Owned(base64_decode(&data.concat()).unwrap_or_default())
}

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
struct Ber<'a>(&'a [u8]);

struct Header {
    tag: u8,
    /// `None` for a value that runs up to an end-of-contents mark.
    length: Option<usize>,
}

impl<'a> Ber<'a> {
    fn content_type(&mut self) -> Option<Kind> {
        self.enter(SEQUENCE)?;
        let identifier = self.enter(OBJECT_IDENTIFIER)?;
        match self.take(identifier.length?)?.strip_prefix(PKCS)? {
            [7, 2] => Some(Kind::Signed),
            // EnvelopedData, SignedAndEnvelopedData, EncryptedData and AuthEnvelopedData.
            [7, 3 | 4 | 6] | [9, 16, 1, 23] => Some(Kind::Encrypted),
            _ => None,
        }
    }

    /// Moves to the content of SignedData, and says whether there is any.
    fn seek_content(&mut self) -> Option<bool> {
        if self.content_type()? != Kind::Signed {
            return None;
        }
        self.enter(EXPLICIT_0)?;
        self.enter(SEQUENCE)?;
        self.skip()?; // The version.
        self.skip()?; // The digest algorithms.
        let encapsulated = self.enter(SEQUENCE)?;
        let left_before = self.0.len();
        self.skip()?; // The type of the content.
        if encapsulated.length == Some(left_before - self.0.len()) {
            return Some(false);
        }
        Some(self.header()?.tag == EXPLICIT_0)
    }

    /// BER may give the bytes in chunks, which may be given in chunks in their turn.
    fn octet_string(&mut self) -> Option<Vec<u8>> {
        let mut value = *self;
        self.skip()?;
        value.0 = &value.0[..value.0.len() - self.0.len()];
        let mut content = Vec::new();
        while !value.0.is_empty() {
            let header = value.header()?;
            match header.tag {
                OCTET_STRING => content.extend_from_slice(value.take(header.length?)?),
                CONSTRUCTED_OCTET_STRING | END_OF_CONTENTS => {}
                _ => return None,
            }
        }
        Some(content)
    }

    /// Passes one whole value.
    fn skip(&mut self) -> Option<()> {
        let mut open_values = 0_usize;
        loop {
            let header = self.header()?;
            match header.length {
                _ if header.tag == END_OF_CONTENTS => open_values = open_values.checked_sub(1)?,
                None => open_values += 1,
                Some(length) => self.0 = self.0.get(length..)?,
            }
            if open_values == 0 {
                return Some(());
            }
        }
    }

    fn enter(&mut self, tag: u8) -> Option<Header> {
        self.header().filter(|header| header.tag == tag)
    }

    fn header(&mut self) -> Option<Header> {
        let &[tag, first] = self.take(2)? else {
            return None;
        };
        let length = match first {
            0..0x80 => Some(usize::from(first)),
            0x80 => None,
            _ => {
                let mut length = 0_usize;
                for byte in self.take(usize::from(first - 0x80))? {
                    length = length.checked_mul(256)? + usize::from(*byte);
                }
                Some(length)
            }
        };
        Some(Header { tag, length })
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }
}
