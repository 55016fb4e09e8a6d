//! Collects a reply's body, inflating it as it arrives, so that it exists once in memory and stays within the limit.

use std::io::{self, Write};

use bytes::Bytes;
use flate2::write::MultiGzDecoder;
use http::HeaderMap;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};

use crate::error::{Code, Error, Result, quoted};

const LARGEST_MB: usize = 100;
const LARGEST: usize = LARGEST_MB << 20;

pub struct Collector {
    received: usize,
    sink: Sink,
}

enum Sink {
    Plain(Capped),
    Gzip(Box<MultiGzDecoder<Capped>>),
}

#[derive(Default)]
struct Capped(Vec<u8>);

impl Collector {
    /// Takes out the headers that describe the body as it travelled.
    pub fn new(headers: &mut HeaderMap) -> Result<Self> {
        let declared = headers
            .remove(CONTENT_LENGTH)
            .and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
        if declared.is_some_and(|length| length > LARGEST as u64) {
            return Err(too_large());
        }
        let encoding = headers
            .remove(CONTENT_ENCODING)
            .map(|name| name.as_bytes().to_ascii_lowercase());
        let sink = match encoding.as_deref() {
            None | Some(b"" | b"identity") => Sink::Plain(Capped::default()),
            Some(b"gzip" | b"x-gzip") => {
                Sink::Gzip(Box::new(MultiGzDecoder::new(Capped::default())))
            }
            Some(other) => {
                let name = quoted(&String::from_utf8_lossy(other));
                let message = format!(
                    "The reply came in the encoding {name}, which was not asked for. Check your proxy."
                );
                return Err(Error::new(Code::UpstreamUnavailable, message).lasting());
            }
        };
        Ok(Self { received: 0, sink })
    }

    pub fn push(&mut self, chunk: &[u8]) -> Result<()> {
        // Counted apart from the output, because gzip can go on for ever and inflate to nothing.
        self.received += chunk.len();
        if self.received > LARGEST {
            return Err(too_large());
        }
        match &mut self.sink {
            Sink::Plain(body) => body.write_all(chunk),
            Sink::Gzip(decoder) => decoder.write_all(chunk),
        }
        .map_err(explain)
    }

    pub fn finish(self) -> Result<Bytes> {
        match self.sink {
            // An empty reply may still be labelled gzip.
            _ if self.received == 0 => Ok(Bytes::new()),
            Sink::Plain(body) => Ok(body.0.into()),
            Sink::Gzip(decoder) => decoder.finish().map(|body| body.0.into()).map_err(explain),
        }
    }
}

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LARGEST {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn explain(cause: io::Error) -> Error {
    if cause.kind() == io::ErrorKind::FileTooLarge {
        return too_large();
    }
    Error::new(
        Code::NetworkError,
        format!("Google's reply was damaged on the way ({cause}). Try again."),
    )
}

fn too_large() -> Error {
    let message = format!(
        "Google's reply is over the limit of {LARGEST_MB} MB. Ask for less, or open it in Gmail."
    );
    Error::new(Code::UpstreamUnavailable, message).lasting()
}
