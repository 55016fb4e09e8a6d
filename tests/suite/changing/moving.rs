//! Undo in a mailbox that is in use. A twin of the mailbox gets all that happens to it except our change, so after the undo
//! the two have to be equal.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use mailwarden::internals::{Demo, Harness, Incoming};
use serde_json::json;

use super::mail;
use super::random::{self, pick, some_labels, stock};
use crate::support::{REST, UPSTREAMS, World};

/// Everyone else who uses the mailbox.
struct Others {
    mailboxes: [Demo; 2],
    threads: Vec<String>,
    rng: Rng,
    /// In epoch milliseconds. It makes a message's id the same in both mailboxes.
    next_arrival: i64,
    /// Gmail has no way to write a label only if it is still as it was read. So a person who changes that same label between
    /// our last read and our write cannot be noticed, and here does so only until that read.
    may_touch_edited_labels: bool,
    /// Google's MCP server trashes a reply along with its thread, and the undo then takes it to have been in the inbox.
    mail_may_skip_the_inbox: bool,
    story: Vec<String>,
}

/// What a second mailwarden process does.
enum Errand {
    Label(String),
    UndoWhatItFinds,
}

impl Others {
    fn act(&mut self, request: &Incoming) -> Option<Errand> {
        let is_a_read =
            request.method.ends_with(".list") || request.method.to_lowercase().contains("get");
        self.may_touch_edited_labels &= is_a_read;
        let thread = pick(&mut self.rng, &self.threads);
        let mut errand = None;
        match self.rng.u8(..16) {
            0 => self.deliver(None),
            1..=2 => self.deliver(Some(&thread)),
            3 => self.relabel("IMPORTANT"),
            4..=7 if self.may_touch_edited_labels => {
                let label = pick(&mut self.rng, &["INBOX", "UNREAD", "STARRED", "Work"]);
                self.relabel(label);
            }
            8 => errand = Some(Errand::Label(thread)),
            9 => errand = Some(Errand::UndoWhatItFinds),
            _ => {}
        }
        self.story.push(format!(
            "  {} {:.200} {:.200}",
            request.method,
            request.target,
            request.body["ids"].to_string()
        ));
        self.may_touch_edited_labels &= request.method != "history.list";
        errand
    }

    fn deliver(&mut self, thread: Option<&str>) {
        self.next_arrival += 1;
        let mut labels = some_labels(&mut self.rng);
        if !self.mail_may_skip_the_inbox {
            labels.push("INBOX");
        }
        let mut delivery = mail("Plans").labels(&labels).id_time(self.next_arrival);
        if let Some(thread) = thread {
            delivery = delivery.thread(thread);
        }
        let [added, _] = self
            .mailboxes
            .each_ref()
            .map(|demo| demo.add(delivery.clone()));
        self.story.push(format!("{added:?} arrives"));
    }

    fn relabel(&mut self, label: &str) {
        let id = pick(&mut self.rng, &self.mailboxes[1].matching("in:anywhere")).id;
        let mut sides = [&[label][..], &[]];
        self.rng.shuffle(&mut sides);
        for demo in &self.mailboxes {
            demo.relabel_message(&id, sides[0], sides[1]);
        }
        self.story.push(format!("{id} gains and loses {sides:?}"));
    }
}

async fn run_errand(errand: Errand, process: &Harness, twins_process: &Harness) {
    match errand {
        Errand::Label(thread) => {
            for server in [process, twins_process] {
                let labelling = server.call(
                    "modify_labels",
                    json!({"threadId": thread, "add": ["Other"]}),
                );
                labelling.await.unwrap();
            }
        }
        Errand::UndoWhatItFinds => {
            let listed = process.call("undo", json!({})).await.unwrap();
            let rows = listed["undoable"].as_array().into_iter().flatten();
            for row in rows.filter(|row| row["tool"] != "modify_labels") {
                // It may be refused while the change is still being made.
                let _ = process.call("undo", json!({"undoId": row["undoId"]})).await;
            }
        }
    }
}

/// Gives the number of messages that the change had made differ from the twin's.
async fn change_and_undo(upstream: (&str, &str), seed: u64) -> usize {
    let (world, mut rng) = (World::new(&[upstream]), Rng::with_seed(seed));
    let threads = stock(&world, &mut rng, "Plans", 8);
    for label in ["Work", "Other"] {
        world.demo.add_label(label);
    }
    world.demo.set_open_points(rng.u64(..));
    if rng.bool() {
        world.demo.shorten_pages(rng.usize(2..8));
    }
    let twin = world.demo.fork();
    let change = random::change(&mut rng, &threads, upstream);
    let others = Arc::new(Mutex::new(Others {
        mailboxes: [world.demo.clone(), twin.clone()],
        threads,
        rng,
        next_arrival: jiff::Timestamp::now().as_millisecond() + 1_000,
        // A call on one thread reads it just once.
        may_touch_edited_labels: upstream == REST && change.1.get("threadId").is_none(),
        mail_may_skip_the_inbox: upstream == REST,
        story: Vec::new(),
    }));
    let processes = [&world.demo, &twin].map(|demo| World::over(demo, &[]).server.clone());
    let acting = others.clone();
    world.demo.before_each_request(move |request| {
        let errand = acting.lock().unwrap().act(&request);
        let [process, twins_process] = processes.clone();
        async move {
            if let Some(errand) = errand {
                run_errand(errand, &process, &twins_process).await;
            }
        }
    });

    let result = random::make(&world.server, &change).await;
    others.lock().unwrap().may_touch_edited_labels = false;
    let differences = || {
        let (ours, theirs) = (world.demo.snapshot(), twin.snapshot());
        let differing = ours.iter().filter(|(id, labels)| theirs[*id] != **labels);
        differing
            .map(|(id, labels)| format!("{id} has {labels:?}, not {:?}", theirs[id]))
            .collect::<Vec<_>>()
    };
    let changed = differences().len();
    random::undo_everything(&world.server).await;
    world.demo.clear_hook();
    assert!(
        differences().is_empty(),
        "{upstream:?}, seed {seed}, {:?}: {:#?}\n{} {} -> {result:?}\n{}",
        world.demo.open_points(),
        differences(),
        change.0,
        change.1,
        others.lock().unwrap().story.join("\n")
    );
    changed
}

async fn change_and_undo_many(seeds: Range<u64>) {
    for upstream in UPSTREAMS {
        let mut changed = 0;
        for seed in seeds.clone() {
            changed += change_and_undo(upstream, seed).await;
        }
        assert!(
            changed > seeds.clone().count(),
            "only {changed} messages were changed"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn after_an_undo_every_message_is_as_it_would_have_been_without_the_change() {
    change_and_undo_many(0..40).await;
}

#[tokio::test(start_paused = true)]
#[ignore = "the long form"]
async fn many_more_changes_are_undone_in_a_mailbox_that_moves() {
    change_and_undo_many(crate::support::long_run_seeds()).await;
}
