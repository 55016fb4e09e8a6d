//! Finds the messages that a change is about, and their labels, by searching where that is cheaper than fetching.

use std::collections::HashSet;

use super::Hosted;
use super::search::{page, whole};
use crate::call::Call;
use crate::error::{Code, Result};
use crate::id::ThreadId;
use crate::mail::query::Query;
use crate::upstream::allowance::Share;
use crate::upstream::by_fetching::fetch_states;
use crate::upstream::prices::hosted as price;
use crate::upstream::{Label, Selected, Selection, Thread};

const MOST_PAGES: usize = 12;
/// A page of a search pays for itself if it shows this many threads that would otherwise be fetched.
const WORTH_A_PAGE: usize = price::SEARCH.units.div_ceil(price::THREAD.units) as usize;

/// Google does not say which messages of a thread matched, so all that fit the query's label predicates are taken.
/// Only whole threads can enter or leave Spam and Trash: there a thread is taken whole, unless the query rules out a part.
pub async fn by_query(hosted: &Hosted, call: &Call, selection: &Selection<'_>) -> Result<Selected> {
    let rule = selection.query.label_rule();
    let taken = |thread: &Thread| -> Vec<_> {
        let rule = rule.as_far_as_shown(thread.label_sets());
        let whole = selection
            .whole_threads
            .then(|| rule.admits_thread(thread.label_sets()));
        thread
            .states()
            .filter(|state| whole.unwrap_or_else(|| rule.admits(&state.labels)))
            .collect()
    };
    let (mut selected, mut counted, mut token) = (Selected::default(), 0, None);
    for pages in 1..=MOST_PAGES {
        let page = match page(
            hosted,
            call,
            selection.query,
            rule.asks_for_spam_or_trash,
            "MINIMAL",
            token.as_deref(),
        )
        .await
        {
            Err(error) if token.is_some() && error.code == Code::RateLimited => {
                selected.stopped = Some(error);
                break;
            }
            page => page?,
        };
        let fetches = page
            .hits
            .into_iter()
            .map(|hit| whole(hosted, call, hit))
            .collect();
        for thread in call.each("Reading labels", fetches).await {
            match thread {
                Ok(thread) => {
                    for state in thread.iter().flat_map(taken) {
                        counted += usize::from((selection.counts)(&state));
                        selected.messages.push(state);
                    }
                }
                Err(error) => selected.stopped = Some(error),
            }
        }
        selected.withheld += page.withheld;
        token = page.next;
        if token.is_none() || counted > selection.enough || selected.stopped.is_some() {
            break;
        }
        let is_long = pages >= MOST_PAGES / 3 || !hosted.allowance.covers(call, Share::Trial);
        selected.gave_up =
            selection.may_give_up && is_long && counted * 2 < selected.messages.len();
        if selected.gave_up || !hosted.allowance.covers(call, Share::Listing) {
            break;
        }
    }
    selected.more = token.is_some() || selected.stopped.is_some();
    Ok(selected)
}

/// Reads the mailbox from the top for as long as that is cheaper than fetching the threads not yet reached.
pub async fn by_threads(hosted: &Hosted, call: &Call, threads: &[ThreadId]) -> Result<Selected> {
    let mut unreached: HashSet<&ThreadId> = threads.iter().collect();
    let (mut selected, mut token) = (Selected::default(), None);
    while unreached.len() >= 3 * WORTH_A_PAGE && hosted.allowance.covers(call, Share::Skimming) {
        let page = page(
            hosted,
            call,
            &Query::default(),
            true,
            "MINIMAL",
            token.as_deref(),
        )
        .await?;
        let found: Vec<_> = page
            .hits
            .iter()
            .filter(|hit| hit.is_whole && unreached.remove(&hit.thread.id))
            .collect();
        selected
            .messages
            .extend(found.iter().flat_map(|hit| hit.thread.states()));
        token = page.next;
        if token.is_none() || found.len() < WORTH_A_PAGE {
            break;
        }
    }
    let unreached: Vec<_> = threads
        .iter()
        .filter(|id| unreached.remove(id))
        .cloned()
        .collect();
    fetch_states(
        hosted,
        call,
        (hosted.allowance, price::THREAD),
        &unreached,
        &mut selected,
    )
    .await;
    Ok(selected)
}

pub async fn by_labels(hosted: &Hosted, call: &Call, labels: &[Label]) -> Result<Selected> {
    // Google's reference says that `label:` takes an id, and its users report that it takes a name.
    let spellings = labels
        .iter()
        .flat_map(|label| [label.name.as_str(), label.id.as_str()]);
    let query = Query::any_of(spellings.map(|spelling| Query::term("label", spelling)));
    let all = Selection {
        query: &query,
        labels: &[],
        whole_threads: false,
        enough: usize::MAX,
        counts: &|_| false,
        may_give_up: false,
    };
    let mut selected = by_query(hosted, call, &all).await?;
    selected
        .messages
        .retain(|state| labels.iter().any(|label| state.has(&label.id)));
    Ok(selected)
}
