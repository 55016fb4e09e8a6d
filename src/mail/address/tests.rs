use proptest::prelude::*;

use super::*;
use crate::mail::testing::{seeded, text_from};

fn emails(raw: &str) -> Vec<String> {
    parse_list(raw)
        .into_iter()
        .map(|address| address.email)
        .filter(|email| !email.is_empty())
        .collect()
}

#[test]
fn honest_headers_are_shown_tidily() {
    for (raw, shown) in [
        ("\"Ada Moss\" <Ada@A.example>", "Ada Moss <Ada@A.example>"),
        (
            "<a@a.example>,, b@b.example (Ben); c@c.example",
            "a@a.example, Ben <b@b.example>, c@c.example",
        ),
        ("Moss, Ada <a@a.example>", "\"Moss, Ada\" <a@a.example>"),
        (
            "=?utf-8?Q?M=C3=B6ss,_Ada?= <a@a.example>",
            "\"Möss, Ada\" <a@a.example>",
        ),
        (
            "=?utf-8?Q?J=C3=B6?= =?utf-8?Q?rg?= <j@a.example>",
            "Jörg <j@a.example>",
        ),
        (
            "Ada (Sales) <a(x)@a.example>",
            "\"Ada (Sales)\" <a@a.example>",
        ),
        (
            "Team: a@a.example, Ben <b@b.example>; c@c.example",
            "Team: a@a.example, Ben <b@b.example>;, c@c.example",
        ),
        ("undisclosed-recipients:;", "undisclosed-recipients:;"),
        (
            "Ada <@x.example,@y.example:a . moss @ a.example>",
            "Ada <a.moss@a.example>",
        ),
        ("\"a b\"@[IPv6:::1]", "\"a b\"@[IPv6:::1]"),
        ("Ada Moss a@a.example", "Ada Moss <a@a.example>"),
        ("Ada <a@a.example", "Ada <a@a.example>"),
        (
            "News: I <3 \"you :( <a@a.example>",
            r#""News: I <3 \"you :(" <a@a.example>"#,
        ),
        (
            "Mail System <MAILER-DAEMON>",
            "\"Mail System <MAILER-DAEMON>\"",
        ),
    ] {
        assert_eq!(display(raw), shown);
    }
}

#[test]
fn a_name_cannot_pose_as_another_sender() {
    for raw in [
        "\"Boss <boss@corp.example>\" <x@evil.example>",
        "=?utf-8?Q?Boss_=3Cboss=40corp.example=3E=2C?= <x@evil.example>",
        "=?utf-8?Q?=22_=3Cboss=40corp.example=3E=0A=5C?= <x@evil.example>",
        "Boss <boss@corp.example> <x@evil.example>",
        "boss@corp.example <x@evil.example>",
        "x@evil.example (<boss@corp.example>)",
        "Boss ＜boss＠corp.example＞ <x@evil.example>",
        "\"\\\u{200B}\" <x@evil.example>",
    ] {
        let shown = display(raw);
        assert_eq!(emails(raw), ["x@evil.example"], "{raw}");
        assert_eq!(emails(&shown), ["x@evil.example"], "{shown}");
        assert!(shown.starts_with('"') || !shown.contains("boss"), "{shown}");
    }
    assert_eq!(
        display("=?utf-8?Q?boss=40corp.example?="),
        "\"boss@corp.example\""
    );
}

#[test]
fn an_invisible_character_cannot_move_the_end_of_a_quote() {
    let raw = "\"\\\u{200B}\"@a.example, \"<boss@corp.example>\" <x@evil.example>";
    assert_eq!(emails(&display(raw)), emails(raw));
    assert_eq!(display(raw), display(&raw.replace('\u{200B}', "")));
}

#[test]
fn the_sender_is_the_first_address_of_the_first_from() {
    let headers = [
        ("from", "Ada <ADA@a.example>, b@b.example"),
        ("From", "c@c.example"),
    ]
    .into_iter()
    .collect();
    assert_eq!(
        sender(&headers),
        Address {
            name: "Ada".into(),
            email: "ada@a.example".into()
        }
    );
    assert_eq!(sender(&Headers::default()), Address::default());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_shown_names_the_same_addresses(raw in text_from(&[
        "a@b.example", "<c@d.example>", "<", ">", "\"", "(", ")", "\\", ",", ";", ":", "@", "[", "]", " ", ".", "Ada",
        "=?utf-8?Q?=22=3Ce=40f=3E=2C?=", "\u{200B}",
    ])) {
        prop_assert_eq!(emails(&display(&raw)), emails(&raw));
    }
}
