//! Tokens, quota, concurrency, faults and the log.

use std::io::Read;
use std::time::Duration;

use crate::demo::testing::*;

fn refresh(demo: &Demo, url: &str) -> (u16, Value) {
    parsed(&exchange(
        demo,
        http::Request::post(url)
            .body("grant_type=refresh_token&refresh_token=x".into())
            .unwrap(),
    ))
}

fn profile(demo: &Demo) -> (u16, Value) {
    call(demo, "GET profile", Value::Null)
}

#[test]
fn a_token_works_until_it_expires_or_is_revoked() {
    let demo = Demo::empty();
    let status_with = |token: &Value| {
        let mut request = request("GET profile", &Value::Null);
        let bearer = format!("Bearer {}", token["access_token"].as_str().unwrap());
        request
            .headers_mut()
            .insert("authorization", bearer.parse().unwrap());
        exchange(&demo, request).status().as_u16()
    };
    let old = refresh(&demo, "https://accounts.google.com/o/oauth2/token").1;
    demo.expire_access_tokens();
    let new = refresh(&demo, "https://oauth2.googleapis.com/token").1;
    assert_eq!([status_with(&old), status_with(&new)], [401, 200]);
    demo.grant_only(&["gmail.readonly"]);
    assert_eq!(
        refusal(call(&demo, "POST labels", json!({"name": "a"}))),
        "403 insufficientPermissions"
    );
    demo.revoke_tokens();
    assert_eq!(status_with(&new), 401);
    assert_eq!(
        refresh(&demo, "https://oauth2.googleapis.com/token").1["error"],
        "invalid_grant"
    );
}

