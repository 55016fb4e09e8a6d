//! Saves attachments, inside the download folder only.

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::cursor;
use crate::download::{Folder, Saved, Target, safe_name};
use crate::error::{Error, Result, cut_short};
use crate::id::MessageId;
use crate::jobs::attachments::{Which, bytes_of, fetch_attachment};
use crate::jobs::{is_zero, number, summary};
use crate::mail::body;
use crate::mail::part::Part;
use crate::mail::query::Query;
use crate::reader::{Purpose, RestReader};
use crate::upstream::{AttachmentData, Detail, Listing, Message, Pager, unless_gone};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DownloadRequest {
    #[serde(flatten)]
    which: Which,
    /// The file to write, relative to the download folder.
    dest_path: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SaveRequest {
    /// Gmail search syntax.
    #[schemars(length(min = 1))]
    query: String,
    /// A subfolder of the download folder.
    folder: Option<String>,
    /// Only these, such as pdf.
    #[serde(default)]
    extensions: Vec<String>,
    #[serde(default = "number::<25>")]
    #[schemars(range(min = 1, max = 100))]
    max_messages: usize,
    #[serde(default)]
    dry_run: bool,
    /// nextCursor of the call before, for older mail.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Downloaded {
    /// The path written, which has a number added if the name was taken.
    saved: String,
    size: u64,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    dry_run: bool,
    /// Messages looked at.
    messages: usize,
    /// In a dry run, those that would be.
    saved: Vec<Row>,
    /// Attachments that `extensions` left out.
    #[serde(skip_serializing_if = "is_zero")]
    other_attachments: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failed: Vec<Failed>,
    next_cursor: Option<String>,
    incomplete: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    path: String,
    message_id: MessageId,
    from: String,
    date: String,
    size: u64,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Failed {
    message_id: MessageId,
    filename: Option<String>,
    error: String,
}

/// The message to go on with, and how many of its attachments are done. Gmail's own page token is not in it, since
/// that holds the id of a message which the caller has not been shown.
#[derive(Default, Serialize, Deserialize)]
struct Position(Option<MessageId>, usize);

pub async fn download_attachment(
    rest: RestReader<'_>,
    downloads: &Folder,
    request: DownloadRequest,
) -> Result<Downloaded> {
    let target = downloads.target(&request.dest_path)?;
    let (data, _) = fetch_attachment(rest, &request.which).await?;
    let Saved { path, size } = write(target, data).await?;
    tracing::info!(tool = rest.call().name, files = 1, "saved");
    Ok(Downloaded {
        saved: path.display().to_string(),
        size,
    })
}

pub async fn save_attachments(
    rest: RestReader<'_>,
    downloads: &Folder,
    request: SaveRequest,
) -> Result<Report> {
    let query = rest
        .reader()
        .query(&request.query, "query", Purpose::Change)
        .await?
        .and(&Query::term("has", "attachment"));
    target_in(downloads, &request, "file")?;
    let mut position = request
        .cursor
        .as_deref()
        .map_or(Ok(Position::default()), |token| {
            cursor::decode(query.as_str(), token)
        })?;
    let mut report = Report {
        dry_run: request.dry_run,
        ..Report::default()
    };
    let more = match save_from(
        rest,
        downloads,
        &request,
        &Listing::of(&query),
        &mut position,
        &mut report,
    )
    .await
    {
        Ok(more) => more,
        Err(error) if report.saved.is_empty() && report.messages == 0 => return Err(error),
        Err(error) => {
            report.incomplete = Some(cut_short(&error, "nextCursor goes on from here."));
            true
        }
    };
    if !request.dry_run {
        tracing::info!(tool = rest.call().name, files = report.saved.len(), "saved");
    }
    report.next_cursor = more.then(|| cursor::encode(query.as_str(), &position));
    Ok(report)
}

/// Moves `position` along as it goes, and returns whether any mail is left.
async fn save_from(
    rest: RestReader<'_>,
    downloads: &Folder,
    request: &SaveRequest,
    listing: &Listing,
    position: &mut Position,
    report: &mut Report,
) -> Result<bool> {
    let start = position.0.clone();
    let mut pager = Pager::new(listing.clone());
    let mut ids = Vec::new();
    while ids.len() <= request.max_messages && !pager.is_done() {
        for message in rest.next_page(&mut pager).await? {
            if start
                .as_ref()
                .is_none_or(|start| message.id.in_time_order() <= start.in_time_order())
            {
                ids.push(message.id);
            }
        }
    }
    let (now, later) = ids.split_at(request.max_messages.min(ids.len()));
    let fetches = now
        .iter()
        .map(|id| rest.reader().message(id, Detail::Full))
        .collect();
    for (id, fetched) in now
        .iter()
        .zip(rest.call().each("Reading messages", fetches).await)
    {
        if position.0.as_ref() != Some(id) {
            *position = Position(Some(id.clone()), 0);
        }
        match unless_gone(fetched) {
            Ok(Some(message)) => {
                save_message(rest, downloads, request, &message, &mut position.1, report).await?
            }
            Ok(None) => {}
            Err(error) => report.note_failure(id, None, error)?,
        }
        report.messages += 1;
    }
    *position = Position(later.first().cloned(), 0);
    Ok(!later.is_empty())
}

async fn save_message(
    rest: RestReader<'_>,
    downloads: &Folder,
    request: &SaveRequest,
    message: &Message,
    done: &mut usize,
    report: &mut Report,
) -> Result<()> {
    let day = message.received.map_or("undated".to_owned(), |at| {
        at.to_zoned_datetime(TimeZone::system()).date().to_string()
    });
    let parts: Vec<_> = body::attachments(&message.root)
        .into_iter()
        .skip(*done)
        .collect();
    for part in parts {
        let name = body::file_name(part);
        if !request.wants(&name) {
            report.other_attachments += 1;
        } else {
            match save_part(
                rest,
                downloads,
                request,
                message,
                part,
                &safe_name(&format!("{day}_{}", safe_name(&name))),
            )
            .await
            {
                Ok(Saved { path, size }) => report.saved.push(Row {
                    path: path.display().to_string(),
                    message_id: message.id.clone(),
                    from: summary::from(message),
                    date: summary::iso_date(message.received),
                    size,
                }),
                Err(error) => report.note_failure(&message.id, Some(name), error)?,
            }
        }
        *done += 1;
        rest.call()
            .progress(|| format!("Saved {} files", report.saved.len()));
    }
    Ok(())
}

async fn save_part(
    rest: RestReader<'_>,
    downloads: &Folder,
    request: &SaveRequest,
    message: &Message,
    part: &Part,
    name: &str,
) -> Result<Saved> {
    let target = target_in(downloads, request, name)?;
    if request.dry_run {
        return Ok(Saved {
            path: target.path(),
            size: part.size,
        });
    }
    write(target, bytes_of(rest, &message.id, part).await?).await
}

fn target_in(downloads: &Folder, request: &SaveRequest, name: &str) -> Result<Target> {
    let folder = std::path::Path::new(request.folder.as_deref().unwrap_or_default());
    downloads.target(&folder.join(name).to_string_lossy())
}

impl SaveRequest {
    fn wants(&self, filename: &str) -> bool {
        let ending = |extension: &str| {
            format!(
                ".{}",
                extension
                    .trim()
                    .trim_start_matches(['*', '.'])
                    .to_lowercase()
            )
        };
        let mut extensions = self.extensions.iter().flat_map(|list| list.split(','));
        self.extensions.is_empty()
            || extensions.any(|extension| filename.to_lowercase().ends_with(&ending(extension)))
    }
}

impl Report {
    /// Passes on an error that the rest would meet too.
    fn note_failure(
        &mut self,
        message: &MessageId,
        filename: Option<String>,
        error: Error,
    ) -> Result<()> {
        if error.halts_the_job() {
            return Err(error);
        }
        self.failed.push(Failed {
            message_id: message.clone(),
            filename,
            error: error.message,
        });
        Ok(())
    }
}

async fn write(target: Target, data: AttachmentData) -> Result<Saved> {
    let writing = tokio::task::spawn_blocking(move || target.save(data.reader()));
    writing
        .await
        .map_err(|_| Error::internal("Writing the file failed. Try again."))?
}
