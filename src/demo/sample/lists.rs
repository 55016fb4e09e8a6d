//! Lists that are not one to a sender: three from one address, and a work group that many people write to.

use super::talk::PEOPLE;
use super::{NEW_UPDATE, READ_UPDATE};
use crate::demo::compose::Mail;
use crate::demo::source::Source;
use crate::demo::store::{NewMessage, Store, Times};
use crate::demo::{DAY, HOUR, OWNER};

const GROUP: &str = "platform@atlasworks.example";
const ISSUES: u32 = 12;

struct CourierList {
    name: &'static str,
    text: &'static str,
    days_apart: i64,
    labels: &'static [&'static str],
}

const COURIER_LISTS: [CourierList; 3] = [
    CourierList {
        name: "Politics",
        text: "The council has put off its vote on the harbour bridge again.",
        days_apart: 2,
        labels: NEW_UPDATE,
    },
    CourierList {
        name: "Cooking",
        text: "This week we have three suppers from one tray of roast vegetables.",
        days_apart: 7,
        labels: READ_UPDATE,
    },
    CourierList {
        name: "Sport",
        text: "A late goal keeps the Mariners in the race.",
        days_apart: 4,
        labels: NEW_UPDATE,
    },
];

pub fn add(store: &mut Store, now: i64) {
    for list in &COURIER_LISTS {
        let source = store.add_source(Source::pattern(|issue, _| list.mail(issue)));
        for issue in 1..=ISSUES {
            let age =
                i64::from(ISSUES - issue) * list.days_apart * DAY + list.days_apart * 3 * HOUR;
            store.insert(NewMessage {
                source,
                serial: issue,
                times: Times::at(now - age),
                labels: list.labels,
                thread: None,
            });
        }
    }
    work_group(store, now);
}

impl CourierList {
    fn mail(&self, issue: u32) -> Mail {
        let name = self.name;
        let slug = name.to_lowercase();
        Mail::new(
            "The Daily Courier <newsletters@dailycourier.example>",
            &format!("{name}, issue {issue}"),
        )
        .header(
            "List-Id",
            &format!("Courier {name} <{slug}.dailycourier.example>"),
        )
        .one_click(&format!("https://dailycourier.example/leave/{slug}"))
        .text(self.text)
    }
}

fn work_group(store: &mut Store, now: i64) {
    let [priya, tom, _, _, _, kofi, ..] = PEOPLE;
    let read = ["INBOX", "Work", "CATEGORY_FORUMS"];
    let unread = ["INBOX", "UNREAD", "Work", "CATEGORY_FORUMS"];

    let freeze = group_post(priya, "Release freeze next week")
        .text("Please merge nothing after Friday noon.\n");
    store.insert_mail(freeze, now - 15 * DAY, &read, None);

    let staging =
        group_post(tom, "Staging is down").text("Is anyone else locked out of staging?\n");
    store.insert_mail(staging, now - 6 * DAY, &unread, None);

    let certificate = group_post(kofi, "Who renews the certificate?")
        .header("Cc", OWNER)
        .text("It runs out in ten days. Sam, you did it last year: can you do it again?\n");
    store.insert_mail(certificate, now - 29 * HOUR, &unread, None);

    // To leave by this message's link is to leave the group, and not the vendor's list.
    let vendor = group_post(
        &format!("\"'Metricly' via Platform\" <{GROUP}>"),
        "Try Metricly Pro free for a month",
    )
    .header("X-Original-Sender", "sales@metricly.example")
    .text("Dashboards for your whole team, set up in five minutes.\n");
    store.insert_mail(vendor, now - 3 * DAY, &unread, None);
}

/// Mail with the headers that Google Groups adds.
fn group_post(from: &str, subject: &str) -> Mail {
    Mail::new(from, subject)
        .header("To", GROUP)
        .header("Sender", GROUP)
        .header("Precedence", "list")
        .header(
            "Mailing-list",
            &format!("list {GROUP}; contact platform+owners@atlasworks.example"),
        )
        .header("List-Id", "<platform.atlasworks.example>")
        .header("List-Post", &format!("<mailto:{GROUP}>"))
        .header("X-Google-Group-Id", "412907733150")
        .one_click("https://groups.atlasworks.example/platform/unsubscribe")
}