#[tokio::test(start_paused = true)]
async fn the_quota_comes_back_whole_after_a_fixed_minute() {
    let demo = Demo::empty();
    demo.set_quota(10);
    assert!(demo.spend_elsewhere(9));
    tokio::time::advance(Duration::from_secs(59)).await;
    assert_eq!(profile(&demo).0, 200);
    let refused = profile(&demo);
    assert!(refused.1["error"]["details"][0]["metadata"]["window_start_time"].is_string());
    assert_eq!(refusal(refused), "403 rateLimitExceeded");
    tokio::time::advance(Duration::from_secs(1)).await;
    get(&demo, "threads");
    assert_eq!(
        (demo.requests(), demo.units(), demo.calls("getProfile")),
        (3, 11, 2)
    );
    demo.clear_log();
    assert_eq!((demo.log().len(), demo.units()), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn requests_beyond_the_ceiling_are_turned_away() {
    let demo = Demo::empty();
    demo.set_latency(Duration::from_millis(100));
    demo.set_concurrency_ceiling(2);
    for _ in 0..2 {
        let replies = futures::future::join_all(
            (0..3).map(|_| demo.respond(request("GET profile", &Value::Null))),
        )
        .await;
        assert_eq!(
            replies
                .iter()
                .flatten()
                .map(|reply| reply.status().as_u16())
                .collect::<Vec<_>>(),
            [200, 200, 429]
        );
    }
    assert_eq!(demo.most_in_flight(), 3);
}

#[test]
fn a_fault_strikes_when_told_before_or_after_the_change() {
    let demo = Demo::empty();
    demo.fail(
        Fault::status("getProfile", 503, "backendError")
            .message("Later.")
            .skip(1)
            .times(2),
    );
    assert_eq!([(); 4].map(|()| profile(&demo).0), [200, 503, 503, 200]);
    demo.fail(Fault::hang("labels.create"));
    demo.fail(Fault::disconnect("labels").after_applying().always());
    let create = |name| {
        demo.respond(request("POST labels", &json!({"name": name})))
            .now_or_never()
    };
    assert!(create("hung").is_none());
    assert!(matches!(create("lost"), Some(None)));
    assert_eq!(demo.user_labels(), ["lost"]);
    demo.clear_faults();
    assert!(matches!(create("fine"), Some(Some(_))));
}

#[test]
fn random_faults_keep_to_their_rate_and_seed() {
    let run = || {
        let demo = Demo::empty();
        demo.fail_randomly(0.1, 3);
        (0..1000).for_each(|_| {
            drop(
                demo.respond(request("GET profile", &Value::Null))
                    .now_or_never(),
            )
        });
        demo.log()
    };
    assert!((70..130).contains(&run().iter().filter(|request| request.status != 200).count()));
    assert_eq!(run(), run());
}

#[test]
fn sending_deleting_and_forwarding_are_put_on_record() {
    let demo = Demo::empty();
    let id = demo.add(note("Hi")).id;
    get(&demo, &format!("messages/{id}"));
    call(&demo, "POST messages/send", json!({}));
    call(&demo, &format!("DELETE threads/{id}"), Value::Null);
    call(
        &demo,
        "POST settings/filters",
        json!({"action": {"forward": "x@y.example"}}),
    );
    demo.clear_log();
    assert_eq!(demo.forbidden_calls().len(), 3);
}

#[test]
fn gzip_must_be_asked_for_in_both_headers() {
    let demo = Demo::empty();
    (0..30).for_each(|number| drop(demo.add_label(&format!("Label {number}"))));
    let ask = |agent: &str| {
        let mut request = request("GET labels", &Value::Null);
        request
            .headers_mut()
            .insert("accept-encoding", "gzip".parse().unwrap());
        request
            .headers_mut()
            .insert("user-agent", agent.parse().unwrap());
        exchange(&demo, request).into_body()
    };
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&ask("app (gzip)")[..])
        .read_to_end(&mut unpacked)
        .unwrap();
    assert_eq!(unpacked, ask("app"));
}

#[test]
fn small_seeds_try_each_open_point_both_ways() {
    let demo = Demo::empty();
    let points_of = |seed| {
        demo.set_open_points(seed);
        demo.open_points()
    };
    assert_eq!(points_of(u64::MAX), OpenPoint::ALL);
    assert_eq!(points_of(0), []);
    for point in OpenPoint::ALL {
        let seeds = (0..64).filter(|seed| points_of(*seed).contains(&point));
        assert_eq!(seeds.count(), 32, "{point:?}");
    }
}

#[test]
fn the_hook_acts_before_a_request_and_may_make_requests_itself() {
    let demo = Demo::empty();
    let inner = demo.clone();
    demo.before_each_request(move |incoming| {
        let demo = inner.clone();
        async move {
            demo.add(note(&incoming.method));
            let label = json!({"name": incoming.target});
            demo.respond(request("POST labels", &label)).await;
        }
    });
    assert_eq!(profile(&demo).1["messagesTotal"], 1);
    assert_eq!(
        get(&demo, "messages?q=subject:getProfile")["resultSizeEstimate"],
        1
    );
    assert_eq!(
        demo.user_labels(),
        ["profile", "messages?q=subject:getProfile"]
    );
    demo.clear_hook();
    assert_eq!(profile(&demo).1["messagesTotal"], 2);
}

#[test]
fn a_cancelled_request_does_not_end_the_hook() {
    let demo = Demo::empty();
    demo.before_each_request(|_| std::future::pending());
    for _ in 0..2 {
        assert!(
            demo.respond(request("GET profile", &Value::Null))
                .now_or_never()
                .is_none()
        );
    }
}

#[test]
fn a_deleted_message_is_gone_but_for_history_and_its_thread_keeps_its_id() {
    let demo = Demo::empty();
    let first = demo.add(note("Hi"));
    let reply = demo.add(note("Re: Hi").thread(&first.thread));
    let start = profile(&demo).1["historyId"].take();
    let status = |path: &str| call(&demo, &format!("GET {path}/{}", first.id), Value::Null).0;
    demo.delete_message(&first.id);
    assert_eq!([status("messages"), status("threads")], [404, 200]);
    assert_eq!(demo.matching("from:ann"), std::slice::from_ref(&reply));
    let history = get(
        &demo,
        &format!("history?startHistoryId={}", start.as_str().unwrap()),
    );
    assert_eq!(
        history["history"][0]["messagesDeleted"][0]["message"]["id"],
        first.id
    );
    demo.delete_message(&reply.id);
    assert_eq!(status("threads"), 404);
    assert_eq!(profile(&demo).1["threadsTotal"], 0);
    assert!(demo.snapshot().is_empty());
}

#[test]
fn a_fork_has_the_same_ids_and_goes_its_own_way() {
    let demo = Demo::empty();
    let thread = demo.add(note("Hi").labels(&["Work", "Old"])).thread;
    let fork = demo.fork();
    assert_eq!(fork.snapshot(), demo.snapshot());
    fork.rename_label("Work", "Job");
    fork.delete_label("Old");
    assert_eq!(fork.add_label("Job"), demo.add_label("Work"));
    assert_eq!(fork.thread_labels(&thread), ["Job"]);
    assert_eq!(demo.thread_labels(&thread), ["Old", "Work"]);

    fork.add(note("Only here").id_time(1_600_000_000_000));
    let shared = note("In both").id_time(1_700_000_000_000);
    let id = fork.add(shared.clone()).id;
    assert_eq!(demo.add(shared.clone()).id, id);
    assert!(demo.add(shared).id > id);
}

#[tokio::test(start_paused = true)]
async fn requests_side_by_side_are_one_round_trip() {
    let demo = Demo::empty();
    demo.set_latency(Duration::from_millis(100));
    let ask = || demo.respond(request("GET profile", &Value::Null));
    tokio::join!(ask(), ask(), ask());
    ask().await;
    assert_eq!((demo.requests(), demo.round_trips()), (4, 2));
}
