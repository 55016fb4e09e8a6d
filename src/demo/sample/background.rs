//! Everyday mail in any amount: mailings from a few busy senders and many quiet ones, and short conversations.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;
use jiff::Timestamp;

use super::bulk::{self, Kind, Sender};
use super::scripts::EVERYDAY;
use super::talk::{GAP, PEOPLE};
use crate::demo::source::Source;
use crate::demo::store::{NewMessage, Slot, Store, Times};
use crate::demo::{DAY, HOUR, MINUTE};

const MESSAGES_A_DAY: i64 = 12;
const CONVERSATION_SHARE: f64 = 0.06;

/// Invented mail is dated back from this time. Ids hold times, so it moves only every six hours: in between, every run
/// has the same ids, and one `--call` can use what another printed.
pub static NOW: LazyLock<i64> = LazyLock::new(|| {
    let now = Timestamp::now().as_millisecond();
    now - now % (6 * HOUR)
});

/// Makes exactly `messages`, over at most ten years up to now.
pub fn generate(messages: usize, bulk_senders: usize, seed: u64) -> Store {
    let end = *NOW - HOUR;
    let span = (messages as i64 / MESSAGES_A_DAY).clamp(30, 3_650) * DAY;
    let step = (span / messages.max(1) as i64).max(1);
    let senders = bulk::senders(bulk_senders);
    let weights = cumulative_weights(senders.len());
    let mut serials = vec![0; senders.len()];
    let mut generator = Generator {
        store: Store::default(),
        rng: Rng::with_seed(seed),
        end,
        sources: HashMap::new(),
        conversations: 0,
    };
    let mut left = messages;
    while left > 0 {
        let time = end - left as i64 * step + generator.rng.i64(0..step);
        if generator.draw(CONVERSATION_SHARE) {
            left -= generator.add_conversation(time, left);
            continue;
        }
        let point = generator.rng.f64() * weights[weights.len() - 1];
        let rank = weights.partition_point(|weight| *weight < point);
        serials[rank] += 1;
        generator.add_mailing(&senders[rank], rank, serials[rank], time);
        left -= 1;
    }
    generator.store
}

/// Most mailings arrive a few seconds after their date. One in ten waits up to half an hour in its sender's queue.
fn mailing_lag(serial: u32) -> i64 {
    let mut rng = Rng::with_seed(serial.into());
    if serial.is_multiple_of(10) {
        rng.i64(1..=30) * MINUTE
    } else {
        rng.i64(1_000..8_000)
    }
}

/// By Zipf's law, the sender of rank n writes 1/n as much as the first.
fn cumulative_weights(senders: usize) -> Vec<f64> {
    let mut total = 0.0;
    let mut weights = Vec::new();
    for rank in 1..=senders {
        total += 1.0 / rank as f64;
        weights.push(total);
    }
    weights
}

/// Messages with the same wording differ only in their numbers, and so share a source.
#[derive(PartialEq, Eq, Hash)]
enum Wording {
    Mailing {
        rank: usize,
        edition: usize,
    },
    Turn {
        script: usize,
        person: usize,
        turn: usize,
    },
}

struct Generator {
    store: Store,
    rng: Rng,
    /// No message is later than this.
    end: i64,
    sources: HashMap<Wording, u32>,
    conversations: usize,
}

impl Generator {
    fn add_mailing(&mut self, sender: &Sender, rank: usize, serial: u32, time: i64) {
        let edition = (rank + serial as usize) % sender.kind.editions().len();
        let wording = Wording::Mailing { rank, edition };
        let source = *self.sources.entry(wording).or_insert_with(|| {
            let sender = sender.clone();
            self.store.add_source(Source::pattern(move |serial, _| {
                sender.mail(edition, serial)
            }))
        });
        let labels = self.mailing_labels(sender, self.end - time);
        let times = Times {
            arrival: time,
            date: time - mailing_lag(serial),
        };
        self.store.insert(NewMessage {
            source,
            serial,
            times,
            labels: &labels,
            thread: None,
        });
    }

    fn mailing_labels(&mut self, sender: &Sender, age: i64) -> Vec<&'static str> {
        let is_recent = age < 7 * DAY;
        let mut labels = vec![sender.kind.category()];
        let percentile = self.rng.u8(..100);
        if percentile == 0 && sender.kind == Kind::Promotion && age < 30 * DAY {
            labels.push("TRASH");
        } else if is_recent || percentile < 80 {
            labels.push("INBOX");
        }
        // Some of the last week's mail is still to be read, whoever sent it.
        let unread_share = if is_recent {
            sender.unread_share.max(0.6)
        } else {
            sender.unread_share
        };
        if self.draw(unread_share) {
            labels.push("UNREAD");
        }
        if self.draw(0.004) {
            labels.push("STARRED");
        }
        if sender.kind == Kind::Invoice {
            labels.push("Receipts");
        }
        labels
    }

    /// Returns the number of messages added, which is at least one and at most `room`.
    fn add_conversation(&mut self, start: i64, room: usize) -> usize {
        self.conversations += 1;
        let number = self.conversations % EVERYDAY.len();
        let script = &EVERYDAY[number];
        let person = self.rng.usize(..PEOPLE.len());
        let age = self.end - start;
        let turns_so_far = 1 + (age / GAP) as usize;
        let turns = script.turns.len().min(room).min(turns_so_far);
        let is_in_inbox = age < 10 * DAY || self.draw(0.4);
        let mut thread: Option<Slot> = None;
        for turn in 0..turns {
            let wording = Wording::Turn {
                script: number,
                person,
                turn,
            };
            let source = *self.sources.entry(wording).or_insert_with(|| {
                let mail = move |_, time| script.mail(PEOPLE[person], turn, time);
                self.store.add_source(Source::pattern(mail))
            });
            let mut labels: Vec<&str> = script.label.into_iter().collect();
            if script.is_owners(turn) {
                labels.push("SENT");
            } else {
                let is_last = turn + 1 == turns;
                let unread_share = if is_in_inbox && is_last { 0.3 } else { 0.0 };
                labels.extend(self.personal_labels(unread_share));
                if is_in_inbox {
                    labels.push("INBOX");
                }
            }
            let times = Times::at(start + turn as i64 * GAP);
            let slot = self.store.insert(NewMessage {
                source,
                serial: 0,
                times,
                labels: &labels,
                thread,
            });
            thread.get_or_insert(slot);
        }
        turns
    }

    fn personal_labels(&mut self, unread_share: f64) -> Vec<&'static str> {
        let mut labels = vec!["CATEGORY_PERSONAL"];
        for (label, chance) in [
            ("UNREAD", unread_share),
            ("IMPORTANT", 0.6),
            ("STARRED", 0.06),
        ] {
            if self.draw(chance) {
                labels.push(label);
            }
        }
        labels
    }

    /// Draws a lot that wins with that chance.
    fn draw(&mut self, chance: f64) -> bool {
        self.rng.f64() < chance
    }
}
