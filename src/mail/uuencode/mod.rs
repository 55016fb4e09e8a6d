//! Files that scripts and old mailers put into the text of a mail, between `begin 644 name` and
//! `end`.

#[cfg(test)]
mod tests;

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// A text's blocks may decode to twice its size and this much more. Without a limit, lines that
/// have lost their trailing spaces would grow thirtyfold.
const MAX_EXTRA_BYTES: usize = 4096;
const MAX_BLOCKS: usize = 100;

#[derive(Debug, PartialEq, Eq)]
pub struct Block<'a> {
    /// Where it stands in the text, without its last line end.
    pub span: Range<usize>,
    pub name: &'a str,
    pub bytes: Vec<u8>,
}

/// `uuencode -m` writes base64, between other first and last lines.
#[derive(Clone, Copy)]
enum Alphabet {
    Traditional,
    Base64,
}

impl Alphabet {
    fn last_line(self) -> &'static str {
        match self {
            Self::Traditional => "end",
            Self::Base64 => "====",
        }
    }

    fn decode(self, line: &str) -> Option<Vec<u8>> {
        match self {
            Self::Traditional => decode_line(line.as_bytes()),
            Self::Base64 => STANDARD.decode(line.trim_end()).ok(),
        }
    }
}

/// Only whole blocks count. A damaged one, or one beyond a limit, stays text, so that nothing is
/// lost.
pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    if !text.contains("begin") {
        return blocks;
    }
    let mut open: Option<Block> = None;
    let mut alphabet = Alphabet::Traditional;
    let mut offset = 0;
    let mut decoded = 0;
    let max_bytes = 2 * text.len() + MAX_EXTRA_BYTES;
    for whole_line in text.split_inclusive('\n') {
        let start = offset;
        offset += whole_line.len();
        let line = whole_line.trim_end_matches(['\r', '\n']);
        if let Some((found, name)) = parse_first_line(line) {
            alphabet = found;
            open = Some(Block {
                span: start..start,
                name,
                bytes: Vec::new(),
            });
        } else if let Some(mut block) = open.take() {
            if line.trim_end() == alphabet.last_line() {
                block.span.end = start + line.len();
                blocks.push(block);
                if blocks.len() == MAX_BLOCKS {
                    break;
                }
            } else if let Some(bytes) = alphabet.decode(line) {
                decoded += bytes.len();
                if decoded > max_bytes {
                    break;
                }
                block.bytes.extend(bytes);
                open = Some(block);
            }
        }
    }
    blocks
}

/// The text with a short marker in the place of each block.
pub fn with_markers(text: &str) -> String {
    let mut out = String::new();
    let mut copied = 0;
    for block in blocks(text) {
        out.push_str(&text[copied..block.span.start]);
        out.push_str(&format!("[uuencoded attachment: {}]", block.name));
        copied = block.span.end;
    }
    out + &text[copied..]
}

/// The alphabet and the file's name.
fn parse_first_line(line: &str) -> Option<(Alphabet, &str)> {
    let (alphabet, rest) = match line.split_once(' ')? {
        ("begin", rest) => (Alphabet::Traditional, rest),
        ("begin-base64", rest) => (Alphabet::Base64, rest),
        _ => return None,
    };
    let (mode, name) = rest.split_once(' ')?;
    let is_mode =
        (3..=6).contains(&mode.len()) && mode.bytes().all(|digit| matches!(digit, b'0'..=b'7'));
    if !is_mode || name.trim().is_empty() {
        return None;
    }
    Some((alphabet, name.trim()))
}

/// The first character gives the number of bytes, and each of the others six bits.
fn decode_line(line: &[u8]) -> Option<Vec<u8>> {
    if !line.iter().all(|byte| (b' '..=b'`').contains(byte)) {
        return None;
    }
    // A zero may be written as a space, and mail transport strips those from the end of a line.
    let six_bits = |index: usize| line.get(index).map_or(0, |byte| (byte - b' ') & 0x3F);
    let length = usize::from(six_bits(0));
    let groups = length.div_ceil(3);
    // Some encoders add a check character or two.
    if line.trim_ascii_end().len() > 1 + 4 * groups + 2 {
        return None;
    }
    let mut bytes = Vec::with_capacity(3 * groups);
    for group in 0..groups {
        let [a, b, c, d] = [1, 2, 3, 4].map(|place| six_bits(4 * group + place));
        bytes.extend([a << 2 | b >> 4, b << 4 | c >> 2, c << 6 | d]);
    }
    bytes.truncate(length);
    Some(bytes)
}
