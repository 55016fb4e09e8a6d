//! One change to every message that matches a query, or that is in some chosen threads.

mod preview;

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use self::preview::Preview;
use crate::changes::{Changes, Edit, Outcome, Receipt, Step, Verdict, edit_from};
use crate::distinct::distinct;
use crate::error::{Error, Result, cut_short};
use crate::id::{LabelId, MessageId, ThreadId};
use crate::jobs::{MAX_IDS, capped, is_false, is_zero, number};
use crate::mail::query::Query;
use crate::reader::{Purpose, Reader};
use crate::upstream::{MessageState, Selected, Selection};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// Gmail search syntax. Give this or threadIds.
    #[schemars(length(min = 1))]
    query: Option<String>,
    #[schemars(length(min = 1, max = 500))]
    thread_ids: Option<Vec<ThreadId>>,
    /// A second query: a conversation with any message that matches it is spared whole.
    #[schemars(length(min = 1))]
    except_threads_matching: Option<String>,
    /// Label names or ids. An unknown name is created. TRASH trashes.
    #[serde(default)]
    add: Vec<String>,
    /// INBOX archives; UNREAD marks as read.
    #[serde(default)]
    remove: Vec<String>,
    /// The most to change. If the result is capped, repeat the call.
    #[serde(default = "number::<1000>")]
    #[schemars(range(min = 1, max = 100_000))]
    max_messages: usize,
    /// Change nothing; show the true total, samples and a breakdown.
    #[serde(default)]
    dry_run: bool,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    dry_run: bool,
    #[serde(flatten)]
    counts: Counts,
    matched_thread_count: usize,
    /// At most 500, as is every list of ids here.
    matched_threads: Vec<ThreadId>,
    modified_threads: Vec<ThreadId>,
    /// Label predicates that were taken from Gmail's message index, without fetching each message.
    unverified_predicates: Vec<String>,
    /// In a dry run, the names in `add` that a real run would create.
    labels_to_create: Option<Vec<String>>,
    /// Names in `remove` that are no label, and were ignored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown_labels: Vec<String>,
    /// Those of `threadIds` that do not exist.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing_threads: Vec<ThreadId>,
    /// Those of `threadIds` that this call could not get to. Call again with just these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unreached_threads: Vec<ThreadId>,
    #[serde(flatten)]
    preview: Option<Preview>,
    undo_id: Option<String>,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Counts {
    /// Includes those that needed no change.
    matched_messages: usize,
    /// The listing stopped early, so more than `matchedMessages` match. A dry run lists on to the end.
    #[serde(skip_serializing_if = "is_false")]
    more_matches: bool,
    modified_messages: usize,
    modified_thread_count: usize,
    /// Some messages are left to change; repeating the call goes on with them.
    capped: bool,
    /// Left out of the matches by `exceptThreadsMatching`.
    #[serde(skip_serializing_if = "is_zero")]
    spared_messages: usize,
    /// Matched, and left as they are because of `MAILWARDEN_PROTECT`.
    protected_messages: usize,
    /// Threads that Google says it left out.
    #[serde(skip_serializing_if = "is_zero")]
    withheld: usize,
    /// Parts of the change that failed; each error says whether its messages are unchanged or in doubt.
    failed: Vec<FailedChunk>,
    /// Given where the upstream matches whole conversations.
    note: Option<&'static str>,
    incomplete: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FailedChunk {
    message_ids: Vec<MessageId>,
    /// The true number of messages.
    count: usize,
    error: String,
}

pub(super) enum Scope {
    Matching(Query),
    Threads(Vec<ThreadId>),
}

pub(super) struct Order<'a> {
    pub scope: &'a Scope,
    pub except: Option<Query>,
    pub edit: Edit,
    pub max_messages: usize,
    pub dry_run: bool,
}

pub(super) struct Planned {
    pub step: Step,
    pub counts: Counts,
    matched: Vec<MessageState>,
    missing_threads: Vec<ThreadId>,
    unreached_threads: Vec<ThreadId>,
}

