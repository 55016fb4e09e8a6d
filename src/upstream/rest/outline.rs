//! Summaries at the least cost: a list of the newest mail shows which threads are a single message, and so take a
//! 20-unit fetch instead of 40, and two more lists show attachments and invitations, for which a fetch would take 120.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::Rest;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::id::{MessageId, ThreadId};
use crate::mail::query::Query;
use crate::upstream::{Detail, Found, Listing, Outline, Pager, ReadMail, RestReads, Thread};

/// Lists are only roughly in order, so the end of an unfinished one proves nothing.
const DISORDER: usize = 20;
const MOST_PAGES_BACK: usize = 6;

pub struct Outliner<'a> {
    rest: &'a Rest,
    call: &'a Call,
    recent: Recent,
    attachments: Marked,
    invitations: Marked,
}

/// The newest messages of the whole mailbox.
struct Recent {
    pager: Pager,
    places: HashMap<MessageId, usize>,
    threads: HashMap<ThreadId, Members>,
}

#[derive(Default)]
struct Members {
    count: usize,
    /// The place of the thread's first message. With it in the list, all the others are too.
    opener: Option<usize>,
}

/// The threads with a message that matches one search term.
struct Marked {
    listing: Listing,
    threads: HashSet<ThreadId>,
    /// How far down the recent mail the first page reached, once it is read.
    reach: Option<usize>,
    /// The threads that a failed list has left in doubt.
    unsettled: HashSet<ThreadId>,
}

pub async fn chosen(rest: &Rest, call: &Call, threads: &[ThreadId]) -> Result<Found> {
    let (mut outliner, mut found) = (Outliner::new(rest, call), Found::default());
    if !threads.is_empty() {
        outliner.look_back().await?;
        outliner.add(threads, &|_| true, &mut found).await;
    }
    Ok(found)
}

impl<'a> Outliner<'a> {
    pub fn new(rest: &'a Rest, call: &'a Call) -> Self {
        let marked = |term| Marked {
            listing: Listing::anywhere().and(&term),
            threads: HashSet::new(),
            reach: None,
            unsettled: HashSet::new(),
        };
        Self {
            rest,
            call,
            recent: Recent {
                pager: Pager::new(Listing::anywhere()),
                places: HashMap::new(),
                threads: HashMap::new(),
            },
            attachments: marked(Query::term("has", "attachment")),
            invitations: marked(Query::term("filename", "ics")),
        }
    }

    pub async fn look_back(&mut self) -> Result<()> {
        let recent = &mut self.recent;
        for message in recent.pager.next(self.rest, self.call).await? {
            let place = recent.places.len();
            let members = recent.threads.entry(message.thread.clone()).or_default();
            members.count += 1;
            members.opener = members.opener.or(message.opens_thread().then_some(place));
            recent.places.insert(message.id, place);
        }
        Ok(())
    }

    /// Adds the threads that pass `accept` to `found`, in order. Returns how many were dealt with, which is fewer than
    /// all only when `found.stopped` says why.
    pub async fn add(
        &mut self,
        ids: &[ThreadId],
        accept: &(dyn Fn(&Thread) -> bool + Sync),
        found: &mut Found,
    ) -> usize {
        self.try_add(ids, accept, found)
            .await
            .unwrap_or_else(|error| {
                found.stopped = Some(error);
                0
            })
    }

    async fn try_add(
        &mut self,
        ids: &[ThreadId],
        accept: &(dyn Fn(&Thread) -> bool + Sync),
        found: &mut Found,
    ) -> Result<usize> {
        self.look_further_back(ids).await?;
        let Self {
            rest,
            call,
            recent,
            attachments,
            invitations,
        } = self;
        let fetches = ids
            .iter()
            .map(|id| fetch(rest, call, id, recent.is_single(id)))
            .collect();
        // The lists go first, so that quota which runs out among the fetches leaves those that were made usable.
        let (with_files, with_invitations, fetched) = tokio::join!(
            biased;
            attachments.read_newest(rest, call, recent),
            invitations.read_newest(rest, call, recent),
            call.each("Reading headers", fetches),
        );
        with_files.and(with_invitations)?;

        let fetched: Vec<_> = fetched
            .into_iter()
            .map(|thread| thread.map(|thread| Some(thread).filter(accept)))
            .collect();
        let reached = fetched
            .iter()
            .take_while(|thread| !thread.as_ref().is_err_and(Error::halts_the_job));
        let threads: Vec<&Thread> = reached.flatten().flatten().collect();
        let (files_read, invitations_read) = tokio::join!(
            attachments.read_older(rest, call, recent, &threads),
            invitations.read_older(rest, call, recent, &threads),
        );
        let outline = |thread: Thread| Outline {
            has_attachments: attachments.threads.contains(&thread.id),
            has_calendar: invitations.threads.contains(&thread.id),
            thread,
        };
        let is_settled =
            |id| !attachments.unsettled.contains(id) && !invitations.unsettled.contains(id);
        let rows = ids
            .iter()
            .zip(fetched)
            .take_while(|(id, _)| is_settled(*id));
        let handled = found.take(
            rows.map(|(id, thread)| (id.clone(), thread.map(|thread| thread.map(outline))))
                .collect(),
        );
        found.stopped = found
            .stopped
            .take()
            .or(files_read.and(invitations_read).err());
        Ok(handled)
    }

