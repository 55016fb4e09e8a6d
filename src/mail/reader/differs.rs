//! Whether a plain alternative says something that its HTML does not.

use std::collections::HashSet;

use super::prose;

/// A sentence with fewer new words is a greeting, a label or a rewording.
const FEWEST_NEW: usize = 6;
/// The same for a sentence in a paragraph about the mail itself, which honest senders write for plain text only.
const FEWEST_NEW_IN_BOILERPLATE: usize = 24;
const BOILERPLATE: &[&str] = &[
    "html",
    "http",
    "www.",
    "browser",
    "navigat",
    "navega",
    "unsubscribe",
    "plain text",
    "text version",
    "mime",
    "client",
];
/// With pictures and fewer words than this, the HTML speaks through its pictures and the plain part spells them out.
const FEWEST_WORDS: usize = 60;

/// `shown` is what the reader made of `markup`.
pub fn says_more(plain: &str, shown: &str, markup: &str, has_pictures: bool) -> bool {
    if plain.trim().is_empty() || has_pictures && words(shown).nth(FEWEST_WORDS).is_none() {
        return false;
    }
    let mut known: HashSet<u64> = words(shown).collect();
    if !has_new_sentence(plain, &known) {
        return false;
    }
    // Plain text is often made from the source, with its title, preview line and whole picture descriptions.
    known.extend(prose::words(&html_escape::decode_html_entities(markup)).map(key));
    has_new_sentence(plain, &known)
}

fn has_new_sentence(plain: &str, known: &HashSet<u64>) -> bool {
    plain.split("\n\n").any(|paragraph| {
        let lower = paragraph.to_lowercase();
        let fewest = if BOILERPLATE.iter().any(|sign| lower.contains(sign)) {
            FEWEST_NEW_IN_BOILERPLATE
        } else {
            FEWEST_NEW
        };
        paragraph
            .split(". ")
            .flat_map(|part| part.split(".\n"))
            .chain([paragraph])
            .any(|sentence| {
                let all: HashSet<u64> = words(sentence).collect();
                let new = all.difference(known).count();
                new >= fewest && 3 * new >= 2 * all.len()
            })
    })
}

fn words(text: &str) -> impl Iterator<Item = u64> {
    let texts = text.lines().flat_map(prose::texts);
    // Short words and figures are common to any two texts.
    texts
        .flat_map(prose::words)
        .filter(|word| word.len() > 2 && word.contains(char::is_alphabetic))
        .map(key)
}

fn key(word: &str) -> u64 {
    if word.contains(char::is_uppercase) {
        prose::fingerprint(word.to_lowercase())
    } else {
        prose::fingerprint(word)
    }
}
