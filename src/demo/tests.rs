//! Search syntax and listings.

use proptest::prelude::*;

use crate::demo::query::Query;
use crate::demo::testing::*;
use crate::mail::testing::{seeded, text_from};

#[test]
fn each_operator_selects_its_mail() {
    let demo = Demo::empty();
    let deals = Mail::new("\"Shop Deals\" <big.news@shop.example>", "Winter sale")
        .html("<p>Warm <b>socks</b></p>");
    let bill = note("Invoice 12").header("Cc", "bob@lee.example").attach(
        "bill-12.pdf",
        "application/pdf",
        [0; 9000],
    );
    let added = [
        (
            'a',
            demo.add(
                deals
                    .header("List-Id", "<weekly.shop.example>")
                    .labels(&["INBOX", "CATEGORY_PROMOTIONS"]),
            ),
        ),
        (
            'b',
            demo.add(
                bill.labels(&["INBOX", "UNREAD", "Work/Big Deals"])
                    .days_old(10),
            ),
        ),
        (
            'c',
            demo.add(
                Mail::sent("ann@lee.example", "会議の予定")
                    .text("See you\n  soon")
                    .days_old(400),
            ),
        ),
        (
            'd',
            demo.add(note("Old sale").labels(&["TRASH"]).days_old(500)),
        ),
    ];
    for (query, wanted) in [
        ("", "abc"),
        ("in:anywhere", "abcd"),
        ("in:trash sale", "d"),
        ("-in:trash sale", "a"),
        ("from:news@shop.example", "a"),
        ("from:ews@shop.example", ""),
        ("from:\"shop deals\"", "a"),
        ("from:(ann OR me)", "bc"),
        ("to:@lee.example", "bc"),
        ("cc:bob", "b"),
        ("is:unread from:ann OR from:shop", "b"),
        ("{socks invoice} -(is:read)", "b"),
        ("-{socks invoice}", "c"),
        ("\"you soon\"", "c"),
        ("\"soon you\"", ""),
        ("SUBJECT:予定", "c"),
        ("subject:(12 invoice)", "b"),
        ("label:work-big-deals has:userlabels", "b"),
        ("label:\"Work/Big Deals\"", "b"),
        ("label:Label_1", ""),
        ("category:primary", "b"),
        ("category:promotions list:weekly@shop.example", "a"),
        ("has:attachment filename:pdf larger:8k", "b"),
        ("smaller:8K in:sent", "c"),
        ("newer_than:1m older_than:9d", "b"),
        ("older_than:1y", "c"),
    ] {
        let name = |hit: &Added| added.iter().find(|(_, added)| added == hit).unwrap().0;
        assert_eq!(
            demo.matching(query).iter().map(name).collect::<String>(),
            wanted,
            "{query}"
        );
    }
}

#[test]
fn a_date_is_midnight_in_california_and_seconds_are_exact() {
    for (query, second) in [
        ("after:2026/01/15", 1_768_464_000),
        ("after:7/15/2026", 1_784_098_800),
        ("after:1700000000", 1_700_000_000),
    ] {
        let parsed = Query::parse(query, &Default::default()).unwrap();
        assert_eq!(
            format!("{parsed:?}"),
            format!("All([Since({})])", second * 1000_i64)
        );
    }
}

#[test]
fn paging_yields_each_message_and_thread_once() {
    let demo = Demo::generated(900, 7);
    demo.shorten_pages(37);
    demo.assume(OpenPoint::PagesMayBeEmpty);
    for query in ["in:inbox", "from:atlasworks.example"] {
        let messages = demo.matching(query).into_iter().map(|hit| hit.id).collect();
        for (kind, truth) in [
            ("messages", messages),
            ("threads", demo.matching_threads(query)),
        ] {
            let (mut listed, mut token) = (Vec::new(), Some(String::new()));
            while let Some(current) = token {
                let page = get(
                    &demo,
                    &format!("{kind}?q={query}&maxResults=500&pageToken={current}"),
                );
                listed.extend(column(&page[kind], "id"));
                token = page["nextPageToken"].as_str().map(String::from);
            }
            assert!(!truth.is_empty());
            assert_eq!(listed, truth);
        }
    }
}

#[test]
fn only_the_thread_index_goes_stale() {
    let demo = Demo::empty();
    let read = demo.add(note("Read").labels(&["INBOX"]));
    demo.make_stale_unread(&read.thread);
    assert_eq!(
        column(&get(&demo, "threads?q=is:unread")["threads"], "id"),
        [read.thread]
    );
    assert_eq!(
        get(&demo, "messages?q=is:unread"),
        json!({"resultSizeEstimate": 0})
    );
}

#[test]
fn spam_and_trash_are_listed_only_on_request() {
    let demo = Demo::empty();
    demo.add(note("Junk").labels(&["SPAM", "STARRED"]));
    let count =
        |query: &str| column(&get(&demo, &format!("messages?{query}"))["messages"], "id").len();
    assert_eq!(
        [
            "labelIds=STARRED",
            "q=in:spam",
            "q=in:spam&includeSpamTrash=true"
        ]
        .map(count),
        [0, 0, 1]
    );
    demo.assume(OpenPoint::QueryReachesSpamAndTrash);
    assert_eq!(["labelIds=STARRED", "q=in:spam"].map(count), [0, 1]);
}

#[test]
fn an_empty_page_has_a_token_and_an_inbox_without_tabs_has_no_primary() {
    let demo = Demo::empty();
    demo.add(note("Hi"));
    demo.assume(OpenPoint::PagesMayBeEmpty);
    let page = get(&demo, "messages");
    assert!(page["messages"].is_null() && page["nextPageToken"].is_string());
    assert_eq!(demo.matching("category:primary").len(), 1);
    demo.assume(OpenPoint::TabsAreOff);
    assert_eq!(demo.matching("category:primary"), []);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_query_gets_an_answer(query in text_from(&[
        "(", ")", "{", "}", "\"", "-", " ", "OR", ":", "from:", "after:", "larger:", "older_than:", "9", "/", "y", "é",
    ])) {
        let demo = Demo::empty();
        demo.add(note("é 9"));
        let query: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
        prop_assert_eq!(call(&demo, &format!("GET threads?q={query}"), Value::Null).0, 200);
    }
}
