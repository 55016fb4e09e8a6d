//! Turns the bytes of mail and attachments into text. Their charset labels are often missing or
//! wrong.

#[cfg(test)]
mod tests;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};
use mail_parser::decoders::charsets::map::charset_decoder;

use crate::mail::part::{Content, Part};

/// How many bytes detection looks at.
const SAMPLE_BYTES: usize = 64 * 1024;

/// Decodes by the byte order mark, else by the label, else by detection.
pub fn decode(bytes: &[u8], label: Option<&str>) -> String {
    let label = label.unwrap_or_default();
    let label = label
        .trim_matches([' ', '\t', '"', '\''])
        .to_ascii_lowercase();
    let encoding = match label.as_str() {
        // Mailers write these by default, whatever the bytes are.
        "us-ascii" | "ascii" | "ansi_x3.4-1968" if str::from_utf8(bytes).is_ok() => detect(bytes),
        // The rest are names that mail uses and browsers do not, or use otherwise.
        "utf-16" => unmarked_utf16(bytes).unwrap_or(UTF_16BE),
        "cp932" => encoding_rs::SHIFT_JIS,
        "cp949" => encoding_rs::EUC_KR,
        "unicode-1-1-utf-7" => return decode(bytes, Some("utf-7")),
        other => match Encoding::for_label_no_replacement(other.as_bytes()) {
            Some(encoding) => encoding,
            None if Encoding::for_label(other.as_bytes()).is_some()
                || Encoding::for_bom(bytes).is_some() =>
            {
                detect(bytes)
            }
            None => match charset_decoder(other.as_bytes()) {
                // UTF-7 and the DOS code pages.
                Some(decoder) => return decoder(bytes),
                None => detect(bytes),
            },
        },
    };
    encoding.decode(bytes).0.into_owned()
}

/// A part's text, or `None` when its bytes are not at hand.
pub fn text_of(part: &Part) -> Option<String> {
    let bytes = part.bytes()?;
    // Gmail turns inline text into UTF-8, and leaves the sender's label on it.
    let is_transcoded = matches!(part.content, Content::Inline(_))
        && str::from_utf8(bytes).is_ok()
        && !has_iso_2022_escapes(bytes);
    if is_transcoded {
        return Some(decode(bytes, Some("utf-8")));
    }
    Some(decode(bytes, part.charset().as_deref()))
}

pub fn detect(bytes: &[u8]) -> &'static Encoding {
    if let Some(utf16) = unmarked_utf16(bytes) {
        return utf16;
    }
    if bytes.is_ascii() && has_iso_2022_escapes(bytes) {
        return ISO_2022_JP;
    }
    if is_mostly_utf8(bytes) {
        return UTF_8;
    }
    let end = bytes
        .len()
        .min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

/// chardetng rules UTF-8 out at the first broken character, such as one that a program cut in half.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let mut sound = 0;
    let mut broken = 0;
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().bytes().filter(|byte| *byte >= 0xC0).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    sound >= 2 * broken
}

/// ISO-2022-JP is valid UTF-8, so only its escape sequences tell the two apart.
fn has_iso_2022_escapes(bytes: &[u8]) -> bool {
    bytes.contains(&0x1B)
        && bytes
            .windows(3)
            .any(|found| matches!(found, b"\x1B$B" | b"\x1B$@" | b"\x1B(J" | b"\x1B(I"))
}

/// chardetng does not detect UTF-16. The zero bytes beside its ASCII characters give it away.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    if str::from_utf8(bytes).is_ok_and(|text| !text.trim_end_matches('\0').contains('\0')) {
        return None;
    }
    let (units, _) = bytes[..bytes.len().min(SAMPLE_BYTES)].as_chunks::<2>();
    let little = units
        .iter()
        .filter(|unit| matches!(unit, [1..=0x7F, 0]))
        .count();
    let big = units
        .iter()
        .filter(|unit| matches!(unit, [0, 1..=0x7F]))
        .count();
    let zeros = little.max(big);
    let is_stray = zeros * 50 <= units.len() || (zeros == 1 && units.len() > 1);
    if is_stray {
        return None;
    }
    Some(if little >= big { UTF_16LE } else { UTF_16BE })
}