    /// Another page costs 5 units and a round trip, and saves 20 on each thread that it reaches.
    async fn look_further_back(&mut self, ids: &[ThreadId]) -> Result<()> {
        const WORTH_A_PAGE: usize = 3;
        let mut unknown_before = ids.len();
        while self.recent.pager.pages < MOST_PAGES_BACK && !self.recent.pager.is_done() {
            // A thread that is listed without its first message is known to need the dearer fetch.
            let unknown = ids
                .iter()
                .filter(|id| !self.recent.threads.contains_key(id))
                .count();
            if unknown < WORTH_A_PAGE || unknown == unknown_before {
                break;
            }
            unknown_before = unknown;
            self.look_back().await?;
        }
        Ok(())
    }
}

async fn fetch(rest: &Rest, call: &Call, id: &ThreadId, is_single: bool) -> Result<Thread> {
    if !is_single {
        return rest.thread(call, id, Detail::Summary).await;
    }
    let message = rest
        .message(call, &MessageId::parse(id.as_str())?, Detail::Summary)
        .await?;
    Ok(Thread::new(id.clone(), vec![message], 0))
}

impl Recent {
    fn opens_before(&self, thread: &ThreadId, place: usize) -> bool {
        let opener = self.threads.get(thread).and_then(|members| members.opener);
        opener.is_some_and(|opener| opener + DISORDER < place)
    }

    fn is_single(&self, thread: &ThreadId) -> bool {
        let end = if self.pager.is_done() {
            usize::MAX
        } else {
            self.places.len()
        };
        self.opens_before(thread, end)
            && self
                .threads
                .get(thread)
                .is_some_and(|members| members.count == 1)
    }
}

impl Marked {
    async fn read_newest(&mut self, rest: &Rest, call: &Call, recent: &Recent) -> Result<()> {
        if self.reach.is_none() {
            let page = rest.list_messages(call, &self.listing, None).await?;
            self.reach = Some(match (&page.next, page.messages.last()) {
                (None, _) => usize::MAX,
                (Some(_), Some(last)) => recent
                    .places
                    .get(&last.id)
                    .copied()
                    .unwrap_or(recent.places.len()),
                (Some(_), None) => 0,
            });
            self.threads
                .extend(page.messages.into_iter().map(|message| message.thread));
        }
        Ok(())
    }

    /// Settles the threads that lie beyond the first page, by listing only the times at which their messages came.
    async fn read_older(
        &mut self,
        rest: &Rest,
        call: &Call,
        recent: &Recent,
        threads: &[&Thread],
    ) -> Result<()> {
        let reach = self.reach.unwrap_or_default();
        let is_open = |id| {
            reach != usize::MAX && !self.threads.contains(id) && !recent.opens_before(id, reach)
        };
        let open = threads.iter().filter(|thread| is_open(&thread.id));
        let mut times: Vec<(Timestamp, &ThreadId)> = Vec::new();
        let mut unplaced = HashSet::new();
        for thread in open {
            for message in &thread.messages {
                // Nothing narrows the list for a message whose time is not known.
                if message.received.is_none() {
                    unplaced.insert(thread.id.clone());
                }
                times.extend(message.search_times().map(|time| (time, &thread.id)));
            }
        }
        if !unplaced.is_empty() {
            self.unsettled = times
                .iter()
                .map(|(_, id)| (*id).clone())
                .chain(unplaced)
                .collect();
            let all = Pager::new(self.listing.clone()).rest(rest, call).await?;
            self.threads
                .extend(all.into_iter().map(|message| message.thread));
            self.unsettled.clear();
            self.reach = Some(usize::MAX);
            return Ok(());
        }
        times.sort();
        // The newest span is on top, so a failure spares the threads that come first in a result.
        let mut spans = vec![times.as_slice()];
        while let Some(span) = spans.pop() {
            let (Some((first, _)), Some((last, _))) = (span.first(), span.last()) else {
                continue;
            };
            match self.read_span(rest, call, *first, *last).await {
                Ok(true) => {}
                Ok(false) => spans.extend(<[_; 2]>::from(span.split_at(span.len() / 2))),
                Err(error) => {
                    let unread = spans
                        .into_iter()
                        .flatten()
                        .chain(span)
                        .map(|(_, id)| (*id).clone());
                    self.unsettled = unread.filter(|id| !self.threads.contains(id)).collect();
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// False if that time holds more than a page, and can be split.
    async fn read_span(
        &mut self,
        rest: &Rest,
        call: &Call,
        first: Timestamp,
        last: Timestamp,
    ) -> Result<bool> {
        let mut pager = Pager::new(self.listing.and(&Query::spanning(first, last)));
        loop {
            self.threads.extend(
                pager
                    .next(rest, call)
                    .await?
                    .into_iter()
                    .map(|message| message.thread),
            );
            if pager.is_done() || first.as_second() != last.as_second() {
                return Ok(pager.is_done());
            }
        }
    }
}
