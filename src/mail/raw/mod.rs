//! Reads an RFC 5322 message into the tree that Gmail would give for it.
//!
//! mail-parser reads the headers and undoes the transfer encodings. The tree is walked here, because its own walk has
//! no bound on depth, converts text to UTF-8, and takes a boundary in the middle of a line for a delimiter.

#[cfg(test)]
mod tests;

use std::borrow::Cow;

use mail_parser::MessageParser;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode_char;
use mail_parser::parsers::MessageStream;

use crate::mail::part::{Content, Headers, Part};
use crate::mail::{charset, params, words};

const MAX_DEPTH: usize = 50;
const MAX_PARTS: usize = 10_000;
/// An attached message is held both whole and in parts, so nesting multiplies its size.
const MAX_ATTACHED_BYTES: usize = 128 << 20;

/// Never fails: what is not MIME is plain text, and a part beyond a limit is `Content::Unreadable`.
pub fn parse(bytes: &[u8]) -> Part {
    Allowance {
        parts: MAX_PARTS,
        attached_bytes: MAX_ATTACHED_BYTES,
    }
    .part(bytes, String::new(), "text/plain", 0)
}

/// What the rest of one message may still use.
struct Allowance {
    parts: usize,
    attached_bytes: usize,
}

impl Allowance {
    fn part(&mut self, bytes: &[u8], id: String, default_type: &str, depth: usize) -> Part {
        self.parts = self.parts.saturating_sub(1);
        let (headers, body) = split_headers(bytes);
        let mime_type = mime_type(&headers).unwrap_or_else(|| default_type.to_owned());
        let mut part = Part {
            id,
            mime_type,
            filename: filename(&headers),
            headers,
            ..Part::default()
        };
        if depth >= MAX_DEPTH {
            return unreadable(
                part,
                &format!("It is nested more than {MAX_DEPTH} levels deep."),
            );
        }
        if part.mime_type.starts_with("multipart/") {
            part.children = self.children(&part, body, depth + 1);
            if !part.children.is_empty() {
                return part;
            }
            // With no delimiter in it, the body is all there is to show.
            part.mime_type = "text/plain".to_owned();
        }
        let body = transfer_decoded(&part.headers, body);
        part.size = body.len() as u64;
        if matches!(part.mime_type.as_str(), "message/rfc822" | "message/global") {
            let Some(left) = self.attached_bytes.checked_sub(body.len()) else {
                return unreadable(part, "The attached messages are too large to open.");
            };
            self.attached_bytes = left;
            part.children = vec![self.part(&body, child_id(&part.id, 0), "text/plain", depth + 1)];
        }
        Part {
            content: Content::Original(body.into_owned()),
            ..part
        }
    }

    fn children(&mut self, parent: &Part, body: &[u8], depth: usize) -> Vec<Part> {
        let boundary = parent
            .headers
            .get("Content-Type")
            .and_then(|value| params::get(value, "boundary"));
        let Some(boundary) = boundary else {
            return Vec::new();
        };
        let default_type = if parent.mime_type == "multipart/digest" {
            "message/rfc822"
        } else {
            "text/plain"
        };
        let mut children = Vec::new();
        for section in sections(body, boundary.trim_end().as_bytes()) {
            let id = child_id(&parent.id, children.len());
            if self.parts == 0 {
                let rest = Part {
                    id,
                    mime_type: "text/plain".to_owned(),
                    ..Part::default()
                };
                children.push(unreadable(
                    rest,
                    &format!("The message has more than {MAX_PARTS} parts."),
                ));
                break;
            }
            children.push(self.part(section, id, default_type, depth));
        }
        children
    }
}

fn unreadable(part: Part, reason: &str) -> Part {
    Part {
        content: Content::Unreadable(reason.to_owned()),
        ..part
    }
}

