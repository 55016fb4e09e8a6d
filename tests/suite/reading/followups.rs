//! Who waits for whom.

use mailwarden::internals::{Demo, Mail, OpenPoint};
use serde_json::json;

use super::{ANN, BOB, note, out_of_office, reply};
use crate::support::{UPSTREAMS, World, thread_ids};

#[tokio::test]
async fn whoever_wrote_last_is_waiting_and_a_draft_is_no_answer() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world.demo.add(note(BOB).days_old(20));
        world.demo.add(note(BOB).labels(&[]).days_old(6));
        let answered = world.demo.add(note(ANN).days_old(5)).thread;
        world.demo.add(reply().thread(&answered).days_old(4));
        let drafted = world.demo.add(note(ANN).days_old(3)).thread;
        world.demo.add(reply().labels(&["DRAFT"]).thread(&drafted));
        world
            .demo
            .add(Mail::sent(Demo::ADDRESS, "Milk").labels(&["SENT", "INBOX"]));

        let mine = world.call("list_followups", json!({})).await;
        assert_eq!(
            (thread_ids(&mine), &mine["threads"][0]["waitingDays"]),
            (vec![drafted], &json!(3)),
            "{upstream:?}"
        );
        let theirs = world
            .call("list_followups", json!({"kind": "awaiting_reply"}))
            .await;
        assert_eq!(
            (thread_ids(&theirs), &theirs["threads"][0]["waitingDays"]),
            (vec![answered], &json!(4))
        );
        assert_eq!(
            thread_ids(
                &world
                    .call("list_followups", json!({"days": 30, "query": "from:bob"}))
                    .await
            )
            .len(),
            1
        );
    }
}

#[tokio::test]
async fn machines_are_left_out_unless_the_user_wrote_in_the_thread() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        world.demo.add(note("no-reply@shop.example"));
        for category in ["CATEGORY_PROMOTIONS", "CATEGORY_UPDATES", "CATEGORY_SOCIAL"] {
            world.fill(1, &["INBOX", category]);
        }
        let ticket = world
            .demo
            .add(note(ANN).labels(&["INBOX", "CATEGORY_UPDATES"]))
            .thread;
        world.demo.add(reply().thread(&ticket));
        world.demo.add(
            note(ANN)
                .labels(&["INBOX", "CATEGORY_UPDATES"])
                .thread(&ticket),
        );
        assert_eq!(
            thread_ids(&world.call("list_followups", json!({})).await),
            [ticket],
            "{upstream:?}"
        );
    }
}

#[tokio::test]
async fn bulk_mail_is_passed_over_without_a_fetch_and_the_rest_pages() {
    let world = World::new(&[]);
    let people = world.fill(5, &["INBOX"]);
    world
        .demo
        .add(note(BOB).header("List-Id", "<news.roy.example>"));
    world.fill(200, &["INBOX", "CATEGORY_PROMOTIONS"]);
    assert_eq!(
        world
            .page_through("list_followups", json!({"maxResults": 2}), |_| {})
            .await,
        people
    );
    assert_eq!(
        world.demo.calls("messages.get") + world.demo.calls("threads.get"),
        6
    );
}

impl World {
    async fn waiting(&self, kind: &str) -> Vec<String> {
        thread_ids(&self.call("list_followups", json!({"kind": kind})).await)
    }
}

fn crowd(size: usize) -> String {
    let others = (1..size).map(|number| format!(", p{number}@firm.example"));
    Demo::ADDRESS.to_owned() + &others.collect::<String>()
}

