//! Invented mail: a background of any size, and the stories that the built-in mailbox sets in front of it.

mod background;
mod bulk;
mod copy;
mod correspondence;
mod documents;
mod hostile;
mod layout;
mod lists;
mod not_personal;
mod private;
mod receipts;
mod scripts;
mod storage;
mod stories;
mod talk;
#[cfg(test)]
mod tests;

pub use self::background::generate;
use super::store::Store;

const BACKGROUND_MESSAGES: usize = 3_200;
const BULK_SENDERS: usize = 60;

// The usual labels of mail in the inbox.
const NEW: &[&str] = &["INBOX", "UNREAD", "CATEGORY_PERSONAL"];
const READ: &[&str] = &["INBOX", "CATEGORY_PERSONAL"];
const NEW_UPDATE: &[&str] = &["INBOX", "UNREAD", "CATEGORY_UPDATES"];
const READ_UPDATE: &[&str] = &["INBOX", "CATEGORY_UPDATES"];

pub fn builtin() -> Store {
    let now = *background::NOW;
    let mut store = generate(BACKGROUND_MESSAGES, BULK_SENDERS, 1);
    stories::add(&mut store, now);
    correspondence::add(&mut store, now);
    not_personal::add(&mut store, now);
    lists::add(&mut store, now);
    receipts::add(&mut store, now);
    storage::add(&mut store, now);
    private::add(&mut store, now);
    hostile::add(&mut store, now);

    store
}
