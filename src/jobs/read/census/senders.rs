//! Finds the large senders without reading every message: fetch the sender of one that nobody owns yet, list all of
//! that sender's mail, and strike it off. A random message most likely belongs to a large sender, so they come first.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::allowance;
use super::totals::Totals;
use crate::error::{Code, Result};
use crate::id::{MessageId, ThreadId};
use crate::mail::address::{self, Address};
use crate::mail::query::Query;
use crate::mail::unsubscribe::{Kind, Options};
use crate::reader::RestReader;
use crate::upstream::{Detail, Message, MessageRef, Pager};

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
    leads: Vec<Lead>,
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

/// A new sender whose mail is still being listed.
struct Lead {
    address: Address,
    opt_out: Kind,
    sample: MessageRef,
    pager: Pager,
    listed: Vec<MessageRef>,
}

impl Lead {
    fn of(sample: &Message, totals: &Totals) -> Self {
        let address = address::sender(sample.headers());
        Self {
            pager: Pager::new(totals.listing.and(&Query::term("from", &address.email))),
            address,
            opt_out: Options::of(sample.headers()).kind(),
            sample: sample.state().message,
            listed: Vec::new(),
        }
    }

    async fn list(&mut self, rest: RestReader<'_>) -> Result<()> {
        while !self.pager.is_done() {
            self.listed.extend(rest.next_page(&mut self.pager).await?);
        }
        Ok(())
    }
}

impl Sender {
    pub fn query(&self, within: &Query) -> Query {
        let theirs = within.and(&Query::term("from", &self.address.email));
        self.except.iter().fold(theirs, |query, other| {
            query.and(&Query::term("from", other).negated())
        })
    }
}

impl Senders {
    pub fn found(&self) -> &[Sender] {
        &self.found
    }

    pub fn can_find_more(&self, totals: &Totals) -> bool {
        !self.leads.is_empty() || !self.pick(totals, false, 1).is_empty()
    }

    pub async fn find(&mut self, rest: RestReader<'_>, totals: &mut Totals) -> Result<()> {
        self.follow_leads(rest, totals).await?;
        loop {
            let size = (FIRST_WAVE + self.found.len())
                .min(LARGEST_WAVE)
                .min((allowance(rest.call()) / UNITS_A_SENDER) as usize);
            let mut picks = self.pick(totals, false, size);
            if picks.is_empty() {
                picks = self.pick(totals, true, size.min(SPOT_CHECKS - self.spot_checks));
                self.spot_checks += picks.len();
            }
            if picks.is_empty() {
                return Ok(());
            }
            let sampled = self.sample(rest, totals, &picks).await;
            sampled.and(self.follow_leads(rest, totals).await)?;
            rest.call()
                .progress(|| format!("Found {} senders", self.found.len()));
        }
    }

    /// By a fixed hash of the id: as good as random, and the same mailbox gives the same answer.
    fn pick(&self, totals: &Totals, owned: bool, count: usize) -> Vec<MessageId> {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let open = totals.entries.iter().filter(|(id, entry)| {
            entry.age().is_some() && entry.owner.is_some() == owned && !self.fetched.contains(id)
        });
        let mut ranked: Vec<_> = open
            .map(|(id, _)| (hasher.hash_one(id.as_str()), id))
            .collect();
        if count < ranked.len() {
            ranked.select_nth_unstable(count);
            ranked.truncate(count);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, id)| id.clone()).collect()
    }

    /// Fetches the sender of each pick. Keeps whatever it learned before an error.
    async fn sample(
        &mut self,
        rest: RestReader<'_>,
        totals: &Totals,
        picks: &[MessageId],
    ) -> Result<()> {
        let mut fault = None;
        let fetches = picks
            .iter()
            .map(|id| rest.reader().message(id, Detail::Summary))
            .collect();
        for (id, result) in picks
            .iter()
            .zip(rest.call().each("Reading senders", fetches).await)
        {
            match result {
                Err(error) if error.halts_the_job() => _ = fault.get_or_insert(error),
                result => {
                    self.fetched.insert(id.clone());
                    let lead = result.ok().map(|message| Lead::of(&message, totals));
                    let lead = lead.filter(|lead| self.is_new(&lead.address));
                    self.leads.extend(lead);
                }
            }
        }
        fault.map_or(Ok(()), Err)
    }

    /// Lists the mail of each lead. One that is cut short waits, with its pages so far, for the next call.
    async fn follow_leads(&mut self, rest: RestReader<'_>, totals: &mut Totals) -> Result<()> {
        let (mut leads, mut fault) = (std::mem::take(&mut self.leads), None);
        let lists = leads.iter_mut().map(|lead| lead.list(rest)).collect();
        let outcomes = rest.call().each("Counting senders", lists).await;
        for (lead, outcome) in leads.into_iter().zip(outcomes) {
            match outcome {
                Ok(()) => self.attribute(totals, lead),
                // Gmail refuses to search for this address, so its mail stays unattributed.
                Err(error) if error.code == Code::InvalidInput => {}
                Err(error) => {
                    self.leads.push(lead);
                    fault.get_or_insert(error);
                }
            }
        }
        fault.map_or(Ok(()), Err)
    }

    fn is_new(&self, address: &Address) -> bool {
        let mut known = self
            .found
            .iter()
            .map(|sender| &sender.address)
            .chain(self.leads.iter().map(|lead| &lead.address));
        !address.email.is_empty() && known.all(|known| known.email != address.email)
    }

    fn attribute(
        &mut self,
        totals: &mut Totals,
        Lead {
            address,
            opt_out,
            sample,
            listed,
            ..
        }: Lead,
    ) {
        let ids: HashSet<_> = listed.iter().map(|message| &message.id).collect();
        let is_listed = |id: &MessageId| ids.contains(id);
        // Whoever owns the sample has matched too widely, and gives this sender's mail up.
        let wider = totals.entries.get(&sample.id).and_then(|entry| entry.owner);
        let wider_sender = wider.and_then(|index| self.found.get_mut(index as usize));
        if !is_listed(&sample.id)
            || wider_sender
                .as_ref()
                .is_some_and(|sender| is_listed(&sender.proof))
        {
            return;
        }
        if let Some(sender) = wider_sender {
            sender.except.push(address.email.clone());
            if listed
                .iter()
                .any(|message| message.thread == sender.newest_thread)
            {
                let theirs = totals
                    .entries
                    .iter()
                    .filter(|(id, entry)| entry.owner == wider && !is_listed(id));
                let newest = theirs.max_by_key(|(id, _)| id.in_time_order());
                sender.newest_thread = newest
                    .map_or(&sender.newest_thread, |(_, entry)| &entry.thread)
                    .clone();
            }
        }
        let (mut newest_thread, mut except) = (None, Vec::new());
        for message in &listed {
            let Some(entry) = totals.entries.get_mut(&message.id) else {
                continue;
            };
            match entry
                .owner
                .filter(|owner| Some(*owner) != wider)
                .and_then(|owner| self.found.get(owner as usize))
            {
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
            opt_out,
            newest_thread: newest_thread.unwrap_or_else(|| sample.thread.clone()),
            proof: sample.id.clone(),
            except,
        });
    }
}
