//! Takes a change back.

use crate::changes::Changes;
use crate::changes::undo::{Report, Request};
use crate::error::Result;
use crate::jobs::snoozes::Snoozing;
use crate::reader::Reader;

pub async fn undo(
    reader: &Reader<'_>,
    changes: &Changes,
    snoozing: &Snoozing,
    request: Request,
) -> Result<Report> {
    let report = changes.undo(reader, request).await;
    // Mail may be back under a snooze label that the sweep had finished with.
    snoozing.forget_spent_labels();
    report
}