fn child_id(parent: &str, index: usize) -> String {
    if parent.is_empty() {
        index.to_string()
    } else {
        format!("{parent}.{index}")
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n')
}

fn split_headers(bytes: &[u8]) -> (Headers, &[u8]) {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let envelope = lines(bytes)
        .next()
        .filter(|line| line.starts_with(b"From ") && !starts_a_field(line));
    let bytes = &bytes[envelope.map_or(0, <[u8]>::len)..];
    let first = lines(bytes).next().unwrap_or_default();
    if !starts_a_field(first) && !first.trim_ascii().is_empty() {
        return (Headers::default(), bytes);
    }
    let mut length: usize = lines(bytes)
        .take_while(|line| !matches!(line, [b'\n'] | [b'\r', b'\n']))
        .map(<[u8]>::len)
        .sum();
    // A stray line among the fields is skipped, but text after the last field is a body that lacks its blank line.
    let mut in_stray_text = None;
    let mut offset = 0;
    for line in lines(&bytes[..length]) {
        if starts_a_field(line) {
            in_stray_text = None;
        } else if !line.starts_with(b" ") && !line.starts_with(b"\t") {
            in_stray_text.get_or_insert(offset);
        }
        offset += line.len();
    }
    length = in_stray_text.unwrap_or(length);
    let (head, body) = bytes.split_at(length);
    (
        fields(head),
        body.strip_prefix(b"\r\n")
            .or_else(|| body.strip_prefix(b"\n"))
            .unwrap_or(body),
    )
}

fn starts_a_field(line: &[u8]) -> bool {
    let name = line
        .iter()
        .position(|byte| *byte == b':')
        .map(|colon| line[..colon].trim_ascii_end());
    name.is_some_and(|name| !name.is_empty() && name.iter().all(u8::is_ascii_graphic))
}

fn fields(head: &[u8]) -> Headers {
    let mut found = Vec::new();
    // With no header named, the parser would interpret the values of those that it knows.
    let parser = MessageParser::new()
        .ignore_header("Received")
        .default_header_ignore();
    MessageStream::new(head).parse_headers(&parser, &mut found);
    let read = |label: Option<&str>| -> Headers {
        let text = |from: u32, to: u32| {
            let bytes = head.get(from as usize..to as usize).unwrap_or_default();
            str::from_utf8(bytes).map_or_else(|_| charset::decode(bytes, label), str::to_owned)
        };
        let field = |header: &mail_parser::Header<'_>| {
            let name = text(header.offset_field, header.offset_start);
            let value = text(header.offset_start, header.offset_end).replace(['\r', '\n'], "");
            (
                name.trim_end_matches([':', ' ', '\t']).to_owned(),
                value.trim().to_owned(),
            )
        };
        found.iter().map(field).collect()
    };
    let headers = read(None);
    // Raw 8-bit headers are usually in the charset of the body.
    match headers
        .get("Content-Type")
        .and_then(|value| params::get(value, "charset"))
    {
        Some(label)
            if str::from_utf8(head).is_err() && !label.to_ascii_lowercase().starts_with("utf") =>
        {
            read(Some(&label))
        }
        _ => headers,
    }
}

fn mime_type(headers: &Headers) -> Option<String> {
    let value = params::main_value(headers.get("Content-Type")?);
    let (kind, subtype) = value.split_once('/')?;
    Some(format!(
        "{}/{}",
        kind.split_whitespace().next()?,
        subtype.split_whitespace().next()?
    ))
}

fn filename(headers: &Headers) -> String {
    let named = |header, parameter| params::get(headers.get(header)?, parameter);
    let name = named("Content-Disposition", "filename").or_else(|| named("Content-Type", "name"));
    words::decode(&name.unwrap_or_default())
}

/// What lies between the delimiter lines, and after the last one when the closing delimiter is missing.
fn sections<'a>(body: &'a [u8], boundary: &[u8]) -> Vec<&'a [u8]> {
    let mut sections = Vec::new();
    let (mut start, mut offset) = (None, 0);
    for line in lines(body) {
        let tail = line
            .strip_prefix(b"--")
            .and_then(|line| line.strip_prefix(boundary))
            .map(<[u8]>::trim_ascii_end);
        if let Some(tail @ (b"" | b"--")) = tail {
            // The line end before a delimiter belongs to the delimiter.
            sections.extend(start.map(|start| without_line_end(&body[start..offset])));
            if !tail.is_empty() || sections.len() > MAX_PARTS {
                return sections;
            }
            start = Some(offset + line.len());
        }
        offset += line.len();
    }
    sections.extend(
        start
            .map(|start| &body[start..])
            .filter(|rest| !rest.trim_ascii().is_empty()),
    );
    sections
}

fn without_line_end(bytes: &[u8]) -> &[u8] {
    bytes
        .strip_suffix(b"\r\n")
        .or_else(|| bytes.strip_suffix(b"\n"))
        .unwrap_or(bytes)
}

fn transfer_decoded<'a>(headers: &Headers, body: &'a [u8]) -> Cow<'a, [u8]> {
    match params::main_value(headers.get("Content-Transfer-Encoding").unwrap_or_default())
        .trim_matches('"')
    {
        "base64" => base64_decode(body)
            .or_else(|| damaged_base64(body))
            .map_or(Cow::Borrowed(body), Cow::Owned),
        "quoted-printable" => Cow::Owned(quoted_printable(body)),
        _ => Cow::Borrowed(body),
    }
}

/// Skips stray characters, as RFC 2045 asks. A footer that a mailing list added ends the data; prose is not data at all.
fn damaged_base64(body: &[u8]) -> Option<Vec<u8>> {
    let data = lines(body)
        .map(<[u8]>::trim_ascii)
        .take_while(|line| !line.contains(&b' ') && !line.starts_with(b"--"));
    let data: Vec<u8> = data
        .flatten()
        .copied()
        .filter(|b| b.is_ascii_alphanumeric() || b"+/=".contains(b))
        .collect();
    base64_decode(&data).filter(|decoded| !decoded.is_empty())
}

/// mail-parser's decoders give up on the whole body at one `==`, which careless senders leave in URLs.
fn quoted_printable(body: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(body.len());
    for line in lines(body) {
        let text = line.trim_ascii_end();
        let (mut rest, line_end) = match text.strip_suffix(b"=") {
            Some(continued) => (continued, &b""[..]),
            None => (text, &line[without_line_end(line).len()..]),
        };
        while let Some((&byte, tail)) = rest.split_first() {
            let escaped = match (byte, tail) {
                (b'=', [high, low, after @ ..]) => {
                    quoted_printable_decode_char(*high, *low).map(|byte| (byte, after))
                }
                _ => None,
            };
            let (byte, tail) = escaped.unwrap_or((byte, tail));
            decoded.push(byte);
            rest = tail;
        }
        decoded.extend_from_slice(line_end);
    }
    decoded
}
