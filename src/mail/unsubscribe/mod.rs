//! The ways off a list that a message offers (RFC 2369 and RFC 8058).

#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Serialize;

use crate::mail::part::Headers;
use crate::mail::{invisible, words};

pub const HEADERS: &[&str] = &["List-Unsubscribe", "List-Unsubscribe-Post"];
/// The value of `List-Unsubscribe-Post`, and the body of the request.
pub const ONE_CLICK: &str = "List-Unsubscribe=One-Click";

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
        let targets = targets(&lowest(headers, "List-Unsubscribe"));
        let https_urls = with_scheme(&targets, "https://");
        let post = without_spaces(&lowest(headers, "List-Unsubscribe-Post"));
        Self {
            one_click: post.eq_ignore_ascii_case(ONE_CLICK) && !https_urls.is_empty(),
            https_urls,
            mailtos: with_scheme(&targets, "mailto:"),
        }
    }

    /// The most convenient of the ways on offer.
    pub fn kind(&self) -> Kind {
        if self.one_click {
            Kind::OneClick
        } else if !self.https_urls.is_empty() {
            Kind::Link
        } else if !self.mailtos.is_empty() {
            Kind::Mailto
        } else {
            Kind::None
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
