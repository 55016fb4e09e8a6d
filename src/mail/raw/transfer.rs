//! Undoes a part's `Content-Transfer-Encoding`, also where the sender got it slightly wrong.

use std::borrow::Cow;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode_char;

use super::{lines, without_line_end};
use crate::mail::params;
use crate::mail::part::Headers;

pub fn decode<'a>(headers: &Headers, body: &'a [u8]) -> Cow<'a, [u8]> {
    let encoding = params::main_value(headers.get("Content-Transfer-Encoding").unwrap_or_default());
    match encoding.trim_matches('"') {
        "base64" => match base64_decode(body).or_else(|| damaged_base64(body)) {
            Some(decoded) => Cow::Owned(decoded),
            None => Cow::Borrowed(body),
        },
        "quoted-printable" => Cow::Owned(quoted_printable(body)),
        _ => Cow::Borrowed(body),
    }
}

/// Skips stray characters, as RFC 2045 asks, and stops at prose, such as a footer that a mailing
/// list added.
fn damaged_base64(body: &[u8]) -> Option<Vec<u8>> {
    let mut data: Vec<u8> = Vec::new();
    for line in lines(body).map(<[u8]>::trim_ascii) {
        if line.contains(&b' ') || line.starts_with(b"--") {
            break;
        }
        data.extend(
            line.iter()
                .filter(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte)),
        );
    }
    base64_decode(&data).filter(|decoded| !decoded.is_empty())
}

/// mail-parser's decoders give up on the whole body at one `==`, which careless senders leave in
/// URLs.
fn quoted_printable(body: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(body.len());
    for line in lines(body) {
        let text = line.trim_ascii_end();
        if let Some(continued) = text.strip_suffix(b"=") {
            unescape(continued, &mut decoded);
        } else {
            unescape(text, &mut decoded);
            decoded.extend_from_slice(&line[without_line_end(line).len()..]);
        }
    }
    decoded
}

fn unescape(mut text: &[u8], decoded: &mut Vec<u8>) {
    while let [first, rest @ ..] = text {
        if let [b'=', high, low, after @ ..] = text
            && let Some(byte) = quoted_printable_decode_char(*high, *low)
        {
            decoded.push(byte);
            text = after;
        } else {
            decoded.push(*first);
            text = rest;
        }
    }
}
