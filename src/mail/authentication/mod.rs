//! What Gmail found when it checked a message's SPF, DKIM and DMARC.

mod results;
mod signature;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Serialize;

use self::results::Check;
use self::signature::Signature;
use crate::mail::address::{self, Address};
use crate::mail::part::Headers;
use crate::mail::unsubscribe;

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
    let senders = senders(headers);
    if checks.iter().any(|check| passes_for(check, &senders)) {
        SenderAuth::Pass
    } else {
        SenderAuth::None
    }
}

fn senders(headers: &Headers) -> Vec<Address> {
    headers
        .all("From")
        .flat_map(address::parse_list)
        .filter(|sender| !sender.email.is_empty())
        .collect()
}

/// With several addresses in `From`, a reader may be shown any of them, so the pass has to be for all.
fn passes_for(check: &Check, senders: &[Address]) -> bool {
    let Some(domain) = check.domain() else {
        return false;
    };
    check.result == "pass"
        && !senders.is_empty()
        && senders
            .iter()
            .all(|sender| sender.shares_domain_with(domain))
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
    if passed.iter().any(|check| covers_opt_out(check, headers)) {
        return Ok(());
    }
    Err("No passing DKIM signature covers the List-Unsubscribe and List-Unsubscribe-Post headers, so they may have \
         been added on the way."
        .to_owned())
}

/// Gmail names a signature by its first characters, which a forged one can copy, so every match has to cover.
fn covers_opt_out(check: &Check, headers: &Headers) -> bool {
    let named: Vec<_> = headers
        .all("DKIM-Signature")
        .map(Signature)
        .filter(|signature| signature.is_named_by(check))
        .collect();
    let covers_both = |signature: &Signature| {
        unsubscribe::HEADERS
            .iter()
            .all(|name| signature.covers(headers, name))
    };
    !named.is_empty() && named.iter().all(covers_both)
}

fn dmarc_failed(checks: &[Check]) -> bool {
    checks
        .iter()
        .any(|check| check.method == "dmarc" && check.result == "fail")
}
