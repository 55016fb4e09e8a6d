//! Reads an RFC 5322 message into the tree that Gmail would give for it.
//!
//! mail-parser reads the headers and undoes the transfer encodings. The tree is walked here,
//! because its own walk has no bound on depth, converts text to UTF-8, and takes a boundary in the
//! middle of a line for a delimiter.

mod header;
#[cfg(test)]
mod tests;
mod transfer;
mod write;

pub use self::write::write;

use crate::mail::part::{Content, Headers, Part};
use crate::mail::{params, words};

const MAX_DEPTH: usize = 50;
const MAX_PARTS: usize = 10_000;
/// An attached message is held both whole and in parts, so nesting multiplies its size.
const MAX_ATTACHED_BYTES: usize = 128 << 20;

/// Never fails: what is not MIME is plain text, and a part beyond a limit is `Content::Unreadable`.
pub fn parse(bytes: &[u8]) -> Part {
    parse_with_id(bytes, String::new())
}

/// For a message within another, whose parts' ids start with `id`.
pub fn parse_with_id(bytes: &[u8], id: String) -> Part {
    let mut parser = Parser {
        parts_left: MAX_PARTS,
        attached_bytes_left: MAX_ATTACHED_BYTES,
    };
    parser.part(bytes, id, "text/plain", 0)
}

/// Keeps count of what the rest of one message may still use.
struct Parser {
    parts_left: usize,
    attached_bytes_left: usize,
}

impl Parser {
    fn part(&mut self, bytes: &[u8], id: String, default_type: &str, depth: usize) -> Part {
        self.parts_left = self.parts_left.saturating_sub(1);
        let (headers, body) = header::split(bytes);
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
        let body = transfer::decode(&part.headers, body);
        part.size = body.len() as u64;
        if part.is_attached_mail() {
            let Some(left) = self.attached_bytes_left.checked_sub(body.len()) else {
                return unreadable(part, "The attached messages are too large to open.");
            };
            self.attached_bytes_left = left;
            part.children = vec![self.part(&body, child_id(&part.id, 0), "text/plain", depth + 1)];
        }
        Part {
            content: Content::Original(body.into_owned()),
            ..part
        }
    }

    fn children(&mut self, parent: &Part, body: &[u8], depth: usize) -> Vec<Part> {
        let Some(boundary) = parent.headers.parameter("Content-Type", "boundary") else {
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
            if self.parts_left == 0 {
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

pub fn child_id(parent: &str, index: usize) -> String {
    if parent.is_empty() {
        index.to_string()
    } else {
        format!("{parent}.{index}")
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n')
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
    let name = headers
        .parameter("Content-Disposition", "filename")
        .or_else(|| headers.parameter("Content-Type", "name"));
    words::decode(&name.unwrap_or_default())
}

/// What lies between the delimiter lines, and after the last one when the closing delimiter is
/// missing.
fn sections<'a>(body: &'a [u8], boundary: &[u8]) -> Vec<&'a [u8]> {
    let opening = [b"--", boundary].concat();
    let mut sections = Vec::new();
    let mut section_start = None;
    let mut offset = 0;
    for line in lines(body) {
        let tail = line
            .strip_prefix(opening.as_slice())
            .map(<[u8]>::trim_ascii_end);
        if let Some(tail @ (b"" | b"--")) = tail {
            if let Some(start) = section_start {
                // The line end before a delimiter belongs to the delimiter.
                sections.push(without_line_end(&body[start..offset]));
            }
            if tail == b"--" || sections.len() > MAX_PARTS {
                return sections;
            }
            section_start = Some(offset + line.len());
        }
        offset += line.len();
    }
    if let Some(start) = section_start
        && !body[start..].trim_ascii().is_empty()
    {
        sections.push(&body[start..]);
    }
    sections
}

fn without_line_end(bytes: &[u8]) -> &[u8] {
    bytes
        .strip_suffix(b"\r\n")
        .or_else(|| bytes.strip_suffix(b"\n"))
        .unwrap_or(bytes)
}
