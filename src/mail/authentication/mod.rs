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
use crate::mail::domain;
use crate::mail::part::Headers;

const OPT_OUT_HEADERS: [&str; 2] = ["List-Unsubscribe", "List-Unsubscribe-Post"];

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

/// Whether Gmail's checks show that the sender itself named `host` for its opt-outs. The error is the reason why not.
///
/// RFC 8058 wants a passing DKIM signature over both opt-out headers. Some large senders leave them unsigned, and then
/// it is enough that DMARC passed and the host is the sender's own: a forged header could lead only to that sender.
pub fn vouches_for_one_click(headers: &Headers, host: &str) -> Result<(), String> {
    let checks = results::of_gmail(headers);
    if dmarc_failed(&checks) {
        return Err("The message failed DMARC, so its sender may be forged.".to_owned());
    }
    let is_signed = checks.iter().any(|check| {
        check.method == "dkim" && check.result == "pass" && covers_opt_out(check, headers)
    });
    if is_signed {
        return Ok(());
    }

    let unsigned =
        "No passing DKIM signature covers the List-Unsubscribe and List-Unsubscribe-Post headers";
    let senders = senders(headers);
    let dmarc_passed = checks
        .iter()
        .any(|check| check.method == "dmarc" && passes_for(check, &senders));
    if !dmarc_passed {
        return Err(format!(
            "{unsigned}, and Gmail reports no DMARC pass, so the opt-out address may be forged."
        ));
    }
    let is_senders_own = domain::registrable(host).is_some()
        && senders.iter().all(|sender| sender.shares_domain_with(host));
    if !is_senders_own {
        return Err(format!(
            "{unsigned}, and the opt-out address is outside the sender's domain, so it may have been added on the way."
        ));
    }
    Ok(())
}

/// Gmail names a signature by its first characters, which a forged one can copy, so every match has to cover.
fn covers_opt_out(check: &Check, headers: &Headers) -> bool {
    let named: Vec<_> = headers
        .all("DKIM-Signature")
        .map(Signature)
        .filter(|signature| signature.is_named_by(check))
        .collect();
    let covers_both = |signature: &Signature| {
        OPT_OUT_HEADERS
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
