//! Snooze, kept in the mailbox itself as the labels `MCP/Snoozed` and `MCP/Snoozed/<date>`.

pub mod sweep;
pub mod when;

use std::collections::HashMap;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use self::when::Until;
use super::change::Edit;
use super::labels::{Book, nested_under};
use super::{Mailbox, NoArguments, OneThread, cut_short, is_zero, summary};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::id::{LabelId, MessageId, ThreadId};
use crate::upstream::{Capability, Detail, Label, Selected, Thread};

const ROOT: &str = "MCP/Snoozed";
const MOST_IN_A_QUERY: usize = 40;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    thread_id: ThreadId,
    /// Local time: YYYY-MM-DD, today, tomorrow, weekend, next week, a weekday, in N days or weeks, each with an optional time (9am, 17:00); or tonight, in N hours.
    #[schemars(length(min = 1))]
    until: String,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snoozed {
    thread_id: ThreadId,
    /// YYYY-MM-DD or YYYY-MM-DD HH:MM, in local time.
    snoozed_until: String,
    undo_id: String,
    /// Given when this server does not sweep by itself.
    hint: Option<&'static str>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Unsnoozed {
    thread_id: ThreadId,
    /// False for a thread that was not snoozed, and was left alone.
    unsnoozed: bool,
    undo_id: Option<String>,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Listed {
    /// Soonest first.
    snoozed: Vec<Row>,
    /// Threads that Google says it left out.
    #[serde(skip_serializing_if = "is_zero")]
    withheld: usize,
    incomplete: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    thread_id: ThreadId,
    subject: String,
    /// YYYY-MM-DD or YYYY-MM-DD HH:MM, in local time.
    snoozed_until: String,
}

/// The snooze labels that exist.
struct Snoozes {
    root: Option<Label>,
    dated: Vec<(Label, Until)>,
    /// The user's own, under the same parent.
    others: Vec<Label>,
}

pub(super) fn is_reserved(name: &str) -> bool {
    name.eq_ignore_ascii_case(ROOT) || nested_under(name, ROOT).and_then(Until::from_key).is_some()
}

/// A wrong `TZ` must not quietly become UTC and wake mail at the wrong hour; a machine with no zone at all is in UTC.
fn now(zone_is_named: bool) -> Result<ZonedDateTime> {
    match TimeZone::try_system() {
        Ok(zone) => Ok(Timestamp::now().to_zoned_datetime(zone)),
        Err(_) if zone_is_named => Err(Error::invalid(
            "TZ names no known time zone. Set it to one such as Europe/Berlin, or unset it.",
        )),
        Err(_) => Ok(Timestamp::now().to_zoned_datetime(TimeZone::UTC)),
    }
}

impl Snoozes {
    fn of(book: &Book) -> Self {
        let mut snoozes = Self {
            root: book.named(ROOT).cloned(),
            dated: Vec::new(),
            others: Vec::new(),
        };
        for (label, rest) in book.under(ROOT) {
            match Until::from_key(rest) {
                Some(until) => snoozes.dated.push((label.clone(), until)),
                None => snoozes.others.push(label.clone()),
            }
        }
        snoozes.dated.sort_by_key(|(_, until)| *until);
        snoozes
    }

    fn dated_on(&self, thread: &Thread) -> Vec<Label> {
        self.dated
            .iter()
            .map(|(label, _)| label)
            .filter(|label| thread.has(&label.id))
            .cloned()
            .collect()
    }
}

impl Mailbox {
    pub async fn snooze(&self, call: &Call, request: Request) -> Result<Snoozed> {
        let until = Until::parse(&request.until, &now(self.zone_is_named)?)?;
        let _turn = call.unless_cancelled(self.snoozing.lock()).await?;
        let (book, thread) = tokio::try_join!(
            self.book(call),
            self.upstream
                .thread(call, &request.thread_id, Detail::Labels)
        )?;
        if thread
            .messages
            .iter()
            .all(|message| message.labels.iter().any(LabelId::is_bin))
        {
            return Err(Error::invalid(
                "That thread is in Trash or Spam, from where no snooze would wake it. Take it out first.",
            ));
        }
        // One edit, so that the thread leaves the inbox and is snoozed in the same request.
        let mut edit = Edit::system(&[], &[LabelId::INBOX]);
        edit.add_named(&book, ROOT);
        edit.add_named(&book, &format!("{ROOT}/{}", until.key()));
        let earlier: Vec<_> = Snoozes::of(&book)
            .dated_on(&thread)
            .into_iter()
            .filter(|label| !edit.adds(&label.id))
            .collect();
        edit.remove.extend(earlier);
        let undo_id = self.change_thread(call, &thread, edit).await?.undo_id;
        let hint = "It comes back only when something runs the sweep: sweep_snoozed, `mailwarden --sweep` on a schedule, or MAILWARDEN_AUTO_SWEEP=1.";
        Ok(Snoozed {
            thread_id: request.thread_id,
            snoozed_until: until.to_string(),
            undo_id,
            hint: (!self.auto_sweep).then_some(hint),
        })
    }

    pub async fn unsnooze(&self, call: &Call, request: OneThread) -> Result<Unsnoozed> {
        let _turn = call.unless_cancelled(self.snoozing.lock()).await?;
        let (book, thread) = tokio::try_join!(
            self.book(call),
            self.upstream
                .thread(call, &request.thread_id, Detail::Labels)
        )?;
        let snoozes = Snoozes::of(&book);
        let mut remove = snoozes.dated_on(&thread);
        let filed_by_user =
            remove.is_empty() && snoozes.others.iter().any(|label| thread.has(&label.id));
        remove.extend(
            snoozes
                .root
                .filter(|root| thread.has(&root.id) && !filed_by_user),
        );
        let mut undo_id = None;
        if !remove.is_empty() {
            let edit = Edit {
                remove,
                ..Edit::system(&[LabelId::INBOX], &[])
            };
            undo_id = Some(self.change_thread(call, &thread, edit).await?.undo_id);
        }
        Ok(Unsnoozed {
            thread_id: request.thread_id,
            unsnoozed: undo_id.is_some(),
            undo_id,
        })
    }

    pub async fn list_snoozed(&self, call: &Call, _: NoArguments) -> Result<Listed> {
        let snoozes = Snoozes::of(&self.book(call).await?);
        if snoozes.dated.is_empty() {
            return Ok(Listed::default());
        }
        let Selected {
            messages,
            withheld,
            more,
            ..
        } = self.snoozed_messages(call, &snoozes).await?;
        let mut threads: HashMap<ThreadId, (Until, MessageId)> = HashMap::new();
        for state in messages {
            let Some((_, until)) = snoozes.dated.iter().find(|(label, _)| state.has(&label.id))
            else {
                continue;
            };
            let (soonest, subject_from) = threads
                .entry(state.message.thread.clone())
                .or_insert((*until, state.message.id.clone()));
            *soonest = *until.min(soonest);
            if state.message.opens_thread() {
                *subject_from = state.message.id;
            }
        }
        let mut threads: Vec<_> = threads
            .into_iter()
            .map(|(id, (until, message))| (until, id, message))
            .collect();
        threads.sort();
        let fetches = threads
            .iter()
            .map(|(_, _, message)| self.upstream.message(call, message, Detail::Summary))
            .collect();
        let fetched = call.each("Reading subjects", fetches).await;
        let fault = fetched.iter().find_map(|result| result.as_ref().err());
        let incomplete = fault.map(|error| {
            cut_short(
                error,
                "Every snooze is listed, but some lack their subject.",
            )
        });
        let incomplete = incomplete
            .or(more.then(|| "There are more snoozes than one call can list.".to_owned()));
        let row = |((until, thread_id, _), message): ((Until, _, _), Result<_>)| Row {
            thread_id,
            subject: message.as_ref().map(summary::subject).unwrap_or_default(),
            snoozed_until: until.to_string(),
        };
        Ok(Listed {
            snoozed: threads.into_iter().zip(fetched).map(row).collect(),
            withheld,
            incomplete,
        })
    }

    async fn snoozed_messages(&self, call: &Call, snoozes: &Snoozes) -> Result<Selected> {
        let mut labels: Vec<_> = snoozes.root.iter().cloned().collect();
        let dated = snoozes.dated.iter().map(|(label, _)| label);
        if self.can(Capability::MessageIndex) {
            labels.extend(dated.chain(&snoozes.others).cloned());
        } else {
            // These make one query, which has to stay short, and such an upstream keeps every past label.
            labels.extend(
                dated
                    .rev()
                    .filter(|label| label.in_use.unwrap_or(!label.hidden))
                    .take(MOST_IN_A_QUERY)
                    .cloned(),
            );
        }
        if labels.is_empty() {
            Ok(Selected::default())
        } else {
            self.upstream.carrying(call, &labels).await
        }
    }
}
