use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use proptest::prelude::*;

use super::*;
use crate::mail::testing::{seeded, text_from};

const NEWS: &str = "news@shop.example";

fn mail(from: &str, list_id: &str) -> Headers {
    [("From", from), ("List-ID", list_id)].into_iter().collect()
}

fn identity(list_id: &str) -> ListIdentity {
    ListIdentity::of(&mail("Shop <News@shop.example>", list_id)).unwrap()
}

fn by_sender() -> ListIdentity {
    ListIdentity::Sender(NEWS.into())
}

#[test]
fn a_worded_id_is_the_identity_in_any_case_and_form() {
    for header in [
        "<morning.herald.example>",
        "The Morning <MORNING.Herald.example> ",
        "\"a <b> c\" < morning.herald.example >",
        "=?utf-8?Q?Fr=C3=BCh_=3Cmorning.herald.example=3E?=",
        "morning.herald.example",
    ] {
        let expected = ListIdentity::ListId("morning.herald.example".into());
        assert_eq!(identity(header), expected, "{header}");
    }
}

#[test]
fn words_may_hold_digits_and_capitals() {
    let labels = "class-of-2024 2026 k8s-dev python3-announce web3weekly cs101 i18n b2bnews 37signals ipv6 \
                  libstdc++ TheMorningBrief iOSDevWeekly NYTNews BBC-News-UK PostgreSQL-announce NEWSLETTER decade facade office365 \
                  top10deals xn--80akhbyknj4f";
    for label in labels.split(' ') {
        let id = format!("{label}.lists.example");
        let expected = ListIdentity::ListId(id.to_lowercase());
        assert_eq!(identity(&format!("<{id}>")), expected);
    }
}

#[test]
fn a_machine_made_or_unusable_id_gives_way_to_the_sender() {
    for header in [
        "<spc.481516.0.mailer.example>",
        "<42.campaigns.mailer.example>",
        "<7210-html.xt.local>",
        "<newsletter-2026-12-26.shop.example>",
        "mc list <3fa9c2e17b.list-id.mailer.example>",
        "<6f1c2a9e-77b0-4c1d-9a3e-0b5d8e2f4a61.mailer.example>",
        "<NzM0MDAyMS01NTEyLTQw.list-id.mailer.example>",
        "<bmV3cw==.mailer.example>",
        "<k3j9x0qpl2m7.mailer.example>",
        "",
        "<>",
        "<news.shop.example",
        "Our newsletter",
        "<a\" OR \"b.example>",
    ] {
        assert_eq!(identity(header), by_sender(), "{header}");
    }
    assert_eq!(ListIdentity::of(&mail("", "<123456.example>")), None);
}

#[test]
fn nearly_all_generated_ids_are_told_from_words() {
    let mut random = fastrand::Rng::with_seed(2919);
    let mut missed = Vec::new();
    for _ in 0..500 {
        let bytes: Vec<_> = (0..16).map(|_| random.u8(..)).collect();
        let numbers = format!("{}-{}-{}", random.u32(..), random.u16(..), random.u8(..));
        let hex: String = bytes[..6]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        for token in [URL_SAFE_NO_PAD.encode(bytes), STANDARD.encode(numbers), hex] {
            if identity(&format!("<{token}.mailer.example>")) != by_sender() {
                missed.push(token);
            }
        }
    }
    assert!(missed.len() < 15, "of 1,500, these were missed: {missed:?}");
}

#[test]
fn a_query_rules_out_the_other_mail_that_it_would_find() {
    let seen = [
        mail(NEWS, "<12345.mailer.example>"),
        mail(NEWS, "<offers.shop.example>"),
        mail(NEWS, "<offers.shop.example>"),
        mail("daily.news@shop.example", ""),
        mail("other@shop.example", "<late.offers.shop.example>"),
        mail("ann@lee.example", "<club.lee.example>"),
    ];
    let query = |index: usize| {
        let list = ListIdentity::of(&seen[index]).unwrap();
        list.query(&seen).as_str().to_owned()
    };
    assert_eq!(
        query(0),
        "from:news@shop.example -list:offers.shop.example -from:daily.news@shop.example"
    );
    assert_eq!(
        query(1),
        "list:offers.shop.example -list:late.offers.shop.example"
    );
    assert_eq!(query(5), "list:club.lee.example");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_id_stays_one_term_of_a_query(header in text_from(&["<", ">", "news", ".", " OR ", "\"", "-", "(", "}"])) {
        let query = identity(&header).query([]);
        let text = query.as_str();
        prop_assert!(text == format!("from:{NEWS}") || (text.starts_with("list:") && !text.contains(' ')), "{}", text);
    }
}
