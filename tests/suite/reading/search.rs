//! What a search finds, and what its rows say.

use mailwarden::internals::{Demo, Fault, Mail};
use serde_json::json;

use super::{ANN, BOB, note, reply};
use crate::support::{HOSTED, UPSTREAMS, World, items, thread_ids};

#[tokio::test]
async fn a_row_has_the_first_sender_the_newest_snippet_and_all_labels() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let thread = world
            .demo
            .add(note(ANN).labels(&["INBOX"]).days_old(2))
            .thread;
        world.demo.add(
            Mail::new(BOB, "Re: Plans")
                .text("Fish & <chips>")
                .labels(&["STARRED"])
                .thread(&thread),
        );
        let row = &world.call("search", json!({"query": "in:inbox"})).await["threads"][0];
        assert_eq!(
            [&row["from"], &row["lastFrom"], &row["subject"]],
            [ANN, BOB, "Plans"],
            "{upstream:?}"
        );
        assert_eq!(row["snippet"], "Fish & <chips>");
        assert_eq!(
            (&row["labelIds"], &row["messageCount"]),
            (&json!(["INBOX", "STARRED"]), &json!(2))
        );
    }
}

#[tokio::test]
async fn a_stale_index_gives_no_false_hit() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let unread = world.fill(3, &["INBOX", "UNREAD"]);
        world
            .fill(20, &["INBOX"])
            .iter()
            .for_each(|thread| world.demo.make_stale_unread(thread));
        for query in [
            "is:unread",
            "is:unread \"hello\"",
            "(in:inbox is:unread)",
            "-is:read",
        ] {
            assert_eq!(world.find(query).await, unread, "{upstream:?} {query}");
        }
    }
}

#[tokio::test]
async fn one_message_has_every_label_asked_for_and_none_has_one_ruled_out() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let split = world.demo.add(note(ANN).labels(&["STARRED"])).thread;
        world.demo.add(note(BOB).thread(&split));
        let plain = world.demo.add(note(ANN)).thread;
        let both = world
            .demo
            .add(note(ANN).labels(&["INBOX", "STARRED"]))
            .thread;
        assert_eq!(
            world.find("in:inbox is:starred").await,
            [&*both],
            "{upstream:?}"
        );
        assert_eq!(
            world.find("in:inbox -is:starred").await,
            [plain],
            "{upstream:?}"
        );
        assert_eq!(world.find("is:read").await, [both], "{upstream:?}");
    }
}

#[tokio::test]
async fn trashed_messages_count_only_when_asked_for() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let thread = world.demo.add(note(ANN).labels(&["INBOX"])).thread;
        world.demo.add(
            note(BOB)
                .labels(&["TRASH", "UNREAD", "STARRED"])
                .thread(&thread),
        );
        assert!(world.find("is:unread").await.is_empty(), "{upstream:?}");
        for query in ["in:inbox -is:starred", "in:trash is:unread"] {
            assert_eq!(world.find(query).await, [&*thread], "{upstream:?} {query}");
        }
    }
}

