//! Finds the messages that a change is about, and the labels that they have, by intersecting lists.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::future::try_join_all;

use super::Rest;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::id::{LabelId, MessageId, ThreadId};
use crate::upstream::allowance::{Allowance, Share};
use crate::upstream::by_fetching::{fetch_states, locate_by_threads};
use crate::upstream::prices::rest as price;
use crate::upstream::{
    Detail, Label, Listing, Located, MessageRef, MessageState, Pager, ReadMail, Selected,
    Selection, unless_gone,
};

/// Up to this many threads are fetched outright, which is exact and about as cheap as the first lists.
const FEW_THREADS: usize = 2;
/// A token for a further page does not prove that anything is left to change. After this many matches that all needed
/// the change it is taken to, which saves a round trip; at worst the call is repeated once for nothing.
const LONG_RUN: usize = 5_000;

/// A listing read in step with one listing per label, which between them give each message's labels.
struct Scan<'a> {
    rest: &'a Rest,
    call: &'a Call,
    pager: Pager,
    messages: Vec<MessageRef>,
    places: HashSet<MessageId>,
    columns: Vec<Column>,
    /// Labels that the listing itself asks for.
    given: Vec<LabelId>,
}

struct Column {
    label: LabelId,
    pager: Pager,
    carriers: HashSet<MessageId>,
    last: Option<MessageId>,
}

impl<'a> Scan<'a> {
    fn new(rest: &'a Rest, call: &'a Call, listing: Listing, labels: &[LabelId]) -> Self {
        let ruled_out = listing.query.label_rule().ruled_out;
        let is_known = |label: &LabelId| {
            listing.labels.contains(label)
                || ruled_out.contains(label)
                || (label.is_bin() && !listing.spam_and_trash)
        };
        let column = |label: &LabelId| Column {
            label: label.clone(),
            pager: Pager::new(listing.with(label)),
            carriers: HashSet::new(),
            last: None,
        };
        let columns = labels
            .iter()
            .filter(|label| !is_known(label))
            .map(column)
            .collect();
        let given = listing.labels.clone();
        Self {
            rest,
            call,
            pager: Pager::new(listing),
            messages: Vec::new(),
            places: HashSet::new(),
            columns,
            given,
        }
    }

    /// Reads one more page. After an error, the messages are those whose labels were known before.
    async fn advance(&mut self) -> Result<()> {
        let (rest, call) = (self.rest, self.call);
        let (page, _) = tokio::try_join!(
            self.pager.next(rest, call),
            read_lagging(rest, call, &mut self.columns, &self.places, false)
        )?;
        let page: Vec<_> = page
            .into_iter()
            .filter(|message| self.places.insert(message.id.clone()))
            .collect();
        while read_lagging(
            rest,
            call,
            &mut self.columns,
            &self.places,
            self.pager.is_done(),
        )
        .await?
        {}
        self.messages.extend(page);
        call.progress(|| format!("Listed {} messages", self.messages.len()));
        Ok(())
    }

    fn states(&self, from: usize) -> impl Iterator<Item = MessageState> {
        let mut sets: HashMap<Vec<bool>, Arc<[LabelId]>> = HashMap::new();
        self.messages.iter().skip(from).map(move |message| {
            let has = self
                .columns
                .iter()
                .map(|column| column.carriers.contains(&message.id))
                .collect();
            let labels = sets.entry(has).or_insert_with_key(|has| {
                let carried = self
                    .columns
                    .iter()
                    .zip(has)
                    .filter(|(_, has)| **has)
                    .map(|(column, _)| &column.label);
                self.given.iter().chain(carried).cloned().collect()
            });
            MessageState {
                message: message.clone(),
                labels: labels.clone(),
            }
        })
    }
}

