//! Keeps the words of mail from being read as Markdown, with as few backslashes as will do.

use std::ops::Range;

/// Tags that make a Markdown viewer fetch something.
const FETCHING_TAGS: &[&str] = &[
    "img", "image", "picture", "source", "video", "audio", "iframe", "frame", "embed", "object",
    "svg", "link", "style", "script", "input",
];

/// Leaves no image in `text`, in Markdown's syntax or as a tag: showing one would tell its server what the URL holds.
///
/// The sanitizer cannot do this for the reader: it has to leave tags in original HTML, and it runs after the budget.
pub fn defuse_images(text: &str) -> String {
    if !text.contains("![") && !text.contains('<') {
        return text.to_owned();
    }
    let mut safe = String::with_capacity(text.len());
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        let is_live = match c {
            '[' => safe.ends_with('!'),
            '<' => {
                !is_escaped
                    && text
                        .get(at + 1..)
                        .and_then(tag_name)
                        .is_some_and(is_fetching)
            }
            _ => false,
        };
        if is_live {
            safe.push('\\');
        }
        safe.push(c);
        is_escaped = c == '\\' && !is_escaped;
    }
    safe
}

fn is_fetching(tag: &str) -> bool {
    FETCHING_TAGS
        .iter()
        .any(|known| known.eq_ignore_ascii_case(tag))
}

/// The name of the tag that `text` continues after its `<`. An address or a URL in angle brackets is none.
fn tag_name(text: &str) -> Option<&str> {
    let (name, rest) = text.split_at(
        text.find(|c: char| !c.is_ascii_alphanumeric())
            .unwrap_or(text.len()),
    );
    let ends_there = rest
        .chars()
        .next()
        .is_none_or(|c| c.is_whitespace() || matches!(c, '>' | '/'));
    (name.starts_with(|c: char| c.is_ascii_alphabetic()) && ends_there).then_some(name)
}

/// Appends a run of text from within one line.
pub fn push_inline(text: &str, is_link_text: bool, line: &mut String) {
    if !text
        .bytes()
        .any(|byte| matches!(byte, b'*' | b'_' | b'`' | b'~' | b'\\' | b'<' | b'[' | b']'))
    {
        return line.push_str(text);
    }
    let mut last_closers = ['*', '_', '`', '~'].map(|mark| (mark, None));
    for run in runs(text) {
        if let Some((mark, closer)) = last_closers.iter_mut().find(|(mark, _)| *mark == run.c)
            && flanks(*mark, run.before, run.after)
        {
            *closer = Some(run.bytes.start);
        }
    }
    let last_tag_end = text.rfind('>');
    for Run {
        bytes,
        before,
        c,
        after,
    } in runs(text)
    {
        let closer = last_closers
            .iter()
            .find(|(mark, _)| *mark == c)
            .and_then(|(_, closer)| *closer);
        let opens_pair =
            closer > Some(bytes.start) && flanks(c, after, before) && (c != '~' || bytes.len() > 1);
        for at in bytes.step_by(c.len_utf8()) {
            let rest = text.get(at + c.len_utf8()..).unwrap_or_default();
            let is_markup = match c {
                '\\' => {
                    rest.starts_with(|next: char| next.is_ascii_punctuation())
                        || rest.is_empty() && is_link_text
                }
                '<' => {
                    last_tag_end > Some(at)
                        && (rest.starts_with("!--")
                            || tag_name(rest.strip_prefix('/').unwrap_or(rest)).is_some())
                }
                '[' | ']' => is_link_text,
                '(' => line.ends_with(']') && !is_link_text,
                _ => opens_pair,
            };
            if is_markup {
                line.push('\\');
            }
            line.push(c);
        }
    }
}

/// One character, once or several times in a row, and its neighbours.
struct Run {
    bytes: Range<usize>,
    before: char,
    c: char,
    after: char,
}

fn runs(text: &str) -> impl Iterator<Item = Run> {
    let (mut rest, mut previous) = (text, ' ');
    std::iter::from_fn(move || {
        let (start, c) = (text.len() - rest.len(), rest.chars().next()?);
        rest = rest.trim_start_matches(c);
        let (before, after) = (
            std::mem::replace(&mut previous, c),
            rest.chars().next().unwrap_or(' '),
        );
        Some(Run {
            bytes: start..text.len() - rest.len(),
            before,
            c,
            after,
        })
    })
}

/// Whether a run of `mark` can bound a span, with `inside` and `outside` next to it.
fn flanks(mark: char, inside: char, outside: char) -> bool {
    let is_punctuation = |c: char| !c.is_alphanumeric() && !c.is_whitespace();
    let is_in_word = outside.is_alphanumeric() && (mark == '_' || is_punctuation(inside));
    mark == '`' || !inside.is_whitespace() && !is_in_word
}

/// Whether a line would be read as a heading or a code fence. Typed lists and quotes mean what they look like.
pub fn opens_block(line: &str) -> bool {
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    is_heading || line.starts_with("```") || line.starts_with("~~~")
}
