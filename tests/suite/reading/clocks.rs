//! Order and age go by arrival, whatever the sender's clock says and whichever clock Gmail searches by.

use mailwarden::internals::OpenPoint;
use serde_json::json;

use super::{ANN, note, reply};
use crate::support::{UPSTREAMS, World, column, items};

const DAY: i64 = 24 * 3600;

fn under_either_clock(settings: &[(&str, &str)]) -> [World; 2] {
    let by_date = World::new(settings);
    by_date.demo.assume(OpenPoint::SearchesByInternalDate);
    [World::new(settings), by_date]
}

#[tokio::test]
async fn a_thread_reads_in_the_order_of_arrival() {
    for world in UPSTREAMS
        .into_iter()
        .flat_map(|upstream| under_either_clock(&[upstream]))
    {
        let first = world.demo.add(note(ANN).days_old(3).lag(-5 * DAY));
        let second = world.demo.add(reply().thread(&first.thread).days_old(2));
        let third = world
            .demo
            .add(note(ANN).thread(&first.thread).days_old(1).lag(5 * DAY));
        let thread = world
            .call("get_thread", json!({"threadId": first.thread}))
            .await;
        assert_eq!(
            column(&thread["messages"], "id"),
            [first.id, second.id, third.id]
        );
    }
}

#[tokio::test]
async fn older_mail_keeps_its_attachments_whatever_its_date() {
    for world in UPSTREAMS
        .into_iter()
        .flat_map(|upstream| under_either_clock(&[upstream]))
    {
        let with_file = |from| note(from).attach("a.txt", "text/plain", "a");
        for (place, lag) in [2 * DAY, 3, 1800, -600, 0, 0, 0, -2 * DAY]
            .into_iter()
            .enumerate()
        {
            world.demo.add(
                with_file("old@old.example")
                    .days_old(30 - place as u64)
                    .lag(lag),
            );
        }
        for _ in 0..30 {
            world.demo.add(with_file(ANN));
        }
        world.demo.shorten_pages(10);
        let found = world
            .call("search", json!({"query": "from:old.example"}))
            .await;
        let rows = items(&found["threads"]);
        assert!(
            rows.len() == 8 && rows.iter().all(|row| row["hasAttachments"] == true),
            "{found}"
        );
    }
}

#[tokio::test]
async fn mail_that_is_dated_ahead_is_on_a_later_page_all_the_same() {
    for world in under_either_clock(&[]) {
        let ahead = world.demo.add(note(ANN).days_old(1).lag(-3 * DAY)).thread;
        let mut threads = world.fill(3, &["INBOX"]);
        threads.push(ahead);
        let arguments = json!({"query": "in:inbox", "maxResults": 2});
        assert_eq!(
            world.page_through("search", arguments, |_| {}).await,
            threads
        );
    }
}
