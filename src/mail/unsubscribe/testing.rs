//! Mail with a one-click offer that passes, for tests.

use super::{Force, ONE_CLICK, OneClick};

pub fn signed(url: &str, sender: &str) -> Vec<(&'static str, String)> {
    let results = "mx.google.com; dkim=pass header.i=@lists.example header.s=s header.b=AbCdEfGh; \
                   dmarc=pass header.from=lists.example";
    let signature =
        "v=1; d=lists.example; s=s; h=from:list-unsubscribe:list-unsubscribe-post; b=AbCdEfGhIjKl";
    vec![
        ("Authentication-Results", results.into()),
        ("DKIM-Signature", signature.into()),
        ("From", format!("News <{sender}@lists.example>")),
        ("List-Unsubscribe", format!("<{url}>")),
        ("List-Unsubscribe-Post", ONE_CLICK.into()),
    ]
}

pub fn vet(url: &str) -> Result<OneClick, String> {
    OneClick::vet(&signed(url, "news").into_iter().collect(), Force::No)
}
