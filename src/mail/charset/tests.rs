use proptest::prelude::*;

use super::*;
use crate::mail::testing::seeded;

#[test]
fn a_stray_zero_byte_does_not_make_text_utf16() {
    assert_eq!(decode(b"Total\0due: 12", None), "Total\0due: 12");
}

#[test]
fn a_mark_beats_a_label_and_a_label_beats_a_guess() {
    for (bytes, label, text) in [
        (&b"\xEF\xBB\xBFK\xC3\xB6ln"[..], Some("koi8-r"), "Köln"),
        (b"\x80 5", Some(" ISO-8859-1"), "€ 5"),
        (b"K+APY-ln", Some("UTF-7"), "Köln"),
        (b"\0K\0\xF6", Some("utf-16"), "Kö"),
        (b"K\xC3\xB6ln", Some("us-ascii"), "Köln"),
        (b"K\xC3\xB6ln", Some("x-unheard-of"), "Köln"),
        (b"still readable", Some("iso-2022-kr"), "still readable"),
        (
            b"Sch\xF6ne Gr\xFC\xDFe aus K\xF6ln",
            None,
            "Schöne Grüße aus Köln",
        ),
        (b"\x1B$BF|K\\\x1B(B", None, "日本"),
    ] {
        assert_eq!(decode(bytes, label), text);
    }
}

#[test]
fn inline_text_is_utf8_under_its_old_label() {
    let text = |label: &str, content| {
        let headers = [("Content-Type", format!("text/plain; charset={label}"))]
            .into_iter()
            .collect();
        text_of(&Part {
            headers,
            content,
            ..Part::default()
        })
    };
    assert_eq!(text("latin1", Content::Inline("é".into())).unwrap(), "é");
    assert_eq!(text("latin1", Content::Inline(vec![0xE9])).unwrap(), "é");
    assert_eq!(text("latin1", Content::Original("é".into())).unwrap(), "Ã©");
    assert_eq!(
        text("iso-2022-jp", Content::Inline(b"\x1B$BF|K\\\x1B(B".into())).unwrap(),
        "日本"
    );
    assert_eq!(text("latin1", Content::Empty), None);
}

#[test]
fn a_saved_file_reads_the_same_in_every_unicode_form() {
    for text in ["{\"a\": 1}\r\n", "Привет, мир", "名前,金額\n山田,一万\n"] {
        for saved in [text.to_owned(), format!("\u{FEFF}{text}")] {
            assert_eq!(decode(saved.as_bytes(), None), text);
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(
                    decode(
                        &saved.encode_utf16().flat_map(order).collect::<Vec<_>>(),
                        None
                    ),
                    text
                );
            }
        }
    }
    assert_eq!(decode(b"hello\0", None), "hello\0");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_bytes_decode_to_text_of_bounded_size(
        bytes in prop::collection::vec(any::<u8>(), 0..60),
        label in prop::sample::select(vec!["", "utf-7", "utf-16", "cp850", "hz-gb-2312", "gbk", "é"]),
    ) {
        prop_assert!(decode(&bytes, Some(label)).chars().count() <= bytes.len());
        prop_assert!(decode(&bytes, None).chars().count() <= bytes.len());
    }
}

#[test]
fn a_broken_character_costs_only_itself() {
    let bytes = ["Müller,Köln\n".as_bytes(), b"cut \xC3\n", "日本".as_bytes()].concat();
    assert_eq!(decode(&bytes, None), "Müller,Köln\ncut \u{FFFD}\n日本");
    for (encoding, text) in [
        (encoding_rs::GBK, "联系人，电话号码，通讯地址，北京市"),
        (encoding_rs::EUC_KR, "안녕하세요, 첨부 파일을 확인해 주세요"),
        (encoding_rs::WINDOWS_1251, "Счёт на оплату за март"),
    ] {
        assert_eq!(decode(&encoding.encode(text).0, None), text);
    }
}
