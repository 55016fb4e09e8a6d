//! `mailbox_census`, against what the mailbox really holds.

use std::time::Duration;

use mailwarden::internals::{Demo, Fault, OpenPoint};
use serde_json::{Value, json};

use super::{ANN, BOB, note};
use crate::support::{World, column, items, text};

fn assert_exact(demo: &Demo, census: &Value) {
    let count = |query: &str, more: &str| demo.matching(&format!("{query} {more}")).len();
    let query = text(&census["query"]);
    assert_eq!(
        [&census["messages"], &census["unread"]],
        [count(query, ""), count(query, "is:unread")]
    );
    assert_eq!(census["threads"], demo.matching_threads(query).len());
    assert_eq!(census["byAge"]["older"], count(query, "older_than:30d"));
    assert_eq!(
        census["byCategory"]["promotions"],
        count(query, "category:promotions")
    );
    for row in items(&census["senders"]) {
        let theirs = text(&row["query"]);
        let counted = ["messages", "unread", "starred", "withAttachments"].map(|field| &row[field]);
        assert_eq!(
            counted,
            ["", "is:unread", "is:starred", "has:attachment"].map(|more| count(theirs, more)),
            "{row}"
        );
        assert_eq!(
            row["newestThreadId"],
            demo.matching_threads(theirs)[0],
            "{row}"
        );
    }
}

#[tokio::test]
async fn every_count_is_exact_and_each_query_selects_just_its_sender() {
    let world = World::over(&Demo::generated(3_000, 2), &[]);
    let census = world.call("mailbox_census", json!({"topN": 10})).await;
    assert_eq!(items(&census["senders"]).len(), 10);
    assert_exact(&world.demo, &census);
    assert!(world.demo.units() <= 4_200, "{}", world.demo.units());
}

#[tokio::test]
async fn the_cursor_finds_every_sender_in_the_end() {
    let world = World::new(&[]);
    for number in 0..190 {
        world
            .demo
            .add(note(&format!("sender{number}@many.example")));
    }
    let calls = world.follow("mailbox_census", json!({"topN": 200})).await;
    assert!(calls.len() > 1 && calls[0]["unattributed"] != 0);
    let last = calls.last().unwrap();
    assert_eq!([&last["sendersFound"], &last["unattributed"]], [190, 0]);
    let used_up = world
        .fail("mailbox_census", json!({"cursor": calls[0]["nextCursor"]}))
        .await;
    assert_eq!(used_up["code"], "invalid_input");
}

#[tokio::test(start_paused = true)]
async fn a_count_that_one_call_cannot_finish_says_so_and_resumes() {
    let world = World::new(&[]);
    world.fill(300, &["INBOX", "UNREAD"]);
    world.demo.shorten_pages(5);
    world.demo.set_latency(Duration::from_secs(1));
    let calls = world.follow("mailbox_census", json!({})).await;
    assert!(calls[0]["incomplete"].is_string(), "{}", calls[0]);
    let last = calls.last().unwrap();
    assert_eq!(
        (&last["senders"][0]["messages"], last.get("incomplete")),
        (&json!(300), None)
    );
    assert_exact(&world.demo, last);
}

#[tokio::test]
async fn addresses_that_gmail_takes_for_one_are_counted_apart() {
    let senders = [
        (ANN, 12),
        ("mary.ann@lee.example", 5),
        ("\"ann@lee.example\" <thief@else.example>", 3),
    ];
    let world = World::new(&[]);
    for (from, count) in senders {
        for _ in 0..count {
            world.demo.add(note(from));
        }
    }
    let census = world.call("mailbox_census", json!({})).await;
    assert_eq!(
        column(&census["senders"], "sender"),
        [
            "ann@lee.example",
            "mary.ann@lee.example",
            "thief@else.example"
        ]
    );
    assert_eq!(
        [0, 1, 2].map(|row| &census["senders"][row]["messages"]),
        [12, 5, 3]
    );
    assert_exact(&world.demo, &census);
}

