//! Keeps the words of mail from being read as Markdown, with as few backslashes as will do.

/// Tags that make a Markdown viewer fetch something.
const FETCHING_TAGS: &[&str] = &[
    "img", "image", "picture", "source", "video", "audio", "iframe", "frame", "embed", "object", "svg", "link",
    "style", "script", "input",
];

/// Leaves no image in `text`, in Markdown's syntax or as a tag: showing one would tell its server what the URL holds.
pub fn defuse_images(text: &str) -> String {
    if !text.contains("![") && !text.contains('<') {
        return text.to_owned();
    }
    let mut safe = String::with_capacity(text.len());
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        let is_live = match c {
            '[' => safe.ends_with('!'),
            '<' => !is_escaped && text.get(at + 1..).and_then(tag_name).is_some_and(is_fetching),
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
    FETCHING_TAGS.iter().any(|known| known.eq_ignore_ascii_case(tag))
}

/// The name of the tag that `text` continues after its `<`. An address or a URL in angle brackets is none.
fn tag_name(text: &str) -> Option<&str> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len()));
    let ends_there = rest.chars().next().is_none_or(|c| c.is_whitespace() || matches!(c, '>' | '/'));
    (name.starts_with(|c: char| c.is_ascii_alphabetic()) && ends_there).then_some(name)
}

/// Appends a run of text from within one line.
pub fn push_inline(text: &str, is_link_text: bool, line: &mut String) {
    if !text.bytes().any(|byte| matches!(byte, b'*' | b'_' | b'`' | b'~' | b'\\' | b'<' | b'[' | b']')) {
        return line.push_str(text);
    }
    let chars: Vec<(usize, char)> = text.char_indices().collect();
    let runs: Vec<&[(usize, char)]> = chars.chunk_by(|one, other| one.1 == other.1).collect();
    let around = |index: usize| {
        let char_of = |run: Option<&&[(usize, char)]>| run.and_then(|run| run.first()).map_or(' ', |(_, c)| *c);
        (
            char_of(index.checked_sub(1).and_then(|before| runs.get(before))),
            char_of(runs.get(index)),
            char_of(runs.get(index + 1)),
        )
    };
    let last_closers = ['*', '_', '`', '~'].map(|mark| {
        let closes = |(before, c, after)| c == mark && flanks(mark, before, after);
        (mark, (0..runs.len()).rfind(|&index| closes(around(index))))
    });
    let last_tag_end = text.rfind('>');
    for (index, run) in runs.iter().enumerate() {
        let (before, c, after) = around(index);
        let closer = last_closers.iter().find(|(mark, _)| *mark == c).and_then(|(_, closer)| *closer);
        let opens_pair = closer > Some(index) && flanks(c, after, before) && (c != '~' || run.len() > 1);
        for &(at, _) in *run {
            let rest = text.get(at + c.len_utf8()..).unwrap_or_default();
            let is_markup = match c {
                '\\' => rest.starts_with(|next: char| next.is_ascii_punctuation()) || rest.is_empty() && is_link_text,
                '<' => {
                    last_tag_end > Some(at)
                        && (rest.starts_with("!--") || tag_name(rest.strip_prefix('/').unwrap_or(rest)).is_some())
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
