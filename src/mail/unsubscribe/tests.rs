use proptest::prelude::*;

use super::*;
use crate::mail::testing::{seeded, text_from};

fn offered(header: &str, post: &str) -> Options {
    Options::of(
        &[
            ("List-Unsubscribe", header),
            ("List-Unsubscribe-Post", post),
        ]
        .into_iter()
        .collect(),
    )
}

#[test]
fn urls_come_out_whole() {
    let options = offered(
        "(web) <HTTPS://a.example/u?x=1,(2) &y>,<http://b.example>, <mailto:u@a.example>",
        "",
    );
    assert_eq!(options.https_urls, ["HTTPS://a.example/u?x=1,(2)&y"]);
    assert_eq!(options.mailtos, ["mailto:u@a.example"]);
    assert_eq!(
        offered("=?us-ascii?Q?=3Chttps://a.example/u=3E?=", "").https_urls,
        ["https://a.example/u"]
    );
    assert_eq!(
        offered("https://a.example/u, mailto:u@a.example", "").https_urls,
        ["https://a.example/u"]
    );
}

#[test]
fn one_click_needs_both_headers_and_https() {
    let post = "list-unsubscribe = one-click";
    assert_eq!(offered("<https://a.example>", post).kind(), Kind::OneClick);
    assert_eq!(offered("<https://a.example>", "yes").kind(), Kind::Link);
    assert_eq!(offered("<mailto:u@a.example>", post).kind(), Kind::Mailto);
    assert_eq!(
        offered("<http://a.example>, <javascript:x>", post).kind(),
        Kind::None
    );
}

#[test]
fn a_header_added_above_the_senders_is_ignored() {
    let headers =
        ["<https://added.example>", "<https://a.example>"].map(|value| ("List-Unsubscribe", value));
    assert_eq!(
        Options::of(&headers.into_iter().collect()).https_urls,
        ["https://a.example"]
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn only_https_urls_are_offered(header in text_from(&["<", ">", ",", " ", "https://", "http://", "é", "\n"])) {
        for url in offered(&header, "").https_urls {
            prop_assert!(url.starts_with("https://") && !url.contains(char::is_whitespace));
        }
    }
}