pub async fn bulk_modify(
    reader: &Reader<'_>,
    changes: &Changes,
    request: Request,
) -> Result<Report> {
    let scope = match (&request.query, request.thread_ids) {
        (Some(query), None) => {
            Scope::Matching(reader.query(query, "query", Purpose::Change).await?)
        }
        (None, Some(threads)) => Scope::Threads(distinct(threads)),
        _ => {
            return Err(Error::invalid(
                "Give either query or threadIds, and not both.",
            ));
        }
    };
    let except = match &request.except_threads_matching {
        Some(text) => Some(
            reader
                .query(text, "exceptThreadsMatching", Purpose::Guard)
                .await?,
        ),
        None => None,
    };
    let (edit, unknown_labels) = edit_from(reader, &request.add, &request.remove).await?;
    let order = Order {
        scope: &scope,
        except,
        edit,
        max_messages: request.max_messages,
        dry_run: request.dry_run,
    };
    let Planned {
        step,
        counts,
        matched,
        missing_threads,
        unreached_threads,
    } = plan_bulk(reader, changes, order).await?;
    let matched_threads = distinct(matched.iter().map(|state| state.message.thread.clone()));
    let mut report = Report {
        dry_run: request.dry_run,
        counts,
        matched_thread_count: matched_threads.len(),
        matched_threads: capped(matched_threads),
        modified_threads: Vec::new(),
        unverified_predicates: unverified(reader, &scope),
        labels_to_create: None,
        unknown_labels,
        missing_threads,
        unreached_threads,
        preview: None,
        undo_id: None,
    };
    if request.dry_run {
        report.labels_to_create = Some(step.edit().create.clone());
        let (preview, fault) = preview::preview(reader, &scope, &step, &matched).await;
        report.preview = Some(preview);
        report.counts.incomplete = report
            .counts
            .incomplete
            .or(fault.map(|error| cut_short(&error, "Part of the preview is left out.")));
        return Ok(report);
    }
    drop(matched);
    let mut receipt = bulk_receipt(reader, changes, step.edit())?;
    let plan = changes.approve(reader, vec![step], None).await?;
    let outcome = changes.apply(reader, plan, Some(&mut receipt)).await?;
    if let Some(error) = outcome.halted_by().filter(|_| outcome.changed_nothing()) {
        return Err(error.clone());
    }
    report.undo_id = Some(changes.file(receipt));
    report.modified_threads = capped(report.counts.conclude(&outcome));
    Ok(report)
}

/// A mistaken bulk trash is noticed the next day, when this process is gone.
pub(super) fn bulk_receipt(reader: &Reader<'_>, changes: &Changes, edit: &Edit) -> Result<Receipt> {
    let mut receipt = Receipt::new(reader.call())?;
    receipt.in_mailbox =
        edit.adds(&LabelId::TRASH) && changes.changes_single_messages() && changes.can_delete();
    Ok(receipt)
}

