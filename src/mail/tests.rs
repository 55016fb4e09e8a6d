//! Tests of the modules in this folder that are a single file.

use proptest::prelude::*;

use super::address::parse_list;
use super::domain::{registrable, same_owner};
use super::invisible::{BLACK_FLAG, FLAG_TAGS, clean, is_foreign_line_end, is_invisible};
use super::lexer::Token::{Atom, Comment, Quoted, Space, Special};
use super::lexer::tokens;
use super::lookalike::sender_is_lookalike;
use super::testing::{seeded, text_from};

// Domains.

#[test]
fn every_spelling_of_a_host_has_one_registrable_domain() {
    assert_eq!(registrable("Mail.Example.CO.UK.").unwrap(), "example.co.uk");
    assert_eq!(
        registrable("post。BÜCHER.example").unwrap(),
        "xn--bcher-kva.example"
    );
    assert_eq!(
        registrable("a.xn--bcher-kva.example").unwrap(),
        "xn--bcher-kva.example"
    );
    assert_ne!(registrable("a.github.io"), registrable("b.github.io"));
}

#[test]
fn addresses_have_one_owner_only_when_they_are_equal() {
    assert!(same_owner("A.example.com", "b.example.com.") && same_owner("192.0.2.1", "192.0.2.1."));
    assert!(!same_owner("192.0.2.1", "198.51.2.1"));
}

#[test]
fn what_nobody_can_register_has_none() {
    for host in [
        "",
        "co.uk",
        "localhost",
        "192.0.2.1",
        "[::1]",
        "a b.example",
        "a..example",
        "me@a.example",
    ] {
        assert_eq!(registrable(host), None, "{host}");
    }
}

// Invisible characters.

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

// Header tokens.

#[test]
fn quotes_and_nested_comments_are_single_tokens() {
    let found = tokens(r#""a\"(" (b (c\)))d@"#);
    assert_eq!(
        found,
        [
            Quoted(r#""a\"(""#),
            Space,
            Comment(r"(b (c\)))"),
            Atom("d"),
            Special("@")
        ]
    );
    assert_eq!(found[0].content(), "a\"(");
}

#[test]
fn an_unclosed_quote_or_comment_swallows_nothing() {
    assert_eq!(
        tokens("\"a(é"),
        [Special("\""), Atom("a"), Special("("), Atom("é")]
    );
}

// Lookalike senders.

#[test]
fn imitations_are_noticed() {
    for from in [
        "a@b\u{430}nk.example",
        "a@xn--bnk-6cd.example",
        "a@\u{441}\u{43E}\u{440}\u{435}.example",
        "a@sh\u{585}p.example",
        "a@ma\u{131}l.example",
        "a@ｂank.example",
        "a@b\u{430}nk.ru",
        "Modern Bank <a@rnodernbank.example>",
        "Globe Support <a@g1obe-help.example>",
        "\"Boss <boss@corp.example>\" <x@evil.example>",
        "boss＠corp.example <x@evil.example>",
        "\"boss@corp.example\" <intern@corp.example>",
    ] {
        assert!(sender_is_lookalike(&parse_list(from)[0]), "{from}");
    }
}

#[test]
fn honest_senders_pass() {
    for from in [
        "Bücher <a@bücher-2.example>",
        "a@xn--bcher-kva.example",
        "a@blåbær.example",
        "a@пример.example",
        "a@\u{441}\u{43E}\u{440}\u{442}.рф",
        "a@παράδειγμα.example",
        "a@日本語ショップabc.example",
        "a@مثال.example",
        "a@kırmızı.com.tr",
        "\"'Ada@A.example'\" <ada@a.example>",
        "\"Ada @ Work, @ada.moss, 2@3.50\" <ada@a.example>",
        "Modern Bank <a@modernbank.example>",
        "Nobody",
    ] {
        assert!(!sender_is_lookalike(&parse_list(from)[0]), "{from}");
    }
}
