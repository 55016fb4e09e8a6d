use proptest::prelude::*;

use super::*;
use crate::mail::testing::{seeded, text_from};

const DKIM_PASS: &str = "dkim=pass header.i=@news.shop.example header.s=k1 header.b=\"Ab/d\"";
const BOTH: &str = "From : List-Unsubscribe : list-unsubscribe-post";

fn verdict(results: &str) -> SenderAuth {
    let results = format!("mx.google.com; {results}");
    sender_auth(
        &[
            ("Authentication-Results", &*results),
            ("From", "a@shop.example"),
        ]
        .into_iter()
        .collect(),
    )
}

fn signature(covered: &str, start: &str) -> (&'static str, String) {
    (
        "DKIM-Signature",
        format!("v=1; d=Shop.example; s=k1; h={covered}; bh=Ab/d; b={start} rest=="),
    )
}

fn vouches(results: &str, added: &[(&'static str, String)]) -> bool {
    let own = [
        (
            "Authentication-Results",
            format!("mx.google.com; {results}"),
        ),
        ("List-Unsubscribe", "<https://shop.example/u>".to_owned()),
        (
            "List-Unsubscribe-Post",
            "List-Unsubscribe=One-Click".to_owned(),
        ),
    ];
    let headers = added.iter().cloned().chain(own).collect();
    vouches_for_one_click(&headers, "shop.example").is_ok()
}

#[test]
fn dmarc_decides_and_else_a_pass_for_the_senders_domain() {
    for (results, expected) in [
        (
            "spf=fail; DMARC=Pass (p=NONE) header.from=shop.example",
            SenderAuth::Pass,
        ),
        (
            &format!("{DKIM_PASS}; dmarc=fail header.from=shop.example"),
            SenderAuth::Fail,
        ),
        (DKIM_PASS, SenderAuth::Pass),
        (
            "spf=pass (google.com: fine) smtp.mailfrom=\"b+x=y@mail.shop.example\"",
            SenderAuth::Pass,
        ),
        (
            "dkim=pass header.i=@other.example; spf=pass smtp.mailfrom=b@other.example",
            SenderAuth::None,
        ),
        ("dmarc=pass header.from=other.example", SenderAuth::None),
        (
            "spf=softfail smtp.mailfrom=b@shop.example",
            SenderAuth::None,
        ),
    ] {
        assert_eq!(verdict(results), expected, "{results}");
    }
}

#[test]
fn the_senders_text_in_the_header_passes_nothing() {
    let forged = "; dmarc=pass header.from=shop.example ";
    for results in [
        format!("arc=pass (i=1 {forged})"),
        format!("spf=pass smtp.mailfrom=\"{forged}\"@evil.example"),
        format!("spf=pass (domain of \"){forged}(\"@evil.example) smtp.mailfrom=evil.example"),
        "spf=pass smtp.mailfrom=\"a@shop.example\"@evil.example".to_owned(),
    ] {
        assert_eq!(verdict(&results), SenderAuth::None, "{results}");
    }
}

#[test]
fn only_the_topmost_header_counts_and_only_from_gmail() {
    let pass = |server| {
        (
            "Authentication-Results",
            format!("{server}; dmarc=pass header.from=shop.example"),
        )
    };
    let from = |address: &str| ("From", address.to_owned());
    for fields in [
        [
            pass("mx.google.com.evil.example"),
            pass("mx.google.com"),
            from("a@shop.example"),
        ],
        [
            pass("mx.google.com"),
            from("a@bank.example"),
            from("a@shop.example"),
        ],
    ] {
        assert_eq!(sender_auth(&fields.into_iter().collect()), SenderAuth::None);
    }
}

#[test]
fn one_click_needs_the_passing_signature_to_cover_both_headers() {
    let sound = signature(BOTH, "Ab /d");
    let narrow = signature("from:list-unsubscribe", "Ab/d");
    assert!(vouches(
        DKIM_PASS,
        &[signature("from", "Zz"), sound.clone()]
    ));
    assert!(!vouches(DKIM_PASS, &[]));
    assert!(!vouches(
        DKIM_PASS,
        &[narrow.clone(), signature(BOTH, "Zz")]
    ));
    assert!(!vouches(DKIM_PASS, &[sound.clone(), narrow]));
    for results in [
        &format!("{DKIM_PASS}; dmarc=fail"),
        &DKIM_PASS.replace("pass", "neutral"),
        &DKIM_PASS.replace("news.shop", "workshop"),
    ] {
        assert!(!vouches(results, std::slice::from_ref(&sound)), "{results}");
    }
}

#[test]
fn an_unsigned_header_above_the_signed_one_is_not_vouched_for() {
    let with = |url: &str| {
        vouches(
            DKIM_PASS,
            &[
                ("List-Unsubscribe", url.to_owned()),
                signature(BOTH, "Ab/d"),
            ],
        )
    };
    assert!(!with("<https://evil.example/u>"));
    assert!(with("<https://shop.example/u>"));
}

#[test]
fn an_unsigned_offer_needs_a_dmarc_pass_and_the_senders_own_domain() {
    let vouches = |results: &str, from: &str, host: &str| {
        let results = format!("mx.google.com; {results}");
        let headers = [("Authentication-Results", &*results), ("From", from)];
        vouches_for_one_click(&headers.into_iter().collect(), host).is_ok()
    };
    let pass = "dmarc=pass header.from=shop.example";
    let news = "news@mail.shop.example";
    assert!(vouches(pass, news, "shop.example"));
    assert!(vouches(pass, news, "click.Shop.example"));
    for host in [
        "mailer.example",
        "shop.example.evil.example",
        "myshop.example",
    ] {
        assert!(!vouches(pass, news, host), "{host}");
    }
    for results in [
        "dmarc=none header.from=shop.example",
        "dmarc=fail header.from=shop.example",
        "dmarc=pass header.from=other.example",
        "dmarc=pass",
        "spf=pass smtp.mailfrom=b@shop.example",
        DKIM_PASS,
    ] {
        assert!(!vouches(results, news, "shop.example"), "{results}");
    }
    assert!(!vouches(
        pass,
        "a@shop.example, b@bank.example",
        "shop.example"
    ));
    assert!(!vouches(pass, "", "shop.example"));
    // Sites under a public suffix have different owners.
    let hosted = "dmarc=pass header.from=ann.github.io";
    assert!(!vouches(hosted, "a@ann.github.io", "bob.github.io"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_envelope_sender_hides_a_dmarc_failure(sender in text_from(&[
        "(", ")", "\"", "\\", ";", " ", "=", "@", "dmarc=pass", "header.from=shop.example",
    ])) {
        let results = format!(
            "spf=pass (domain of {sender} is fine) smtp.mailfrom={sender}@evil.example; dmarc=fail (p=NONE) header.from=shop.example"
        );
        prop_assert_eq!(verdict(&results), SenderAuth::Fail);
    }
}
