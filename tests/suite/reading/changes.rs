//! `list_changes`.

use mailwarden::internals::Fault;
use serde_json::{Value, json};

use super::{ANN, note, reply};
use crate::support::{World, thread_ids};

async fn since(world: &World, earlier: &Value) -> Value {
    world
        .call("list_changes", json!({"cursor": earlier["cursor"]}))
        .await
}

#[tokio::test]
async fn each_change_is_told_once_and_to_any_process() {
    let world = World::new(&[]);
    let old = world.fill(2, &["INBOX"]);
    let start = since(&world, &Value::Null).await;
    assert!(thread_ids(&start).is_empty());
    world.demo.relabel_thread(&old[0], &["STARRED"], &[]);
    world.demo.add(reply().labels(&["DRAFT"]).thread(&old[1]));
    world.demo.add(note(ANN).labels(&["SPAM"]));
    let new = world.fill(2, &["INBOX"]);

    let changes = since(&World::over(&world.demo, &[]), &start).await;
    assert_eq!(thread_ids(&changes), new);
    assert_eq!(
        (&changes["relabelledThreads"], &changes["newInSpamOrTrash"]),
        (&json!([old[0]]), &json!(1))
    );
    let later = since(&world, &changes).await;
    assert_eq!(
        (&later["threads"], &later["relabelledThreads"]),
        (&json!([]), &json!([]))
    );
}

#[tokio::test]
async fn a_flood_comes_in_parts_that_miss_nothing() {
    let world = World::new(&[]);
    let mut changes = since(&world, &Value::Null).await;
    let new = world.fill(120, &["INBOX"]);
    world.demo.shorten_pages(17);
    let mut told = Vec::new();
    for has_more in [json!(true), json!(true), Value::Null] {
        changes = since(&world, &changes).await;
        assert_eq!(changes["hasMore"], has_more);
        told.splice(..0, thread_ids(&changes));
    }
    assert_eq!(told, new);
}

#[tokio::test]
async fn an_expired_cursor_says_so_and_gives_one_that_works() {
    let world = World::new(&[]);
    let start = since(&world, &Value::Null).await;
    world.fill(1, &["INBOX"]);
    world.demo.expire_history();
    let expired = since(&world, &start).await;
    assert_eq!(expired["expired"], true);
    let new = world.fill(1, &["INBOX"]);
    assert_eq!(thread_ids(&since(&world, &expired).await), new);
    assert_eq!(
        world
            .fail("list_changes", json!({"cursor": "yesterday"}))
            .await["code"],
        "invalid_input"
    );
}

#[tokio::test]
async fn the_cursor_does_not_pass_mail_that_quota_left_untold() {
    let world = World::new(&[]);
    let start = since(&world, &Value::Null).await;
    let new = world.fill(4, &["INBOX"]);
    world
        .demo
        .fail(Fault::status(&new[2], 403, "dailyLimitExceeded"));
    let cut = since(&world, &start).await;
    assert!(cut["incomplete"].is_string(), "{cut}");
    assert_eq!(thread_ids(&since(&world, &cut).await), new);
}
