use proptest::prelude::*;

use super::passages::Finder;
use crate::mail::testing::{seeded, text_from};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_hit_is_shown_once_and_nothing_is_made_up(text in text_from(&[
        "TOTAL", "Größe", "İẞK", "日本語の文章日本語の文章日本語の文章日本語の文章日本語の文章", " ", "\n",
        "a long run of words that holds neither of the two, and so puts some distance between the hits ",
    ])) {
        let finder = Finder::new(&["total".to_owned(), "GRÖßE".to_owned()]).unwrap().unwrap();
        let passages = finder.passages(&text);
        for word in ["TOTAL", "Größe"] {
            prop_assert_eq!(passages.matches(word).count(), text.matches(word).count());
        }
        for passage in passages.split('…') {
            prop_assert!(text.contains(passage.trim()), "{}", passage);
        }
    }
}
