//! Paging gives every thread exactly once, whatever happens between the pages.

use serde_json::{Value, json};

use super::{ANN, BOB, note};
use crate::support::{UPSTREAMS, World, thread_ids};

fn inbox() -> Value {
    json!({"query": "in:inbox", "maxResults": 7})
}

/// Sixty threads, newest first, a third of them with messages on both sides of many pages.
fn interleaved(world: &World) -> Vec<String> {
    for thread in world.fill(60, &["INBOX"]).iter().step_by(3) {
        world.demo.add(note(BOB).thread(thread));
    }
    world.demo.matching_threads("in:inbox")
}

#[tokio::test]
async fn every_thread_comes_once_however_short_the_pages_of_gmail_are() {
    for upstream in UPSTREAMS {
        for longest in [500, 4] {
            let world = World::new(&[upstream]);
            let threads = interleaved(&world);
            world.demo.shorten_pages(longest);
            assert_eq!(
                world.page_through("search", inbox(), |_| {}).await,
                threads,
                "{upstream:?} {longest}"
            );
        }
    }
}

#[tokio::test]
async fn archiving_each_page_skips_nothing() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let threads = interleaved(&world);
        let archive = |page: &[String]| {
            page.iter()
                .for_each(|id| world.demo.relabel_thread(id, &[], &["INBOX"]))
        };
        assert_eq!(
            world.page_through("search", inbox(), archive).await,
            threads,
            "{upstream:?}"
        );
    }
}

#[tokio::test]
async fn new_mail_between_pages_repeats_nothing() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let threads = interleaved(&world);
        let deliver = |_: &[String]| {
            world.demo.add(note(ANN));
        };
        assert_eq!(
            world.page_through("search", inbox(), deliver).await,
            threads,
            "{upstream:?}"
        );
    }
}

#[tokio::test]
async fn a_reply_between_pages_neither_hides_nor_repeats_its_thread() {
    let world = World::new(&[]);
    let threads = interleaved(&world);
    let deliver = |_: &[String]| {
        [0, 30, 59].into_iter().for_each(|at| {
            world.demo.add(note(ANN).thread(&threads[at]));
        })
    };
    assert_eq!(
        world.page_through("search", inbox(), deliver).await,
        threads
    );
}

#[tokio::test]
async fn a_token_works_in_another_process_and_when_the_next_thread_has_left() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let threads = world.fill(10, &["INBOX"]);
        let token = world.call("search", inbox()).await["nextPageToken"].take();
        threads[..8]
            .iter()
            .for_each(|thread| world.demo.relabel_thread(thread, &[], &["INBOX"]));
        let next = json!({"query": "in:inbox", "pageToken": token});
        assert_eq!(
            thread_ids(
                &World::over(&world.demo, &[upstream])
                    .call("search", next)
                    .await
            ),
            threads[8..]
        );
    }
}

#[tokio::test]
async fn a_token_for_another_query_is_refused() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world.fill(10, &["INBOX"]);
        for token in [
            world.call("search", inbox()).await["nextPageToken"].take(),
            json!("made-up"),
        ] {
            assert_eq!(
                world
                    .fail("search", json!({"query": "hello", "pageToken": token}))
                    .await["code"],
                "invalid_input"
            );
        }
    }
}
