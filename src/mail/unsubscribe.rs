//! The ways off a list that a message offers (RFC 2369 and RFC 8058).

use schemars::JsonSchema;
use serde::Serialize;

use crate::mail::part::Headers;
use crate::mail::{invisible, words};

pub const HEADERS: &[&str] = &["List-Unsubscribe", "List-Unsubscribe-Post"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    pub one_click: bool,
    pub https_urls: Vec<String>,
    pub mailtos: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    OneClick,
    Link,
    Mailto,
    None,
    // For a message whose headers could not be fetched.
    Unknown,
}

impl Options {
    /// What the sender offers. Whether to believe it is for `authentication::vouches_for_one_click` to say.
    pub fn of(headers: &Headers) -> Self {
        // Of repeated headers a signature covers the lowest; anyone on the way can add one above it.
        let lowest = |name| words::decode(headers.all(name).last().unwrap_or_default());
        let targets = targets(&lowest("List-Unsubscribe"));
        let with_scheme = |scheme: &str| -> Vec<String> {
            let matches = |target: &&String| {
                let parts = target.split_at_checked(scheme.len());
                parts.is_some_and(|(start, rest)| {
                    start.eq_ignore_ascii_case(scheme) && !rest.is_empty()
                })
            };
            targets.iter().filter(matches).cloned().collect()
        };
        let https_urls = with_scheme("https://");
        let posts = without_spaces(&lowest("List-Unsubscribe-Post"))
            .eq_ignore_ascii_case("List-Unsubscribe=One-Click");
        Self {
            one_click: posts && !https_urls.is_empty(),
            https_urls,
            mailtos: with_scheme("mailto:"),
        }
    }

    /// The most convenient of the ways on offer.
    pub fn kind(&self) -> Kind {
        match (
            self.one_click,
            self.https_urls.is_empty(),
            self.mailtos.is_empty(),
        ) {
            (true, _, _) => Kind::OneClick,
            (_, false, _) => Kind::Link,
            (_, _, false) => Kind::Mailto,
            _ => Kind::None,
        }
    }
}

/// A URL may hold commas and parentheses, so only the angle brackets divide. Some senders leave those out.
fn targets(header: &str) -> Vec<String> {
    if !header.contains('<') {
        return header
            .split_whitespace()
            .map(|target| without_spaces(target.trim_matches(',')))
            .collect();
    }
    header
        .split('<')
        .skip(1)
        .filter_map(|piece| piece.split_once('>'))
        .map(|(url, _)| without_spaces(url))
        .collect()
}

/// Folding may have put spaces anywhere.
fn without_spaces(text: &str) -> String {
    invisible::clean(text).split_whitespace().collect()
}

#[cfg(test)]
mod tests {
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
        let headers = ["<https://added.example>", "<https://a.example>"]
            .map(|value| ("List-Unsubscribe", value));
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
}
