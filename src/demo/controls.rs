//! What tests and the benchmark use to arrange the mailbox, to make Google misbehave, and to see what happened.
//!
//! Labels go by name (`INBOX`, `Work/Clients`). An id that the mailbox does not have is the test's mistake, and panics.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::compose::Mail;
use super::faults::{Fault, Faults};
use super::gate::Request;
use super::labels::{SPAM, TRASH};
use super::query::Query;
use super::reading::Index;
use super::search::Search;
use super::store::{Slot, Store};
use super::{Demo, MINUTE, State, sample};
use crate::mail::raw;

/// A message and where it lands: by default unread in the inbox, in a new thread, and newer than all before it.
pub struct Delivery {
    message: Written,
    labels: Vec<String>,
    thread: Option<String>,
    age: Duration,
}

enum Written {
    Composed(Mail),
    Raw(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Added {
    pub id: String,
    pub thread: String,
}

impl Delivery {
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self::of(Written::Raw(bytes.into()), &["INBOX", "UNREAD"])
    }

    fn of(message: Written, labels: &[&str]) -> Self {
        Self {
            message,
            labels: Vec::new(),
            thread: None,
            age: Duration::ZERO,
        }
        .labels(labels)
    }

    pub fn labels(self, labels: &[&str]) -> Self {
        Self {
            labels: labels.iter().map(|name| (*name).into()).collect(),
            ..self
        }
    }

    pub fn thread(self, thread: &str) -> Self {
        Self {
            thread: Some(thread.into()),
            ..self
        }
    }

    pub fn age(self, age: Duration) -> Self {
        Self { age, ..self }
    }

    pub fn days_old(self, days: u64) -> Self {
        self.age(Duration::from_hours(24 * days))
    }
}

impl From<Mail> for Delivery {
    fn from(mail: Mail) -> Self {
        let is_own = mail
            .get("From")
            .is_some_and(|from| from.contains(Demo::ADDRESS));
        Self::of(
            Written::Composed(mail),
            if is_own {
                &["SENT"]
            } else {
                &["INBOX", "UNREAD"]
            },
        )
    }
}

/// So that one chain both composes a message and places it.
impl Mail {
    pub fn labels(self, labels: &[&str]) -> Delivery {
        Delivery::from(self).labels(labels)
    }

    pub fn thread(self, thread: &str) -> Delivery {
        Delivery::from(self).thread(thread)
    }

    pub fn age(self, age: Duration) -> Delivery {
        Delivery::from(self).age(age)
    }

    pub fn days_old(self, days: u64) -> Delivery {
        Delivery::from(self).days_old(days)
    }
}

fn thread_slot(store: &Store, id: &str) -> Slot {
    store.find_thread(id).expect("the thread is in the mailbox")
}

fn label_names(store: &Store, slot: Slot) -> BTreeSet<String> {
    let labels = store
        .message(slot)
        .labels
        .iter()
        .filter_map(|key| store.labels.get(*key).ok());
    labels.map(|label| label.name.clone()).collect()
}

/// Arranging the mailbox.
impl Demo {
    pub fn empty() -> Self {
        Self::of(State::default())
    }

    /// Exactly that many messages, the same for the same seed.
    pub fn generated(messages: usize, seed: u64) -> Self {
        let demo = Self::empty();
        sample::generate(&mut demo.state().store, messages, seed);
        demo
    }

    pub fn add(&self, delivery: impl Into<Delivery>) -> Added {
        let Delivery {
            message,
            labels,
            thread,
            age,
        } = delivery.into();
        let State { store, clock, .. } = &mut *self.state();
        // A minute behind, which leaves room for each message to have its own millisecond without reaching the future.
        *clock = (*clock + 1).max(Timestamp::now().as_millisecond() - MINUTE);
        let time = *clock - age.as_millis() as i64;
        let labels: Vec<&str> = labels.iter().map(String::as_str).collect();
        let thread = thread.map(|id| thread_slot(store, &id));
        let slot = match message {
            Written::Composed(mail) => store.insert_mail(mail, time, &labels, thread),
            Written::Raw(bytes) => {
                let index = Index::of_part(&raw::parse(&bytes), bytes.len());
                let source = store.raw_source(bytes, index);
                store.insert(source, 0, time, &labels, thread)
            }
        };
        store.record(slot, None);
        Added {
            id: store.id(slot),
            thread: store.id(thread.unwrap_or(slot)),
        }
    }

