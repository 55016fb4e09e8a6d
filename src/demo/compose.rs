//! Composes a message as it would lie in Gmail, with the headers that Gmail adds on arrival.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use sha2::{Digest, Sha512};

use super::{Demo, OWNER};

// Typical sizes, for estimating that of a message.
const HEADER_BYTES: usize = 1_200;
const LAYOUT_BYTES: usize = 5_000;
const BASE64_PERCENT: usize = 137;

#[derive(Clone)]
pub struct Attachment {
    pub name: String,
    pub mime_type: String,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Held(Vec<u8>),
    /// Made only when it is fetched, so that a large file takes no memory until then.
    Deferred {
        size: usize,
        make: fn(usize) -> Vec<u8>,
    },
}

impl Content {
    fn size(&self) -> usize {
        match self {
            Self::Held(bytes) => bytes.len(),
            Self::Deferred { size, .. } => *size,
        }
    }

    fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Held(bytes) => Cow::Borrowed(bytes),
            Self::Deferred { size, make } => Cow::Owned(make(*size)),
        }
    }
}

/// What Gmail made of the sender's DKIM, SPF and DMARC.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    Fail,
    /// All three pass, but the signature does not cover the `List-` headers, as with one large sender.
    #[cfg_attr(not(feature = "internals"), allow(dead_code))]
    PassWithoutListHeaders,
    /// No `Authentication-Results` at all, as on sent and imported mail.
    Absent,
}

#[derive(Clone)]
pub struct Mail {
    pub(super) headers: Vec<(String, String)>,
    pub(super) text: Option<String>,
    pub(super) html: Option<String>,
    /// Makes HTML with the same words as the text, and runs only when the body is fetched.
    pub(super) layout: Option<fn(&str) -> String>,
    pub(super) attachments: Vec<Attachment>,
    charset: &'static encoding_rs::Encoding,
    verdict: Verdict,
}

impl Mail {
    /// Mail to the owner, with no body yet. `from` is a header value, such as `Ann Lee <ann@lee.example>`.
    pub fn new(from: &str, subject: &str) -> Self {
        let verdict = if from.contains(Demo::ADDRESS) {
            Verdict::Absent
        } else {
            Verdict::Pass
        };
        let blank = Self {
            headers: Vec::new(),
            text: None,
            html: None,
            layout: None,
            attachments: Vec::new(),
            charset: encoding_rs::UTF_8,
            verdict,
        };
        blank
            .header("From", from)
            .header("To", OWNER)
            .header("Subject", subject)
    }

    /// Mail from the owner.
    pub fn sent(to: &str, subject: &str) -> Self {
        Self::new(OWNER, subject).header("To", to)
    }

