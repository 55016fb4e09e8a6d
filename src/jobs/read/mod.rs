//! The jobs that only read.

mod ages;
pub mod attachment;
mod bodies;
pub mod census;
pub mod digest;
pub mod filters;
pub mod followups;
pub mod history;
pub mod labels;
pub mod opt_outs;
pub mod profile;
mod sample;
pub mod search;
pub mod snoozed;
pub mod subscriptions;
pub mod thread;
