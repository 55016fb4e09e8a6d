//! The input as an attachment, as the content of a hidden RTF group, and as a message with
//! something packed in it.
#![no_main]

use std::collections::HashSet;

use mailwarden::internals::parsers::{self, Hints, Links};

/// Enough to reach each kind of entry in a seed, and few enough to keep the target fast.
const MAX_ENTRIES_READ: usize = 4;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    attachment(data);
    hidden_rtf(data);
    packed_message(data);
});

/// Every name that is listed is on one line, stands once, and can be given back.
fn attachment(data: &[u8]) {
    let Ok(file) = parsers::extract_attachment(data, &Hints::default()) else {
        return;
    };
    let names: HashSet<&str> = file.entries.iter().map(|entry| &*entry.name).collect();
    assert_eq!(names.len(), file.entries.len());
    for entry in file.entries.iter().take(MAX_ENTRIES_READ) {
        assert!(!entry.name.contains(char::is_control), "{:?}", entry.name);
        let hints = Hints {
            entry: Some(entry.name.clone()),
            ..Hints::default()
        };
        if let Err(error) = parsers::extract_attachment(data, &hints) {
            assert!(!error.message.contains("has no entry"), "{error}");
        }
    }
}

/// Only the end of the group, `\v0` or `\plain` can bring hidden text back.
fn hidden_rtf(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    if ["}", "\\v", "\\plain"]
        .iter()
        .any(|way_out| text.contains(way_out))
    {
        return;
    }
    let rtf = [b"{\\rtf1{\\v ", data, b" SECRET"].concat();
    if let Ok(file) = parsers::extract_attachment(&rtf, &Hints::default()) {
        assert!(!file.text.contains("SECRET"), "{:?}", file.text);
    }
}

/// No body is empty without a reason.
fn packed_message(data: &[u8]) {
    for header in [&b""[..], b"Content-Type: application/pkcs7-mime\n\n"] {
        let mut root = parsers::parse_message(&[header, data].concat());
        parsers::unpack_message(&mut root);
        let reading = parsers::read_message(&root, Links::Hosts);
        assert!(!reading.text.is_empty() || !reading.notes.is_empty());
    }
}
