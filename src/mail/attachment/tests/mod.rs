//! Small files built in code, read as the server reads them. What must be withheld always says SECRET.

mod hostile;
mod office;
mod open_document;
mod pdf;
mod text;

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Extracted, Hints, MAX_TEXT, extract};
use crate::error::Code;

fn named(filename: &str, bytes: impl AsRef<[u8]>) -> Extracted {
    extract(
        bytes.as_ref(),
        &Hints {
            filename: filename.to_owned(),
            ..Hints::default()
        },
    )
    .unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> Extracted {
    named("", bytes)
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let error = extract(bytes.as_ref(), &Hints::default()).unwrap_err();
    assert_eq!(error.code, Code::InvalidInput);
    assert!(error.message.contains(cause), "{error}");
}

#[track_caller]
fn assert_noted(found: &Extracted, words: &str) {
    assert!(
        found.notes.iter().any(|note| note.contains(words)),
        "{:?}",
        found.notes
    );
}

fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive
            .start_file(
                *name,
                SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn compound(stream: &str, content: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(stream)
        .unwrap()
        .write_all(content)
        .unwrap();
    file.into_inner().into_inner()
}
