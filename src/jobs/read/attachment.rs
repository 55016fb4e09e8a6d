//! Reads the text of one attachment.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::call::Call;
use crate::cursor;
use crate::error::{Error, Result};
use crate::extractor::Extractor;
use crate::id::MessageId;
use crate::jobs::attachments::{Which, fetch_attachment};
use crate::jobs::number;
use crate::jobs::text_pages::{self, DEFAULT_CHARS};
use crate::mail::attachment::{self, Extracted, Hints};
use crate::mail::body;
use crate::reader::RestReader;
use crate::upstream::Detail;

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

pub async fn read_attachment(
    rest: RestReader<'_>,
    extractor: &Extractor,
    request: ReadRequest,
) -> Result<Text> {
    // Not bound to the attachment's id, which Gmail changes with every fetch of the message.
    let scope = request.which.message_id.as_str();
    let (size_before, from) = request
        .cursor
        .as_deref()
        .map(|token| cursor::decode::<(usize, usize)>(scope, token))
        .transpose()?
        .unzip();
    let (data, hints) = fetch_attachment(rest, &request.which).await?;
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
    let mut extracted = extract(rest.call(), extractor, bytes, hints).await?;
    // A browser reads whatever is called HTML as HTML, however it begins, and shows nothing that it conceals.
    if is_nameless
        && extracted.may_be_markup()
        && let Some(hints) = html_of_size(rest, &request.which.message_id, size).await?
    {
        let (data, _) = fetch_attachment(rest, &request.which).await?;
        extracted = extract(rest.call(), extractor, data.into_bytes()?, hints).await?;
    }
    let part = text_pages::slice(&extracted.text, from.unwrap_or(0), request.max_chars)?;
    Ok(Text {
        kind: extracted.kind,
        size,
        text_part: text_pages::describe(&extracted.text, &part),
        next_cursor: (part.end < extracted.text.len())
            .then(|| cursor::encode(scope, &(size, part.end))),
        text: extracted.text[part].to_owned(),
        hidden_chars: extracted.hidden_chars,
        notes: extracted.notes,
        picture: None,
    })
}

async fn extract(
    call: &Call,
    extractor: &Extractor,
    bytes: Vec<u8>,
    hints: Hints,
) -> Result<Extracted> {
    call.unless_cancelled(extractor.extract(bytes, hints))
        .await?
}

/// An attachment's id changes with every fetch of its message, so only its size leads back to its name.
async fn html_of_size(
    rest: RestReader<'_>,
    message: &MessageId,
    size: usize,
) -> Result<Option<Hints>> {
    let message = rest.reader().message(message, Detail::Full).await?;
    let parts = body::attachments(&message.root)
        .into_iter()
        .filter(|part| part.size == size as u64);
    Ok(parts.map(Hints::of).find(Hints::say_html))
}
