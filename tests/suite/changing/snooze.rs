//! Snoozing, and the sweep.

use std::time::Duration;

use mailwarden::internals::{Fault, Mail};
use serde_json::{Value, json};

use super::{INVALID, count, on, outage};
use crate::support::{HOSTED, UPSTREAMS, World};

const ROOT: &str = "MCP/Snoozed";
const PAST: &str = "MCP/Snoozed/2020-01-02";
const FUTURE: &str = "MCP/Snoozed/2999-01-02";

fn until(thread: &str, until: &str) -> Value {
    json!({"threadId": thread, "until": until})
}

fn assert_not_lost(world: &World, thread: &str) {
    let labels = world.demo.thread_labels(thread);
    assert!(
        labels
            .iter()
            .any(|label| label == "INBOX" || label.starts_with(ROOT)),
        "{labels:?} {:#?}",
        world.demo.log()
    );
}

#[tokio::test]
async fn a_snooze_is_two_labels_which_another_snooze_moves_and_unsnooze_takes_off() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let thread = world.conversation(&[&["INBOX"]]);
        assert!(world.call("snooze", until(&thread, "2999-01-02")).await["hint"].is_string());
        assert_eq!(world.demo.thread_labels(&thread), [ROOT, FUTURE]);
        assert_eq!(
            world
                .call("snooze", until(&thread, "2998-03-04 9:30 pm"))
                .await["snoozedUntil"],
            "2998-03-04 21:30"
        );
        assert_eq!(
            world.demo.thread_labels(&thread),
            [ROOT, "MCP/Snoozed/2998-03-04T2130"]
        );
        assert_eq!(world.call("unsnooze", on(&thread)).await["unsnoozed"], true);
        assert_eq!(world.demo.thread_labels(&thread), ["INBOX"]);

        let archived = world.conversation(&[&["UNREAD"]]);
        assert_eq!(
            world.call("unsnooze", on(&archived)).await["unsnoozed"],
            false
        );
        assert_eq!(world.demo.thread_labels(&archived), ["UNREAD"]);
        for bad in ["2020-01-01", "in -1 days", "2999-02-30", "soon"] {
            world.refuses(INVALID, "snooze", until(&thread, bad)).await;
        }
        world
            .refuses(
                INVALID,
                "snooze",
                until(&world.conversation(&[&["TRASH"]]), "tomorrow"),
            )
            .await;
    }
}

#[tokio::test]
async fn the_sweep_wakes_what_is_due_in_the_label_format_of_0_14_and_nothing_else() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let timed = "MCP/Snoozed/2020-01-03T0930";
        let due = [&[ROOT, PAST][..], &[ROOT, timed], &[timed], &[ROOT]]
            .map(|labels| world.conversation(&[labels]));
        let others = [
            &[ROOT, FUTURE][..],
            &[ROOT, "MCP/Snoozed/Someday"],
            &[ROOT, PAST, "TRASH"],
            &[ROOT, PAST, "SPAM"],
        ];
        let others = others.map(|labels| (world.conversation(&[labels]), labels));
        let before = world.demo.snapshot();
        let listed = world.call("list_snoozed", json!({})).await;
        let dates: Vec<_> = listed["snoozed"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| &row["snoozedUntil"])
            .collect();
        assert_eq!(
            dates,
            [
                "2020-01-02",
                "2020-01-03 09:30",
                "2020-01-03 09:30",
                "2999-01-02"
            ]
        );
        assert_eq!(
            world.call("sweep_snoozed", json!({"dryRun": true})).await["dueThreadCount"],
            4
        );
        assert_eq!(world.demo.snapshot(), before);

        assert_eq!(
            world.call("sweep_snoozed", json!({})).await["wokenCount"],
            4
        );
        due.iter()
            .for_each(|thread| assert_eq!(world.demo.thread_labels(thread), ["INBOX", "UNREAD"]));
        others
            .iter()
            .for_each(|(thread, labels)| assert_eq!(world.demo.thread_labels(thread), *labels));
        let kept =
            [PAST, timed].map(|name| world.demo.user_labels().iter().any(|label| label == name));
        assert_eq!(kept, [true, upstream == HOSTED]);
    }
}

#[tokio::test]
async fn an_undone_sweep_is_swept_again() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let thread = world.conversation(&[&[ROOT, PAST]]);
        world
            .take_back(&world.call("sweep_snoozed", json!({})).await)
            .await;
        assert_eq!(world.demo.thread_labels(&thread), [ROOT, PAST]);
        assert_eq!(
            world.call("sweep_snoozed", json!({})).await["woken"],
            json!([thread])
        );
    }
}

