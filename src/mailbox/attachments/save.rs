//! Saves attachments, inside the download folder only.

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Which;
use crate::call::Call;
use crate::cursor;
use crate::download::{Saved, Target, safe_name};
use crate::error::{Error, Result};
use crate::id::MessageId;
use crate::mail::body;
use crate::mail::part::Part;
use crate::mail::query::Query;
use crate::mailbox::{Mailbox, cut_short, is_zero, number, summary};
use crate::upstream::{AttachmentData, Detail, Listing, Message, unless_gone};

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

/// Gmail's page token, the message within that page to go on with, and how many of its attachments are done.
#[derive(Default, Serialize, Deserialize)]
struct Position(Option<String>, Option<MessageId>, usize);

impl Mailbox {
    pub async fn download_attachment(
        &self,
        call: &Call,
        request: DownloadRequest,
    ) -> Result<Downloaded> {
        let target = self.downloads.target(&request.dest_path)?;
        let (data, _) = self.fetch_attachment(call, &request.which).await?;
        let Saved { path, size } = write(target, data).await?;
        tracing::info!(tool = call.name, files = 1, "saved");
        Ok(Downloaded {
            saved: path.display().to_string(),
            size,
        })
    }

    pub async fn save_attachments(&self, call: &Call, request: SaveRequest) -> Result<Report> {
        let query =
            Query::parse_not_blank(&request.query, "query")?.and(&Query::term("has", "attachment"));
        self.target_in(&request, "file")?;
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
        let more = match self
            .save_from(
                call,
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
            tracing::info!(tool = call.name, files = report.saved.len(), "saved");
        }
        report.next_cursor = more.then(|| cursor::encode(query.as_str(), &position));
        Ok(report)
    }

    /// Moves `position` along as it goes, and returns whether any mail is left.
    async fn save_from(
        &self,
        call: &Call,
        request: &SaveRequest,
        listing: &Listing,
        position: &mut Position,
        report: &mut Report,
    ) -> Result<bool> {
        loop {
            let page = self
                .upstream
                .list_messages(call, listing, position.0.as_deref())
                .await?;
            let start = position.1.as_ref().map_or(0, |anchor| {
                let is_older = |id: &MessageId| id.in_time_order() < anchor.in_time_order();
                let exact = page
                    .messages
                    .iter()
                    .position(|message| message.id == *anchor);
                exact
                    .or_else(|| {
                        page.messages
                            .iter()
                            .position(|message| is_older(&message.id))
                    })
                    .unwrap_or(page.messages.len())
            });
            let (now, later) = page.messages[start..].split_at(
                (request.max_messages - report.messages).min(page.messages.len() - start),
            );
            let fetches = now
                .iter()
                .map(|message| self.upstream.message(call, &message.id, Detail::Full))
                .collect();
            for (listed, fetched) in now.iter().zip(call.each("Reading messages", fetches).await) {
                if position.1.as_ref() != Some(&listed.id) {
                    (position.1, position.2) = (Some(listed.id.clone()), 0);
                }
                match unless_gone(fetched) {
                    Ok(Some(message)) => {
                        self.save_message(call, request, &message, &mut position.2, report)
                            .await?
                    }
                    Ok(None) => {}
                    Err(error) => report.note_failure(&listed.id, None, error)?,
                }
                report.messages += 1;
            }
            *position = match (later.first(), page.next) {
                (Some(next), _) => Position(position.0.take(), Some(next.id.clone()), 0),
                (None, Some(token)) => Position(Some(token), None, 0),
                (None, None) => return Ok(false),
            };
            if report.messages == request.max_messages {
                return Ok(true);
            }
        }
    }

    async fn save_message(
        &self,
        call: &Call,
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
                match self
                    .save_part(
                        call,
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
            call.progress(|| format!("Saved {} files", report.saved.len()));
        }
        Ok(())
    }

    async fn save_part(
        &self,
        call: &Call,
        request: &SaveRequest,
        message: &Message,
        part: &Part,
        name: &str,
    ) -> Result<Saved> {
        let target = self.target_in(request, name)?;
        if request.dry_run {
            return Ok(Saved {
                path: target.path(),
                size: part.size,
            });
        }
        write(target, self.bytes_of(call, &message.id, part).await?).await
    }

    fn target_in(&self, request: &SaveRequest, name: &str) -> Result<Target> {
        let folder = std::path::Path::new(request.folder.as_deref().unwrap_or_default());
        self.downloads.target(&folder.join(name).to_string_lossy())
    }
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
