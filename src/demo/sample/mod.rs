//! Invented mail: a background of any size, and the stories that the built-in mailbox sets in front of it.

mod bulk;
mod copy;
mod documents;
mod hostile;
mod layout;
mod scripts;
mod stories;
mod talk;

use std::collections::HashMap;

use fastrand::Rng;
use jiff::Timestamp;

use self::bulk::Sender;
use super::store::{Slot, Store};
use super::{DAY, HOUR, State};

const BUILTIN_BACKGROUND: usize = 3_200;
const MESSAGES_A_DAY: i64 = 12;
const CONVERSATION_SHARE: f64 = 0.06;

pub(super) fn builtin(state: &mut State) {
    let now = Timestamp::now().as_millisecond();
    generate(&mut state.store, BUILTIN_BACKGROUND, 1);
    stories::add(&mut state.store, now);
    hostile::add(&mut state.store, now);
}

/// Adds exactly `messages`, oldest first, over at most ten years up to now.
pub fn generate(store: &mut Store, messages: usize, seed: u64) {
    let end = Timestamp::now().as_millisecond() - HOUR;
    let span = (messages as i64 / MESSAGES_A_DAY).clamp(30, 3_650) * DAY;
    let step = (span / messages.max(1) as i64).max(1);
    let senders = bulk::senders(2 * messages.isqrt());
    let mut generator = Generator {
        store,
        rng: Rng::with_seed(seed),
        end,
        sources: HashMap::new(),
        conversations: 0,
    };
    // Zipf's law: the sender of rank n writes 1/n as much as the first.
    let weights = (1..=senders.len()).scan(0.0, |total, rank| {
        *total += 1.0 / rank as f64;
        Some(*total)
    });
    let weights: Vec<f64> = weights.collect();
    let mut serials = vec![0; senders.len()];
    let mut left = messages;
    while left > 0 {
        let time = end - left as i64 * step + generator.rng.i64(0..step);
        if generator.rng.f64() < CONVERSATION_SHARE {
            left -= generator.conversation(time, left);
            continue;
        }
        let point = generator.rng.f64() * weights[weights.len() - 1];
        let rank = weights.partition_point(|weight| *weight < point);
        serials[rank] += 1;
        generator.mailing(&senders[rank], rank, serials[rank], time);
        left -= 1;
    }
}

/// Messages with the same key differ only in their numbers.
#[derive(PartialEq, Eq, Hash)]
enum Wording {
    Mailing {
        sender: usize,
        edition: usize,
    },
    Turn {
        script: usize,
        person: usize,
        turn: usize,
    },
}

struct Generator<'a> {
    store: &'a mut Store,
    rng: Rng,
    end: i64,
    sources: HashMap<Wording, u32>,
    conversations: usize,
}

impl Generator<'_> {
    fn mailing(&mut self, sender: &Sender, rank: usize, serial: u32, time: i64) {
        let edition = (rank + serial as usize) % sender.kind.editions().len();
        let source = *self
            .sources
            .entry(Wording::Mailing {
                sender: rank,
                edition,
            })
            .or_insert_with(|| {
                let sender = sender.clone();
                self.store
                    .pattern_source(Box::new(move |serial, _| sender.mail(edition, serial)))
            });
        let is_recent = self.end - time < 7 * DAY;
        let mut labels = vec![sender.kind.category()];
        match self.rng.u8(..100) {
            0 if sender.kind == bulk::Kind::Promotion && self.end - time < 30 * DAY => {
                labels.push("TRASH")
            }
            place if is_recent || place < 80 => labels.push("INBOX"),
            _ => {}
        }
        let chances = [
            (
                "UNREAD",
                if is_recent {
                    0.85
                } else {
                    sender.kind.unread_share()
                },
            ),
            ("STARRED", 0.004),
        ];
        labels.extend(
            self.draw(&chances)
                .into_iter()
                .chain(sender.kind.user_label()),
        );
        self.store.insert(source, serial, time, &labels, None);
    }

    /// Gives the number of messages added, which is at least one and at most `room`.
    fn conversation(&mut self, start: i64, room: usize) -> usize {
        self.conversations += 1;
        let (script, person) = (
            self.conversations % scripts::EVERYDAY.len(),
            self.rng.usize(..talk::PEOPLE.len()),
        );
        let turns = scripts::EVERYDAY[script]
            .turns
            .len()
            .min(room)
            .min(1 + ((self.end - start) / talk::GAP) as usize);
        let in_inbox = self.end - start < 10 * DAY || self.rng.f64() < 0.4;
        let mut thread: Option<Slot> = None;
        for turn in 0..turns {
            let source = *self
                .sources
                .entry(Wording::Turn {
                    script,
                    person,
                    turn,
                })
                .or_insert_with(|| {
                    let mail = move |_, time| {
                        scripts::EVERYDAY[script].mail(talk::PEOPLE[person], turn, time)
                    };
                    self.store.pattern_source(Box::new(mail))
                });
            let mut labels = vec!["SENT"];
            if !scripts::EVERYDAY[script].is_owners(turn) {
                let unread = if in_inbox && turn + 1 == turns {
                    0.3
                } else {
                    0.0
                };
                labels = self.draw(&[("UNREAD", unread), ("IMPORTANT", 0.6), ("STARRED", 0.06)]);
                labels.extend(
                    ["CATEGORY_PERSONAL"]
                        .into_iter()
                        .chain(in_inbox.then_some("INBOX")),
                );
            }
            labels.extend(scripts::EVERYDAY[script].label);
            let slot =
                self.store
                    .insert(source, 0, start + turn as i64 * talk::GAP, &labels, thread);
            thread.get_or_insert(slot);
        }
        turns
    }

    fn draw(&mut self, chances: &[(&'static str, f64)]) -> Vec<&'static str> {
        chances
            .iter()
            .filter(|(_, chance)| self.rng.f64() < *chance)
            .map(|(label, _)| *label)
            .collect()
    }
}
