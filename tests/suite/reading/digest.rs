//! `triage_digest` and `list_subscriptions`, which count the same slice.

use mailwarden::internals::Demo;
use serde_json::json;

use super::{ANN, BOB, note};
use crate::support::{UPSTREAMS, World, column};

#[tokio::test]
async fn a_digest_counts_by_address_label_and_true_age() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world
            .demo
            .add(note(ANN).labels(&["INBOX", "Work/Clients"]).days_old(90));
        world.demo.add(
            note("A. Lee <ANN@lee.example>")
                .labels(&["INBOX", "UNREAD", "Work/Clients"])
                .days_old(10),
        );
        world.demo.add(
            note("Ann Lee <ann@copy.example>")
                .attach("a.txt", "text/plain", "A")
                .days_old(3),
        );
        world.demo.add(note(ANN));
        let digest = world.call("triage_digest", json!({})).await;
        assert_eq!(
            [
                &digest["sampled"],
                &digest["unread"],
                &digest["withAttachments"]
            ],
            [4, 3, 1],
            "{upstream:?}"
        );
        assert_eq!(
            digest["byAge"],
            json!({"last24h": 1, "last7d": 1, "last30d": 1, "older": 1, "undated": 0})
        );
        assert_eq!(
            column(&digest["topSenders"], "sender"),
            ["ann@lee.example", "ann@copy.example"]
        );
        assert_eq!(
            [
                &digest["topSenders"][0]["count"],
                &digest["topSenders"][0]["unread"]
            ],
            [3, 2]
        );
        assert_eq!(
            digest["topLabels"],
            json!([{"label": "Work/Clients", "count": 2}])
        );
    }
}

#[tokio::test]
async fn a_forged_date_header_does_not_change_an_age() {
    let world = World::new(&[]);
    world.demo.add(
        note(ANN)
            .header("Date", "Thu, 1 Jan 2099 00:00:00 +0000")
            .days_old(90),
    );
    assert_eq!(
        world.call("triage_digest", json!({})).await["byAge"]["older"],
        1
    );
}

#[tokio::test]
async fn has_more_is_exact_even_when_the_next_candidate_fails_the_live_check() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let starred = world.demo.add(note(ANN).labels(&["STARRED"])).thread;
        world.demo.add(note(BOB).thread(&starred));
        world.fill(5, &["INBOX"]);
        for (max, has_more) in [(4, true), (5, false), (6, false)] {
            for tool in ["triage_digest", "list_subscriptions"] {
                let result = world
                    .call(tool, json!({"query": "in:inbox -is:starred", "max": max}))
                    .await;
                assert_eq!(result["hasMore"], has_more, "{upstream:?} {tool} {max}");
            }
        }
    }
}

#[tokio::test]
async fn only_snoozes_that_are_due_are_overdue() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world.fill(2, &["MCP/Snoozed", "MCP/Snoozed/2020-01-01"]);
        world.fill(1, &["MCP/Snoozed", "MCP/Snoozed/2020-01-01", "TRASH"]);
        world.fill(1, &["MCP/Snoozed", "MCP/Snoozed/2999-01-01"]);
        assert_eq!(
            world.call("triage_digest", json!({})).await["overdueSnoozes"],
            2,
            "{upstream:?}"
        );
    }
}

#[tokio::test]
async fn subscriptions_come_by_size_each_with_its_way_out() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let add = |mail: mailwarden::internals::Mail| {
            world.demo.add(mail.labels(&["CATEGORY_PROMOTIONS"])).thread
        };
        let shop = "Shop <deals@shop.example>";
        add(note(shop).one_click("https://shop.example/out"));
        add(note(shop).one_click("https://shop.example/out"));
        let newest = add(note(shop).one_click("https://shop.example/out"));
        for _ in 0..2 {
            add(note(ANN).header("List-Unsubscribe", "<mailto:out@lee.example>"));
        }
        add(note(BOB));
        let rows = &world.call("list_subscriptions", json!({})).await["subscriptions"];
        assert_eq!(
            column(rows, "sender"),
            ["deals@shop.example", "ann@lee.example", "bob@roy.example"]
        );
        assert_eq!(
            column(rows, "optOut"),
            ["one-click", "mailto", "none"],
            "{upstream:?}"
        );
        assert_eq!(
            (&rows[0]["threads"], &rows[0]["newestThreadId"]),
            (&json!(3), &json!(newest))
        );
    }
}

#[tokio::test]
async fn a_hundred_threads_cost_under_2600_units() {
    let world = World::over(&Demo::generated(3_000, 1), &[]);
    for tool in ["triage_digest", "list_subscriptions"] {
        world.demo.clear_log();
        assert_eq!(world.call(tool, json!({})).await["sampled"], 100);
        assert!(
            world.demo.units() <= 2_600,
            "{tool}: {}",
            world.demo.units()
        );
    }
}

#[tokio::test]
async fn a_subscription_is_a_list_and_its_query_selects_just_that_mail() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let issue = |from: &str, list: &str| {
            world
                .demo
                .add(
                    note(from)
                        .header("List-Id", list)
                        .labels(&["CATEGORY_PROMOTIONS"]),
                )
                .thread
        };
        let mut morning = vec![
            issue("news@herald.example", "<morning.herald.example>"),
            issue("news+2@herald.example", "Morning <Morning.Herald.example>"),
            issue("news@herald.example", "<morning.herald.example>"),
        ];
        let mut offers = vec![
            issue("news@herald.example", "<4815162342.mailer.example>"),
            issue("news@herald.example", "<4815162343.mailer.example>"),
        ];
        morning.reverse();
        offers.reverse();
        let rows = &world.call("list_subscriptions", json!({})).await["subscriptions"];
        assert_eq!(
            [rows[0].get("listId"), rows[1].get("listId")],
            [Some(&json!("morning.herald.example")), None],
            "{upstream:?}"
        );
        let queries = column(rows, "query");
        assert_eq!(
            [world.find(&queries[0]).await, world.find(&queries[1]).await],
            [morning, offers]
        );
    }
}

#[tokio::test]
async fn the_user_is_no_subscription() {
    let world = World::new(&[]);
    let thread = world.demo.add(super::reply()).thread;
    world.demo.add(note(ANN).thread(&thread));
    let result = world
        .call("list_subscriptions", json!({"query": "in:inbox"}))
        .await;
    assert_eq!(
        column(&result["subscriptions"], "query"),
        ["in:inbox from:ann@lee.example"]
    );
}
