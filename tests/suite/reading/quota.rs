//! Whole jobs within Google's limits, on a clock that the tests turn.

use std::time::Duration;

use mailwarden::internals::Fault;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{ANN, note, reply};
use crate::client::Client;
use crate::support::{HOSTED, REST, UPSTREAMS, World, items, text, thread_ids};

const LATENCY: Duration = Duration::from_millis(200);

/// A server that knows the mailbox's quota, and the threads in its inbox.
fn limited(upstream: (&str, &str), quota: u32, threads: usize) -> (World, Vec<String>) {
    let world = World::new(&[upstream, ("MAILWARDEN_QUOTA", &quota.to_string())]);
    world.demo.set_quota(quota);
    world.demo.set_latency(LATENCY);
    let threads = world.fill(threads, &["INBOX"]);
    (world, threads)
}

#[tokio::test(start_paused = true)]
async fn a_client_that_heeds_the_waits_gets_everything_and_google_refuses_nothing() {
    for (upstream, quota) in [(REST, 1_000), (HOSTED, 3_000)] {
        let (world, threads) = limited(upstream, quota, 160);
        let (mut arguments, mut found, mut waits) = (
            json!({"query": "in:inbox", "maxResults": 100}),
            Vec::new(),
            0,
        );
        while found.len() < threads.len() {
            match world.server.call("search", arguments.clone()).await {
                Ok(page) => {
                    let ids = thread_ids(&page);
                    assert!(
                        ids.len() == 100
                            || page["incomplete"].is_string() != page["nextPageToken"].is_null()
                    );
                    found.extend(ids);
                    arguments["pageToken"] = page["nextPageToken"].clone();
                }
                Err(error) => {
                    sleep(Duration::from_secs(
                        error["retryAfterSeconds"].as_u64().unwrap(),
                    ))
                    .await
                }
            }
            waits += 1;
            assert!(waits < 20, "{upstream:?} makes no headway");
        }
        assert_eq!(found, threads, "{upstream:?}");
        assert!(
            world.demo.units() > u64::from(quota)
                && world.demo.log().iter().all(|request| request.status < 400)
        );
    }
}

/// Forty old conversations, newest first, every third with a file, below more files than one page of a list holds.
fn old_mail(world: &World) -> Vec<(String, bool)> {
    let with_file = || note(ANN).attach("plan.txt", "text/plain", "Noon");
    world.demo.shorten_pages(10);
    for _ in 0..30 {
        world.demo.add(with_file().labels(&[]));
    }
    let add = |number: u64| {
        let has_file = number.is_multiple_of(3);
        let first = if has_file { with_file() } else { note(ANN) };
        let thread = world.demo.add(first.days_old(101 + 2 * number)).thread;
        world
            .demo
            .add(reply().thread(&thread).days_old(100 + 2 * number));
        (thread, has_file)
    };
    (0..40).map(add).collect()
}

fn with_files(page: &Value) -> Vec<(String, bool)> {
    let row = |row: &Value| {
        (
            text(&row["threadId"]).to_owned(),
            row["hasAttachments"] == true,
        )
    };
    items(&page["threads"]).iter().map(row).collect()
}

