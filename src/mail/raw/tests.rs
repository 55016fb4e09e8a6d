use proptest::prelude::*;

use super::*;
use crate::mail::charset;
use crate::mail::testing::{seeded, text_from};

fn flattened(part: &Part) -> Vec<&Part> {
    [part]
        .into_iter()
        .chain(part.children.iter().flat_map(flattened))
        .collect()
}

fn text(message: &str) -> String {
    charset::text_of(&parse(message.as_bytes())).unwrap()
}

const NESTED: &str = "From a@b.example Mon Jan  1 10:00:00 2024
Subject: =?utf-8?Q?one?=
 two
Content-Type: multipart/mixed; boundary=b

preamble
--b
Content-Type: multipart/alternative; boundary=b2

--b2
Content-Type: text/plain; charset=latin1
Content-Transfer-Encoding: Quoted-Printable

K=F6=
ln --b
--b2--
--b
Content-Type: message/rfc822
Content-Disposition: attachment; filename*=utf-8''%C3%A9.eml

Subject: inner

hello
--b--
epilogue";

#[test]
fn the_tree_has_gmails_ids_and_the_senders_bytes() {
    for message in [NESTED.to_owned(), NESTED.replace('\n', "\r\n")] {
        let root = parse(message.as_bytes());
        let parts = flattened(&root);
        let shape: Vec<_> = parts
            .iter()
            .map(|part| format!("{} {}", part.id, part.mime_type))
            .collect();
        let expected = [
            " multipart/mixed",
            "0 multipart/alternative",
            "0.0 text/plain",
            "1 message/rfc822",
            "1.0 text/plain",
        ];
        assert_eq!(shape, expected);
        assert_eq!(root.headers.get("subject"), Some("=?utf-8?Q?one?= two"));
        assert!(matches!(&parts[2].content, Content::Original(bytes) if bytes == b"K\xF6ln --b"));
        assert_eq!(parts[3].filename, "é.eml");
        assert!(
            charset::text_of(parts[3])
                .unwrap()
                .starts_with("Subject: inner")
        );
        assert_eq!(charset::text_of(parts[4]).unwrap(), "hello");
    }
}

#[test]
fn a_tree_that_is_written_out_reads_the_same() {
    let contents = |root: &Part| -> Vec<_> {
        let parts = flattened(root).into_iter();
        parts
            .map(|part| {
                (
                    part.mime_type.clone(),
                    part.filename.clone(),
                    charset::text_of(part),
                )
            })
            .collect()
    };
    let mut root = parse(NESTED.as_bytes());
    // As Gmail gives it: UTF-8 under the old label, and a decoded header.
    root.children[0].children[0].content = Content::Inline("Köln".into());
    root.headers = root
        .headers
        .iter()
        .chain([("To", "a\r\n\r\nInjected")])
        .collect();
    let again = parse(write(&root).as_bytes());
    assert_eq!(contents(&again), contents(&root));
    assert_eq!(again.headers.get("To"), Some("a    Injected"));
}

#[test]
fn damaged_mail_keeps_its_text() {
    assert_eq!(
        text("no headers at all\n\nhere"),
        "no headers at all\n\nhere"
    );
    assert_eq!(text("Subject: a\nno blank line"), "no blank line");
    assert_eq!(text("Subject: a\nstray line\nTo: b\n\nbody"), "body");
    assert_eq!(
        text("Content-Type: multipart/mixed; boundary=b\n\nno parts"),
        "no parts"
    );
    assert_eq!(
        text("Content-Transfer-Encoding: quoted-printable\n\n?a==&b=C3=A9=\n!"),
        "?a==&bé!"
    );
    assert_eq!(
        text("Content-Transfer-Encoding: base64\n\naGVs!\nbG8=\n-- \nlist footer"),
        "hello"
    );
    assert_eq!(
        text("Content-Transfer-Encoding: base64\n\nNot encoded, really."),
        "Not encoded, really."
    );
}

/// The reasons for walking the tree here. Once this fails, mail-parser can take the job over.
#[test]
fn mail_parsers_own_walk_loses_text() {
    let multipart =
        |part: &str| format!("Content-Type: multipart/mixed; boundary=b\n\n--b\n{part}\n--b--\n");
    for (part, written) in [
        ("\nRun it with --b and wait.", "Run it with --b and wait."),
        (
            "Content-Transfer-Encoding: quoted-printable\n\n?a==&b=C3=A9",
            "?a==&bé",
        ),
    ] {
        let message = multipart(part);
        let ours = charset::text_of(&parse(message.as_bytes()).children[0]);
        assert_eq!(ours.as_deref(), Some(written));
        let theirs = mail_parser::MessageParser::new().parse(&message).unwrap();
        assert_ne!(theirs.body_text(0).as_deref(), Some(written));
    }
}

#[test]
fn raw_headers_are_read_in_the_charset_of_the_body() {
    let root = parse(b"Content-Type: text/plain; charset=koi8-r\nSubject: \xE4\xC1");
    assert_eq!(root.headers.get("Subject"), Some("Да"));
}

#[test]
fn parts_beyond_a_limit_are_reported() {
    let deep = "Content-Type: message/rfc822\n\n".repeat(5_000);
    let wide = format!(
        "Content-Type: multipart/mixed; boundary=b\n\n{}",
        "--b\n\nx\n".repeat(2 * MAX_PARTS)
    );
    for (message, limit) in [(deep, MAX_DEPTH), (wide, MAX_PARTS)] {
        let root = parse(message.as_bytes());
        let parts = flattened(&root);
        assert_eq!(parts.len(), limit + 1);
        assert!(matches!(parts[limit].content, Content::Unreadable(_)));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_bytes_give_a_tree_with_distinct_ids(message in text_from(&[
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n", "Content-Type: message/rfc822\n", "--b\n", "--b--", "\n",
        "Content-Transfer-Encoding: base64\n", "Content-Transfer-Encoding: quoted-printable\n", "\r\n", "=", ":", " ",
        "From ", "QQ",
    ])) {
        let root = parse(message.as_bytes());
        let parts = flattened(&root);
        let ids: std::collections::HashSet<_> = parts.iter().map(|part| &part.id).collect();
        prop_assert_eq!(ids.len(), parts.len());
    }
}