    /// Replaces any header of that name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers
            .retain(|(found, _)| !found.eq_ignore_ascii_case(name));
        self.headers
            .push((name.into(), value.replace(['\r', '\n'], " ")));
        self
    }

    pub fn text(self, text: &str) -> Self {
        Self {
            text: Some(text.into()),
            ..self
        }
    }

    pub fn html(self, html: &str) -> Self {
        Self {
            html: Some(html.into()),
            ..self
        }
    }

    pub fn charset(self, charset: &'static encoding_rs::Encoding) -> Self {
        Self { charset, ..self }
    }

    pub fn attach(mut self, name: &str, mime_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.attachments.push(Attachment {
            name: name.into(),
            mime_type: mime_type.into(),
            content: Content::Held(bytes.into()),
        });
        self
    }

    /// `make` is given `size`, and returns a file of about that many bytes.
    pub(super) fn attach_large(
        mut self,
        name: &str,
        mime_type: &str,
        size: usize,
        make: fn(usize) -> Vec<u8>,
    ) -> Self {
        self.attachments.push(Attachment {
            name: name.into(),
            mime_type: mime_type.into(),
            content: Content::Deferred { size, make },
        });
        self
    }

    /// The same headers and structure, but every attachment is empty.
    pub(super) fn with_empty_attachments(mut self) -> Self {
        for file in &mut self.attachments {
            file.content = Content::Held(Vec::new());
        }
        self
    }

    pub fn one_click(self, url: &str) -> Self {
        self.header("List-Unsubscribe", &format!("<{url}>"))
            .header("List-Unsubscribe-Post", "List-Unsubscribe=One-Click")
    }

    pub fn verdict(self, verdict: Verdict) -> Self {
        Self { verdict, ..self }
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(found, _)| found.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// Fills in the `Date` and `Message-ID` of mail that was written at `time`.
    pub(super) fn dated(mut self, time: i64) -> Self {
        if self.get("Date").is_none() {
            self = self.header("Date", &format_time(time, "%a, %d %b %Y %H:%M:%S +0000"));
        }
        if self.get("Message-ID").is_none() {
            self = self.header("Message-ID", &message_id(time));
        }
        self
    }

    /// Near enough the length of `bytes`, without making them.
    pub(super) fn size_estimate(&self) -> usize {
        let bodies: usize = self.text.iter().chain(&self.html).map(String::len).sum();
        let files: usize = self
            .attachments
            .iter()
            .map(|file| file.content.size())
            .sum();
        let layout = if self.layout.is_some() {
            LAYOUT_BYTES
        } else {
            0
        };
        HEADER_BYTES + layout + (bodies + files) * BASE64_PERCENT / 100
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut message = self.arrival_headers();
        for (name, value) in &self.headers {
            message += &format!("{name}: {value}\r\n");
        }
        (message + "MIME-Version: 1.0\r\n" + &self.body()).into_bytes()
    }

    fn arrival_headers(&self) -> String {
        let (dkim, spf, dmarc) = match self.verdict {
            Verdict::Pass | Verdict::PassWithoutListHeaders => ("pass", "pass", "pass"),
            Verdict::Fail => ("fail", "softfail", "fail"),
            Verdict::Absent => return String::new(),
        };
        let from = self.get("From").unwrap_or_default();
        let address = from
            .rsplit('<')
            .next()
            .unwrap_or_default()
            .trim_end_matches('>');
        let domain = address.rsplit('@').next().unwrap_or_default();
        let mut signed: Vec<_> = self
            .headers
            .iter()
            .map(|(name, _)| name.to_lowercase())
            .collect();
        if self.verdict == Verdict::PassWithoutListHeaders {
            signed.retain(|name| !name.starts_with("list-"));
        }
        let signature = STANDARD.encode(Sha512::digest(format!("{:?}", self.headers)));
        let owner = Demo::ADDRESS;
        let signed = signed.join(":");
        format!(
            "Delivered-To: {owner}\r\nReturn-Path: <{address}>\r\n\
             Authentication-Results: mx.google.com;\r\n \
             dkim={dkim} header.i=@{domain} header.s=mail header.b=\"{signature:.8}\";\r\n \
             spf={spf} (google.com: domain of {address} was checked against 192.0.2.25) smtp.mailfrom={address};\r\n \
             dmarc={dmarc} (p=NONE sp=NONE dis=NONE) header.from={domain}\r\n\
             DKIM-Signature: v=1; a=rsa-sha256; c=relaxed/relaxed; d={domain}; s=mail;\r\n \
             h={signed};\r\n bh={signature:.43}=;\r\n b={signature}\r\n"
        )
    }

    fn body(&self) -> String {
        let mut parts = vec![multipart("alternative", self.alternatives())];
        for file in &self.attachments {
            let headers = format!(
                "Content-Type: {}\r\nContent-Disposition: attachment; filename={}",
                file.mime_type,
                quoted_string(&file.name)
            );
            parts.push(leaf(&headers, &file.content.bytes()));
        }
        multipart("mixed", parts)
    }

    /// The text and the HTML as MIME parts. Mail with neither has an empty text.
    fn alternatives(&self) -> Vec<String> {
        let part = |kind: &str, body: &str| {
            let headers = format!("Content-Type: text/{kind}; charset={}", self.charset.name());
            let (bytes, _, _) = self.charset.encode(body);
            leaf(&headers, &bytes)
        };
        let mut parts = Vec::new();
        if let Some(text) = &self.text {
            parts.push(part("plain", text));
        }
        if let Some(html) = &self.html {
            parts.push(part("html", html));
        } else if let (Some(layout), Some(text)) = (self.layout, &self.text) {
            parts.push(part("html", &layout(text)));
        }
        if parts.is_empty() {
            parts.push(part("plain", ""));
        }
        parts
    }
}

pub fn format_time(time: i64, format: &str) -> String {
    Timestamp::from_millisecond(time)
        .unwrap_or_default()
        .strftime(format)
        .to_string()
}

pub fn message_id(time: i64) -> String {
    format!("<{time}@mail.example>")
}

pub fn quoted_string(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace(['\r', '\n'], " ")
    )
}

fn leaf(headers: &str, bytes: &[u8]) -> String {
    const BYTES_A_LINE: usize = 57;
    let mut part = format!("{headers}\r\nContent-Transfer-Encoding: base64\r\n\r\n");
    for line in bytes.chunks(BYTES_A_LINE) {
        STANDARD.encode_string(line, &mut part);
        part += "\r\n";
    }
    part
}

fn multipart(kind: &str, parts: Vec<String>) -> String {
    if parts.len() == 1 {
        return parts.concat();
    }
    let parts: String = parts
        .iter()
        .map(|part| format!("--=_{kind}\r\n{part}\r\n"))
        .collect();
    format!("Content-Type: multipart/{kind}; boundary=\"=_{kind}\"\r\n\r\n{parts}--=_{kind}--\r\n")
}