/// A connection that is dead from one request on leaves what a process killed there would.
#[tokio::test(start_paused = true)]
async fn dying_at_any_request_never_leaves_a_thread_out_of_the_inbox_and_not_snoozed() {
    let jobs: [(&str, &[&str]); 4] = [
        ("snooze", &["INBOX"]),
        ("snooze", &[ROOT, FUTURE]),
        ("unsnooze", &[ROOT, FUTURE]),
        ("sweep_snoozed", &[ROOT, PAST]),
    ];
    for (upstream, (tool, labels)) in UPSTREAMS
        .into_iter()
        .flat_map(|upstream| jobs.map(|job| (upstream, job)))
    {
        for served in 0.. {
            let world = World::new(&[upstream]);
            let thread = world.conversation(&[labels, labels]);
            world
                .demo
                .fail(Fault::disconnect("*").skip(served).always());
            let arguments = match tool {
                "snooze" => until(&thread, "today"),
                "unsnooze" => json!({"threadId": thread}),
                _ => json!({}),
            };
            let _ = world.server.call(tool, arguments.clone()).await;
            assert_not_lost(&world, &thread);
            let died = world.demo.log().iter().any(|request| request.status == 0);

            world.demo.clear_faults();
            let next = World::over(&world.demo, &[upstream]);
            next.call(tool, arguments).await;
            next.call("sweep_snoozed", json!({})).await;
            let labels = world.demo.thread_labels(&thread);
            assert!(
                labels.iter().all(|label| !label.starts_with(ROOT)) && labels[0] == "INBOX",
                "{tool} {served}: {labels:?}"
            );
            if !died {
                break;
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn two_sweeps_and_a_snooze_from_three_processes_lose_no_thread() {
    let today = format!(
        "{ROOT}/{}",
        jiff::Timestamp::now()
            .to_zoned_datetime(jiff::tz::TimeZone::system())
            .date()
    );
    for (upstream, lag) in UPSTREAMS
        .into_iter()
        .flat_map(|upstream| (0..14).map(move |lag| (upstream, lag * 70)))
    {
        let world = World::new(&[upstream]);
        let (due, fresh) = (
            world.fill(8, &[ROOT, &today]),
            world.conversation(&[&["INBOX"]]),
        );
        world.demo.set_latency(Duration::from_millis(100));
        let later = async |millis, tool, arguments| {
            tokio::time::sleep(Duration::from_millis(millis)).await;
            World::over(&world.demo, &[upstream])
                .server
                .call(tool, arguments)
                .await
        };
        let (first, second, _) = tokio::join!(
            later(0, "sweep_snoozed", json!({})),
            later(lag / 2, "sweep_snoozed", json!({})),
            later(lag, "snooze", until(&fresh, "today"))
        );
        assert_eq!(
            [first, second].map(|swept| swept.unwrap()["errors"].clone()),
            [json!([]), json!([])],
            "{lag}"
        );
        due.iter()
            .for_each(|thread| assert_eq!(world.demo.thread_labels(thread), ["INBOX", "UNREAD"]));
        assert_not_lost(&world, &fresh);
        world.call("sweep_snoozed", json!({})).await;
        assert_eq!(world.demo.thread_labels(&fresh)[0], "INBOX");
    }
}

#[tokio::test(start_paused = true)]
async fn a_thread_that_cannot_be_woken_is_counted_and_stays_snoozed() {
    for (upstream, write) in UPSTREAMS
        .into_iter()
        .zip(["messages.modify", "mcp.update_message_labels"])
    {
        let world = World::new(&[upstream]);
        let thread = world.conversation(&[&[ROOT, PAST]]);
        world.demo.fail(outage(write));
        let result = world.call("sweep_snoozed", json!({})).await;
        assert_eq!(
            (count(&result["wokenCount"]), count(&result["failedCount"])),
            (0, 1)
        );
        assert_eq!(world.demo.thread_labels(&thread), [ROOT, PAST]);
    }
}

#[tokio::test(start_paused = true)]
async fn more_snoozes_than_a_minutes_quota_could_fetch_are_all_woken() {
    for (upstream, quota) in UPSTREAMS.into_iter().zip(["6000", "15000"]) {
        let world = World::new(&[upstream, ("MAILWARDEN_QUOTA", quota)]);
        world.fill(200, &[ROOT, PAST]);
        world.repeat("sweep_snoozed", json!({}), 1).await;
        assert_eq!(world.demo.matching("in:inbox").len(), 200);
    }
}

#[tokio::test]
async fn the_sweep_removes_undo_records_after_30_days() {
    let world = World::new(&[]);
    let record = |days: u64| {
        let made = jiff::Timestamp::now() - Duration::from_hours(24 * days);
        format!("MCP/Undo/{}-0a1b2c3d/remove/TRASH", made.strftime("%Y%m%d"))
    };
    world.conversation(&[&["TRASH", &record(29), &record(32)]]);
    world.call("sweep_snoozed", json!({})).await;
    assert_eq!(world.demo.user_labels(), [record(29)]);
}

#[tokio::test]
async fn a_persons_reply_ends_a_snooze_and_an_automatic_one_or_the_users_own_does_not() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let sent = || Mail::sent("ann@lee.example", "Plans").labels(&["SENT"]);
        let [answered, away, nudged] = [(); 3].map(|()| world.demo.add(sent()).thread);
        for thread in [&answered, &away, &nudged] {
            world.call("snooze", until(thread, "next week")).await;
        }
        let reply = super::mail("Re: Plans");
        world
            .demo
            .add(reply.clone().labels(&["INBOX"]).thread(&answered));
        world
            .demo
            .add(reply.header("Auto-Submitted", "auto-replied").thread(&away));
        world.demo.add(sent().thread(&nudged));
        assert_eq!(
            world.call("sweep_snoozed", json!({})).await["wokenCount"],
            1
        );
        assert_eq!(
            world.demo.matching_threads(&format!("label:{ROOT}")),
            [nudged, away]
        );
    }
}

#[tokio::test]
async fn four_hundred_snooze_times_add_at_most_100_units_to_a_digest_or_a_sweep() {
    let world = World::new(&[]);
    world.fill(3, &["INBOX"]);
    let cost = async |tool| {
        world.demo.clear_log();
        world.call(tool, json!({})).await;
        world.demo.units()
    };
    let plain = [cost("triage_digest").await, cost("sweep_snoozed").await];
    for year in 2_500..2_900 {
        world.fill(1, &[ROOT, &format!("{ROOT}/{year}-01-02")]);
    }
    let crowded = [cost("triage_digest").await, cost("sweep_snoozed").await];
    assert!(
        crowded[0] <= plain[0] + 100 && crowded[1] <= plain[1] + 100,
        "{plain:?} {crowded:?}"
    );
}

#[tokio::test]
async fn the_answer_to_an_invitation_does_not_end_a_snooze() {
    let world = World::new(&[]);
    let threads = world.fill(2, &[ROOT, FUTURE]);
    for (thread, method) in threads.iter().zip(["REPLY", "REQUEST"]) {
        let calendar = format!("BEGIN:VCALENDAR\r\nMETHOD:{method}\r\nEND:VCALENDAR\r\n");
        let mail = super::mail("Lunch").attach("invite.ics", "text/calendar", calendar.as_str());
        world.demo.add(mail.thread(thread));
    }
    let swept = world.call("sweep_snoozed", json!({})).await;
    assert_eq!(swept["woken"], json!([threads[1]]));
}

#[tokio::test]
async fn a_reply_is_found_behind_more_automatic_ones_than_a_sweep_reads() {
    let world = World::new(&[]);
    let threads = world.fill(2, &[ROOT, FUTURE]);
    world.demo.add(super::mail("Re: Hello").thread(&threads[0]));
    for _ in 0..41 {
        let away = super::mail("Away").header("Auto-Submitted", "auto-replied");
        world.demo.add(away.thread(&threads[1]));
    }
    // Each sweep misses it with a chance of 1 in 21.
    for _ in 0..7 {
        world.call("sweep_snoozed", json!({})).await;
    }
    assert_eq!(
        world.demo.matching_threads(&format!("label:{ROOT}")),
        threads[1..]
    );
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_cannot_be_read_keeps_no_other_thread_asleep() {
    let world = World::new(&[]);
    let due = world.fill(1, &[ROOT, PAST]);
    let later = world.conversation(&[&[ROOT, FUTURE]]);
    let reply = world.demo.add(super::mail("Re: Hello").thread(&later));
    world.demo.fail(outage(&reply.id));
    let swept = world.call("sweep_snoozed", json!({})).await;
    assert!(
        swept["woken"] == json!(due) && swept["errors"][0].is_string(),
        "{swept}"
    );
}

#[tokio::test]
async fn the_digest_counts_more_overdue_snoozes_than_one_sweep_takes() {
    let world = World::new(&[]);
    for year in 1_900..2_005 {
        world.fill(1, &[ROOT, &format!("{ROOT}/{year}-01-02")]);
    }
    assert_eq!(
        world.call("triage_digest", json!({})).await["overdueSnoozes"],
        105
    );
}
