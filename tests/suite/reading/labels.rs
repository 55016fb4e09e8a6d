//! `list_labels`.

use serde_json::json;

use super::{ANN, note};
use crate::support::{UPSTREAMS, World, column, items};

#[tokio::test]
async fn many_labels_come_whole_with_a_hint_or_in_pages() {
    let world = World::new(&[]);
    for number in 0..800 {
        world.demo.add_label(&format!("Account {number}"));
    }
    let whole = world.call("list_labels", json!({})).await;
    assert!(whole.to_string().starts_with(r#"{"hint":"#));
    let mut paged = Vec::new();
    for page in world
        .follow("list_labels", json!({"maxChars": 10_000}))
        .await
    {
        assert!(page["labels"].to_string().len() <= 10_001 && page.get("hint").is_none());
        paged.extend(column(&page["labels"], "id"));
    }
    let mut all = column(&whole["labels"], "id");
    all.sort();
    paged.sort();
    assert_eq!(paged, all);
}

#[tokio::test]
async fn labels_are_found_by_part_of_their_name_and_counted() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world.fill(2, &["Receipts"]);
        world
            .demo
            .add(note(ANN).labels(&["Receipts", "Other", "UNREAD"]));
        let result = world
            .call("list_labels", json!({"contains": "CEIP", "counts": true}))
            .await;
        let [row] = items(&result["labels"]) else {
            panic!("{upstream:?} {result}")
        };
        assert_eq!([&row["messages"], &row["unread"]], [3, 1], "{upstream:?}");
    }
}

#[tokio::test]
async fn hidden_mail_is_in_no_count() {
    let world = World::new(&[("MAILWARDEN_HIDE", "from:bank.example")]);
    world.fill(1, &["Receipts"]);
    world.fill(2, &["Receipts", "UNREAD"]);
    world
        .demo
        .add(note("desk@bank.example").labels(&["Receipts", "UNREAD"]));
    let result = world
        .call(
            "list_labels",
            json!({"contains": "receipts", "counts": true}),
        )
        .await;
    assert_eq!(
        [
            &result["labels"][0]["messages"],
            &result["labels"][0]["unread"]
        ],
        [3, 2]
    );
}
