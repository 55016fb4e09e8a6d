//! Attachments: naming one, fetching it, and reading its text.

pub mod save;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::reading::{DEFAULT_CHARS, budget};
use super::{Mailbox, number};
use crate::call::Call;
use crate::cursor;
use crate::error::{Code, Error, Result, quoted};
use crate::id::{AttachmentId, MessageId};
use crate::mail::attachment::{self, Extracted, Hints};
use crate::mail::body;
use crate::mail::part::{Content, Part};
use crate::upstream::{AttachmentData, Detail, Message};

/// Gmail gives no id to a small part that comes inline, so it goes by its place in the message.
const PART_PREFIX: &str = "part_";

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Attachment {
    message_id: MessageId,
    attachment_id: String,
    filename: String,
    mime_type: String,
    /// Bytes; 0 where the upstream does not say.
    size: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Which {
    message_id: MessageId,
    /// Give this or filename.
    attachment_id: Option<AttachmentId>,
    /// As get_thread lists it.
    filename: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadRequest {
    #[serde(flatten)]
    which: Which,
    #[serde(default = "number::<DEFAULT_CHARS>")]
    #[schemars(range(min = 1))]
    max_chars: usize,
    /// nextCursor of the call before, for the rest.
    cursor: Option<String>,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Text {
    /// What the bytes turned out to be, such as `pdf`, `csv` or `image`.
    kind: String,
    size: usize,
    text: String,
    /// Which characters of the text these are, when it was split.
    text_part: Option<String>,
    next_cursor: Option<String>,
    /// Concealed text that was withheld.
    hidden_chars: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// Goes beside the result, as an image block.
    #[serde(skip)]
    pub picture: Option<(&'static str, Vec<u8>)>,
}

impl Attachment {
    pub fn all_of(message: &Message) -> Vec<Self> {
        let listed = |part: &Part| Self {
            message_id: message.id.clone(),
            attachment_id: match &part.content {
                Content::Stored(id) => id.to_string(),
                _ => place_of(part),
            },
            filename: body::file_name(part),
            mime_type: part.mime_type.clone(),
            size: part.size,
        };
        body::attachments(&message.root)
            .into_iter()
            .map(listed)
            .collect()
    }
}

fn place_of(part: &Part) -> String {
    format!("{PART_PREFIX}{}", part.id.replace('.', "_"))
}

impl Mailbox {
    pub async fn read_attachment(&self, call: &Call, request: ReadRequest) -> Result<Text> {
        // Not bound to the attachment's id, which Gmail changes with every fetch of the message.
        let scope = request.which.message_id.as_str();
        let (size_before, from) = request
            .cursor
            .as_deref()
            .map(|token| cursor::decode::<(usize, usize)>(scope, token))
            .transpose()?
            .unzip();
        let (data, hints) = self.fetch_attachment(call, &request.which).await?;
        let bytes = data.into_bytes()?;
        let size = bytes.len();
        if size_before.is_some_and(|before| before != size) {
            return Err(Error::invalid(
                "That cursor belongs to another attachment. Call again without it.",
            ));
        }
        if let Some(mime_type) = attachment::picture(&bytes)? {
            let notes = vec!["The picture is in the image block beside this result.".to_owned()];
            return Ok(Text {
                kind: "image".to_owned(),
                size,
                notes,
                picture: Some((mime_type, bytes)),
                ..Text::default()
            });
        }
        let is_nameless = hints.filename.is_empty();
        let mut extracted = self.extract(call, bytes, hints).await?;
        // A browser reads whatever is called HTML as HTML, however it begins, and shows nothing that it conceals.
        if is_nameless
            && extracted.may_be_markup()
            && let Some(hints) = self
                .html_of_size(call, &request.which.message_id, size)
                .await?
        {
            let (data, _) = self.fetch_attachment(call, &request.which).await?;
            extracted = self.extract(call, data.into_bytes()?, hints).await?;
        }
        let part = budget::slice(&extracted.text, from.unwrap_or(0), request.max_chars)?;
        Ok(Text {
            kind: extracted.kind,
            size,
            text_part: budget::describe(&extracted.text, &part),
            next_cursor: (part.end < extracted.text.len())
                .then(|| cursor::encode(scope, &(size, part.end))),
            text: extracted.text[part].to_owned(),
            hidden_chars: extracted.hidden_chars,
            notes: extracted.notes,
            picture: None,
        })
    }

    async fn extract(&self, call: &Call, bytes: Vec<u8>, hints: Hints) -> Result<Extracted> {
        call.unless_cancelled(self.extractor.extract(bytes, hints))
            .await?
    }

    /// An attachment's id changes with every fetch of its message, so only its size leads back to its name.
    async fn html_of_size(
        &self,
        call: &Call,
        message: &MessageId,
        size: usize,
    ) -> Result<Option<Hints>> {
        let message = self.upstream.message(call, message, Detail::Full).await?;
        let parts = body::attachments(&message.root)
            .into_iter()
            .filter(|part| part.size == size as u64);
        Ok(parts.map(Hints::of).find(Hints::say_html))
    }

    async fn fetch_attachment(
        &self,
        call: &Call,
        which: &Which,
    ) -> Result<(AttachmentData, Hints)> {
        let (place, filename) = (
            which.attachment_id.as_ref().map(AttachmentId::as_str),
            which.filename.as_deref(),
        );
        if let Some(id) = which
            .attachment_id
            .as_ref()
            .filter(|id| !id.as_str().starts_with(PART_PREFIX))
        {
            let hints = Hints {
                filename: filename.unwrap_or_default().to_owned(),
                mime_type: String::new(),
                charset: None,
            };
            return Ok((
                self.stored_attachment(call, &which.message_id, id).await?,
                hints,
            ));
        }
        if place.is_none() && filename.is_none() {
            return Err(Error::invalid(
                "Give attachmentId or filename, as get_thread lists them.",
            ));
        }
        let message = self
            .upstream
            .message(call, &which.message_id, Detail::Full)
            .await?;
        let part = choose(
            &body::attachments(&message.root),
            place,
            filename.unwrap_or_default(),
        )?;
        Ok((
            self.bytes_of(call, &message.id, part).await?,
            Hints::of(part),
        ))
    }

    async fn bytes_of(
        &self,
        call: &Call,
        message: &MessageId,
        part: &Part,
    ) -> Result<AttachmentData> {
        attachment::check_size(part.size)?;
        match &part.content {
            Content::Stored(id) => self.stored_attachment(call, message, id).await,
            Content::Inline(bytes) | Content::Original(bytes) => {
                Ok(AttachmentData::Plain(bytes.clone().into()))
            }
            Content::Empty if part.children.is_empty() => {
                Ok(AttachmentData::Plain(Default::default()))
            }
            Content::Empty => Err(Error::invalid(
                "Gmail gives that attached message only as its parts, not as a file. Open it in Gmail.",
            )),
            Content::Unreadable(reason) => Err(Error::new(
                Code::UpstreamUnavailable,
                format!("That attachment cannot be had: {reason}."),
            )),
        }
    }

    async fn stored_attachment(
        &self,
        call: &Call,
        message: &MessageId,
        id: &AttachmentId,
    ) -> Result<AttachmentData> {
        let data = self.upstream.attachment(call, message, id).await?;
        attachment::check_size(data.size() as u64)?;
        Ok(data)
    }
}

fn choose<'a>(parts: &[&'a Part], place: Option<&str>, filename: &str) -> Result<&'a Part> {
    // A model knows a name only as the sanitizer let it through.
    let shown = |name: &str| crate::output::line(name).to_lowercase();
    let among = |test: &dyn Fn(&Part) -> bool| {
        parts
            .iter()
            .copied()
            .filter(|part| test(part))
            .collect::<Vec<_>>()
    };
    let mut chosen = among(&|part| {
        place.map_or_else(
            || body::file_name(part) == filename,
            |place| place_of(part) == place,
        )
    });
    if chosen.is_empty() && place.is_none() {
        chosen = among(&|part| shown(&body::file_name(part)) == shown(filename));
    }
    let list = |parts: &[&Part]| {
        parts
            .iter()
            .take(20)
            .map(|part| format!("{} ({})", quoted(&body::file_name(part)), place_of(part)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match chosen[..] {
        [only] => Ok(only),
        [] if parts.is_empty() => Err(Error::not_found("That message has no attachments.")),
        [] => Err(Error::not_found(format!(
            "That message has no such attachment. It has, with their attachmentId: {}.",
            list(parts)
        ))),
        _ => Err(Error::invalid(format!(
            "Several attachments have that name. Give the attachmentId of one: {}.",
            list(&chosen)
        ))),
    }
}
