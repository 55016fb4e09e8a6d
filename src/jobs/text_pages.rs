//! Cuts a long text into parts that join up again exactly.

use std::ops::Range;

use crate::error::{Error, Result};

pub const DEFAULT_CHARS: usize = 20_000;

/// The bytes from `from` on that hold at most `chars` characters, ending at a paragraph, line or word where one is near.
pub fn slice(text: &str, from: usize, chars: usize) -> Result<Range<usize>> {
    let rest = text.get(from..).ok_or_else(|| {
        Error::invalid("That cursor does not fit this text. Call again without it.")
    })?;
    let Some((limit, _)) = rest.char_indices().nth(chars) else {
        return Ok(from..text.len());
    };
    let after = |separator: &str| {
        rest[..limit]
            .rfind(separator)
            .map(|at| at + separator.len())
            .filter(|end| *end > limit * 3 / 4)
    };
    Ok(from..from
        + ["\n\n", "\n", ". ", " "]
            .into_iter()
            .find_map(after)
            .unwrap_or(limit))
}

/// `None` when the part is the whole.
pub fn describe(text: &str, part: &Range<usize>) -> Option<String> {
    let chars = |end: usize| text.get(..end).map_or(0, |before| before.chars().count());
    (part.len() < text.len()).then(|| {
        format!(
            "characters {} to {} of {}",
            chars(part.start) + 1,
            chars(part.end),
            chars(text.len())
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_fit_and_join_up() {
        let text = "Größe zählt. 日本語の文章\n\nThird paragraph, somewhat longer than the others.";
        for chars in 1..40 {
            let (mut from, mut joined) = (0, String::new());
            while from < text.len() {
                let part = slice(text, from, chars).unwrap();
                assert!((1..=chars).contains(&text[part.clone()].chars().count()));
                joined.push_str(&text[part.clone()]);
                from = part.end;
            }
            assert_eq!(joined, text);
        }
        assert!(slice(text, 3, 10).is_err());
    }
}