#[tokio::test(start_paused = true)]
async fn old_mail_that_was_fetched_before_the_quota_ran_out_is_shown() {
    let quotas = (1_000..1_040)
        .step_by(5)
        .map(|quota| (REST, quota))
        .chain([(HOSTED, 1_500)]);
    for (upstream, quota) in quotas {
        let (world, _) = limited(upstream, quota, 0);
        let (old, mut found) = (old_mail(&world), Vec::new());
        let mut arguments = json!({"query": "in:inbox", "maxResults": 100});
        while found.len() < old.len() {
            let page = world.call("search", arguments.clone()).await;
            assert!(
                !items(&page["threads"]).is_empty(),
                "{upstream:?} {quota}: {page}"
            );
            found.extend(with_files(&page));
            arguments["pageToken"] = page["nextPageToken"].clone();
            sleep(Duration::from_secs(61)).await;
        }
        assert_eq!(found, old, "{upstream:?} {quota}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_of_attachments_that_fails_costs_only_the_threads_that_it_leaves_in_doubt() {
    let world = World::new(&[]);
    let old = old_mail(&world);
    // The first page, the whole span, which is too long, and its newer half get through.
    world.demo.fail(
        Fault::status("has:attachment", 403, "dailyLimitExceeded")
            .skip(3)
            .always(),
    );
    let page = world
        .call("search", json!({"query": "in:inbox", "maxResults": 100}))
        .await;
    let shown = with_files(&page);
    assert!(
        (20..40).contains(&shown.len()) && page["incomplete"].is_string(),
        "{page}"
    );
    assert_eq!(shown, old[..shown.len()]);
}

#[tokio::test(start_paused = true)]
async fn quota_spent_elsewhere_is_an_error_with_a_wait_that_is_long_enough() {
    for upstream in UPSTREAMS {
        let (world, threads) = limited(upstream, 6_000, 3);
        assert!(world.demo.spend_elsewhere(6_000));
        let error = world.fail("search", json!({"query": "in:inbox"})).await;
        assert_eq!(
            (&error["code"], &error["retryable"]),
            (&json!("rate_limited"), &json!(true)),
            "{upstream:?}"
        );
        sleep(Duration::from_secs(
            error["retryAfterSeconds"].as_u64().unwrap(),
        ))
        .await;
        assert_eq!(world.find("in:inbox").await, threads);
    }
}

#[tokio::test(start_paused = true)]
async fn a_digest_that_quota_cuts_short_says_so() {
    let (world, _) = limited(REST, 6_000, 100);
    assert!(world.demo.spend_elsewhere(5_000));
    let digest = world.call("triage_digest", json!({})).await;
    assert!(
        (1..50).contains(&digest["sampled"].as_u64().unwrap()),
        "{digest}"
    );
    assert!(digest["hasMore"] == true && text(&digest["incomplete"]).contains("quota"));
}

#[tokio::test(start_paused = true)]
async fn requests_that_google_refused_for_quota_do_not_use_up_the_next_minute() {
    let (world, _) = limited(REST, 6_000, 100);
    assert!(world.demo.spend_elsewhere(5_500));
    sleep(Duration::from_secs(22)).await;
    for _ in 0..2 {
        let digest = world.call("triage_digest", json!({})).await;
        assert_eq!(
            (&digest["sampled"], digest.get("incomplete")),
            (&json!(100), None)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_low_ceiling_on_concurrency_is_found_and_kept_to() {
    for ceiling in [1, 2, 5] {
        let (world, threads) = limited(REST, 6_000, 100);
        world.demo.set_concurrency_ceiling(ceiling);
        let page = world
            .call("search", json!({"query": "in:inbox", "maxResults": 100}))
            .await;
        assert_eq!(thread_ids(&page), threads, "{ceiling}");
        let refused = world
            .demo
            .log()
            .iter()
            .filter(|request| request.status == 429)
            .count();
        assert!(
            (1..50).contains(&refused),
            "{refused} refusals under a ceiling of {ceiling}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_call_starts_no_more_requests() {
    let (world, _) = limited(REST, 6_000, 100);
    let mut client = Client::of(&world).await;
    let id = client
        .start("tools/call", json!({"name": "triage_digest"}))
        .await;
    while world.demo.calls("messages.get") == 0 {
        sleep(LATENCY / 10).await;
    }
    client
        .notify("notifications/cancelled", json!({"requestId": id}))
        .await;
    sleep(Duration::from_secs(60)).await;
    assert!(
        world.demo.calls("messages.get") <= 24,
        "{}",
        world.demo.calls("messages.get")
    );
    assert_eq!(
        client.call("get_profile", json!({})).await["structuredContent"]["messagesTotal"],
        100
    );
}

#[tokio::test(start_paused = true)]
async fn progress_rises_and_comes_only_when_asked_for() {
    let (world, _) = limited(REST, 6_000, 100);
    let mut client = Client::of(&world).await;
    client.call("triage_digest", json!({})).await;
    assert!(client.heard.is_empty());
    client
        .result(
            "tools/call",
            json!({"name": "triage_digest", "_meta": {"progressToken": "p"}}),
        )
        .await;
    assert!(
        client.heard.len() > 1
            && client
                .heard
                .iter()
                .all(|note| note["params"]["progressToken"] == "p")
    );
    assert!(
        client.heard.is_sorted_by(
            |a, b| a["params"]["progress"].as_f64() < b["params"]["progress"].as_f64()
        )
    );
}
