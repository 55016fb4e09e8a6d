//! HTML as a person sees it on a desktop screen, in compact Markdown.
//!
//! `tree` parses within limits, `css` runs the cascade, `sight` judges what can be seen, and `walk` hands that to
//! `markdown`. Nothing recurses over the document, and every step that could outgrow its input is metered.

mod css;
mod element;
mod links;
mod markdown;
mod sight;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use schemars::JsonSchema;
use serde::Deserialize;

pub use links::shorten_urls;
pub use markdown::defuse_images;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Links {
    #[default]
    Hosts,
    Full,
}

#[derive(Debug, Default)]
pub struct Rendered {
    pub markdown: String,
    /// Characters withheld as concealed, with each run of white space counted once.
    pub hidden_chars: usize,
    /// A link's text names another site than the one it leads to.
    pub deceptive_link: bool,
    /// Whether a picture is shown, which may say what the text does not.
    pub has_pictures: bool,
    /// A sentence for each limit that was reached.
    pub notes: Vec<String>,
}

pub fn render(html: &str, links: Links) -> Rendered {
    let (dom, mut notes) = tree::parse(html);
    let mut cascade = css::Cascade::new(&dom, html.len());
    let mut rendered = walk::walk(&dom, &mut cascade, links);
    if cascade.overran() {
        notes
            .push("The styles were too complex to apply in full, so text that they might conceal was withheld.".into());
    }
    rendered.notes = notes;
    rendered
}
