//! `inbox_brief`.

use std::collections::HashSet;

use mailwarden::internals::{Demo, OpenPoint};
use serde_json::{Value, json};

use super::{ANN, BOB, note, out_of_office, reply};
use crate::support::{UPSTREAMS, World, column, items};

fn listed(brief: &Value) -> usize {
    let in_bulk: usize = items(&brief["bulk"])
        .iter()
        .map(|row| items(&row["threadIds"]).len())
        .sum();
    items(&brief["people"]).len() + in_bulk
}

#[tokio::test]
async fn each_thread_is_in_the_part_where_it_belongs() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world.demo.assume(OpenPoint::SearchesByInternalDate);
        world.demo.add(note("old@friends.example").days_old(30));
        let awaited = world.demo.add(reply().days_old(5)).thread;
        world
            .demo
            .add(out_of_office(ANN).thread(&awaited).days_old(4));
        let unanswered = world
            .demo
            .add(note(BOB).days_old(3).lag(-3 * 86_400))
            .thread;
        world.fill(1, &["MCP/Snoozed", "MCP/Snoozed/2020-01-01"]);
        let letter = || note("news@shop.example").header("List-Id", "<news.shop.example>");
        let letters = [
            world.demo.add(letter()).thread,
            world.demo.add(letter()).thread,
        ];
        let known = world.demo.add(note("old@friends.example")).thread;
        let stranger = world
            .demo
            .add(note("new@else.example").lag(3 * 86_400))
            .thread;

        let brief = world.call("inbox_brief", json!({})).await;
        assert_eq!(
            [
                &brief["newThreads"],
                &brief["omitted"],
                &brief["overdueSnoozes"]
            ],
            [4, 0, 1],
            "{upstream:?} {brief}"
        );
        assert_eq!(
            column(&brief["people"], "threadId"),
            [stranger, known],
            "{upstream:?}"
        );
        assert_eq!(
            [
                brief["people"][0].get("newSender"),
                brief["people"][1].get("newSender")
            ],
            [Some(&json!(true)), None],
            "{upstream:?}"
        );
        assert_eq!(
            brief["bulk"],
            json!([{"sender": "news@shop.example", "name": "", "subjects": ["Plans"], "threadIds": [letters[1], letters[0]]}])
        );
        assert_eq!(column(&brief["needsReply"], "threadId"), [unanswered]);
        assert_eq!(
            column(&brief["awaitingReply"], "threadId"),
            [awaited],
            "{upstream:?}"
        );
    }
}

#[tokio::test]
async fn a_usual_morning_takes_3000_units_and_20000_characters_and_no_fetch_twice() {
    let world = World::over(&Demo::generated(3_000, 1), &[]);
    let brief = world.call("inbox_brief", json!({})).await;
    assert_eq!(
        brief["newThreads"],
        world.demo.matching_threads("in:inbox newer_than:1d").len()
    );
    assert_eq!(brief["newThreads"], listed(&brief));
    assert!(
        world.demo.units() <= 3_000 && brief.to_string().len() <= 20_000,
        "{} units for {brief}",
        world.demo.units()
    );
    let mut fetched = HashSet::new();
    for request in world
        .demo
        .log()
        .into_iter()
        .filter(|request| request.method.ends_with(".get"))
    {
        assert!(fetched.insert(request.target.clone()), "{}", request.target);
    }
}

#[tokio::test]
async fn in_a_flood_it_is_bulk_mail_that_is_omitted() {
    let world = World::new(&[]);
    let person = world.demo.add(note(BOB)).thread;
    world.fill(600, &["INBOX", "CATEGORY_PROMOTIONS"]);
    let brief = world.call("inbox_brief", json!({})).await;
    assert_eq!(
        [&brief["newThreads"], &brief["omitted"]],
        [601, 601 - listed(&brief)]
    );
    assert_eq!(column(&brief["people"], "threadId"), [person]);
    assert!(brief["hint"].is_string() && world.demo.units() <= 3_000);
}
