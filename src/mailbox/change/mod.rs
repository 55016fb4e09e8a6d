//! The one path that every change to mail takes.
//!
//! An [`Edit`] becomes a [`Step`] only through the guard, which works out what `MAILWARDEN_PROTECT` rules out. Messages
//! join a step only by being offered to it. Steps become an [`Approved`] plan only through the guard again, which asks
//! the person where `MAILWARDEN_CONFIRM` says so. Only an approved plan can be applied, and applying it fills a
//! [`Receipt`], from which it can be undone. A dry run makes the same steps and stops there.

mod apply;
mod edit;
mod guard;
mod journal;
pub(super) mod record;
mod restoration;
pub mod undo;

pub(super) use self::apply::Outcome;
pub(super) use self::edit::Edit;
pub(super) use self::guard::{Approved, Guard, Step, Verdict};
pub(super) use self::journal::{FilterUndo, Journal, Receipt};
