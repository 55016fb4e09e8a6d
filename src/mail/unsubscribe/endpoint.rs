//! The form that an opt-out's URL must have, on the first hop and after each redirect.

use url::{Host, Url};

const MAX_URL_BYTES: usize = 8192;
const MAX_HOST_BYTES: usize = 253;
/// A redirect's target is the sender's own text, on its way to a model.
const MAX_SHOWN_BYTES: usize = 200;

/// An https URL on port 443 at a domain name, with no credentials.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint(Url);

impl Endpoint {
    /// An error completes the sentence "The URL …".
    pub(super) fn parse(url: &str) -> Result<Self, &'static str> {
        Self::check(Url::parse(url).map_err(|_| "is malformed")?)
    }

    pub fn redirected(&self, location: &str) -> Result<Self, &'static str> {
        Self::check(self.0.join(location).map_err(|_| "is malformed")?)
    }

    fn check(mut url: Url) -> Result<Self, &'static str> {
        url.set_fragment(None);
        if url.scheme() != "https" {
            return Err("is not https");
        }
        // The parser leaves out a port that is the scheme's default.
        if url.port().is_some() {
            return Err("names a port other than 443");
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err("holds a user name or password");
        }
        if url.as_str().len() > MAX_URL_BYTES {
            return Err("is too long");
        }
        // The parser has turned every spelling of an IP address, such as `0x7f.1`, into an address.
        match url.host() {
            Some(Host::Domain(name)) if is_domain_name(name) => Ok(Self(url)),
            _ => Err("has no public domain name for its host"),
        }
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default().trim_end_matches('.')
    }

    pub fn shortened(&self) -> String {
        match self.as_str().split_at_checked(MAX_SHOWN_BYTES) {
            Some((start, rest)) if !rest.is_empty() => format!("{start}…"),
            _ => self.as_str().to_owned(),
        }
    }
}

/// A name of one label belongs to the local network.
fn is_domain_name(name: &str) -> bool {
    let name = name.strip_suffix('.').unwrap_or(name);
    let is_label = |label: &str| {
        !label.is_empty()
            && label
                .bytes()
                .all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c))
    };
    name.len() <= MAX_HOST_BYTES && name.contains('.') && name.split('.').all(is_label)
}
