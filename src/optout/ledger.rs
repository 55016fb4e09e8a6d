//! Remembers who has been contacted, so that each sender gets one request and all of them together few.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use http::StatusCode;
use tokio::time::Instant;

use super::Outcome;
use super::target::OneClick;
use crate::call::lock;
use crate::id::ThreadId;

const MOST_AN_HOUR: usize = 100;
const HOUR: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub struct Ledger(Mutex<Book>);

#[derive(Default)]
struct Book {
    /// Requests that are under way or may have arrived, oldest first.
    entries: Vec<Arc<Entry>>,
    /// Failures count too: even a DNS look-up is a signal to the sender.
    attempts: VecDeque<Instant>,
}

struct Entry {
    target: OneClick,
    thread: ThreadId,
    contact: Contact,
    status: OnceLock<StatusCode>,
}

/// Set once a connection is open, since from then on the request may arrive.
#[derive(Clone, Default)]
pub struct Contact(Arc<AtomicBool>);

/// Frees the sender when dropped, by a cancelled call too, unless contact was made.
pub struct Reservation<'a> {
    ledger: &'a Ledger,
    entry: Arc<Entry>,
}

impl Ledger {
    pub fn earlier(&self, target: &OneClick) -> Option<Outcome> {
        lock(&self.0).earlier(target)
    }

    pub fn reserve(
        &self,
        target: &OneClick,
        thread: &ThreadId,
        force: bool,
    ) -> Result<Reservation<'_>, Outcome> {
        let mut book = lock(&self.0);
        if let Some(duplicate) = book.earlier(target).filter(|_| !force) {
            return Err(duplicate);
        }
        book.attempts.retain(|attempt| attempt.elapsed() < HOUR);
        if let Some(oldest) = book
            .attempts
            .front()
            .filter(|_| book.attempts.len() >= MOST_AN_HOUR)
        {
            let minutes = HOUR
                .saturating_sub(oldest.elapsed())
                .as_secs()
                .div_ceil(60)
                .max(1);
            let reason = format!(
                "Nothing was sent: the limit is {MOST_AN_HOUR} opt-outs an hour. Try again in {minutes} min."
            );
            return Err(Outcome::Refused { reason });
        }
        let (target, thread) = (target.clone(), thread.clone());
        let entry = Arc::new(Entry {
            target,
            thread,
            contact: Contact::default(),
            status: OnceLock::new(),
        });
        book.attempts.push_back(Instant::now());
        book.entries.push(entry.clone());
        Ok(Reservation {
            ledger: self,
            entry,
        })
    }
}

impl Book {
    fn earlier(&self, target: &OneClick) -> Option<Outcome> {
        let of_sender = || {
            self.entries
                .iter()
                .filter(|entry| entry.target.sender() == target.sender())
        };
        let same_endpoint = of_sender().rfind(|entry| entry.target.endpoint() == target.endpoint());
        let entry = same_endpoint.or_else(|| of_sender().next_back())?;
        let answer = entry.status.get().map_or("no answer".into(), |status| {
            format!("HTTP {}", status.as_u16())
        });
        let endpoint = if same_endpoint.is_some() {
            ""
        } else {
            " This message names a different endpoint."
        };
        let reason = format!(
            "This sender was already contacted for thread {} ({answer}).{endpoint} Use force to send another request.",
            entry.thread
        );
        Some(Outcome::Duplicate {
            of: entry.thread.clone(),
            reason,
        })
    }
}

impl Contact {
    pub fn make(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn was_made(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

impl Reservation<'_> {
    pub fn contact(&self) -> Contact {
        self.entry.contact.clone()
    }

    pub fn answered(self, status: StatusCode) {
        self.entry.contact.make();
        self.entry.status.get_or_init(|| status);
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        if !self.entry.contact.was_made() {
            lock(&self.ledger.0)
                .entries
                .retain(|entry| !Arc::ptr_eq(entry, &self.entry));
        }
    }
}