#[tokio::test]
async fn an_address_that_gmail_will_not_search_for_does_not_hold_up_the_rest() {
    let world = World::new(&[]);
    world.fill(2, &["INBOX"]);
    world.demo.add(note(BOB));
    world
        .demo
        .fail(Fault::status("from:ann", 400, "invalidArgument").always());
    let census = world
        .follow("mailbox_census", json!({}))
        .await
        .pop()
        .unwrap();
    assert_eq!(
        [&census["senders"][0]["messages"], &census["unattributed"]],
        [1, 2]
    );
}

#[tokio::test]
async fn an_empty_mailbox_is_counted_in_one_call() {
    let census = World::new(&[]).call("mailbox_census", json!({})).await;
    assert_eq!(
        (
            &census["messages"],
            &census["senders"],
            census.get("nextCursor")
        ),
        (&json!(0), &json!([]), None)
    );
}

fn add_small_senders(world: &World) {
    for number in 0..200 {
        world
            .demo
            .add(note(&format!("sender{number}@many.example")));
    }
}

#[tokio::test]
async fn a_cursor_counts_again_when_mail_has_changed() {
    let world = World::new(&[]);
    let archived = world.fill(100, &["INBOX"]);
    for _ in 0..50 {
        world.demo.add(note(BOB));
    }
    add_small_senders(&world);
    let first = world.call("mailbox_census", json!({})).await;
    for thread in archived {
        world.demo.relabel_thread(&thread, &[], &["INBOX"]);
    }
    world.demo.add(note(BOB));
    let second = world
        .call("mailbox_census", json!({"cursor": first["nextCursor"]}))
        .await;
    assert_eq!(
        [&second["messages"], &second["senders"][0]["messages"]],
        [251, 51]
    );
    assert_eq!(second.get("incomplete"), None);
    assert_exact(&world.demo, &second);
}

#[tokio::test]
async fn counts_that_are_too_dear_to_repeat_are_said_to_be_old() {
    let world = World::new(&[]);
    world.demo.shorten_pages(1);
    let threads = world.fill(100, &["INBOX", "UNREAD"]);
    add_small_senders(&world);
    let first = world.call("mailbox_census", json!({})).await;
    world.demo.relabel_thread(&threads[0], &[], &["INBOX"]);
    let second = world
        .call("mailbox_census", json!({"cursor": first["nextCursor"]}))
        .await;
    assert!(
        text(&second["incomplete"]).contains("out of date"),
        "{second}"
    );
}

#[tokio::test]
async fn a_call_leaves_a_third_of_a_small_quota() {
    let world = World::new(&[("MAILWARDEN_QUOTA", "900")]);
    add_small_senders(&world);
    let census = world.call("mailbox_census", json!({})).await;
    assert!(
        (500..=600).contains(&world.demo.units()),
        "{}",
        world.demo.units()
    );
    assert_eq!(census.get("incomplete"), None);
}

#[tokio::test]
async fn ages_go_by_arrival_although_gmail_searches_by_the_senders_clock() {
    let world = World::new(&[]);
    world.demo.assume(OpenPoint::SearchesByInternalDate);
    world.demo.add(note(ANN).lag(10 * 86_400));
    let census = world.call("mailbox_census", json!({})).await;
    assert_eq!(census["byAge"]["last24h"], 1);
}

#[tokio::test]
async fn by_size_the_sender_of_a_few_large_files_comes_first() {
    let world = World::new(&[]);
    add_small_senders(&world);
    world.fill(50, &["INBOX"]);
    for _ in 0..3 {
        world
            .demo
            .add(note(BOB).attach("scan.bin", "application/octet-stream", vec![0; 500_000]));
    }
    let census = world
        .call("mailbox_census", json!({"sortBy": "size"}))
        .await;
    assert_eq!(
        column(&census["senders"], "sender")[..2],
        ["bob@roy.example", "ann@lee.example"]
    );
    for (row, query) in [
        (&census["senders"][0], "from:bob"),
        (&census["senders"][1], "from:ann"),
    ] {
        let page = world
            .call("search", json!({"query": query, "maxResults": 100}))
            .await;
        let bytes: f64 = items(&page["threads"])
            .iter()
            .map(|row| row["size"].as_f64().unwrap())
            .sum();
        let ratio = row["megabytes"].as_f64().unwrap() * 1e6 / bytes;
        assert!((0.65..=1.35).contains(&ratio), "{row} for {bytes} bytes");
    }
    assert_exact(&world.demo, &census);
}