#[tokio::test]
async fn a_broadcast_is_counted_and_listed_only_on_request() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let add = |mail: Mail| world.demo.add(mail).thread;
        let through_group = || {
            note(BOB)
                .header("To", "team@firm.example")
                .header("List-Id", "<team.firm.example>")
                .header("List-Post", "<mailto:team@firm.example>")
        };
        // Over Google's MCP server only sent mail tells the demo's address.
        add(reply());
        add(note(ANN).header("To", &crowd(11)));
        add(through_group());
        let few = add(note(ANN).header("To", &crowd(10)));
        let tagged =
            add(note(ANN).header("To", &Demo::ADDRESS.replace('@', "+shop@").to_uppercase()));
        let named = add(through_group().header("Cc", Demo::ADDRESS));

        let page = world.call("list_followups", json!({})).await;
        assert_eq!(thread_ids(&page), [named, tagged, few], "{upstream:?}");
        assert_eq!(page["broadcasts"], 2);
        let all = world
            .call("list_followups", json!({"includeBroadcasts": true}))
            .await;
        assert_eq!(thread_ids(&all).len(), 5);
        assert_eq!(
            [&all["broadcasts"], &all["threads"][4]["broadcast"]],
            [&json!(0), &json!(true)]
        );
    }
}

#[tokio::test]
async fn an_address_that_the_user_has_sent_from_is_theirs() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        for alias in ["desk@own.example", "club@own.example"] {
            world.demo.add(note(alias).labels(&["SENT"]).days_old(400));
        }
        world
            .demo
            .add(Mail::sent("desk@own.example", "A note to self").labels(&["SENT"]));
        let to_alias = world
            .demo
            .add(note(ANN).header("To", "club@own.example"))
            .thread;
        assert_eq!(
            world.waiting("needs_reply").await,
            [to_alias],
            "{upstream:?}"
        );
        assert_eq!(world.waiting("awaiting_reply").await, [""; 0]);
    }
}

#[tokio::test]
async fn automatic_mail_is_no_answer_from_either_side() {
    for upstream in UPSTREAMS {
        let world = World::new(&[upstream]);
        let asked = world.demo.add(reply().days_old(3)).thread;
        world
            .demo
            .add(out_of_office(ANN).thread(&asked).days_old(1));
        let unanswered = world.demo.add(note(BOB).days_old(2)).thread;
        world.demo.add(
            out_of_office(Demo::ADDRESS)
                .header("To", BOB)
                .labels(&["SENT"])
                .thread(&unanswered),
        );
        world.demo.add(Mail::sent("no-reply@shop.example", "Stop"));

        assert_eq!(
            world.waiting("needs_reply").await,
            [unanswered],
            "{upstream:?}"
        );
        let page = world
            .call("list_followups", json!({"kind": "awaiting_reply"}))
            .await;
        assert_eq!(thread_ids(&page), [asked], "{upstream:?}");
        assert_eq!(page["threads"][0]["waitingDays"], 3);
    }
}

#[tokio::test]
async fn the_answer_to_an_invitation_is_told_by_its_calendar_part() {
    let world = World::new(&[]);
    let calendar = |method: &str| {
        note(ANN).attach(
            "invite.ics",
            "text/calendar",
            format!("BEGIN:VCALENDAR\r\nMETHOD:{method}\r\nEND:VCALENDAR\r\n"),
        )
    };
    let asked = world.demo.add(reply()).thread;
    world.demo.add(calendar("REPLY").thread(&asked));
    world.demo.add(calendar("REPLY"));
    let invited = world.demo.add(calendar("REQUEST")).thread;
    assert_eq!(world.waiting("needs_reply").await, [invited]);
    assert_eq!(world.waiting("awaiting_reply").await, [asked]);
}

#[tokio::test]
async fn the_days_count_from_arrival_whichever_clock_gmail_searches_by() {
    const DAY: i64 = 86_400;
    let world = World::new(&[]);
    world.demo.add(note(BOB).days_old(3).lag(-2 * DAY));
    let slow = world.demo.add(note(ANN).lag(3 * DAY)).thread;
    for _ in 0..2 {
        let page = world.call("list_followups", json!({"days": 2})).await;
        assert_eq!(thread_ids(&page), [slow.as_str()]);
        world.demo.assume(OpenPoint::SearchesByInternalDate);
    }
}
