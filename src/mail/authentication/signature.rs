//! Reads `DKIM-Signature` (RFC 6376), to tell which headers a signature covers. Gmail has done the verifying.

use super::results::Check;
use crate::mail::part::Headers;

/// The value of one such header.
pub struct Signature<'a>(pub &'a str);

impl Signature<'_> {
    /// Whether `check` could be about this signature, by its domain, its selector and the start of its value.
    pub fn is_named_by(&self, check: &Check) -> bool {
        let Some(domain) = check.domain() else {
            return false;
        };
        // Gmail reports the signing identity, which may be in a subdomain of the signer.
        let identity = format!(".{}", domain.to_ascii_lowercase());
        let signer = format!(".{}", self.tag("d").to_ascii_lowercase());
        let selector = check.property("header.s");
        let start = check.property("header.b");
        identity.ends_with(&signer)
            && selector.is_none_or(|selector| self.tag("s").eq_ignore_ascii_case(selector))
            && start.is_none_or(|start| self.tag("b").starts_with(start))
    }

    /// Each mention in `h=` signs one more header of that name, from the bottom up. Those above may only repeat them.
    pub fn covers(&self, headers: &Headers, name: &str) -> bool {
        let signed_names = self.tag("h");
        let mentions = signed_names
            .split(':')
            .filter(|signed| signed.eq_ignore_ascii_case(name))
            .count();
        let values: Vec<_> = headers.all(name).collect();
        let (unsigned, signed) = values.split_at(values.len().saturating_sub(mentions));
        signed
            .last()
            .is_some_and(|lowest| unsigned.iter().all(|value| value == lowest))
    }

    /// Returns the value without its folding, or nothing for a tag that is missing.
    fn tag(&self, name: &str) -> String {
        for tag in self.0.split(';') {
            if let Some((found, value)) = tag.split_once('=')
                && found.trim() == name
            {
                return value.split_whitespace().collect();
            }
        }
        String::new()
    }
}
