//! A message's body as a person sees it.

mod differs;
mod flowed;
pub mod prose;
#[cfg(test)]
mod tests;

use self::flowed::TrailingSpace;
use crate::mail::body::{self, Layout};
use crate::mail::charset;
use crate::mail::html::{self, Links};
use crate::mail::invisible::clean;
use crate::mail::part::Part;

const SNIPPET_CHARS: usize = 100;

#[derive(Debug, Default)]
pub struct Reading {
    pub text: String,
    pub hidden_chars: usize,
    pub deceptive_link: bool,
    /// The plain alternative, which nobody is shown, says something that the HTML does not.
    pub plain_part_differs: bool,
    /// A sentence for anything flattened, cut or unreadable.
    pub notes: Vec<String>,
}

impl Reading {
    /// The first words on one line, without markup.
    pub fn snippet(&self) -> String {
        let is_markup = |word: &str| word.chars().all(|c| "#>|-".contains(c));
        let mut snippet = String::new();
        for line in self.text.lines() {
            let line: String = prose::texts(line).collect();
            let line = line.replace("**", "").replace(['[', ']', '\\'], "");
            for word in line.split_whitespace().filter(|word| !is_markup(word)) {
                snippet.extend(word.chars().take(SNIPPET_CHARS + 1));
                if let Some((end, _)) = snippet.char_indices().nth(SNIPPET_CHARS) {
                    snippet.truncate(end);
                    return html::defuse_images(&clean(snippet.trim_end())) + "…";
                }
                snippet.push(' ');
            }
        }
        html::defuse_images(snippet.trim_end())
    }

    fn add_text(&mut self, text: &str) {
        if !self.text.is_empty() && !text.is_empty() {
            self.text.push_str("\n\n");
        }
        self.text.push_str(text);
    }

    fn add_html(&mut self, rendered: html::Rendered) {
        self.add_text(&rendered.markdown);
        self.hidden_chars += rendered.hidden_chars;
        self.deceptive_link |= rendered.deceptive_link;
        for note in rendered.notes {
            self.note(note);
        }
    }

    fn compare_with_plain_alternative(&mut self, unshown: &[&Part], html: &differs::Html) {
        let plain_parts = unshown.iter().filter(|part| part.mime_type == "text/plain");
        let plain: Vec<String> = plain_parts
            .filter_map(|part| charset::text_of(part))
            .collect();
        let plain = plain.join("\n\n");
        self.plain_part_differs = differs::says_more(&clean(&plain), &self.text, html);
        if self.text.is_empty() && !plain.trim().is_empty() {
            self.note(
                "The HTML shows no text. Its plain alternative, which a person is not shown, \
                 is in format \"original\"."
                    .to_owned(),
            );
        }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

pub fn read(root: &Part, links: Links) -> Reading {
    let layout = Layout::of(root);
    let mut reading = Reading {
        notes: layout.notes.clone(),
        ..Reading::default()
    };
    let mut all_html = differs::Html::default();
    for part in &layout.shown {
        if let Some(note) = body::missing_text_note(part) {
            reading.note(note);
        }
        let Some(text) = charset::text_of(part) else {
            continue;
        };
        if part.is_html() {
            let rendered = html::render(&text, links);
            all_html.has_pictures |= rendered.has_pictures;
            all_html.source.push_str(&text);
            reading.add_html(rendered);
        } else {
            reading.add_text(&plain_text(part, &text, links));
        }
    }
    if !all_html.source.is_empty() {
        reading.compare_with_plain_alternative(&layout.unshown, &all_html);
    }
    reading
}

fn plain_text(part: &Part, text: &str, links: Links) -> String {
    let has_parameter = |name, value| {
        let found = part.headers.parameter("Content-Type", name);
        found.is_some_and(|found| found.eq_ignore_ascii_case(value))
    };
    let mut text = clean(text);
    if has_parameter("format", "flowed") {
        let trailing_space = if has_parameter("delsp", "yes") {
            TrailingSpace::Delete
        } else {
            TrailingSpace::Keep
        };
        text = flowed::unflow(&text, trailing_space).into();
    }
    let compact = collapse_blank_lines(&html::shorten_urls(&text, links));
    html::defuse_images(&clean(compact.trim_end()))
}

fn collapse_blank_lines(text: &str) -> String {
    let mut compact = String::with_capacity(text.len());
    for line in text.lines().map(str::trim_end) {
        let follows_blank = compact.is_empty() || compact.ends_with("\n\n");
        if line.is_empty() && follows_blank {
            continue;
        }
        compact.push_str(line);
        compact.push('\n');
    }
    compact
}
