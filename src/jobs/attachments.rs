//! Lists a message's attachments, and fetches the one that a caller names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result, quoted};
use crate::id::{AttachmentId, MessageId};
use crate::mail::attachment::{self, Hints};
use crate::mail::body;
use crate::mail::part::{Content, Part};
use crate::reader::RestReader;
use crate::upstream::{AttachmentData, Detail, Message};

/// Gmail gives no id to a small part that comes inline, so it goes by its place in the message.
const PART_PREFIX: &str = "part_";

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    message_id: MessageId,
    attachment_id: String,
    filename: String,
    mime_type: String,
    /// Bytes; 0 where the upstream does not say.
    size: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Which {
    pub message_id: MessageId,
    /// Give this or filename.
    attachment_id: Option<AttachmentId>,
    /// As get_thread lists it.
    filename: Option<String>,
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

pub async fn fetch_attachment(
    rest: RestReader<'_>,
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
        return Ok((stored_attachment(rest, &which.message_id, id).await?, hints));
    }
    if place.is_none() && filename.is_none() {
        return Err(Error::invalid(
            "Give attachmentId or filename, as get_thread lists them.",
        ));
    }
    let message = rest
        .reader()
        .message(&which.message_id, Detail::Full)
        .await?;
    let part = choose(
        &body::attachments(&message.root),
        place,
        filename.unwrap_or_default(),
    )?;
    Ok((bytes_of(rest, &message.id, part).await?, Hints::of(part)))
}

pub async fn bytes_of(
    rest: RestReader<'_>,
    message: &MessageId,
    part: &Part,
) -> Result<AttachmentData> {
    attachment::check_size(part.size)?;
    match &part.content {
        Content::Stored(id) => stored_attachment(rest, message, id).await,
        Content::Inline(bytes) | Content::Original(bytes) => {
            Ok(AttachmentData::Plain(bytes.clone().into()))
        }
        Content::Empty if part.children.is_empty() => Ok(AttachmentData::Plain(Default::default())),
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
    rest: RestReader<'_>,
    message: &MessageId,
    id: &AttachmentId,
) -> Result<AttachmentData> {
    let data = rest.attachment(message, id).await?;
    attachment::check_size(data.size() as u64)?;
    Ok(data)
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
