//! Summaries at the least cost: a list of the newest mail shows which threads are a single message, and so take a
//! 20-unit fetch instead of 40, and two more lists show attachments and invitations, for which a fetch would take 120.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::Rest;
use crate::call::Call;
use crate::error::{Code, Result};
use crate::id::{MessageId, ThreadId};
use crate::mail::query::Query;
use crate::upstream::{Detail, Found, Listing, Outline, Pager, Thread, Upstream};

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
        let marked = |term| Marked { listing: Listing::anywhere().and(&term), threads: HashSet::new(), reach: None };
        Self {
            rest,
            call,
            recent: Recent { pager: Pager::new(Listing::anywhere()), places: HashMap::new(), threads: HashMap::new() },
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
        self.try_add(ids, accept, found).await.unwrap_or_else(|error| {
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
        let Self { rest, call, recent, attachments, invitations } = self;
        let fetches = ids.iter().map(|id| fetch(rest, call, id, recent.is_single(id))).collect();
        // The lists go first, so that quota which runs out among the fetches leaves those that were made usable.
        let (with_files, with_invitations, fetched) = tokio::join!(
            biased;
            attachments.read_newest(rest, call, recent),
            invitations.read_newest(rest, call, recent),
            call.each("Reading headers", fetches),
        );
        with_files.and(with_invitations)?;

        let (mut threads, mut unreadable, mut handled) = (Vec::new(), Vec::new(), 0);
        for (id, result) in ids.iter().zip(fetched) {
            match result {
                Ok(thread) => threads.extend(accept(&thread).then_some(thread)),
                Err(error) if error.code == Code::NotFound => {}
                Err(error) if error.halts_the_job() => {
                    found.stopped = Some(error);
                    break;
                }
                Err(_) => unreadable.push(id.clone()),
            }
            handled += 1;
        }
        tokio::try_join!(
            attachments.read_older(rest, call, recent, &threads),
            invitations.read_older(rest, call, recent, &threads),
        )?;
        found.unreadable.extend(unreadable);
        found.outlines.extend(threads.into_iter().map(|thread| Outline {
            has_attachments: attachments.threads.contains(&thread.id),
            has_calendar: invitations.threads.contains(&thread.id),
            thread,
        }));
        Ok(handled)
    }

    /// Another page costs 5 units and a round trip, and saves 20 on each thread that it reaches.
    async fn look_further_back(&mut self, ids: &[ThreadId]) -> Result<()> {
        const WORTH_A_PAGE: usize = 3;
        let mut unknown_before = ids.len();
        while self.recent.pager.pages < MOST_PAGES_BACK && !self.recent.pager.is_done() {
            // A thread that is listed without its first message is known to need the dearer fetch.
            let unknown = ids.iter().filter(|id| !self.recent.threads.contains_key(id)).count();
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
    let message = rest.message(call, &MessageId::parse(id.as_str())?, Detail::Summary).await?;
    Ok(Thread::new(id.clone(), vec![message], 0))
}

impl Recent {
    fn opens_before(&self, thread: &ThreadId, place: usize) -> bool {
        let opener = self.threads.get(thread).and_then(|members| members.opener);
        opener.is_some_and(|opener| opener + DISORDER < place)
    }

    fn is_single(&self, thread: &ThreadId) -> bool {
        let end = if self.pager.is_done() { usize::MAX } else { self.places.len() };
        self.opens_before(thread, end) && self.threads.get(thread).is_some_and(|members| members.count == 1)
    }
}

impl Marked {
    async fn read_newest(&mut self, rest: &Rest, call: &Call, recent: &Recent) -> Result<()> {
        if self.reach.is_none() {
            let page = rest.list_messages(call, &self.listing, None).await?;
            self.reach = Some(match (&page.next, page.messages.last()) {
                (None, _) => usize::MAX,
                (Some(_), Some(last)) => recent.places.get(&last.id).copied().unwrap_or(recent.places.len()),
                (Some(_), None) => 0,
            });
            self.threads.extend(page.messages.into_iter().map(|message| message.thread));
        }
        Ok(())
    }

    /// Settles the threads that lie beyond the first page, by listing only the times at which their messages came.
    async fn read_older(&mut self, rest: &Rest, call: &Call, recent: &Recent, threads: &[Thread]) -> Result<()> {
        let reach = self.reach.unwrap_or_default();
        let is_open = |id| reach != usize::MAX && !self.threads.contains(id) && !recent.opens_before(id, reach);
        let open = threads.iter().filter(|thread| is_open(&thread.id));
        let mut times: Vec<Timestamp> =
            open.flat_map(|thread| &thread.messages).filter_map(|message| message.received).collect();
        times.sort();
        let mut spans = vec![times.as_slice()];
        while let Some(span) = spans.pop() {
            let (Some(first), Some(last)) = (span.first(), span.last()) else { continue };
            let mut pager = Pager::new(self.listing.and(&Query::spanning(*first, *last)));
            let mut listed = pager.next(rest, call).await?;
            if first.as_second() == last.as_second() {
                listed.extend(pager.rest(rest, call).await?);
            } else if !pager.is_done() {
                spans.extend(<[_; 2]>::from(span.split_at(span.len() / 2)));
            }
            self.threads.extend(listed.into_iter().map(|message| message.thread));
        }
        Ok(())
    }
}
