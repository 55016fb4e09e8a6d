//! Who waits for whom.

use mailwarden::internals::{Demo, Mail};
use serde_json::json;

use super::{ANN, BOB, note, reply};
use crate::support::{UPSTREAMS, World, thread_ids};

#[tokio::test]
async fn whoever_wrote_last_is_waiting_and_a_draft_is_no_answer() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world.demo.add(note(BOB).days_old(20));
        world.demo.add(note(BOB).labels(&[]).days_old(6));
        let answered = world.demo.add(note(ANN).days_old(5)).thread;
        world.demo.add(reply().thread(&answered).days_old(4));
        let drafted = world.demo.add(note(ANN).days_old(3)).thread;
        world.demo.add(reply().labels(&["DRAFT"]).thread(&drafted));
        world
            .demo
            .add(Mail::sent(Demo::ADDRESS, "Milk").labels(&["SENT", "INBOX"]));

        let mine = world.call("list_followups", json!({})).await;
        assert_eq!(
            (thread_ids(&mine), &mine["threads"][0]["waitingDays"]),
            (vec![drafted], &json!(3)),
            "{upstream:?}"
        );
        let theirs = world
            .call("list_followups", json!({"kind": "awaiting_reply"}))
            .await;
        assert_eq!(
            (thread_ids(&theirs), &theirs["threads"][0]["waitingDays"]),
            (vec![answered], &json!(4))
        );
        assert_eq!(
            thread_ids(
                &world
                    .call("list_followups", json!({"days": 30, "query": "from:bob"}))
                    .await
            )
            .len(),
            1
        );
    }
}

#[tokio::test]
async fn machines_are_left_out_unless_the_user_wrote_in_the_thread() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world.demo.add(note("no-reply@shop.example"));
        for category in ["CATEGORY_PROMOTIONS", "CATEGORY_UPDATES", "CATEGORY_SOCIAL"] {
            world.fill(1, &["INBOX", category]);
        }
        let ticket = world
            .demo
            .add(note(ANN).labels(&["INBOX", "CATEGORY_UPDATES"]))
            .thread;
        world.demo.add(reply().thread(&ticket));
        world.demo.add(
            note(ANN)
                .labels(&["INBOX", "CATEGORY_UPDATES"])
                .thread(&ticket),
        );
        assert_eq!(
            thread_ids(&world.call("list_followups", json!({})).await),
            [ticket],
            "{upstream:?}"
        );
    }
}

#[tokio::test]
async fn bulk_mail_is_passed_over_without_a_fetch_and_the_rest_pages() {
    let world = World::new(&[]);
    let people = world.fill(5, &["INBOX"]);
    world
        .demo
        .add(note(BOB).header("List-Id", "<news.roy.example>"));
    world.fill(200, &["INBOX", "CATEGORY_PROMOTIONS"]);
    assert_eq!(
        world
            .page_through("list_followups", json!({"maxResults": 2}), |_| {})
            .await,
        people
    );
    assert_eq!(
        world.demo.calls("messages.get") + world.demo.calls("threads.get"),
        6
    );
}
