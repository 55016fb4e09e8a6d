//! The one path that every change to mail takes.
//!
//! An [`Edit`] becomes a [`Step`] only through the guard, which works out what `MAILWARDEN_PROTECT` rules out. Messages
//! join a step only by being offered to it. Steps become an [`Approved`] plan only through the guard again, which asks
//! the person where `MAILWARDEN_CONFIRM` says so. Only an approved plan can be applied, and applying it fills a
//! [`Receipt`], from which it can be undone. A dry run makes the same steps and stops there.

mod apply;
mod edit;
mod filters;
mod guard;
mod journal;
mod labels;
pub mod record;
mod restoration;
pub mod undo;

use std::sync::{Arc, Mutex};

pub use self::apply::Outcome;
pub use self::edit::{Edit, edit_from};
pub use self::guard::{Approved, Guard, Step, Verdict};
pub use self::journal::{FilterUndo, Journal, Receipt};
pub use self::labels::checked_name;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::id::{FilterId, LabelId};
use crate::reader::Reader;
use crate::tier::Tiers;
use crate::upstream::{Granularity, LabelUpdate, RestWrites, WriteMail};

/// The only holder of the writer, and so the only way to change a mailbox.
pub struct Changes {
    writer: Arc<dyn WriteMail>,
    tiers: Tiers,
    guard: Guard,
    journal: Mutex<Journal>,
    /// Undos take turns.
    undoing: tokio::sync::Mutex<()>,
}

impl Changes {
    pub fn new(config: &Config, writer: Arc<dyn WriteMail>) -> Result<Self> {
        Ok(Self {
            writer,
            tiers: config.tiers,
            guard: Guard::new(config)?,
            journal: Mutex::default(),
            undoing: tokio::sync::Mutex::default(),
        })
    }

    /// The same guards with an empty journal.
    pub fn for_another_account(&self) -> Self {
        Self {
            writer: self.writer.clone(),
            tiers: self.tiers,
            guard: self.guard.afresh(),
            journal: Mutex::default(),
            undoing: tokio::sync::Mutex::default(),
        }
    }

    pub fn tiers(&self) -> Tiers {
        self.tiers
    }

    pub fn max_messages(&self) -> usize {
        self.writer.max_messages()
    }

    pub fn changes_single_messages(&self) -> bool {
        self.writer.granularity() == Granularity::Messages
    }

    pub fn can_delete(&self) -> bool {
        self.writer.rest().is_some()
    }

    pub async fn approve(
        &self,
        reader: &Reader<'_>,
        steps: Vec<Step>,
        filter: Option<&Edit>,
    ) -> Result<Approved> {
        self.guard.approve(reader.call(), steps, filter).await
    }

    pub fn allow_rename(&self, old: &str, new: &str) -> Result<()> {
        self.guard.allow_rename(old, new)
    }

    pub async fn update_label(
        &self,
        reader: &Reader<'_>,
        id: &LabelId,
        update: &LabelUpdate,
    ) -> Result<()> {
        self.writer.update_label(reader.call(), id, update).await
    }

    pub async fn delete_label(&self, reader: &Reader<'_>, id: &LabelId) -> Result<()> {
        self.rest()?.delete_label(reader.call(), id).await
    }

    async fn delete_filter(&self, reader: &Reader<'_>, id: &FilterId) -> Result<()> {
        self.rest()?.delete_filter(reader.call(), id).await
    }

    fn rest(&self) -> Result<&dyn RestWrites> {
        self.writer.rest().ok_or_else(|| {
            Error::forbidden(
                "This upstream cannot delete labels or filters. Do it in Gmail itself.",
            )
        })
    }
}
