//! Removes the characters that a model can read and a person cannot see.

use std::borrow::Cow;

use icu_properties::props::{
    BinaryProperty, CanonicalCombiningClass, DefaultIgnorableCodePoint, Emoji, EmojiModifier,
    EnumeratedProperty, ExtendedPictographic, IndicSyllabicCategory, JoiningType, Script,
};

const NON_JOINER: char = '\u{200C}';
const JOINER: char = '\u{200D}';
const KEYCAP: char = '\u{20E3}';
const BLACK_FLAG: char = '\u{1F3F4}';

/// What follows a black flag to make it England's, Scotland's or Wales's.
const FLAG_TAGS: [&str; 3] = [
    "\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
];

/// The text without controls (but tab and newline) and default-ignorable characters, and with every line end a newline.
///
/// Between two visible characters at most one selector and one joiner stay, and only where they shape what is seen.
pub fn clean(text: &str) -> Cow<'_, str> {
    if first_suspect(text).is_none() {
        return Cow::Borrowed(text);
    }
    let mut cleaned = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = first_suspect(rest) {
        let (visible, tail) = rest.split_at(start);
        cleaned.push_str(visible);
        rest = if let Some(next_line) = tail
            .strip_prefix("\r\n")
            .or_else(|| tail.strip_prefix(is_foreign_line_end))
        {
            cleaned.push('\n');
            next_line
        } else {
            let (run, after) = tail.split_at(tail.find(|c| !is_invisible(c)).unwrap_or(tail.len()));
            keep_what_shapes(&mut cleaned, run, after.chars().next().unwrap_or(' '));
            after
        };
    }
    Cow::Owned(cleaned + rest)
}

/// Where the first character stands that may have to go. All text passes here, so plain ASCII is not decoded.
fn first_suspect(text: &str) -> Option<usize> {
    let mut start = 0;
    loop {
        start += text
            .as_bytes()
            .get(start..)?
            .iter()
            .position(|byte| !matches!(byte, b' '..=b'~'))?;
        let c = text.get(start..)?.chars().next()?;
        if is_invisible(c) || is_foreign_line_end(c) {
            return Some(start);
        }
        start += c.len_utf8();
    }
}

fn is_foreign_line_end(c: char) -> bool {
    matches!(c, '\r' | '\u{2028}' | '\u{2029}')
}

fn is_invisible(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_control() && !matches!(c, '\t' | '\n' | '\r');
    }
    // Unicode does not count the annotation marks as ignorable, but mail clients draw nothing for them.
    c.is_control() || matches!(c, '\u{FFF9}'..='\u{FFFB}') || DefaultIgnorableCodePoint::for_char(c)
}

/// Appends the part of an invisible `run` that changes how its neighbours are drawn.
fn keep_what_shapes(cleaned: &mut String, run: &str, after: char) {
    let Some(before) = cleaned.chars().next_back() else {
        return;
    };
    if before == BLACK_FLAG
        && let Some(tags) = FLAG_TAGS.iter().find(|tags| run.starts_with(**tags))
    {
        return cleaned.push_str(tags);
    }
    // Arabic vowel marks sit between a letter and its joiner.
    let letter = cleaned
        .chars()
        .rev()
        .take(3)
        .find(|c| Script::for_char(*c) != Script::Inherited)
        .unwrap_or(before);
    cleaned.extend(run.chars().find(|c| selects_a_form(before, *c, after)));
    cleaned.extend(
        run.chars()
            .find(|c| joins_emoji(before, *c, after) || shapes_letters(letter, *c, after)),
    );
}

fn selects_a_form(before: char, selector: char, after: char) -> bool {
    match selector {
        // Digits, `#` and `*` are emoji only on a keycap.
        '\u{FE0E}' | '\u{FE0F}' => {
            Emoji::for_char(before) && (!before.is_ascii() || after == KEYCAP)
        }
        '\u{180B}'..='\u{180F}' => Script::for_char(before) == Script::Mongolian,
        _ => false,
    }
}

fn joins_emoji(before: char, joiner: char, after: char) -> bool {
    joiner == JOINER
        && (ExtendedPictographic::for_char(before) || EmojiModifier::for_char(before))
        && ExtendedPictographic::for_char(after)
}