#[tokio::test]
async fn predicates_that_cannot_be_checked_are_named() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world.fill(2, &["INBOX", "UNREAD"]);
        let page = world
            .call(
                "search",
                json!({"query": "in:inbox (is:unread OR is:starred)"}),
            )
            .await;
        assert_eq!(
            (thread_ids(&page).len(), &page["unverifiedPredicates"]),
            (2, &json!(["+UNREAD", "+STARRED"]))
        );
        assert_eq!(
            world
                .call("search", json!({"query": "is:unread"}))
                .await
                .get("unverifiedPredicates"),
            None
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_thread_that_cannot_be_fetched_is_named_and_one_that_is_gone_is_not() {
    let world = World::new(&[]);
    let threads = world.fill(4, &["INBOX"]);
    world
        .demo
        .fail(Fault::status(&threads[1], 500, "backendError").always());
    world
        .demo
        .fail(Fault::status(&threads[2], 404, "notFound").always());
    let page = world.call("search", json!({"query": "in:inbox"})).await;
    assert_eq!(thread_ids(&page), [&*threads[0], &threads[3]]);
    assert_eq!(page["unreadable"], json!([threads[1]]));
}

#[tokio::test]
async fn with_no_hits_it_says_whether_spam_has_some() {
    let world = World::new(&[]);
    world.demo.add(note(ANN).labels(&["SPAM"]));
    for (query, in_spam) in [
        ("from:ann", json!(true)),
        ("in:inbox from:ann", json!(true)),
        ("from:bob", json!(false)),
    ] {
        assert_eq!(
            world.call("search", json!({"query": query})).await["matchesInSpam"],
            in_spam,
            "{query}"
        );
    }
    assert_eq!(world.find("in:spam").await.len(), 1);
    let hosted = World::over(&world.demo, &[HOSTED]);
    assert_eq!(
        hosted
            .call("search", json!({"query": "from:ann"}))
            .await
            .get("matchesInSpam"),
        None
    );
}

#[tokio::test]
async fn attachments_and_invitations_show_on_threads_beyond_the_first_page_of_any_list() {
    let world = World::new(&[]);
    let invitation = |from| note(from).attach("meet.ics", "text/calendar", "BEGIN:VCALENDAR");
    world.demo.add(note(ANN).days_old(300));
    world.demo.add(invitation(ANN).days_old(200));
    let answered = world.demo.add(note(ANN).days_old(100)).thread;
    world.demo.add(
        reply()
            .attach("a.txt", "text/plain", "A")
            .thread(&answered)
            .days_old(90),
    );
    for days in 1..40 {
        world.demo.add(invitation(BOB).days_old(days));
    }
    world.demo.shorten_pages(5);
    let page = world.call("search", json!({"query": "from:ann"})).await;
    let marks: Vec<_> = items(&page["threads"])
        .iter()
        .map(|row| json!([row["hasAttachments"], row["signals"]]))
        .collect();
    assert_eq!(
        marks,
        [
            json!([true, []]),
            json!([true, ["calendar"]]),
            json!([false, []])
        ]
    );
}

#[tokio::test]
async fn a_reply_that_redirects_the_answers_is_signalled() {
    let world = World::new(&[]);
    let thread = world.demo.add(note(ANN)).thread;
    world.demo.add(
        note(ANN)
            .header("Reply-To", "ann@elsewhere.example")
            .thread(&thread),
    );
    world.demo.add(reply().thread(&thread));
    let page = world.call("search", json!({"query": "in:inbox"})).await;
    assert_eq!(page["threads"][0]["signals"], json!(["replyToMismatch"]));
}

#[tokio::test]
async fn a_page_costs_under_700_units_whatever_the_size_of_the_mailbox() {
    for messages in [1_000, 10_000] {
        let world = World::over(&Demo::generated(messages, 1), &[]);
        assert_eq!(
            world.find("in:inbox is:unread").await,
            world.demo.matching_threads("in:inbox is:unread")[..25]
        );
        assert!(
            world.demo.units() <= 700,
            "{} units among {messages}",
            world.demo.units()
        );
    }
}

#[tokio::test]
async fn the_count_is_what_paging_would_give() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let threads = world.fill(60, &["INBOX"]);
        world.demo.add(note(ANN).thread(&threads[3]));
        world
            .demo
            .add(note(ANN).labels(&["STARRED"]).thread(&threads[4]));
        world.fill(2, &["TRASH"]);
        for (query, totals) in [
            ("in:inbox", [60, 61]),
            ("in:inbox -is:starred", [59, 60]),
            ("subject:nothing", [0, 0]),
        ] {
            let page = world
                .call(
                    "search",
                    json!({"query": query, "maxResults": 2, "count": true}),
                )
                .await;
            assert_eq!(
                [&page["totalThreads"], &page["totalMessages"]],
                totals,
                "{upstream:?} {query}"
            );
        }
    }
}

#[tokio::test]
async fn a_row_names_the_users_labels_and_whom_they_wrote_to() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world
            .demo
            .add(note(BOB).labels(&["INBOX", "Clients/Acme", "MCP/Snoozed"]));
        world.demo.add(super::reply());
        let page = world.call("search", json!({"query": "in:anywhere"})).await;
        let [sent, received] = [&page["threads"][0], &page["threads"][1]];
        assert_eq!(
            (&sent["to"], sent.get("labels")),
            (&json!(ANN), None),
            "{upstream:?}"
        );
        assert_eq!(
            (received.get("to"), &received["labels"]),
            (None, &json!(["Clients/Acme"]))
        );
    }
}
