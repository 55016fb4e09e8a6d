//! How a link's destination is shown, and whether its text lies about it.

use std::borrow::Cow;
use std::cell::Cell;

use url::Url;

use super::Links;
use crate::mail::domain;

/// A bare URL up to this long is kept whole: it is likely one that a person would read or type.
const LONGEST_KEPT: usize = 80;
/// Top-level domains that more often end a file name or a product's name.
const EXTENSIONS: &[&str] = &[
    "zip", "mov", "md", "py", "rs", "sh", "so", "ps", "pl", "cc", "ml", "mk", "tf", "java",
];

pub struct Link {
    /// The host, or more when links are shown in full or have no host.
    pub target: String,
    url: Url,
    /// A link that spans several lines names its target on the first.
    pub is_written: Cell<bool>,
}

impl Link {
    /// `None` for a link that leads nowhere outside the message.
    pub fn new(href: &str, base: Option<&Url>, links: Links) -> Option<Self> {
        let href = href.trim();
        let url = match href.strip_prefix("//") {
            Some(rest) => Url::parse(&format!("https://{rest}")),
            None => Url::options()
                .base_url(base.filter(|_| !href.starts_with('#')))
                .parse(href),
        };
        let url = url.ok()?;
        let target = match (url.scheme(), url.host_str(), links) {
            (scheme @ ("javascript" | "vbscript" | "data" | "cid"), ..) => format!("{scheme}:"),
            (.., Links::Full) => url.to_string(),
            ("http" | "https", Some(host), _) => host.to_owned(),
            (scheme, Some(host), _) => format!("{scheme}://{host}"),
            (scheme, None, _) => format!(
                "{scheme}:{}",
                url.path().chars().take(LONGEST_KEPT).collect::<String>()
            ),
        };
        let target = target
            .replace('(', "%28")
            .replace(')', "%29")
            .replace(' ', "%20")
            .replace('<', "%3C");
        Some(Self {
            target,
            url,
            is_written: Cell::new(false),
        })
    }

    /// Whether `text` already spells out the destination, so that naming it again would add nothing.
    pub fn is_spelled_by(&self, text: &str) -> bool {
        let bare = |url: &str| {
            let schemes = ["https://", "http://", "mailto:", "tel:"];
            schemes
                .iter()
                .find_map(|scheme| url.strip_prefix(scheme))
                .unwrap_or(url)
                .trim_end_matches('/')
                .to_lowercase()
        };
        let is_comparable = self.url.as_str().len() <= 3 * text.len() + 16;
        self.url.username().is_empty()
            && (is_comparable && bare(text) == bare(self.url.as_str()) || text == self.target)
    }

    /// Whether `text` names another site than the one that the link leads to.
    pub fn is_misnamed_by(&self, text: &str) -> bool {
        let host = match self.url.scheme() {
            "mailto" => self.url.path().rsplit_once('@').map(|(_, host)| host),
            _ => self.url.host_str(),
        };
        let Some(host) = host.filter(|host| host.len() < 256) else {
            return self.url.has_host();
        };
        // A headline may mention a site without claiming to lead there.
        let is_label = text.split_whitespace().nth(5).is_none();
        let mut named = text
            .split_whitespace()
            .filter_map(|word| named_host(word, is_label))
            .peekable();
        named.peek().is_some() && !named.any(|named| domain::same_owner(&named, host))
    }
}

/// The host that a person would take `word` to name.
fn named_host(word: &str, bare_counts: bool) -> Option<String> {
    let word = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (rest, has_scheme) = word
        .split_once("://")
        .map_or((word, false), |(_, rest)| (rest, true));
    let rest = if has_scheme || rest.contains('/') {
        rest
    } else {
        rest.rsplit('@').next()?
    };
    let name = rest
        .split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '-'))
        .next()?
        .trim_end_matches('.');
    let (_, ending) = name.rsplit_once('.').filter(|_| name.len() < 256)?;
    let host = idna::domain_to_ascii(name).ok()?;
    if has_scheme || host.starts_with("www.") {
        return Some(host);
    }
    let is_sentence_break = ending.starts_with(char::is_uppercase)
        && ending.contains(char::is_lowercase)
        && ending != "Com";
    let ending = ending.to_lowercase();
    let is_known =
        ending == "example" || psl::suffix(host.as_bytes()).is_some_and(|suffix| suffix.is_known());
    (bare_counts && is_known && !is_sentence_break && !EXTENSIONS.contains(&ending.as_str()))
        .then_some(host)
}

/// Cuts each long URL in `text` down to its host, unless links are wanted in full.
pub fn shorten_urls(text: &str, links: Links) -> Cow<'_, str> {
    if links == Links::Full || !text.contains("://") {
        return Cow::Borrowed(text);
    }
    let mut short = String::with_capacity(text.len());
    for piece in
        text.split_inclusive(|c: char| !c.is_ascii_graphic() || matches!(c, '<' | '>' | '"'))
    {
        match shorten(piece) {
            Some((before, url, after)) => short.extend([before, &url, after]),
            None => short.push_str(piece),
        }
    }
    Cow::Owned(short)
}

fn shorten(piece: &str) -> Option<(&str, String, &str)> {
    let start = (piece.len() > LONGEST_KEPT).then(|| piece.to_ascii_lowercase().find("http"))??;
    let (before, rest) = piece.split_at_checked(start)?;
    let bare =
        rest.trim_end_matches(|c: char| !c.is_ascii_graphic() || ".,;:!?)]'\"<>*".contains(c));
    let url = Url::parse(bare)
        .ok()
        .filter(|_| bare.len() > LONGEST_KEPT)?;
    Some((
        before,
        format!("{}://{}/…", url.scheme(), url.host_str()?),
        rest.get(bare.len()..)?,
    ))
}
