//! Where a message's words come from. Thousands of generated messages may share one source.

use std::borrow::Cow;
use std::sync::Arc;

use super::compose::Mail;
use super::index::Index;

/// Makes a message from its serial number and its date. Only digits may vary with either, which search relies on.
type Pattern = Arc<dyn Fn(u32, i64) -> Mail + Send + Sync>;

#[derive(Clone)]
enum Origin {
    Raw(Vec<u8>),
    Made(Pattern),
}

#[derive(Clone)]
pub struct Source {
    origin: Origin,
    /// Right for each of the source's messages, but for the digits.
    pub index: Index,
}

impl Source {
    pub fn raw(bytes: Vec<u8>, index: Index) -> Self {
        Self {
            origin: Origin::Raw(bytes),
            index,
        }
    }

    pub fn pattern(pattern: impl Fn(u32, i64) -> Mail + Send + Sync + 'static) -> Self {
        Self {
            index: Index::of_mail(&pattern(0, 0).dated(0)),
            origin: Origin::Made(Arc::new(pattern)),
        }
    }

    pub fn single(mail: Mail) -> Self {
        Self::pattern(move |_, _| mail.clone())
    }

    pub fn bytes(&self, serial: u32, date: i64) -> Cow<'_, [u8]> {
        match &self.origin {
            Origin::Raw(bytes) => Cow::Borrowed(bytes),
            Origin::Made(pattern) => Cow::Owned(pattern(serial, date).dated(date).bytes()),
        }
    }

    /// For a reader of headers alone. Attachments may be empty, which spares making large ones.
    pub fn outline(&self, serial: u32, date: i64) -> Cow<'_, [u8]> {
        match &self.origin {
            Origin::Raw(bytes) => Cow::Borrowed(bytes),
            Origin::Made(pattern) => Cow::Owned(
                pattern(serial, date)
                    .dated(date)
                    .with_empty_attachments()
                    .bytes(),
            ),
        }
    }

    /// The index of one message, exact to the digit.
    pub fn exact_index(&self, serial: u32, date: i64) -> Cow<'_, Index> {
        match &self.origin {
            Origin::Raw(_) => Cow::Borrowed(&self.index),
            Origin::Made(pattern) => {
                let mut index = Index::of_mail(&pattern(serial, date).dated(date));
                // `larger:` goes by the source's size, and `sizeEstimate` has to agree with it.
                index.size = self.index.size;
                Cow::Owned(index)
            }
        }
    }
}
