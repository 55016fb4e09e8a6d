//! Writes a tree of parts as a message again. Gmail gives a mail that is attached without a name
//! only as its parts.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::mail::charset;
use crate::mail::part::{Content, Part};

/// 57 bytes make a line of 76 characters.
const BASE64_LINE_BYTES: usize = 57;
const REBUILT: &str =
    "Comments: Rebuilt from its parts by mailwarden. These are not the bytes that were sent.\r\n";

/// Every part's bytes have to be at hand.
pub fn write(root: &Part) -> String {
    let mut out = REBUILT.to_owned();
    write_part(root, 0, &mut out);
    out
}

fn write_part(part: &Part, depth: usize, out: &mut String) {
    for (name, value) in part.headers.iter() {
        let is_replaced = ["Content-Type", "Content-Transfer-Encoding"]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(name));
        if !is_replaced {
            write_field(name, value, out);
        }
    }
    if part.mime_type.starts_with("multipart/") && !part.children.is_empty() {
        write_multipart(part, depth, out);
    } else if let (None, Some(inner)) = (part.bytes(), part.children.first()) {
        // An attached mail or a report, given as its one child.
        write_field("Content-Type", &content_type(part, &["name"]), out);
        out.push_str("\r\n");
        write_part(inner, depth + 1, out);
    } else {
        write_leaf(part, out);
    }
}

fn write_multipart(part: &Part, depth: usize, out: &mut String) {
    // No line of base64 or of a header can look like this.
    let boundary = format!("=_{depth}_");
    let content_type = format!(
        "{}; boundary=\"{boundary}\"",
        content_type(part, &["start", "type", "protocol", "report-type"])
    );
    write_field("Content-Type", &content_type, out);
    for child in &part.children {
        out.push_str(&format!("\r\n--{boundary}\r\n"));
        write_part(child, depth + 1, out);
    }
    out.push_str(&format!("\r\n--{boundary}--\r\n"));
}

fn write_leaf(part: &Part, out: &mut String) {
    // The label on inline text is the sender's, although Gmail has changed the encoding.
    if matches!(part.content, Content::Inline(_)) && part.mime_type.starts_with("text/") {
        let content_type =
            content_type(part, &["name", "format", "delsp", "method"]) + "; charset=utf-8";
        write_field("Content-Type", &content_type, out);
        write_base64(charset::text_of(part).unwrap_or_default().as_bytes(), out);
    } else {
        write_field(
            "Content-Type",
            part.headers.get("Content-Type").unwrap_or(&part.mime_type),
            out,
        );
        write_base64(part.bytes().unwrap_or_default(), out);
    }
}

/// The part's type, with those of `parameters` that it has.
fn content_type(part: &Part, parameters: &[&str]) -> String {
    let mut value = part.mime_type.clone();
    for name in parameters {
        if let Some(found) = part.headers.parameter("Content-Type", name) {
            let escaped = found.replace('\\', "\\\\").replace('"', "\\\"");
            value.push_str(&format!("; {name}=\"{escaped}\""));
        }
    }
    value
}

/// Gmail decodes header values, which can put a line end into one.
fn write_field(name: &str, value: &str, out: &mut String) {
    out.push_str(&format!("{name}: {value}").replace(['\r', '\n'], " "));
    out.push_str("\r\n");
}

fn write_base64(bytes: &[u8], out: &mut String) {
    out.push_str("Content-Transfer-Encoding: base64\r\n\r\n");
    for line in bytes.chunks(BASE64_LINE_BYTES) {
        STANDARD.encode_string(line, out);
        out.push_str("\r\n");
    }
}
