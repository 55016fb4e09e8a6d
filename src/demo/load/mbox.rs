//! Splits an mbox file into its messages.
//!
//! mail-parser's reader is not used: it cuts a message at any unescaped `From ` in its text, and drops whatever comes
//! before the first separator.

use jiff::Timestamp;

#[derive(Default)]
pub struct Entry {
    pub bytes: Vec<u8>,
    /// From the separator line, in epoch milliseconds.
    pub arrived: Option<i64>,
    /// From a separator line that Takeout wrote.
    pub gmail_id: Option<u64>,
}

/// A file with no separator is one message, and stays as it is.
pub fn split(file: &[u8]) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut current = Entry::default();
    let mut is_mbox = false;
    let mut lines = file.split_inclusive(|byte| *byte == b'\n').peekable();
    while let Some(line) = lines.next() {
        let next_line = lines.peek().copied().unwrap_or_default();
        if let Some(opened) = entry_opened_by(line, &current.bytes, next_line) {
            if is_mbox || !current.bytes.is_empty() {
                entries.push(current);
            }
            current = opened;
            is_mbox = true;
        } else if is_mbox && is_escaped_from(line) {
            current.bytes.extend_from_slice(&line[1..]);
        } else {
            current.bytes.extend_from_slice(line);
        }
    }
    if is_mbox || !current.bytes.is_empty() {
        entries.push(current);
    }
    if is_mbox {
        for entry in &mut entries {
            entry
                .bytes
                .truncate(entry.bytes.len() - gap_at_end(&entry.bytes));
            entry.bytes.shrink_to_fit();
        }
    }
    entries
}

/// A `From ` line is a separator if it has a time. Without one it has to stand between a blank line and a header.
fn entry_opened_by(line: &[u8], before: &[u8], next_line: &[u8]) -> Option<Entry> {
    let envelope = String::from_utf8_lossy(line.strip_prefix(b"From ")?);
    let words: Vec<&str> = envelope.split_whitespace().collect();
    let arrived = arrival(&words);
    let follows_gap = before.is_empty() || gap_at_end(before) > 0;
    if arrived.is_none() && !(follows_gap && is_sender(&words) && is_field(next_line)) {
        return None;
    }
    let gmail_id = words
        .first()
        .and_then(|sender| sender.strip_suffix("@xxx")?.parse().ok());
    Some(Entry {
        bytes: Vec::new(),
        arrived,
        gmail_id,
    })
}

fn is_escaped_from(line: &[u8]) -> bool {
    let quotes = line.iter().take_while(|byte| **byte == b'>').count();
    quotes > 0 && line[quotes..].starts_with(b"From ")
}

/// The length of the blank line that ends `bytes`, if one does.
fn gap_at_end(bytes: &[u8]) -> usize {
    match bytes {
        [.., b'\n', b'\r', b'\n'] => 2,
        [.., b'\n', b'\n'] => 1,
        _ => 0,
    }
}

fn is_sender(words: &[&str]) -> bool {
    words.first().is_none_or(|word| {
        word.contains('@') || matches!(*word, "-" | "MAILER-DAEMON" | "MAILER_DAEMON")
    })
}

fn is_field(line: &[u8]) -> bool {
    line.split(u8::is_ascii_whitespace)
        .next()
        .is_some_and(|word| word.contains(&b':'))
}

/// `sender Tue Mar 3 09:15:00 2020`. Some programs leave the seconds out, or put a zone before or after the year.
fn arrival(words: &[&str]) -> Option<i64> {
    let is_year = |word: &str| word.len() == 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_offset = |word: &str| word.starts_with(['+', '-']);
    let is_zone =
        |word: &str| is_offset(word) || word.bytes().all(|byte| byte.is_ascii_uppercase());
    let (month, day, time, zone, year) = match *words {
        [.., month, day, time, zone, year] | [.., month, day, time, year, zone]
            if is_zone(zone) && is_year(year) =>
        {
            (month, day, time, zone, year)
        }
        [.., month, day, time, year] => (month, day, time, "UTC", year),
        _ => return None,
    };
    // A zone's name is ambiguous, and this time is only the last resort for such a file.
    let offset = if is_offset(zone) { zone } else { "+0000" };
    let seconds = if time.matches(':').count() == 1 {
        ":00"
    } else {
        ""
    };
    let parsed = Timestamp::strptime(
        "%b %d %H:%M:%S %z %Y",
        format!("{month} {day} {time}{seconds} {offset} {year}"),
    );
    parsed.ok().map(Timestamp::as_millisecond)
}
