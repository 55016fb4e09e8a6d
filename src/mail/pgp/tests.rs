use proptest::prelude::*;

use super::*;
use crate::mail::testing::{seeded, text_from};

const DATA: &str = "hQEMA1n6+/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";

fn armour() -> String {
    format!(
        "-----BEGIN PGP MESSAGE-----\nVersion: 2\n\n{DATA}\nabc=\n=Xy1z\n-----END PGP MESSAGE-----"
    )
}

#[test]
fn armour_becomes_a_marker_and_the_words_around_it_stay() {
    let found = strip_armour(&format!("Hi\n{}\nSent from a phone", armour())).unwrap();
    assert_eq!(found.text, "Hi\n[encrypted text]\nSent from a phone");
    assert!(found.is_encrypted);
    let cut = strip_armour(&format!("-----BEGIN PGP MESSAGE-----\n\n{DATA}\nThanks")).unwrap();
    assert_eq!(cut.text, "[encrypted text]\nThanks");
}

#[test]
fn a_reply_that_quotes_ciphertext_is_not_encrypted() {
    let found = strip_armour(&format!(
        "I have no key.\n> {}",
        armour().replace('\n', "\n> ")
    ))
    .unwrap();
    assert_eq!(found.text, "I have no key.\n> [encrypted text]");
    assert!(!found.is_encrypted);
}

#[test]
fn signed_text_and_talk_of_armour_stay() {
    for text in [
        "It starts with -----BEGIN PGP MESSAGE----- and so on.",
        "-----BEGIN PGP MESSAGE-----\nyour text here\n-----END PGP MESSAGE-----",
        &armour().replace("MESSAGE", "SIGNED MESSAGE"),
    ] {
        assert_eq!(strip_armour(text), None);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_sentence_is_taken_for_armour(text in text_from(&[
        "\n-----BEGIN PGP MESSAGE-----\n", "\n-----END PGP MESSAGE-----\n", DATA, "\n", "> ", "\nA whole sentence.\n",
    ])) {
        let kept = strip_armour(&text).map_or(text.clone(), |stripped| stripped.text);
        prop_assert_eq!(kept.matches("sentence").count(), text.matches("sentence").count());
    }
}
