//! Fills the mailbox from real mail: an mbox file, an `.eml` file, or a folder of either.

mod filing;
mod flags;
mod mbox;
mod takeout;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use self::filing::LoadedMessage;
use super::Demo;
use super::store::Store;
use crate::error::{Error, Result};
use crate::mail::charset;

const MAX_BYTES: u64 = 1 << 30;
const EXPECTED: &str = "Give --mbox an mbox file, an .eml file or a folder of them.";

impl Demo {
    /// A message that cannot be understood is loaded as plain text, with a warning.
    pub fn load(path: &Path) -> Result<Self> {
        let files = mail_files(path)?;
        let sizes = files.iter().map(|file| {
            fs::metadata(file)
                .map(|found| found.len())
                .map_err(unreadable(file))
        });
        if sizes.sum::<Result<u64>>()? > MAX_BYTES {
            return Err(too_large(path));
        }
        let mut messages = Vec::new();
        for file in &files {
            messages.extend(read_messages(file)?);
        }
        let malformed = messages
            .iter()
            .filter(|message| !message.has_mail_headers)
            .count();
        if malformed == messages.len() {
            return Err(Error::invalid(format!(
                "{path:?} holds no mail. {EXPECTED}"
            )));
        }
        if malformed > 0 {
            tracing::warn!(
                "{malformed} of the messages in {path:?} have no mail headers, and are shown as plain text"
            );
        }
        let mut store = Store::default();
        filing::file(&mut store, messages);
        if store.labels.room().is_none() {
            return Err(Error::invalid(format!(
                "{path:?} has more than Gmail's 10,000 labels. Export fewer."
            )));
        }
        Ok(Self::with_store(store))
    }
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::invalid(format!("Cannot read {path:?}: {error}. {EXPECTED}"))
}

fn too_large(path: &Path) -> Error {
    Error::invalid(format!(
        "{path:?} is over the 1 GiB that the demo holds in memory. Export fewer labels."
    ))
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Sorted, so that ids are the same on every run. Links to folders are not followed, since they can loop.
fn mail_files(root: &Path) -> Result<Vec<PathBuf>> {
    if !root.is_dir() {
        return Ok(vec![root.into()]);
    }
    let mut files = Vec::new();
    let mut folders = vec![root.to_owned()];
    let mut passed_over = 0;
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(unreadable(&folder))? {
            let path = entry.map_err(unreadable(&folder))?.path();
            // Apple Mail exports a folder that holds one file named `mbox`.
            let is_mail = has_extension(&path, "eml")
                || has_extension(&path, "mbox")
                || path.ends_with("mbox");
            if path.is_dir() && !path.is_symlink() {
                folders.push(path);
            } else if is_mail && path.is_file() {
                files.push(path);
            } else {
                passed_over += 1;
            }
        }
    }
    if passed_over > 0 && !files.is_empty() {
        tracing::warn!(
            "{passed_over} of the files in {root:?} are neither .eml nor .mbox, and were not loaded"
        );
    }
    files.sort();
    Ok(files)
}

fn read_messages(path: &Path) -> Result<Vec<LoadedMessage>> {
    let file = fs::File::open(path).map_err(unreadable(path))?;
    let modified = file
        .metadata()
        .and_then(|found| found.modified())
        .ok()
        .and_then(|time| time.try_into().ok());
    let modified = modified.unwrap_or_else(Timestamp::now).as_millisecond();
    // A pipe has no size to check beforehand.
    let mut saved = Vec::new();
    file.take(MAX_BYTES + 1)
        .read_to_end(&mut saved)
        .map_err(unreadable(path))?;
    if saved.len() as u64 > MAX_BYTES {
        return Err(too_large(path));
    }
    let mut bytes = without_editors_encoding(&saved);
    if has_classic_mac_line_ends(&bytes) {
        replace_lone_carriage_returns(bytes.to_mut());
    }
    let bytes = bytes.trim_ascii_start();
    if has_extension(path, "eml") {
        let entry = mbox::Entry {
            bytes: bytes.to_vec(),
            ..mbox::Entry::default()
        };
        return Ok(vec![LoadedMessage::read(entry, modified)]);
    }
    Ok(mbox::split(bytes)
        .into_iter()
        .map(|entry| LoadedMessage::read(entry, modified))
        .collect())
}

/// Only UTF-16 is converted: any other file is left as bytes, because each message declares its own charset.
fn without_editors_encoding(saved: &[u8]) -> Cow<'_, [u8]> {
    match saved {
        [0xEF, 0xBB, 0xBF, rest @ ..] => Cow::Borrowed(rest),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, _, ..] | [_, 0, ..] => {
            Cow::Owned(charset::decode(saved, None).into())
        }
        _ => Cow::Borrowed(saved),
    }
}

/// Classic Mac OS ends lines with a CR alone. Only the first line tells, since a later CR may be a message's own data.
fn has_classic_mac_line_ends(bytes: &[u8]) -> bool {
    let is_line_end = |byte: &&u8| matches!(byte, b'\r' | b'\n');
    let after_first_line = bytes
        .trim_ascii_start()
        .iter()
        .skip_while(|byte| !is_line_end(byte));
    after_first_line
        .take_while(is_line_end)
        .all(|byte| *byte == b'\r')
}

fn replace_lone_carriage_returns(bytes: &mut [u8]) {
    for place in 0..bytes.len() {
        if bytes[place] == b'\r' && bytes.get(place + 1) != Some(&b'\n') {
            bytes[place] = b'\n';
        }
    }
}
