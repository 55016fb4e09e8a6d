//! A message's body as a person sees it.

mod differs;
mod flowed;
pub mod prose;
#[cfg(test)]
mod tests;

use crate::mail::body::{self, Layout};
use crate::mail::html::{self, Links};
use crate::mail::invisible::clean;
use crate::mail::part::Part;
use crate::mail::{charset, params};

const SNIPPET: usize = 100;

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
        let unmarked = |line| {
            prose::texts(line)
                .collect::<String>()
                .replace("**", "")
                .replace(['[', ']', '\\'], "")
        };
        let mut snippet = String::new();
        for line in self.text.lines().map(unmarked) {
            for word in line
                .split_whitespace()
                .filter(|word| !word.chars().all(|c| "#>|-".contains(c)))
            {
                snippet.extend(word.chars().take(SNIPPET + 1).chain([' ']));
                if let Some((end, _)) = snippet.trim_end().char_indices().nth(SNIPPET) {
                    snippet.truncate(end);
                    return html::defuse_images(&clean(snippet.trim_end())) + "…";
                }
            }
        }
        html::defuse_images(snippet.trim_end())
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

pub fn read(root: &Part, links: Links) -> Reading {
    let Layout {
        shown,
        unshown,
        notes,
        ..
    } = Layout::of(root);
    let mut reading = Reading {
        notes,
        ..Reading::default()
    };
    let (mut texts, mut markup, mut has_pictures) = (Vec::new(), String::new(), false);
    for part in shown {
        let Some(text) = charset::text_of(part) else {
            body::absence(part)
                .into_iter()
                .for_each(|note| reading.note(note));
            continue;
        };
        if !body::is_html(part) {
            texts.push(plain_text(part, &text, links));
            continue;
        }
        let rendered = html::render(&text, links);
        reading.hidden_chars += rendered.hidden_chars;
        reading.deceptive_link |= rendered.deceptive_link;
        has_pictures |= rendered.has_pictures;
        rendered
            .notes
            .into_iter()
            .for_each(|note| reading.note(note));
        texts.push(rendered.markdown);
        markup.push_str(&text);
    }
    texts.retain(|text| !text.is_empty());
    reading.text = texts.join("\n\n");
    if !markup.is_empty() {
        let plain: Vec<String> = unshown
            .into_iter()
            .filter(|part| part.mime_type == "text/plain")
            .filter_map(charset::text_of)
            .collect();
        let plain = plain.join("\n\n");
        reading.plain_part_differs =
            differs::says_more(&clean(&plain), &reading.text, &markup, has_pictures);
        if reading.text.is_empty() && !plain.trim().is_empty() {
            reading.note("The HTML shows no text. Its plain alternative, which a person is not shown, is in format \"original\".".into());
        }
    }
    reading
}

fn plain_text(part: &Part, text: &str, links: Links) -> String {
    let content_type = part.headers.get("Content-Type").unwrap_or_default();
    let is_set = |name, value| {
        params::get(content_type, name).is_some_and(|found| found.eq_ignore_ascii_case(value))
    };
    let mut text = clean(text);
    if is_set("format", "flowed") {
        text = flowed::unflow(&text, is_set("delsp", "yes")).into();
    }
    let mut compact = String::with_capacity(text.len());
    for line in html::shorten_urls(&text, links).lines().map(str::trim_end) {
        if !line.is_empty() || !compact.is_empty() && !compact.ends_with("\n\n") {
            compact.extend([line, "\n"]);
        }
    }
    html::defuse_images(&clean(compact.trim_end()))
}
