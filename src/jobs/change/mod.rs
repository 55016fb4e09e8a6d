//! The jobs that change something: the mailbox, the download folder, or a subscription.

pub mod actions;
pub mod bulk;
pub mod filters;
pub mod labels;
pub mod save;
pub mod snooze;
pub mod sweep;
pub mod undo;
pub mod unsubscribe;
