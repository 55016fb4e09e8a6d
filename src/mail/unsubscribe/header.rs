//! Reads what `List-Unsubscribe` and `List-Unsubscribe-Post` claim, without judging it.

use crate::mail::part::Headers;
use crate::mail::{invisible, words};

/// The value of `List-Unsubscribe-Post`, and the body of the request.
pub const ONE_CLICK: &str = "List-Unsubscribe=One-Click";

pub struct Claimed {
    pub https_urls: Vec<String>,
    pub mailtos: Vec<String>,
    /// The sender says that a POST to an https URL is enough.
    pub takes_post: bool,
}

impl Claimed {
    pub fn of(headers: &Headers) -> Self {
        let targets = targets(&lowest(headers, "List-Unsubscribe"));
        let post = without_spaces(&lowest(headers, "List-Unsubscribe-Post"));
        Self {
            https_urls: with_scheme(&targets, "https://"),
            mailtos: with_scheme(&targets, "mailto:"),
            takes_post: post.eq_ignore_ascii_case(ONE_CLICK),
        }
    }
}

/// Of repeated headers, a signature covers the lowest. Anyone on the way can add one above it.
fn lowest(headers: &Headers, name: &str) -> String {
    words::decode(headers.all(name).last().unwrap_or_default())
}

fn with_scheme(targets: &[String], scheme: &str) -> Vec<String> {
    let has_scheme = |target: &&String| match target.split_at_checked(scheme.len()) {
        Some((start, rest)) => start.eq_ignore_ascii_case(scheme) && !rest.is_empty(),
        None => false,
    };
    targets.iter().filter(has_scheme).cloned().collect()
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