fn shapes_letters(before: char, joiner: char, after: char) -> bool {
    if !matches!(joiner, JOINER | NON_JOINER) {
        return false;
    }
    let inside_a_word = is_shaped(before) && is_shaped(after);
    let ends_a_conjunct =
        CanonicalCombiningClass::for_char(before) == CanonicalCombiningClass::Virama;
    let forces_a_joined_form =
        joiner == JOINER && (JoiningType::for_char(before) == JoiningType::DualJoining);
    inside_a_word || ends_a_conjunct || forces_a_joined_form
}

/// Whether this is a letter or sign of a cursive or Brahmic script, where joiners are part of spelling.
fn is_shaped(c: char) -> bool {
    let cursive = [
        JoiningType::DualJoining,
        JoiningType::LeftJoining,
        JoiningType::RightJoining,
    ];
    cursive.contains(&JoiningType::for_char(c))
        || (IndicSyllabicCategory::for_char(c) != IndicSyllabicCategory::Other
            && ![Script::Common, Script::Inherited].contains(&Script::for_char(c)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::mail::testing::{seeded, text_from};

    #[test]
    fn what_nobody_sees_is_removed() {
        for (text, seen) in [
            ("pay\u{200B}\u{200C}\u{200D}\u{2060}\u{FEFF}ment", "payment"),
            ("\u{202E}a\u{2067}b\u{61C}\u{200F}", "ab"),
            ("a\0\u{1B}\u{7F}\u{85}\u{9B}\tb", "a\tb"),
            ("a\u{E0001}\u{E0041}\u{E007F}\u{E0100}\u{E01EF}", "a"),
            (
                "a\u{3164}\u{115F}\u{FFA0}\u{AD}\u{34F}\u{180E}\u{FFF9}b",
                "ab",
            ),
            ("a\u{FE0F}1\u{FE0F}2\u{FE00}", "a12"),
            ("a\r\nb\rc\u{2028}d\u{2029}e\n", "a\nb\nc\nd\ne\n"),
        ] {
            assert_eq!(clean(text), seen);
        }
    }

    #[test]
    fn what_shapes_emoji_and_letters_stays() {
        for text in [
            "❤\u{FE0F} ☺\u{FE0E} 7\u{FE0F}\u{20E3}",
            "👩🏽\u{200D}🚀 🏳\u{FE0F}\u{200D}⚧\u{FE0F} 👨\u{200D}👩\u{200D}👧",
            "می\u{200C}روم بِ\u{200C}ه ه\u{200D}.",
            "क्\u{200D}ष क्\u{200C}ष র\u{200D}্য അവന്\u{200D} ශ්\u{200D}රී",
            "ᠭ\u{180B}ᠠᠨ\u{180E}ᠠ",
            &FLAG_TAGS.map(|tags| format!("{BLACK_FLAG}{tags}")).concat(),
        ] {
            assert_eq!(clean(text), text);
        }
    }

    #[test]
    fn characters_that_may_stay_carry_no_data_in_runs() {
        assert_eq!(clean("❤\u{FE0F}\u{FE0E}\u{FE0F}\u{FE03}"), "❤\u{FE0F}");
        assert_eq!(clean("ی\u{200C}\u{200D}\u{200C}\u{200C}ر"), "ی\u{200C}ر");
        assert_eq!(clean("🏴\u{E0068}\u{E0069}\u{E007F}"), "🏴");
        assert_eq!(
            clean(&format!("🏴{0}{0}", FLAG_TAGS[0])),
            format!("🏴{}", FLAG_TAGS[0])
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn cleaning_keeps_the_visible_and_is_idempotent(text in text_from(&[
            "\u{200C}", "\u{200D}", "\u{FE0F}", "\u{FE0E}", "\u{200B}", "\u{180B}", "\u{20E3}", "\u{650}", "\r", "\n",
            "\0", "1", "ی", "क", "्", "ᠭ", "❤", "🏽", "🏴", FLAG_TAGS[1],
        ])) {
            let cleaned = clean(&text);
            prop_assert_eq!(&clean(&cleaned), &cleaned);
            let visible = |text: &str| text.replace(|c| is_invisible(c) || is_foreign_line_end(c) || c == '\n', "");
            prop_assert_eq!(visible(&cleaned), visible(&text));
            let flagless = cleaned.replace(FLAG_TAGS[1], "");
            prop_assert!(flagless.split(|c| !is_invisible(c)).all(|run| run.chars().count() <= 2));
        }
    }
}