pub(super) async fn plan_bulk(
    reader: &Reader<'_>,
    changes: &Changes,
    order: Order<'_>,
) -> Result<Planned> {
    let spared = async {
        match &order.except {
            Some(except) => reader.threads_matching(except).await,
            None => Ok(HashSet::new()),
        }
    };
    let whole_threads = order.edit.touches_a_bin() && !changes.changes_single_messages();
    let mut labels = order.edit.depends_on();
    let anywhere = Query::default();
    let (mut step, spared) = tokio::try_join!(changes.step(reader, order.edit, &anywhere), spared)?;
    if order.dry_run {
        labels = distinct(labels.into_iter().chain(preview::LABELS));
    }
    let most = order.max_messages.min(changes.max_messages());
    let Selected {
        mut messages,
        more,
        gave_up,
        missing_threads,
        unreached_threads,
        withheld,
        stopped,
    } = match order.scope {
        Scope::Threads(threads) => reader.select_threads(threads, &labels).await?,
        Scope::Matching(query) => {
            let counts = |state: &MessageState| {
                !spared.contains(&state.message.thread) && step.judge(state) == Verdict::Needed
            };
            let enough = if order.dry_run { usize::MAX } else { most };
            let selection = Selection {
                query,
                labels: &labels,
                whole_threads,
                enough,
                counts: &counts,
                may_give_up: false,
            };
            select(
                reader,
                selection,
                step.edit().still_needed().filter(|_| !order.dry_run),
            )
            .await?
        }
    };
    if let Some(error) = stopped.as_ref().filter(|_| messages.is_empty()) {
        return Err(error.clone());
    }
    let listed = messages.len();
    messages.retain(|state| !spared.contains(&state.message.thread));
    let by_thread = matches!(order.scope, Scope::Matching(_)) && reader.rest().is_none();
    let mut counts = Counts {
        matched_messages: messages.len(),
        more_matches: more || gave_up,
        capped: more,
        spared_messages: listed - messages.len(),
        withheld,
        note: by_thread
            .then_some("This upstream matches whole conversations, so their other messages are included."),
        incomplete: stopped.map(|error| {
            let how_to_go_on = match order.scope {
                Scope::Matching(_) => {
                    "Only the matches listed so far are covered; repeat the call, or narrow the query."
                }
                Scope::Threads(_) => "Call again with unreachedThreads as threadIds.",
            };
            cut_short(&error, how_to_go_on)
        }),
        ..Counts::default()
    };
    for unit in messages.chunk_by(|a, b| whole_threads && a.message.thread == b.message.thread) {
        let count = |verdict| {
            unit.iter()
                .filter(|state| step.judge(state) == verdict)
                .count()
        };
        let (needed, taken) = (count(Verdict::Needed), step.messages().len());
        counts.protected_messages += count(Verdict::Protected);
        // A thread that is over the limit by itself still has to go some time.
        if needed > 0 && taken > 0 && taken + needed > most {
            counts.capped = true;
        } else {
            unit.iter().for_each(|state| _ = step.offer(state));
        }
    }
    Ok(Planned {
        step,
        counts,
        matched: messages,
        missing_threads,
        unreached_threads,
    })
}

/// A repeated job finds what it has done already at the top of the list, and in the end could not list past it.
/// It then asks for only what `still_needed` matches.
async fn select(
    reader: &Reader<'_>,
    selection: Selection<'_>,
    still_needed: Option<Query>,
) -> Result<Selected> {
    let first = reader
        .select(&Selection {
            may_give_up: still_needed.is_some(),
            ..selection
        })
        .await?;
    let Some(still_needed) = still_needed.filter(|_| first.gave_up) else {
        return Ok(first);
    };
    let query = selection.query.and(&still_needed);
    let second = reader
        .select(&Selection {
            query: &query,
            ..selection
        })
        .await?;
    let known: HashSet<_> = first
        .messages
        .iter()
        .map(|state| state.message.id.clone())
        .collect();
    let mut messages = first.messages;
    messages.extend(
        second
            .messages
            .into_iter()
            .filter(|state| !known.contains(&state.message.id)),
    );
    Ok(Selected {
        messages,
        gave_up: true,
        withheld: first.withheld.max(second.withheld),
        ..second
    })
}

fn unverified(reader: &Reader<'_>, scope: &Scope) -> Vec<String> {
    match scope {
        Scope::Matching(query) if reader.rest().is_some() => query.label_rule().predicates(),
        Scope::Matching(query) => query.label_rule().unverifiable_without_categories(),
        Scope::Threads(_) => Vec::new(),
    }
}

impl Counts {
    /// Returns the threads that were changed.
    pub fn conclude(&mut self, outcome: &Outcome) -> Vec<ThreadId> {
        let threads = outcome.changed_threads();
        (self.modified_messages, self.modified_thread_count) =
            (outcome.changed.len(), threads.len());
        let mut room = MAX_IDS;
        for failed in &outcome.failed {
            let message_ids: Vec<_> = failed
                .messages
                .iter()
                .take(room)
                .map(|message| message.id.clone())
                .collect();
            room -= message_ids.len();
            let (count, error) = (failed.messages.len(), failed.in_words());
            // Once a job is halted, every later chunk has the same error.
            match self
                .failed
                .last_mut()
                .filter(|last| last.error == error && failed.failure.error.halts_the_job())
            {
                Some(last) => {
                    last.message_ids.extend(message_ids);
                    last.count += count;
                }
                None => self.failed.push(FailedChunk {
                    message_ids,
                    count,
                    error,
                }),
            }
        }
        if let Some(error) = outcome.halted_by() {
            self.incomplete = Some(cut_short(
                error,
                "The messages in failed are left; repeating the call goes on with them.",
            ));
        }
        threads
    }
}
