//! The jobs. Each takes a request and gives a report; none knows MCP, or which upstream it runs on.

pub mod actions;
pub mod attachments;
pub mod bulk;
pub mod census;
pub mod change;
pub mod digest;
pub mod filters;
pub mod followups;
pub mod history;
pub mod labels;
pub mod profile;
pub mod reading;
pub mod search;
pub mod snooze;
pub mod subscriptions;
mod summary;
pub mod unsubscribe;

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Mutex;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::call::lock;
use crate::config::{BodyFormat, Config};
use crate::download::Folder;
use crate::error::{Error, Result};
use crate::extractor::Extractor;
use crate::id::{LabelId, ThreadId};
use crate::optout::OptOut;
use crate::tier::Tiers;
use crate::upstream::{Capability, Upstream};

/// Lists of ids in a report are cut here, to spare the model's context. The counts beside them stay true.
const MOST_IDS: usize = 500;

pub struct Mailbox {
    upstream: Box<dyn Upstream>,
    tiers: Tiers,
    body_format: BodyFormat,
    auto_sweep: bool,
    zone_is_named: bool,
    guard: change::Guard,
    opt_out: OptOut,
    downloads: Folder,
    extractor: Extractor,
    memory: Mutex<Memory>,
    /// Snoozes and sweeps take turns, so that a sweep never sees half a snooze; and so do undos.
    snoozing: tokio::sync::Mutex<()>,
    undoing: tokio::sync::Mutex<()>,
}

/// All that is remembered between calls: ids, labels and sender counts, never the text of mail.
#[derive(Default)]
struct Memory {
    /// Which sign-in this belongs to.
    owner: u64,
    journal: change::Journal,
    censuses: census::Unfinished,
    /// Past snooze labels that are empty but cannot be deleted.
    spent_snoozes: HashSet<LabelId>,
}

#[derive(Deserialize, JsonSchema)]
pub struct NoArguments {}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OneThread {
    pub thread_id: ThreadId,
}

impl Mailbox {
    pub fn new(
        config: &Config,
        upstream: Box<dyn Upstream>,
        opt_out: OptOut,
        extractor: Extractor,
    ) -> Result<Self> {
        Ok(Self {
            upstream,
            tiers: config.tiers,
            body_format: config.body_format,
            auto_sweep: config.auto_sweep,
            zone_is_named: config.zone_is_named,
            guard: change::Guard::new(config)?,
            opt_out,
            downloads: Folder::new(config.download_dir.clone()),
            extractor,
            memory: Mutex::default(),
            snoozing: tokio::sync::Mutex::default(),
            undoing: tokio::sync::Mutex::default(),
        })
    }

    pub fn can(&self, capability: Capability) -> bool {
        self.upstream.can(capability)
    }

    /// Forgets everything when `owner` changes, because ids from one mailbox mean nothing, or worse, in another.
    pub fn belongs_to(&self, owner: u64) {
        let mut memory = lock(&self.memory);
        if memory.owner != owner {
            *memory = Memory {
                owner,
                ..Memory::default()
            };
        }
        memory.censuses.forget_old();
    }
}

/// For `#[serde(default = "…")]`, which also puts the value in the schema.
const fn number<const N: usize>() -> usize {
    N
}

const fn yes() -> bool {
    true
}

fn inbox() -> String {
    "in:inbox".to_owned()
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// The sentence for a report's `incomplete`.
fn cut_short(error: &Error, how_to_go_on: &str) -> String {
    format!("{} {how_to_go_on}", error.message)
}

/// Each item once, where it first comes.
fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items
        .into_iter()
        .filter(|item| seen.insert(item.clone()))
        .collect()
}

fn capped<T>(mut ids: Vec<T>) -> Vec<T> {
    ids.truncate(MOST_IDS);
    ids
}