    /// Gives the label's id, whether or not it was there already.
    pub fn add_label(&self, name: &str) -> String {
        let labels = &mut self.state().store.labels;
        let key = labels.ensure(name);
        labels.ids(&[key]).concat()
    }

    /// Takes REST's JSON unchecked, so a filter may forward. Gives its id.
    pub fn add_filter(&self, criteria: Value, action: Value) -> String {
        self.state().store.insert_filter(criteria, action)["id"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    /// Changes a thread as another program would.
    pub fn relabel_thread(&self, thread: &str, add: &[&str], remove: &[&str]) {
        self.relabel(
            |store| store.members(thread_slot(store, thread)).collect(),
            add,
            remove,
        );
    }

    pub fn relabel_message(&self, id: &str, add: &[&str], remove: &[&str]) {
        self.relabel(
            |store| {
                vec![
                    store
                        .find_message(id)
                        .expect("the message is in the mailbox"),
                ]
            },
            add,
            remove,
        );
    }

    fn relabel(&self, choose: impl FnOnce(&Store) -> Vec<Slot>, add: &[&str], remove: &[&str]) {
        let store = &mut self.state().store;
        let add: Vec<_> = add.iter().map(|name| store.labels.ensure(name)).collect();
        let remove: Vec<_> = remove
            .iter()
            .filter_map(|name| store.labels.by_name(name))
            .collect();
        for slot in choose(store) {
            store.relabel(slot, &add, &remove);
        }
    }
}

/// The truth about the mailbox.
impl Demo {
    /// Every message's id, with its labels.
    pub fn snapshot(&self) -> BTreeMap<String, BTreeSet<String>> {
        let store = &self.state().store;
        store
            .by_time
            .iter()
            .map(|slot| (store.id(*slot), label_names(store, *slot)))
            .collect()
    }

    /// The labels that any of the thread's messages has, sorted.
    pub fn thread_labels(&self, thread: &str) -> Vec<String> {
        let store = &self.state().store;
        let names = store
            .members(thread_slot(store, thread))
            .flat_map(|slot| label_names(store, slot));
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The user's own labels, oldest first.
    pub fn user_labels(&self) -> Vec<String> {
        let labels = &self.state().store.labels;
        labels
            .iter()
            .filter(|(_, label)| label.id != label.name)
            .map(|(_, label)| label.name.clone())
            .collect()
    }

    pub fn filters(&self) -> Vec<Value> {
        self.state().store.filters.clone()
    }

    /// Newest first, and never stale. Spam and Trash count when the query names them.
    pub fn matching(&self, query: &str) -> Vec<Added> {
        let store = &self.state().store;
        let query = Query::parse(query, &store.labels).expect("the query is valid");
        let excluded = if query.names_spam_or_trash() {
            Vec::new()
        } else {
            vec![SPAM, TRASH]
        };
        let mut search = Search::new(store, query);
        search.excluded = excluded;
        let hits = search
            .page(None, usize::MAX)
            .into_iter()
            .flat_map(|page| page.hits);
        hits.map(|slot| Added {
            id: store.id(slot),
            thread: store.id(store.message(slot).thread),
        })
        .collect()
    }

    pub fn matching_threads(&self, query: &str) -> Vec<String> {
        let mut seen = BTreeSet::new();
        self.matching(query)
            .into_iter()
            .map(|hit| hit.thread)
            .filter(|thread| seen.insert(thread.clone()))
            .collect()
    }
}

/// The record of requests.
impl Demo {
    /// Oldest first. Only the latest 20,000 are kept; the totals count all.
    pub fn log(&self) -> Vec<Request> {
        self.state().gate.log.iter().cloned().collect()
    }

    pub fn calls(&self, method: &str) -> usize {
        self.state()
            .gate
            .log
            .iter()
            .filter(|request| request.method == method)
            .count()
    }

    pub fn requests(&self) -> u64 {
        self.state().gate.requests
    }

    pub fn units(&self) -> u64 {
        self.state().gate.units
    }

    pub fn most_in_flight(&self) -> usize {
        self.state().gate.most_in_flight
    }

    /// Every attempt to send, draft, forward or delete for good, and every unknown call. Never cleared.
    pub fn forbidden_calls(&self) -> Vec<Request> {
        self.state().gate.forbidden.clone()
    }

    /// Also resets the totals.
    pub fn clear_log(&self) {
        let gate = &mut self.state().gate;
        gate.log.clear();
        (gate.requests, gate.units, gate.most_in_flight) = (0, 0, 0);
    }
}

/// How Google behaves.
impl Demo {
    pub fn set_latency(&self, round_trip: Duration) {
        self.state().gate.latency = round_trip;
    }

    pub fn set_quota(&self, units_a_minute: u32) {
        self.state().gate.quota = Some(units_a_minute);
    }

    /// Spends of this minute's quota as another program would. More than is left spends nothing, and gives false.
    pub fn spend_elsewhere(&self, units: u32) -> bool {
        self.state().gate.charge(units).is_ok()
    }

    /// Requests overlap only when there is latency.
    pub fn set_concurrency_ceiling(&self, requests: usize) {
        self.state().gate.ceiling = Some(requests);
    }

    pub fn shorten_pages(&self, longest: usize) {
        self.state().quirks.longest_page = Some(longest.max(1));
    }

    /// Thread listings take this thread for unread, whatever its labels.
    pub fn make_stale_unread(&self, thread: &str) {
        let State { store, quirks, .. } = &mut *self.state();
        quirks.stale_unread.insert(thread_slot(store, thread));
    }

    pub fn ignore_trash_in_batches(&self) {
        self.state().quirks.batch_ignores_trash = true;
    }

    pub fn expire_history(&self) {
        self.state().store.expire_history();
    }

    /// A refresh gets a good one again.
    pub fn expire_access_tokens(&self) {
        let grant = &mut self.state().grant;
        grant.expired = grant.issued;
    }

    pub fn revoke_tokens(&self) {
        self.state().grant.revoked = true;
    }

    /// Without their URL prefix, such as `gmail.readonly`.
    pub fn grant_only(&self, scopes: &[&str]) {
        self.state().grant.scopes = scopes.iter().map(|scope| (*scope).into()).collect();
    }

    pub fn fail(&self, fault: Fault) {
        self.state().gate.faults.scripted.push(fault);
    }

    /// That share of requests meets a passing fault, some after taking effect. The token endpoint is spared.
    pub fn fail_randomly(&self, rate: f64, seed: u64) {
        self.state().gate.faults.random = Some((rate, fastrand::Rng::with_seed(seed)));
    }

    pub fn clear_faults(&self) {
        self.state().gate.faults = Faults::default();
    }
}

/// How the hosted MCP server behaves.
impl Demo {
    /// As server-sent events, in place of JSON.
    pub fn hosted_replies_as_events(&self) {
        self.state().hosted.events = true;
    }

    /// The choices offered are `ALLOW_ONCE` and `DENY_ONCE`.
    pub fn hosted_needs_approval(&self, tool: &str) {
        self.state().hosted.needs_approval.insert(tool.into());
    }

    /// A search leaves the thread out, and says so if `counted`.
    pub fn hosted_withholds(&self, thread: &str, counted: bool) {
        let State { store, hosted, .. } = &mut *self.state();
        hosted.withheld.insert(thread_slot(store, thread), counted);
    }

    pub fn hosted_removes_tool(&self, tool: &str) {
        self.state().hosted.removed.insert(tool.into());
    }

    pub fn hosted_renames_argument(&self, tool: &str, argument: &str, new_name: &str) {
        self.state()
            .hosted
            .renamed
            .insert((tool.into(), argument.into()), new_name.into());
    }

    pub fn hosted_client_is_unmarked(&self) {
        self.state().hosted.unmarked_client = true;
    }

    pub fn hosted_api_is_disabled(&self) {
        self.state().hosted.disabled = true;
    }

    /// What is left of the day's allowance, which otherwise has no end.
    pub fn hosted_requests_left(&self, requests: u32) {
        self.state().hosted.requests_left = Some(requests);
    }
}
