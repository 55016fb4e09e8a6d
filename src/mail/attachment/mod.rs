//! The text of an attachment as a person would see it. Parsers can hang or run out of memory on a hostile
//! file, so the server calls [`extract`] only through `extractor`.

mod colour;
mod findings;
mod marks;
mod markup;
mod odf;
mod office;
mod package;
mod pdf;
mod sheets;
mod signature;
mod table;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod text;
mod xml;

use serde::{Deserialize, Serialize};

use self::findings::Findings;
use self::package::Package;
use self::signature::Signature;
use crate::error::{Error, Result};
use crate::mail::body;
use crate::mail::part::Part;

const MB: usize = 1 << 20;
const MAX_FILE: usize = 50 * MB;
const MAX_PICTURE: usize = 4 * MB;
/// A reader may stop once it has more text than this, since the rest is cut with a note.
pub const MAX_TEXT: usize = 5 * MB;

/// What the sender says about a file. It only decides between kinds of text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hints {
    pub filename: String,
    pub mime_type: String,
    pub charset: Option<String>,
}

impl Hints {
    pub fn of(part: &Part) -> Self {
        Self {
            filename: body::file_name(part),
            mime_type: part.mime_type.clone(),
            charset: part.charset(),
        }
    }

    pub fn say_html(&self) -> bool {
        self.say(&["html", "htm", "xhtml", "text/html", "application/xhtml+xml"])
    }

    /// Whether the file has one of these extensions or MIME types.
    fn say(&self, names: &[&str]) -> bool {
        let is_named = |found: &str| names.iter().any(|name| name.eq_ignore_ascii_case(found));
        is_named(self.extension()) || is_named(&self.mime_type)
    }

    fn extension(&self) -> &str {
        self.filename
            .trim()
            .rsplit_once('.')
            .map_or("", |(_, end)| end)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extracted {
    /// Such as `pdf`, `docx` or `csv`.
    pub kind: String,
    pub text: String,
    /// Characters in the file that a person would not see, and that `text` leaves out.
    pub hidden_chars: usize,
    /// What else is left out or uncertain, in sentences that quote nothing from the file.
    pub notes: Vec<String>,
}

impl Extracted {
    /// Whether it is some kind of plain text, and has something in it like a tag.
    pub fn may_be_markup(&self) -> bool {
        let opens_tag = |rest: &str| {
            rest.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '!' | '/' | '?'))
        };
        matches!(self.kind.as_str(), "text" | "csv" | "ics" | "eml")
            && self.text.split('<').skip(1).any(opens_tag)
    }
}

/// What a reader made of a file.
struct Document {
    kind: &'static str,
    text: String,
}

impl Document {
    fn new(kind: &'static str, text: String) -> Self {
        Self { kind, text }
    }
}

pub fn extract(bytes: &[u8], hints: &Hints) -> Result<Extracted> {
    check_size(bytes.len() as u64)?;
    let mut findings = Findings::default();
    let Document { kind, mut text } = read(bytes, hints, 0, &mut findings)?;
    if text.len() > MAX_TEXT {
        text.truncate(text.floor_char_boundary(MAX_TEXT));
        findings.note(format!(
            "Only the first {} MB of text is read; download_attachment has it all.",
            MAX_TEXT / MB
        ));
    }
    let text = text.trim_start_matches('\n').trim_end().to_owned();
    if bytes.is_empty() {
        findings.note("The file is empty: it has 0 bytes.");
    } else if text.is_empty() {
        findings.note("The file has no visible text.");
    }
    Ok(Extracted {
        kind: kind.to_owned(),
        text,
        hidden_chars: findings.hidden_chars(),
        notes: findings.into_notes(),
    })
}

/// The MIME type of a picture that can be shown to a model, or `None` for any other file.
pub fn picture(bytes: &[u8]) -> Result<Option<&'static str>> {
    match Signature::of(bytes) {
        Signature::Picture(_) if bytes.len() > MAX_PICTURE => Err(unreadable(format!(
            "The picture is over the limit of {} MB",
            MAX_PICTURE / MB
        ))),
        Signature::Picture(mime_type) => Ok(Some(mime_type)),
        _ => Ok(None),
    }
}

/// The limit on any attachment, whether it is read or saved.
pub fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_FILE as u64 {
        let (size, limit) = (bytes.div_ceil(MB as u64), MAX_FILE / MB);
        return Err(Error::invalid(format!(
            "That attachment has {size} MB, and the limit is {limit} MB. Get it in Gmail."
        )));
    }
    Ok(())
}

/// The error for a file that cannot be read here, but that another program may well open.
pub fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "{cause}. Save it with download_attachment for a person to open."
    ))
}

/// `depth` counts the attached mails that this file lies within.
fn read(bytes: &[u8], hints: &Hints, depth: usize, findings: &mut Findings) -> Result<Document> {
    match Signature::of(bytes) {
        Signature::Pdf => Ok(Document::new("pdf", pdf::read(bytes, findings)?)),
        Signature::Zip => {
            let mut package = Package::open(bytes)?;
            if package.has("content.xml") || package.has("encrypted-package") {
                odf::read(&mut package, findings)
            } else {
                office::read(&mut package, findings)
            }
        }
        Signature::Compound => office::read_compound(bytes, findings),
        Signature::Picture(_) => Err(unreadable("The file is a picture, with no text to extract")),
        Signature::Unsupported(what) => Err(unsupported(what)),
        Signature::Unknown => text::read(bytes, hints, depth, findings),
    }
}

fn unsupported(what: &str) -> Error {
    unreadable(format!(
        "The file is {what}, a type that cannot be read here"
    ))
}

fn corrupt(how: &str) -> Error {
    Error::invalid(format!(
        "The file is corrupt: {how}. Ask the sender for another copy."
    ))
}

fn locked() -> Error {
    unreadable("The file is locked with a password")
}
