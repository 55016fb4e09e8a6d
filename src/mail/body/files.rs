//! Which parts a person would call attachments, and their names.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use super::{Layout, content_id, is_calendar, is_html};
use crate::mail::charset;
use crate::mail::part::{Content, Part};

/// Every part that is not body text, but for pictures shown in the body and the second copy of an invitation.
pub fn attachments(root: &Part) -> Vec<&Part> {
    let Layout {
        shown,
        mut files,
        calendars,
        ..
    } = Layout::of(root);
    let is_picture =
        |part: &Part| part.mime_type.starts_with("image/") && content_id(part).is_some();
    if files.iter().any(|part| is_picture(part)) {
        let referred = referred_ids(&shown);
        files.retain(|part| {
            !is_picture(part) || !content_id(part).is_some_and(|id| referred.contains(id))
        });
    }
    let named_sizes: HashSet<u64> = files
        .iter()
        .filter(|part| is_calendar(part) && !part.filename.is_empty())
        .map(|part| part.size)
        .collect();
    let alternatives: HashSet<*const Part> =
        calendars.into_iter().map(std::ptr::from_ref).collect();
    let mut seen = HashMap::new();
    files.retain(|&part| match part.filename.as_str() {
        // An empty part with no name holds nothing that could be missed.
        "" if part.size == 0
            && part.children.is_empty()
            && matches!(part.content, Content::Empty) =>
        {
            false
        }
        _ if !is_calendar(part) => true,
        "" if alternatives.contains(&std::ptr::from_ref(part)) => named_sizes.is_empty(),
        "" => !named_sizes.contains(&part.size),
        name => {
            // Two copies differ in their type, where two invitations that share a name do not.
            *seen.entry((name, part.size)).or_insert(&part.mime_type) == &part.mime_type
        }
    });
    files
}

/// The part's own name, or else one made from its place in the message.
pub fn file_name(part: &Part) -> String {
    if !part.filename.is_empty() {
        return part.filename.clone();
    }
    let extension = match part.mime_type.split_once('/').unwrap_or_default() {
        (_, "calendar" | "ics") => "ics",
        ("message", "rfc822" | "global") => "eml",
        (_, "jpeg") => "jpg",
        (_, "svg+xml") => "svg",
        (_, "vcard" | "x-vcard") => "vcf",
        (_, "pgp-signature") => "asc",
        (_, "pkcs7-signature" | "x-pkcs7-signature") => "p7s",
        (
            _,
            known @ ("png" | "gif" | "webp" | "bmp" | "tiff" | "pdf" | "zip" | "html" | "csv"
            | "xml" | "json"),
        ) => known,
        ("text", _) => "txt",
        _ => "bin",
    };
    format!(
        "part-{}.{extension}",
        if part.id.is_empty() { "0" } else { &part.id }
    )
}

/// What follows each `cid:` in the text.
fn referred_ids(parts: &[&Part]) -> HashSet<String> {
    let mut ids = HashSet::new();
    for text in parts
        .iter()
        .filter(|part| is_html(part))
        .filter_map(|part| charset::text_of(part))
    {
        for word in text.split(|c: char| {
            c.is_ascii_whitespace() || matches!(c, '"' | '\'' | '<' | '>' | '(' | ')')
        }) {
            if let Some((before, id)) = word.split_once(':')
                && before
                    .rsplit(['=', ';'])
                    .next()
                    .is_some_and(|scheme| scheme.eq_ignore_ascii_case("cid"))
            {
                ids.extend([
                    id.to_owned(),
                    percent_decode_str(&html_escape::decode_html_entities(id))
                        .decode_utf8_lossy()
                        .into_owned(),
                ]);
            }
        }
    }
    ids
}
