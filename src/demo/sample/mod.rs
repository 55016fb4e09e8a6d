//! Invented mail: a background of any size, and the stories that the built-in mailbox sets in front of it.

mod background;
mod bulk;
mod copy;
mod documents;
mod hostile;
mod layout;
mod scripts;
mod stories;
mod talk;
#[cfg(test)]
mod tests;

pub use self::background::generate;
use super::store::Store;

const BACKGROUND_MESSAGES: usize = 3_200;

pub fn builtin() -> Store {
    let now = *background::NOW;
    let mut store = generate(BACKGROUND_MESSAGES, 1);
    stories::add(&mut store, now);
    hostile::add(&mut store, now);
    store
}
