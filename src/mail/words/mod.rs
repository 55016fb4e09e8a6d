//! RFC 2047 encoded words, such as `=?utf-8?Q?K=C3=B6ln?=`.

#[cfg(test)]
mod tests;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::parsers::MessageStream;

use crate::mail::charset;

const LINE_ENDS: [char; 5] = ['\r', '\n', '\u{85}', '\u{2028}', '\u{2029}'];

struct EncodedWord<'a> {
    charset: &'a str,
    bytes: Vec<u8>,
}

impl EncodedWord<'_> {
    fn text(&self) -> String {
        charset::decode(&self.bytes, Some(self.charset))
    }
}

/// The header's text on one line. What only resembles an encoded word stays as it is.
pub fn decode(header_value: &str) -> String {
    let mut text = String::with_capacity(header_value.len());
    let mut rest = header_value;
    while let Some(start) = rest.find("=?") {
        text.push_str(&rest[..start]);
        if let Some((decoded, after)) = decode_adjacent_words(&rest[start..]) {
            text.push_str(&decoded);
            rest = after;
        } else {
            text.push('=');
            rest = &rest[start + 1..];
        }
    }
    text.push_str(rest);
    let lines: Vec<&str> = text
        .split(LINE_ENDS)
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    lines.join(" ")
}

/// Decodes the words at the start of `text`, and gives what follows them.
fn decode_adjacent_words(text: &str) -> Option<(String, &str)> {
    let (mut pending, mut rest) = parse_word(text)?;
    let mut decoded = String::new();
    while let Some((next, after)) = parse_word(rest.trim_start()) {
        // Senders split a character between two words, so words are joined before they are decoded.
        // ISO-2022 words are not, because two escape sequences in a row are an error.
        if next.charset.eq_ignore_ascii_case(pending.charset) && !next.bytes.starts_with(b"\x1B") {
            pending.bytes.extend(next.bytes);
        } else {
            decoded.push_str(&pending.text());
            pending = next;
        }
        rest = after;
    }
    decoded.push_str(&pending.text());
    Some((decoded, rest))
}

fn parse_word(text: &str) -> Option<(EncodedWord<'_>, &str)> {
    let (label, rest) = text.strip_prefix("=?")?.split_once('?')?;
    let (encoding, payload) = rest.split_once('?')?;
    let (data, rest) = payload.split_once('?')?;
    let rest = rest.strip_prefix('=')?;
    let bytes = match encoding {
        "B" | "b" => base64_decode(data.as_bytes()),
        "Q" | "q" => MessageStream::new(&payload.as_bytes()[..data.len() + "?=".len()])
            .decode_quoted_printable_word(),
        _ => None,
    }?;
    // A language may follow the charset, as in `utf-8*de`.
    let charset = label.split('*').next()?;
    Some((EncodedWord { charset, bytes }, rest))
}
