//! Snoozes, kept in the mailbox itself as the labels `MCP/Snoozed` and `MCP/Snoozed/<date>`.

pub mod when;

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use self::when::Until;
use crate::call::lock;
use crate::config::{Config, Schedule};
use crate::distinct::distinct;
use crate::error::{Error, Result};
use crate::id::{LabelId, ThreadId};
use crate::reader::{LabelIndex, Reader, nested_under};
use crate::upstream::{Detail, Label, MessageState, Selected, Thread, unless_gone};

/// What snoozes and sweeps in one process share.
pub struct Snoozing {
    auto_sweep: bool,
    schedule: Schedule,
    zone_is_named: bool,
    /// Snoozes and sweeps take turns, so that a sweep never sees half a snooze.
    pub turn: tokio::sync::Mutex<()>,
    /// Past snooze labels that are empty but cannot be deleted.
    pub spent: Mutex<HashSet<LabelId>>,
}

impl Snoozing {
    pub fn new(config: &Config) -> Self {
        Self {
            auto_sweep: config.auto_sweep,
            schedule: config.schedule.clone(),
            zone_is_named: config.zone_is_named,
            turn: tokio::sync::Mutex::default(),
            spent: Mutex::default(),
        }
    }

    /// Whether something runs the sweep without being asked.
    pub fn wakes_by_itself(&self) -> bool {
        self.auto_sweep || self.schedule.is_on()
    }

    /// A wrong `TZ` must not quietly become UTC and wake mail at the wrong hour; a machine with no zone at all is in UTC.
    pub fn now(&self) -> Result<ZonedDateTime> {
        match TimeZone::try_system() {
            Ok(zone) => Ok(Timestamp::now().to_zoned_datetime(zone)),
            Err(_) if self.zone_is_named => Err(Error::invalid(
                "TZ names no known time zone. Set it to one such as Europe/Berlin, or unset it.",
            )),
            Err(_) => Ok(Timestamp::now().to_zoned_datetime(TimeZone::UTC)),
        }
    }

    /// How many threads a sweep would wake.
    pub async fn overdue(&self, reader: &Reader<'_>, labels: &LabelIndex) -> Result<usize> {
        Ok(due(reader, self, labels, &self.now()?).await?.threads.len())
    }

    pub fn forget_spent_labels(&self) {
        lock(&self.spent).clear();
    }
}

pub const ROOT: &str = "MCP/Snoozed";

const MOST_IN_A_QUERY: usize = 40;

/// The snooze labels that exist.
pub struct Snoozes {
    pub root: Option<Label>,
    pub dated: Vec<(Label, Until)>,
    /// The user's own, under the same parent.
    pub others: Vec<Label>,
}

pub fn is_reserved(name: &str) -> bool {
    name.eq_ignore_ascii_case(ROOT) || nested_under(name, ROOT).and_then(Until::from_key).is_some()
}

impl Snoozes {
    pub fn of(labels_now: &LabelIndex) -> Self {
        let mut snoozes = Self {
            root: labels_now.named(ROOT).cloned(),
            dated: Vec::new(),
            others: Vec::new(),
        };
        for (label, rest) in labels_now.under(ROOT) {
            match Until::from_key(rest) {
                Some(until) => snoozes.dated.push((label.clone(), until)),
                None => snoozes.others.push(label.clone()),
            }
        }
        snoozes.dated.sort_by_key(|(_, until)| *until);
        snoozes
    }

    pub fn dated_on(&self, thread: &Thread) -> Vec<Label> {
        self.dated
            .iter()
            .map(|(label, _)| label)
            .filter(|label| thread.has(&label.id))
            .cloned()
            .collect()
    }
}

pub async fn snoozed_messages(reader: &Reader<'_>, snoozes: &Snoozes) -> Result<Selected> {
    let mut labels: Vec<_> = snoozes.root.iter().cloned().collect();
    let dated = snoozes.dated.iter().map(|(label, _)| label);
    if reader.rest().is_some() {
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
        reader.carrying(&labels).await
    }
}

/// Each costs a fetch to make sure of; the next sweep takes the rest.
const MOST_STRAYS: usize = 25;

