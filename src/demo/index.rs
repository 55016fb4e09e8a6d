//! What Gmail reads out of a message: decoded headers, body text, attachments, and the fields that search sees.

use mail_parser::decoders::html::html_to_text;
use mail_parser::parsers::MessageStream;
use mail_parser::{Addr, DateTime, HeaderValue};

use super::compose::{Mail, quoted_string};
use crate::mail::part::Part;
use crate::mail::{charset, words};

const SNIPPET_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    From,
    /// With Cc and Bcc, as in Gmail.
    To,
    Cc,
    Bcc,
    List,
    Subject,
    Filename,
    MessageId,
    Body,
}

/// A message's searchable fields, in lower case with single spaces.
#[derive(Clone)]
pub struct Index {
    fields: [Box<str>; 9],
    pub snippet: Box<str>,
    pub size: usize,
}

impl Index {
    pub fn of_mail(mail: &Mail) -> Self {
        let html = mail.html.as_deref().map(html_to_text);
        let bodies: Vec<&str> = mail.text.iter().chain(&html).map(String::as_str).collect();
        let files: Vec<&str> = mail
            .attachments
            .iter()
            .map(|file| file.name.as_str())
            .collect();
        Self::new(|name| mail.get(name), &bodies, &files, mail.size_estimate())
    }

    pub fn of_part(root: &Part, size: usize) -> Self {
        let text = body(root, "text/plain");
        let html = body(root, "text/html").map(|html| html_to_text(&html));

        let bodies: Vec<&str> = text.iter().chain(&html).map(String::as_str).collect();
        let files: Vec<&str> = attachments(root)
            .map(|part| part.filename.as_str())
            .collect();
        Self::new(|name| root.headers.get(name), &bodies, &files, size)
    }

    fn new<'a>(
        find: impl Fn(&str) -> Option<&'a str>,
        bodies: &[&str],
        files: &[&str],
        size: usize,
    ) -> Self {
        let header = |name| {
            find(name)
                .map(|value| decoded_header(name, value))
                .unwrap_or_default()
        };
        // These are in the order of `Field`.
        let fields = [
            header("From"),
            ["To", "Cc", "Bcc"].map(header).join(" "),
            header("Cc"),
            header("Bcc"),
            header("List-Id"),
            header("Subject"),
            files.join(" "),
            header("Message-ID"),
            bodies.join(" "),
        ];
        let opening = single_spaced(
            bodies
                .iter()
                .find(|body| !body.trim().is_empty())
                .unwrap_or(&""),
        );
        let snippet = opening.chars().take(SNIPPET_CHARS).collect();
        Self {
            fields: fields.map(|field| single_spaced(&field).to_lowercase().into()),
            snippet,
            size,
        }
    }

    pub fn field(&self, field: Field) -> &str {
        &self.fields[field as usize]
    }
}

pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A decoded display name is put in quotes, or a comma in it would start another address.
pub fn decoded_header(name: &str, value: &str) -> String {
    let name = name.to_ascii_lowercase();
    if !value.contains("=?") || name.starts_with("content-") {
        return value.into();
    }
    let holds_people = matches!(
        name.as_str(),
        "from" | "to" | "cc" | "bcc" | "reply-to" | "sender"
    );
    let people = if holds_people {
        people(value)
    } else {
        Vec::new()
    };
    if people.is_empty() {
        return words::decode(value);
    }
    let written = people
        .into_iter()
        .map(|Person { name, address }| match name {
            Some(name) => format!("{} <{address}>", quoted_string(&name)),
            None => address,
        });
    written.collect::<Vec<_>>().join(", ")
}

pub struct Person {
    pub name: Option<String>,
    pub address: String,
}

/// Everyone whom an address header names.
pub fn people(value: &str) -> Vec<Person> {
    let line = format!("{value}\n");
    let HeaderValue::Address(list) = MessageStream::new(line.as_bytes()).parse_address() else {
        return Vec::new();
    };
    let person = |found: &Addr| {
        Some(Person {
            name: found.name().map(String::from),
            address: found.address()?.into(),
        })
    };
    list.iter().filter_map(person).collect()
}

/// The parts that hold content, in order. An attached message is one of them, and its insides are not.
fn leaves(root: &Part) -> Vec<&Part> {
    if root.mime_type.starts_with("multipart/") {
        root.children.iter().flat_map(leaves).collect()
    } else {
        vec![root]
    }
}

pub fn attachments(root: &Part) -> impl Iterator<Item = &Part> {
    leaves(root)
        .into_iter()
        .filter(|part| !part.filename.is_empty())
}

pub fn body(root: &Part, mime_type: &str) -> Option<String> {
    let parts = leaves(root)
        .into_iter()
        .filter(|part| part.filename.is_empty() && part.mime_type == mime_type);
    parts
        .filter_map(charset::text_of)
        .reduce(|first, next| first + "\n" + &next)
}

/// Reads a `Date` header.
pub fn parse_date(text: &str) -> Option<i64> {
    DateTime::parse_rfc822(text)
        .filter(DateTime::is_valid)
        .map(|date| date.to_timestamp() * 1000)
}
