//! What Gmail found when it checked a message's SPF, DKIM and DMARC.

mod results;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Serialize;

use self::results::Check;
use crate::mail::part::Headers;
use crate::mail::{address, unsubscribe};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SenderAuth {
    Pass,
    Fail,
    None,
}

/// The DMARC result, or without one a passing DKIM or SPF check. A pass counts only for the domain that `From` shows.
pub fn sender_auth(headers: &Headers) -> SenderAuth {
    let checks = results::of_gmail(headers);
    if dmarc_failed(&checks) {
        return SenderAuth::Fail;
    }
    let senders = headers.all("From").flat_map(address::parse_list);
    let senders: Vec<_> = senders.filter(|sender| !sender.email.is_empty()).collect();
    let mut passed = checks
        .iter()
        .filter(|check| check.result == "pass")
        .filter_map(Check::domain);
    if !senders.is_empty()
        && passed.any(|domain| {
            senders
                .iter()
                .all(|sender| sender.shares_domain_with(domain))
        })
    {
        SenderAuth::Pass
    } else {
        SenderAuth::None
    }
}

/// RFC 8058's condition: a passing DKIM signature covers both opt-out headers. The error is the reason why not.
pub fn vouches_for_one_click(headers: &Headers) -> Result<(), String> {
    let checks = results::of_gmail(headers);
    if dmarc_failed(&checks) {
        return Err("The message failed DMARC, so its sender may be forged.".to_owned());
    }
    let passed: Vec<_> = checks
        .iter()
        .filter(|check| check.method == "dkim" && check.result == "pass")
        .collect();
    if passed.is_empty() {
        return Err(
            "Gmail reports no passing DKIM signature, so the opt-out address may be forged."
                .to_owned(),
        );
    }
    let signatures: Vec<_> = headers.all("DKIM-Signature").map(Signature).collect();
    let vouches = |check: &Check| {
        // Gmail names a signature by its first characters, which a forged one can copy: every match has to cover.
        let mut named = signatures
            .iter()
            .filter(|signature| signature.is_named_by(check))
            .peekable();
        named.peek().is_some()
            && named.all(|signature| {
                unsubscribe::HEADERS
                    .iter()
                    .all(|name| signature.covers(headers, name))
            })
    };
    if passed.into_iter().any(vouches) {
        return Ok(());
    }
    Err("No passing DKIM signature covers the List-Unsubscribe and List-Unsubscribe-Post headers, so they may have \
         been added on the way."
        .to_owned())
}

fn dmarc_failed(checks: &[Check]) -> bool {
    checks
        .iter()
        .any(|check| check.method == "dmarc" && check.result == "fail")
}

/// The value of a `DKIM-Signature` header.
struct Signature<'a>(&'a str);

impl Signature<'_> {
    /// Without folding. Empty for a tag that is missing.
    fn tag(&self, name: &str) -> String {
        let found = self
            .0
            .split(';')
            .filter_map(|tag| tag.split_once('='))
            .find(|(found, _)| found.trim() == name);
        found
            .map(|(_, value)| value.split_whitespace().collect())
            .unwrap_or_default()
    }

    fn is_named_by(&self, check: &Check) -> bool {
        let signer = format!(".{}", self.tag("d").to_ascii_lowercase());
        check
            .domain()
            .is_some_and(|domain| format!(".{}", domain.to_ascii_lowercase()).ends_with(&signer))
            && check
                .property("header.s")
                .is_none_or(|selector| self.tag("s").eq_ignore_ascii_case(selector))
            && check
                .property("header.b")
                .is_none_or(|start| self.tag("b").starts_with(start))
    }

    /// Each mention in `h=` signs one more header of that name, from the bottom up. Those above may only repeat them.
    fn covers(&self, headers: &Headers, name: &str) -> bool {
        let mentions = self
            .tag("h")
            .split(':')
            .filter(|signed| signed.eq_ignore_ascii_case(name))
            .count();
        let values: Vec<_> = headers.all(name).collect();
        let (unsigned, signed) = values.split_at(values.len().saturating_sub(mentions));
        signed
            .last()
            .is_some_and(|lowest| unsigned.iter().all(|value| value == lowest))
    }
}