/// Reads a page of each column that has not yet gone past the listed messages. Returns whether any had to.
async fn read_lagging(
    rest: &Rest,
    call: &Call,
    columns: &mut [Column],
    listed: &HashSet<MessageId>,
    to_the_end: bool,
) -> Result<bool> {
    let mut reads = Vec::new();
    for column in columns {
        if !column.pager.is_done()
            && (to_the_end
                || column
                    .last
                    .as_ref()
                    .is_none_or(|last| listed.contains(last)))
        {
            reads.push(async move {
                let page = column.pager.next(rest, call).await?;
                column.last = page
                    .last()
                    .map(|message| message.id.clone())
                    .or(column.last.take());
                column
                    .carriers
                    .extend(page.into_iter().map(|message| message.id));
                Ok::<_, Error>(())
            });
        }
    }
    Ok(!try_join_all(reads).await?.is_empty())
}

pub async fn by_query(rest: &Rest, call: &Call, selection: &Selection<'_>) -> Result<Selected> {
    let mut scan = Scan::new(rest, call, Listing::of(selection.query), selection.labels);
    let (mut selected, mut counted) = (Selected::default(), 0);
    loop {
        let read = scan.messages.len();
        match scan.advance().await {
            Err(error) if read == 0 => return Err(error),
            advanced => selected.stopped = advanced.err(),
        }
        counted += scan.states(read).filter(selection.counts).count();
        let is_long_run = counted >= LONG_RUN && counted == scan.messages.len();
        let has_enough = counted > selection.enough || counted == selection.enough && is_long_run;
        if selected.stopped.is_some() || scan.pager.is_done() || has_enough {
            break;
        }
        if selection.may_give_up
            && counted * 2 < scan.messages.len()
            && !rest.allowance.covers(call, Share::Trial)
        {
            selected.gave_up = true;
            break;
        }
        if !rest.allowance.covers(call, Share::Listing) {
            selected.stopped = Some(Allowance::spent());
            break;
        }
    }
    // Read once more, because mail that changed meanwhile can make a column lag until the end.
    selected.messages = scan.states(0).collect();
    selected.more = !scan.pager.is_done() || selected.stopped.is_some();
    Ok(selected)
}

/// Lists the mailbox from the top for as long as that is cheaper than fetching the threads not yet reached.
pub async fn by_threads(
    rest: &Rest,
    call: &Call,
    threads: &[ThreadId],
    labels: &[LabelId],
) -> Result<Selected> {
    let mut unreached: HashSet<&ThreadId> = threads.iter().collect();
    let mut selected = Selected::default();
    if unreached.len() > FEW_THREADS {
        let mut scan = Scan::new(rest, call, Listing::anywhere(), labels);
        let spent_before = call.units();
        while !scan.pager.is_done()
            && rest.allowance.covers(call, Share::Skimming)
            && ((call.units() - spent_before) as usize)
                < unreached.len() * price::THREAD_METADATA.units as usize / 2
        {
            let read = scan.messages.len();
            scan.advance().await?;
            for opener in scan
                .messages
                .iter()
                .skip(read)
                .filter(|message| message.opens_thread())
            {
                unreached.remove(&opener.thread);
            }
        }
        if scan.pager.is_done() {
            scan.messages
                .iter()
                .for_each(|message| _ = unreached.remove(&message.thread));
        }
        let reached: HashSet<_> = threads
            .iter()
            .filter(|id| !unreached.contains(id))
            .collect();
        selected.messages.extend(
            scan.states(0)
                .filter(|state| reached.contains(&state.message.thread)),
        );
    }
    let unreached: Vec<_> = threads
        .iter()
        .filter(|id| unreached.remove(id))
        .cloned()
        .collect();
    fetch_states(
        rest,
        call,
        (rest.allowance, price::THREAD_METADATA),
        &unreached,
        &mut selected,
    )
    .await;
    Ok(selected)
}

