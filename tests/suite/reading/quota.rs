//! Whole jobs within Google's limits, on a clock that the tests turn.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use crate::client::Client;
use crate::support::{HOSTED, REST, UPSTREAMS, World, text, thread_ids};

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
        let (mut arguments, mut found, mut waits) = (json!({"query": "in:inbox", "maxResults": 100}), Vec::new(), 0);
        while found.len() < threads.len() {
            match world.server.call("search", arguments.clone()).await {
                Ok(page) => {
                    let ids = thread_ids(&page);
                    assert!(ids.len() == 100 || page["incomplete"].is_string() != page["nextPageToken"].is_null());
                    found.extend(ids);
                    arguments["pageToken"] = page["nextPageToken"].clone();
                }
                Err(error) => sleep(Duration::from_secs(error["retryAfterSeconds"].as_u64().unwrap())).await,
            }
            waits += 1;
            assert!(waits < 20, "{upstream:?} makes no headway");
        }
        assert_eq!(found, threads, "{upstream:?}");
        assert!(world.demo.units() > u64::from(quota) && world.demo.log().iter().all(|request| request.status < 400));
    }
}

#[tokio::test(start_paused = true)]
async fn quota_spent_elsewhere_is_an_error_with_a_wait_that_is_long_enough() {
    for upstream in UPSTREAMS {
        let (world, threads) = limited(upstream, 6_000, 3);
        assert!(world.demo.spend_elsewhere(6_000));
        let error = world.fail("search", json!({"query": "in:inbox"})).await;
        assert_eq!((&error["code"], &error["retryable"]), (&json!("rate_limited"), &json!(true)), "{upstream:?}");
        sleep(Duration::from_secs(error["retryAfterSeconds"].as_u64().unwrap())).await;
        assert_eq!(world.find("in:inbox").await, threads);
    }
}

#[tokio::test(start_paused = true)]
async fn a_digest_that_quota_cuts_short_says_so() {
    let (world, _) = limited(REST, 6_000, 100);
    assert!(world.demo.spend_elsewhere(5_000));
    let digest = world.call("triage_digest", json!({})).await;
    assert!((1..50).contains(&digest["sampled"].as_u64().unwrap()), "{digest}");
    assert!(digest["hasMore"] == true && text(&digest["incomplete"]).contains("quota"));
}

#[tokio::test(start_paused = true)]
async fn requests_that_google_refused_for_quota_do_not_use_up_the_next_minute() {
    let (world, _) = limited(REST, 6_000, 100);
    assert!(world.demo.spend_elsewhere(5_500));
    sleep(Duration::from_secs(22)).await;
    for _ in 0..2 {
        let digest = world.call("triage_digest", json!({})).await;
        assert_eq!((&digest["sampled"], digest.get("incomplete")), (&json!(100), None));
    }
}

#[tokio::test(start_paused = true)]
async fn a_low_ceiling_on_concurrency_is_found_and_kept_to() {
    for ceiling in [1, 2, 5] {
        let (world, threads) = limited(REST, 6_000, 100);
        world.demo.set_concurrency_ceiling(ceiling);
        let page = world.call("search", json!({"query": "in:inbox", "maxResults": 100})).await;
        assert_eq!(thread_ids(&page), threads, "{ceiling}");
        let refused = world.demo.log().iter().filter(|request| request.status == 429).count();
        assert!((1..50).contains(&refused), "{refused} refusals under a ceiling of {ceiling}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_call_starts_no_more_requests() {
    let (world, _) = limited(REST, 6_000, 100);
    let mut client = Client::of(&world).await;
    let id = client.start("tools/call", json!({"name": "triage_digest"})).await;
    while world.demo.calls("messages.get") == 0 {
        sleep(LATENCY / 10).await;
    }
    client.notify("notifications/cancelled", json!({"requestId": id})).await;
    sleep(Duration::from_secs(60)).await;
    assert!(world.demo.calls("messages.get") <= 24, "{}", world.demo.calls("messages.get"));
    assert_eq!(client.call("get_profile", json!({})).await["structuredContent"]["messagesTotal"], 100);
}

#[tokio::test(start_paused = true)]
async fn progress_rises_and_comes_only_when_asked_for() {
    let (world, _) = limited(REST, 6_000, 100);
    let mut client = Client::of(&world).await;
    client.call("triage_digest", json!({})).await;
    assert!(client.heard.is_empty());
    client.result("tools/call", json!({"name": "triage_digest", "_meta": {"progressToken": "p"}})).await;
    assert!(client.heard.len() > 1 && client.heard.iter().all(|note| note["params"]["progressToken"] == "p"));
    assert!(client.heard.is_sorted_by(|a, b| a["params"]["progress"].as_f64() < b["params"]["progress"].as_f64()));
}
