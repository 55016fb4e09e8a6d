//! One message as `get_thread` shows it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::error::Result;
use crate::id::{LabelId, MessageId, ThreadId};
use crate::jobs::attachments::{Attachment, Image};
use crate::jobs::read::bodies::{Body, Unreadable, Warning, sender_warnings};
use crate::jobs::{summary, text_pages};
use crate::mail::authentication::{SenderAuth, sender_auth};
use crate::upstream::Message;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessageRow {
    pub id: MessageId,
    thread_id: ThreadId,
    label_ids: Vec<LabelId>,
    from: String,
    to: String,
    cc: Option<String>,
    bcc: Option<String>,
    reply_to: Option<String>,
    subject: String,
    date: String,
    snippet: String,
    /// What a person sees, as Markdown; in the original format, the plain part.
    plaintext_body: String,
    /// Empty in the reader format.
    html_body: String,
    /// Which characters of the body these are, when it was split.
    body_part: Option<String>,
    unreadable: Option<Unreadable>,
    attachments: Vec<Attachment>,
    /// Pictures pasted into the body, for read_attachment.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<Image>,
    /// Gmail's own verdict on whether the mail comes from the domain in `from`.
    sender_auth: SenderAuth,
    /// Signs of deception.
    warnings: Vec<Warning>,
    /// Concealed text that was withheld. Honest newsletters hide a preview line, so a count is no alarm.
    hidden_chars: Option<usize>,
    /// Anything that was flattened or could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl MessageRow {
    pub fn headers_of(message: &Message) -> Self {
        let optional =
            |header| Some(summary::addresses(message, header)).filter(|text| !text.is_empty());
        Self {
            id: message.id.clone(),
            thread_id: message.thread.clone(),
            label_ids: message.labels.clone(),
            from: summary::from(message),
            to: summary::addresses(message, "To"),
            cc: optional("Cc"),
            bcc: optional("Bcc"),
            reply_to: optional("Reply-To"),
            subject: summary::subject(message),
            date: summary::date(message),
            snippet: summary::snippet(message),
            plaintext_body: String::new(),
            html_body: String::new(),
            body_part: None,
            unreadable: None,
            attachments: Vec::new(),
            images: Vec::new(),
            sender_auth: sender_auth(message.headers()),
            warnings: sender_warnings(message),
            hidden_chars: None,
            notes: Vec::new(),
        }
    }

    pub fn with_body(message: &Message, body: Body) -> Self {
        let mut row = Self {
            snippet: body.snippet,
            plaintext_body: body.text,
            html_body: body.html,
            attachments: Attachment::all_of(message),
            images: Image::all_of(message),
            unreadable: body.unreadable,
            hidden_chars: body.hidden_chars,
            notes: body.notes,
            ..Self::headers_of(message)
        };
        row.warnings.extend(body.warnings);
        row
    }

    pub fn body_chars(&self) -> usize {
        self.plaintext_body.chars().count() + self.html_body.chars().count()
    }

    /// Keeps the bytes from `from` on that fit in `chars`, taking the two bodies as one text. Returns where it cut.
    pub fn cut_body(&mut self, from: usize, chars: usize) -> Result<Option<usize>> {
        let whole = [self.plaintext_body.as_str(), &self.html_body].concat();
        let kept = text_pages::slice(&whole, from, chars)?;
        let seam = self.plaintext_body.len().clamp(kept.start, kept.end);
        self.plaintext_body = whole[kept.start..seam].to_owned();
        self.html_body = whole[seam..kept.end].to_owned();
        self.body_part = text_pages::describe(&whole, &kept);
        Ok((kept.end < whole.len()).then_some(kept.end))
    }
}
