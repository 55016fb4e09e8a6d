//! RFC 2047 encoded words, such as `=?utf-8?Q?K=C3=B6ln?=`.

use mail_parser::decoders::base64::base64_decode;
use mail_parser::parsers::MessageStream;

use crate::mail::charset;

struct Word<'a> {
    charset: &'a str,
    bytes: Vec<u8>,
}

/// The header's text on one line. What only resembles an encoded word stays as it is.
pub fn decode(header_value: &str) -> String {
    let mut text = String::with_capacity(header_value.len());
    let mut rest = header_value;
    while let Some(start) = rest.find("=?") {
        let (plain, tail) = rest.split_at(start);
        text.push_str(plain);
        let (decoded, after) = adjacent_words(tail).unwrap_or_else(|| ("=".to_owned(), &tail[1..]));
        text.push_str(&decoded);
        rest = after;
    }
    text.push_str(rest);
    let lines = text
        .split(['\r', '\n', '\u{85}', '\u{2028}', '\u{2029}'])
        .map(str::trim);
    lines
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Decodes the words at the start of `text`, and gives what follows them.
fn adjacent_words(text: &str) -> Option<(String, &str)> {
    let (mut pending, mut rest) = word(text)?;
    let mut decoded = String::new();
    while let Some((next, after)) = word(rest.trim_start()) {
        // Senders split a character between words. ISO-2022 words stand alone: two escapes in a row are an error.
        if next.charset.eq_ignore_ascii_case(pending.charset) && !next.bytes.starts_with(b"\x1B") {
            pending.bytes.extend(next.bytes);
        } else {
            decoded.push_str(&charset::decode(&pending.bytes, Some(pending.charset)));
            pending = next;
        }
        rest = after;
    }
    Some((
        decoded + &charset::decode(&pending.bytes, Some(pending.charset)),
        rest,
    ))
}

fn word(text: &str) -> Option<(Word<'_>, &str)> {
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
    // A language may follow the charset.
    Some((
        Word {
            charset: label.split('*').next()?,
            bytes,
        },
        rest,
    ))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::mail::testing::{seeded, text_from};

    #[test]
    fn words_are_decoded_and_the_rest_is_kept() {
        for (header, text) in [
            (
                "Re: =?ISO-8859-1*de?q?K=F6ln_am?= Rhein",
                "Re: Köln am Rhein",
            ),
            (
                "=?utf-8?Q?K=C3?=\r\n =?UTF-8?B?tmxu?= =?latin1?Q?=E9?=",
                "Kölné",
            ),
            (
                "=?iso-2022-jp?B?GyRCRnwbKEI=?= =?iso-2022-jp?B?GyRCS1wbKEI=?=",
                "日本",
            ),
            ("=?utf-8?B?YWI?=", "ab"),
            ("=?utf-8?Q?one=0D=0Atwo?=", "one two"),
            ("2+2=? or =?utf-8?X?a?=", "2+2=? or =?utf-8?X?a?="),
        ] {
            assert_eq!(decode(header), text);
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_header_becomes_one_line(header in text_from(&[
            "=?utf-8?q?", "=?utf-7?b?", "=?", "?=", "?", "=", "=0A", "=E2=80=A8", "Cg", " ", "\r\n", "é",
        ])) {
            let line_ends = ['\r', '\n', '\u{2028}'];
            prop_assert!(!decode(&header).contains(line_ends));
        }
    }
}
