//! Parts a message's header from its body, and reads its fields.

use mail_parser::MessageParser;
use mail_parser::parsers::MessageStream;

use super::lines;
use crate::mail::charset;
use crate::mail::part::Headers;

/// The header's fields, and the body. Text that does not open with a field is all body.
pub fn split(bytes: &[u8]) -> (Headers, &[u8]) {
    let mut bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let first_line = |bytes| lines(bytes).next().unwrap_or_default();
    // An mbox puts a line of its own before the header.
    if bytes.starts_with(b"From ") && !starts_a_field(first_line(bytes)) {
        bytes = &bytes[first_line(bytes).len()..];
    }
    let first = first_line(bytes);
    if !starts_a_field(first) && !first.trim_ascii().is_empty() {
        return (Headers::default(), bytes);
    }
    let (head, rest) = bytes.split_at(header_length(bytes));
    let body = rest
        .strip_prefix(b"\r\n")
        .or_else(|| rest.strip_prefix(b"\n"))
        .unwrap_or(rest);
    (fields(head), body)
}

/// A stray line among the fields is skipped, but text after the last field is a body that lacks its
/// blank line.
fn header_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    let mut stray_text_start = None;
    for line in lines(bytes) {
        match line {
            b"\n" | b"\r\n" => break,
            _ if starts_a_field(line) => stray_text_start = None,
            [b' ' | b'\t', ..] => {}
            _ => stray_text_start = stray_text_start.or(Some(length)),
        }
        length += line.len();
    }
    stray_text_start.unwrap_or(length)
}

fn starts_a_field(line: &[u8]) -> bool {
    let Some(colon) = line.iter().position(|byte| *byte == b':') else {
        return false;
    };
    let name = line[..colon].trim_ascii_end();
    !name.is_empty() && name.iter().all(u8::is_ascii_graphic)
}

fn fields(head: &[u8]) -> Headers {
    let headers = fields_in_charset(head, None);
    // Raw 8-bit headers are usually in the charset of the body.
    if str::from_utf8(head).is_err()
        && let Some(label) = headers.parameter("Content-Type", "charset")
        && !label.to_ascii_lowercase().starts_with("utf")
    {
        return fields_in_charset(head, Some(&label));
    }
    headers
}

fn fields_in_charset(head: &[u8], label: Option<&str>) -> Headers {
    // With no header named, the parser would interpret the values of those that it knows.
    let parser = MessageParser::new()
        .ignore_header("Received")
        .default_header_ignore();
    let mut found = Vec::new();
    MessageStream::new(head).parse_headers(&parser, &mut found);
    let text = |from: u32, to: u32| {
        let bytes = head.get(from as usize..to as usize).unwrap_or_default();
        match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => charset::decode(bytes, label),
        }
    };
    let mut fields = Vec::new();
    for header in found {
        let name = text(header.offset_field, header.offset_start);
        let value = text(header.offset_start, header.offset_end).replace(['\r', '\n'], "");
        fields.push((
            name.trim_end_matches([':', ' ', '\t']).to_owned(),
            value.trim().to_owned(),
        ));
    }
    Headers::from_iter(fields)
}
