//! Finds the large senders without reading every message: fetch the sender of one that nobody owns yet, list all of
//! that sender's mail, and strike it off. A random message most likely belongs to a large sender, so they come first.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::allowance;
use super::totals::Totals;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::id::{MessageId, ThreadId};
use crate::mail::address::{self, Address};
use crate::mail::query::Query;
use crate::mail::unsubscribe::{Kind, Options};
use crate::upstream::{Detail, Message, MessageRef, Pager, Upstream, unless_gone};

/// A fetch, a list, and some over for senders whose mail takes several pages.
const UNITS_A_SENDER: u32 = 30;
/// Waves start small, because the first picks tend to hit the same few senders.
const FIRST_WAVE: usize = 6;
const LARGEST_WAVE: usize = 24;
/// Gmail's `from:` also matches a longer address, or a display name that holds this one. With quota to spare, this many
/// messages that already have an owner are fetched to see whether they are really another sender's.
const SPOT_CHECKS: usize = 24;

#[derive(Default)]
pub struct Senders {
    found: Vec<Sender>,
    fetched: HashSet<MessageId>,
    spot_checks: usize,
}

pub struct Sender {
    pub address: Address,
    pub opt_out: Kind,
    pub newest_thread: ThreadId,
    /// A message known to be from this very address.
    proof: MessageId,
    /// Other senders whose mail a search for this one finds too.
    except: Vec<String>,
}

impl Sender {
    pub fn query(&self, within: &Query) -> Query {
        let theirs = within.and(&Query::term("from", &self.address.email));
        self.except.iter().fold(theirs, |query, other| query.and(&Query::term("from", other).negated()))
    }
}

impl Senders {
    pub fn found(&self) -> &[Sender] {
        &self.found
    }

    pub fn can_find_more(&self, totals: &Totals) -> bool {
        !self.pick(totals, false, 1).is_empty()
    }

    pub async fn find(&mut self, upstream: &dyn Upstream, call: &Call, totals: &mut Totals) -> Result<()> {
        loop {
            let size =
                (FIRST_WAVE + self.found.len()).min(LARGEST_WAVE).min((allowance(call) / UNITS_A_SENDER) as usize);
            let mut picks = self.pick(totals, false, size);
            if picks.is_empty() {
                picks = self.pick(totals, true, size.min(SPOT_CHECKS - self.spot_checks));
                self.spot_checks += picks.len();
            }
            if picks.is_empty() {
                return Ok(());
            }
            self.wave(upstream, call, totals, &picks).await?;
            call.progress(|| format!("Found {} senders", self.found.len()));
        }
    }

    /// By a fixed hash of the id: as good as random, and the same mailbox gives the same answer.
    fn pick(&self, totals: &Totals, owned: bool, count: usize) -> Vec<MessageId> {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let open = totals.entries.iter().filter(|(id, entry)| {
            entry.age().is_some() && entry.owner.is_some() == owned && !self.fetched.contains(id)
        });
        let mut ranked: Vec<_> = open.map(|(id, _)| (hasher.hash_one(id.as_str()), id)).collect();
        if count < ranked.len() {
            ranked.select_nth_unstable(count);
            ranked.truncate(count);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, id)| id.clone()).collect()
    }

    /// Keeps whatever it learned before an error.
    async fn wave(
        &mut self,
        upstream: &dyn Upstream,
        call: &Call,
        totals: &mut Totals,
        picks: &[MessageId],
    ) -> Result<()> {
        let mut fault: Option<Error> = None;
        let mut new: Vec<(Address, Message)> = Vec::new();
        let fetches = picks.iter().map(|id| upstream.message(call, id, Detail::Summary)).collect();
        for (id, result) in picks.iter().zip(call.each("Reading senders", fetches).await) {
            match unless_gone(result) {
                Err(error) if error.halts_the_job() => _ = fault.get_or_insert(error),
                result => {
                    let sample = result.ok().flatten().map(|message| (address::sender(message.headers()), message));
                    match sample.filter(|(address, _)| self.is_new(address)) {
                        Some(sample) if new.iter().all(|(other, _)| other.email != sample.0.email) => new.push(sample),
                        _ => _ = self.fetched.insert(id.clone()),
                    }
                }
            }
        }
        let list = |address: &Address| {
            Pager::new(totals.listing.and(&Query::term("from", &address.email))).rest(upstream, call)
        };
        let lists = new.iter().map(|(address, _)| list(address)).collect();
        for ((address, sample), listed) in new.into_iter().zip(call.each("Counting senders", lists).await) {
            match listed {
                Ok(listed) => self.attribute(totals, address, &sample, &listed),
                Err(error) => _ = fault.get_or_insert(error),
            }
        }
        fault.map_or(Ok(()), Err)
    }

    fn is_new(&self, address: &Address) -> bool {
        !address.email.is_empty() && self.found.iter().all(|known| known.address.email != address.email)
    }

    fn attribute(&mut self, totals: &mut Totals, address: Address, sample: &Message, listed: &[MessageRef]) {
        self.fetched.insert(sample.id.clone());
        let ids: HashSet<_> = listed.iter().map(|message| &message.id).collect();
        let is_listed = |id: &MessageId| ids.contains(id);
        // Whoever owns the sample has matched too widely, and gives this sender's mail up.
        let wider = totals.entries.get(&sample.id).and_then(|entry| entry.owner);
        let wider_sender = wider.and_then(|index| self.found.get_mut(index as usize));
        if !is_listed(&sample.id) || wider_sender.as_ref().is_some_and(|sender| is_listed(&sender.proof)) {
            return;
        }
        if let Some(sender) = wider_sender {
            sender.except.push(address.email.clone());
            if listed.iter().any(|message| message.thread == sender.newest_thread) {
                let theirs = totals.entries.iter().filter(|(id, entry)| entry.owner == wider && !is_listed(id));
                let newest = theirs.max_by_key(|(id, _)| id.in_time_order());
                sender.newest_thread = newest.map_or(&sender.newest_thread, |(_, entry)| &entry.thread).clone();
            }
        }
        let (mut newest_thread, mut except) = (None, Vec::new());
        for message in listed {
            let Some(entry) = totals.entries.get_mut(&message.id) else { continue };
            match entry.owner.filter(|owner| Some(*owner) != wider).and_then(|owner| self.found.get(owner as usize)) {
                Some(other) if except.contains(&other.address.email) => {}
                Some(other) => except.push(other.address.email.clone()),
                None => {
                    entry.owner = Some(self.found.len() as u32);
                    newest_thread.get_or_insert_with(|| message.thread.clone());
                }
            }
        }
        self.found.push(Sender {
            address,
            opt_out: Options::of(sample.headers()).kind(),
            newest_thread: newest_thread.unwrap_or_else(|| sample.thread.clone()),
            proof: sample.id.clone(),
            except,
        });
    }
}
