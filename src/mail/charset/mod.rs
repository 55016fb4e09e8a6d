//! Turns bytes into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_2022_JP, REPLACEMENT, UTF_8, UTF_16BE, UTF_16LE};
use mail_parser::decoders::charsets::map::charset_decoder;

use crate::mail::params;
use crate::mail::part::{Content, Part};

/// How many bytes a guess looks at.
const SAMPLE: usize = 64 * 1024;

/// Decodes by the byte order mark, else by a known label, else as UTF-8 if that is valid, else by a guess.
pub fn decode(bytes: &[u8], label: Option<&str>) -> String {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return decode_as(marked, bytes);
    }
    label
        .and_then(|label| decode_labelled(bytes, label))
        .unwrap_or_else(|| decode_as(guess(bytes), bytes))
}

/// A part's text, or `None` when its bytes are not at hand.
pub fn text_of(part: &Part) -> Option<String> {
    match &part.content {
        Content::Inline(bytes) if str::from_utf8(bytes).is_ok() && !has_iso_2022_escapes(bytes) => {
            Some(decode_as(UTF_8, bytes))
        }
        Content::Inline(bytes) | Content::Original(bytes) => {
            let label = part
                .headers
                .get("Content-Type")
                .and_then(|value| params::get(value, "charset"));
            Some(decode(bytes, label.as_deref()))
        }
        Content::Empty | Content::Stored(_) | Content::Unreadable(_) => None,
    }
}

/// The text of a file as an editor or a shell saved it, which may be UTF-16 with no byte order mark.
pub fn saved_text(bytes: &[u8]) -> String {
    decode(bytes, unmarked_utf16(bytes).map(Encoding::name))
}

fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> String {
    encoding.decode_with_bom_removal(bytes).0.into_owned()
}

fn decode_labelled(bytes: &[u8], label: &str) -> Option<String> {
    let label = label
        .trim_matches([' ', '\t', '"', '\''])
        .to_ascii_lowercase();
    let label = match label.as_str() {
        // Mailers write these by default, whatever the bytes are.
        "" | "us-ascii" | "ascii" | "ansi_x3.4-1968" if str::from_utf8(bytes).is_ok() => {
            return None;
        }
        "utf-16" => unmarked_utf16(bytes).unwrap_or(UTF_16BE).name(),
        "unicode-1-1-utf-7" => "utf-7",
        "cp932" => "shift_jis",
        "cp949" => "euc-kr",
        other => other,
    };
    match Encoding::for_label(label.as_bytes()) {
        // This one stands for the encodings that browsers refuse, and turns any text into a single U+FFFD.
        Some(encoding) if encoding == REPLACEMENT => None,
        Some(encoding) => Some(decode_as(encoding, bytes)),
        None => charset_decoder(label.as_bytes()).map(|decoder| decoder(bytes)),
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    if str::from_utf8(bytes).is_ok() {
        return if bytes.is_ascii() && has_iso_2022_escapes(bytes) {
            ISO_2022_JP
        } else {
            UTF_8
        };
    }
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

fn has_iso_2022_escapes(bytes: &[u8]) -> bool {
    bytes.contains(&0x1B)
        && bytes
            .windows(3)
            .any(|found| matches!(found, b"\x1B$B" | b"\x1B$@" | b"\x1B(J" | b"\x1B(I"))
}

/// chardetng does not detect UTF-16. Its ASCII characters give it away: no other text has zero bytes among them.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let only_padded =
        str::from_utf8(bytes).is_ok_and(|text| !text.trim_end_matches('\0').contains('\0'));
    let (units, _) = bytes[..bytes.len().min(SAMPLE)].as_chunks::<2>();
    let little = units
        .iter()
        .filter(|unit| matches!(unit, [1..=0x7F, 0]))
        .count();
    let big = units
        .iter()
        .filter(|unit| matches!(unit, [0, 1..=0x7F]))
        .count();
    // One zero byte in a longer text is a stray, not an encoding.
    let zeros = little.max(big);
    (!only_padded && zeros * 50 > units.len() && (zeros > 1 || units.len() == 1))
        .then_some(if little >= big { UTF_16LE } else { UTF_16BE })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::mail::testing::seeded;

    #[test]
    fn a_stray_zero_byte_does_not_make_text_utf16() {
        assert_eq!(saved_text(b"Total\0due: 12"), "Total\0due: 12");
    }

    #[test]
    fn a_mark_beats_a_label_and_a_label_beats_a_guess() {
        for (bytes, label, text) in [
            (&b"\xEF\xBB\xBFK\xC3\xB6ln"[..], Some("koi8-r"), "Köln"),
            (b"\x80 5", Some(" ISO-8859-1"), "€ 5"),
            (b"K+APY-ln", Some("UTF-7"), "Köln"),
            (b"\0K\0\xF6", Some("utf-16"), "Kö"),
            (b"K\xC3\xB6ln", Some("us-ascii"), "Köln"),
            (b"K\xC3\xB6ln", Some("x-unheard-of"), "Köln"),
            (b"still readable", Some("iso-2022-kr"), "still readable"),
            (
                b"Sch\xF6ne Gr\xFC\xDFe aus K\xF6ln",
                None,
                "Schöne Grüße aus Köln",
            ),
            (b"\x1B$BF|K\\\x1B(B", None, "日本"),
        ] {
            assert_eq!(decode(bytes, label), text);
        }
    }

    #[test]
    fn inline_text_is_utf8_under_its_old_label() {
        let text = |label: &str, content| {
            let headers = [("Content-Type", format!("text/plain; charset={label}"))]
                .into_iter()
                .collect();
            text_of(&Part {
                headers,
                content,
                ..Part::default()
            })
        };
        assert_eq!(text("latin1", Content::Inline("é".into())).unwrap(), "é");
        assert_eq!(text("latin1", Content::Inline(vec![0xE9])).unwrap(), "é");
        assert_eq!(text("latin1", Content::Original("é".into())).unwrap(), "Ã©");
        assert_eq!(
            text("iso-2022-jp", Content::Inline(b"\x1B$BF|K\\\x1B(B".into())).unwrap(),
            "日本"
        );
        assert_eq!(text("latin1", Content::Empty), None);
    }

    #[test]
    fn a_saved_file_reads_the_same_in_every_unicode_form() {
        for text in ["{\"a\": 1}\r\n", "Привет, мир", "名前,金額\n山田,一万\n"] {
            for saved in [text.to_owned(), format!("\u{FEFF}{text}")] {
                assert_eq!(saved_text(saved.as_bytes()), text);
                for order in [u16::to_le_bytes, u16::to_be_bytes] {
                    assert_eq!(
                        saved_text(&saved.encode_utf16().flat_map(order).collect::<Vec<_>>()),
                        text
                    );
                }
            }
        }
        assert_eq!(saved_text(b"hello\0"), "hello\0");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_bytes_decode_to_text_of_bounded_size(
            bytes in prop::collection::vec(any::<u8>(), 0..60),
            label in prop::sample::select(vec!["", "utf-7", "utf-16", "cp850", "hz-gb-2312", "gbk", "é"]),
        ) {
            prop_assert!(decode(&bytes, Some(label)).chars().count() <= bytes.len());
            prop_assert!(saved_text(&bytes).chars().count() <= bytes.len());
        }
    }
}
