//! What a client that draws Markdown makes of a text.

use pulldown_cmark::{Event, Parser, Tag};

pub fn has_image(text: &str) -> bool {
    Parser::new(text).any(|event| matches!(event, Event::Start(Tag::Image { .. })))
}