/// What is due at one moment.
#[derive(Default)]
pub struct Due {
    pub labels: Vec<Label>,
    /// Each with the snooze labels to take off it.
    pub threads: Vec<(ThreadId, Vec<Label>)>,
    /// Due labels that are still on mail which could not be listed.
    pub is_partial: bool,
    pub is_cut_short: bool,
    /// The snoozed messages, from an upstream whose lists show all of a message's labels.
    pub known: Option<Vec<MessageState>>,
}

pub async fn due(
    reader: &Reader<'_>,
    snoozing: &Snoozing,
    labels_now: &LabelIndex,
    now: &ZonedDateTime,
) -> Result<Due> {
    let snoozes = Snoozes::of(labels_now);
    let keeps_labels = reader.rest().is_none();
    let is_spent = |label: &Label| {
        let is_retired = label.hidden && label.in_use != Some(true);
        // Today's label is never retired, and a search for it every five minutes would take half the day's requests.
        let is_idle = label.in_use == Some(false) && is_todays(label, now);
        keeps_labels && (is_retired || is_idle || lock(&snoozing.spent).contains(&label.id))
    };
    let labels = snoozes
        .dated
        .iter()
        .filter(|(label, until)| until.is_due(now) && !is_spent(label));
    let mut due = Due {
        labels: labels.map(|(label, _)| label.clone()).collect(),
        ..Due::default()
    };
    if keeps_labels && due.labels.is_empty() {
        return Ok(due);
    }
    let listed = snoozed_messages(reader, &snoozes).await?;
    (due.is_partial, due.is_cut_short) = (listed.more || listed.withheld > 0, listed.more);
    let mut carried: HashMap<&ThreadId, HashSet<&LabelId>> = HashMap::new();
    for state in &listed.messages {
        carried
            .entry(&state.message.thread)
            .or_default()
            .extend(state.labels.iter());
    }
    let mut strays = Vec::new();
    for id in distinct(listed.messages.iter().map(|state| &state.message.thread)) {
        let has = |label: &Label| {
            carried
                .get(id)
                .is_some_and(|labels| labels.contains(&label.id))
        };
        let (ripe, later): (Vec<_>, Vec<_>) = snoozes
            .dated
            .iter()
            .filter(|(label, _)| has(label))
            .partition(|(_, until)| until.is_due(now));
        if !ripe.is_empty() {
            let root = snoozes.root.iter().filter(|_| later.is_empty());
            due.threads.push((
                id.clone(),
                ripe.into_iter()
                    .map(|(label, _)| label)
                    .chain(root)
                    .cloned()
                    .collect(),
            ));
        } else if later.is_empty() && !snoozes.others.iter().any(has) {
            strays.push(id.clone());
        }
    }
    due.threads.extend(confirm_strays(reader, strays).await?);
    due.known = (reader.rest().is_none()).then_some(listed.messages);
    Ok(due)
}

/// A thread with `MCP/Snoozed` and no date would never come back, so it is due. But a snooze made between two lists
/// looks the same, and so each is fetched, and the labels listed once more after that.
async fn confirm_strays(
    reader: &Reader<'_>,
    strays: Vec<ThreadId>,
) -> Result<Vec<(ThreadId, Vec<Label>)>> {
    if strays.is_empty() {
        return Ok(Vec::new());
    }
    let fetches = strays
        .iter()
        .take(MOST_STRAYS)
        .map(|id| reader.thread(id, Detail::Labels))
        .collect();
    let fetched = reader.call().each("Checking snoozes", fetches).await;
    let snoozes = Snoozes::of(&reader.labels().await?);
    let mut confirmed = Vec::new();
    for thread in fetched {
        if let (Some(thread), Some(root)) = (unless_gone(thread)?, &snoozes.root)
            && thread.has(&root.id)
            && snoozes.dated_on(&thread).is_empty()
            && !snoozes.others.iter().any(|label| thread.has(&label.id))
        {
            confirmed.push((thread.id, vec![root.clone()]));
        }
    }
    Ok(confirmed)
}

pub fn is_todays(label: &Label, now: &ZonedDateTime) -> bool {
    label.name.ends_with(&now.date().to_string())
}