pub async fn by_labels(rest: &Rest, call: &Call, labels: &[Label]) -> Result<Selected> {
    let lists = labels
        .iter()
        .map(|label| Pager::new(Listing::default().with(&label.id)).rest(rest, call))
        .collect();
    let (mut order, mut carried) = (Vec::new(), HashMap::<MessageId, Vec<LabelId>>::new());
    for (label, listed) in labels.iter().zip(call.each("Listing labels", lists).await) {
        let listed = match listed {
            Ok(listed) => listed,
            // Gmail calls a label that another process has just deleted an invalid argument.
            Err(_)
                if rest
                    .labels(call)
                    .await
                    .is_ok_and(|now| now.iter().all(|other| other.id != label.id)) =>
            {
                continue;
            }
            Err(error) => return Err(error),
        };
        for message in listed {
            let labels = carried.entry(message.id.clone()).or_default();
            labels.push(label.id.clone());
            order.extend((labels.len() == 1).then_some(message));
        }
    }
    let state = |message: MessageRef| MessageState {
        labels: carried.remove(&message.id).unwrap_or_default().into(),
        message,
    };
    Ok(Selected {
        messages: order.into_iter().map(state).collect(),
        ..Selected::default()
    })
}

pub async fn locate(rest: &Rest, call: &Call, messages: &[MessageRef]) -> Result<Located> {
    const MOST_PAGES: usize = 80;
    const MOST_FETCHES: usize = 50;
    let threads: HashSet<_> = messages.iter().map(|message| &message.thread).collect();
    if threads.len() <= FEW_THREADS {
        return locate_by_threads(rest, call, messages).await;
    }
    let mut missing: HashSet<_> = messages.iter().map(|message| &message.id).collect();
    let mut located = Located::default();
    let ((trashed, all_trash), (spam, all_spam)) = tokio::try_join!(
        among(rest, call, LabelId::TRASH, &missing),
        among(rest, call, LabelId::SPAM, &missing)
    )?;
    (located.trashed, located.spam) = (trashed, spam);
    let knows_the_bins = all_trash && all_spam;
    missing.retain(|id| !located.trashed.contains(id) && !located.spam.contains(id));

    let mut pager = Pager::new(Listing::default());
    let pages_a_fetch = (price::MESSAGE_METADATA.units / price::LIST_MESSAGES.units) as usize;
    while !pager.is_done()
        && pager.pages < MOST_PAGES.min(missing.len() * pages_a_fetch)
        && rest.allowance.covers(call, Share::Skimming)
    {
        pager
            .next(rest, call)
            .await?
            .iter()
            .for_each(|message| _ = missing.remove(&message.id));
        call.progress(|| format!("Looking for {} messages", missing.len()));
    }
    if !knows_the_bins && missing.len() > MOST_FETCHES {
        located.unreached = missing
            .iter()
            .skip(MOST_FETCHES)
            .map(|id| (*id).clone())
            .collect();
        located.stopped = Some(Allowance::spent());
        missing.retain(|id| !located.unreached.contains(id));
    }
    if missing.len() <= MOST_FETCHES {
        let fetches = missing
            .iter()
            .map(|id| rest.message(call, id, Detail::Labels))
            .collect();
        for (id, found) in missing
            .iter()
            .zip(call.each("Checking messages", fetches).await)
        {
            located.note(
                id,
                unless_gone(found)?
                    .as_ref()
                    .map(|message| message.labels.as_slice()),
            );
        }
    } else if pager.is_done() {
        located.gone.extend(missing.into_iter().cloned());
    } else {
        located.unchecked = missing.len();
    }
    Ok(located)
}

/// Those of `wanted` that are in the bin, and whether that is sure to be all of them.
async fn among(
    rest: &Rest,
    call: &Call,
    bin: LabelId,
    wanted: &HashSet<&MessageId>,
) -> Result<(HashSet<MessageId>, bool)> {
    let (mut pager, mut found) = (Pager::new(Listing::anywhere().with(&bin)), HashSet::new());
    loop {
        let page = pager.next(rest, call).await?;
        found.extend(
            page.into_iter()
                .map(|message| message.id)
                .filter(|id| wanted.contains(id)),
        );
        let is_all = pager.is_done() || found.len() == wanted.len();
        if is_all || !rest.allowance.covers(call, Share::Trial) {
            return Ok((found, is_all));
        }
    }
}
