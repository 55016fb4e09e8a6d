use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;

use super::testing::{content_type, definite, encrypted, indefinite, signed, signed_data};
use super::*;
use crate::mail::testing::seeded;

#[test]
fn the_kind_is_told_from_the_first_bytes() {
    assert_eq!(kind(&signed("a")), Some(Kind::Signed));
    assert_eq!(kind(&encrypted()), Some(Kind::Encrypted));
    for other in [
        &b""[..],
        b"0 items",
        b"MIME-Version: 1.0",
        b"-----BEGIN CMS-----",
    ] {
        assert_eq!(kind(other), None);
    }
}

#[test]
fn base64_is_undone_with_or_without_its_armour() {
    let content = "a".repeat(900);
    let text = STANDARD.encode(signed(&content));
    let (first, rest) = text.split_at(64);
    for file in [
        text.clone(),
        format!("-----BEGIN PKCS7-----\r\n{first}\r\n{rest}\r\n-----END PKCS7-----\r\n"),
    ] {
        assert_eq!(kind(file.as_bytes()), Some(Kind::Signed));
        assert_eq!(signed_content(file.as_bytes()).unwrap(), content.as_bytes());
    }
}

#[test]
fn a_detached_signature_has_no_content() {
    for wrap in [definite, indefinite] {
        assert_eq!(
            signed_content(&signed_data(wrap, None)),
            Err(Fault::NoContent)
        );
    }
}

#[test]
fn a_length_that_would_wrap_around_is_damage() {
    let looping = b"\x31\x80\x04\x88\xff\xff\xff\xff\xff\xff\xff\xf6";
    let file = [
        b"\x30\x80",
        &content_type(2)[..],
        b"\xa0\x80\x30\x80\x02\x01\x01",
        looping,
    ]
    .concat();
    assert_eq!(signed_content(&file), Err(Fault::Damaged));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn content_comes_out_whole_in_der_and_in_ber(content: Vec<u8>, chunk in 1..40_usize) {
        let chunks: Vec<u8> = content.chunks(chunk).flat_map(|bytes| definite(0x04, bytes)).collect();
        for wrap in [definite, indefinite] {
            for string in [definite(0x04, &content), wrap(0x24, &chunks), wrap(0x24, &indefinite(0x24, &chunks))] {
                prop_assert_eq!(&signed_content(&signed_data(wrap, Some(&string))).unwrap(), &content);
            }
        }
    }

    #[test]
    fn a_file_that_is_cut_short_never_gives_part_of_its_content(content: Vec<u8>, cut: prop::sample::Index) {
        let chunks: Vec<u8> = content.chunks(7).flat_map(|bytes| definite(0x04, bytes)).collect();
        let file = signed_data(indefinite, Some(&indefinite(0x24, &chunks)));
        if let Ok(found) = signed_content(&file[..cut.index(file.len())]) {
            prop_assert_eq!(found, content);
        }
    }

    #[test]
    fn a_damaged_file_gives_no_more_than_it_holds(place: prop::sample::Index, byte: u8) {
        let mut file = signed("content");
        *place.get_mut(&mut file) = byte;
        prop_assert!(signed_content(&file).unwrap_or_default().len() < file.len());
    }
}
