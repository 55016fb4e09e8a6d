//! Decides whether a request may leave: first by what is never allowed, then by what the tiers need.

mod hosted;
mod json;
mod oauth;
mod rest;
#[cfg(test)]
mod tests;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::uri::Scheme;
use http::{Request, Uri};

use crate::config::UpstreamKind;
use crate::error::{Error, Result, quoted};
use crate::tier::{Tier, Tiers};

/// Any other header could change what a request means: `Host`, `X-HTTP-Method-Override`, `X-Goog-Upload-Protocol`.
const HEADERS: [&str; 8] = [
    "accept",
    "accept-encoding",
    "authorization",
    "content-type",
    "mcp-method",
    "mcp-name",
    "mcp-protocol-version",
    "user-agent",
];

#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    pub tiers: Tiers,
    pub upstream: UpstreamKind,
}

/// A request that has passed. Only [`Checkpoint::clear`] makes one, and the wire takes nothing else.
pub struct Cleared(Request<Bytes>);

#[derive(Debug, PartialEq, Eq)]
enum Refusal {
    /// On the deny list: what mailwarden never does.
    Never(&'static str),
    /// Not on the allowlist: the part of the request that is not.
    Unlisted(String),
    NeedsTier(Tier),
    OtherUpstream,
}

type Verdict<T = ()> = Result<T, Refusal>;

const SENDS: Refusal = Refusal::Never("sends mail");
const DRAFTS: Refusal = Refusal::Never("touches drafts");
const FORWARDS: Refusal = Refusal::Never("forwards mail");

impl Checkpoint {
    pub fn clear(self, request: Request<Bytes>) -> Result<Cleared> {
        self.judge(&request)
            .map(|()| Cleared(request))
            .map_err(Refusal::into_error)
    }

    fn judge(self, request: &Request<Bytes>) -> Verdict {
        rest::deny(request)?;
        let (upstream, tier) = match host(request.uri())? {
            rest::HOST => (UpstreamKind::Rest, rest::allow(request)?),
            hosted::HOST => (UpstreamKind::GoogleMcp, hosted::allow(request)?),
            other => oauth::allow(other, request).map(|()| (self.upstream, Tier::Read))?,
        };
        for name in request.headers().keys() {
            let listed = HEADERS.contains(&name.as_str())
                && request.headers().get_all(name).iter().count() == 1;
            require(listed, || format!("the header {name}"))?;
        }
        if upstream != self.upstream {
            return Err(Refusal::OtherUpstream);
        }
        // Every tier may read, because a change is planned by reading.
        if tier != Tier::Read && !self.tiers.has(tier) {
            return Err(Refusal::NeedsTier(tier));
        }
        Ok(())
    }
}

impl Cleared {
    pub fn into_request(self) -> Request<Bytes> {
        self.0
    }
}

impl Refusal {
    fn into_error(self) -> Error {
        Error::forbidden(match self {
            Self::Never(what) => {
                format!("mailwarden never {what}, so the request was stopped. Do that in Gmail.")
            }
            Self::Unlisted(what) => {
                format!("A request was stopped, because mailwarden does not allow {what}.")
            }
            Self::NeedsTier(tier) => {
                format!(
                    "That needs the {} tier, which is off. MAILWARDEN_TOOLS sets the tiers.",
                    tier.name()
                )
            }
            Self::OtherUpstream => {
                "A request was stopped, because MAILWARDEN_UPSTREAM selects another upstream."
                    .into()
            }
        })
    }
}

/// All that is left of the authority must be a known host, which rules out user names and other ports.
fn host(uri: &Uri) -> Verdict<&str> {
    require(uri.scheme() == Some(&Scheme::HTTPS), || {
        "any scheme but https".into()
    })?;
    let authority = uri.authority().map_or("", |authority| authority.as_str());
    Ok(authority.strip_suffix(":443").unwrap_or(authority))
}

/// A body is judged as one format, so Google must be told to read it as that format, in UTF-8.
fn require_content_type(request: &Request<Bytes>, wanted: &str) -> Verdict {
    let declared = header(request, CONTENT_TYPE.as_str())
        .unwrap_or_default()
        .to_ascii_lowercase()
        .replace(' ', "");
    require(
        matches!(declared.strip_prefix(wanted), Some("" | ";charset=utf-8")),
        || format!("a body that is not {wanted}"),
    )
}

fn header<'a>(request: &'a Request<Bytes>, name: &str) -> Option<&'a str> {
    // A value that is not text still counts as present.
    request
        .headers()
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Verdict {
    if holds {
        Ok(())
    } else {
        Err(Refusal::Unlisted(otherwise()))
    }
}

fn unlisted_call(request: &Request<Bytes>) -> Refusal {
    let (host, path) = (
        request.uri().host().unwrap_or_default(),
        request.uri().path(),
    );
    Refusal::Unlisted(format!(
        "{} {}",
        request.method(),
        quoted(&format!("{host}{path}"))
    ))
}
