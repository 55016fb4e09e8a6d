//! Builds the parts of a message as Gmail would give them.

use crate::mail::part::{Content, Part};

pub fn text(mime_type: &str, text: &str) -> Part {
    Part {
        mime_type: mime_type.into(),
        size: text.len() as u64,
        content: Content::Inline(text.into()),
        ..Part::default()
    }
}

pub fn multipart(kind: &str, children: Vec<Part>) -> Part {
    Part {
        mime_type: format!("multipart/{kind}"),
        children,
        ..Part::default()
    }
}

pub fn with_header(part: Part, name: &str, value: &str) -> Part {
    Part {
        headers: [(name, value)].into_iter().collect(),
        ..part
    }
}
