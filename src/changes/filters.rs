//! Makes and deletes the filters of a plan.

use super::edit::Edit;
use super::journal::{FilterUndo, Receipt};
use super::order::Recording;
use super::outcome::MadeFilter;
use super::record;
use crate::error::{Error, Result};
use crate::reader::Reader;
use crate::upstream::{Criteria, Filter, WriteMail};

pub async fn create(
    reader: &Reader<'_>,
    writer: &dyn WriteMail,
    criteria: &Criteria,
    edit: &Edit,
    recording: &Recording,
) -> Result<MadeFilter> {
    let (call, change) = (reader.call(), edit.change());
    let before = reader.filters().await?;
    let find_equal = |filters: &[Filter]| {
        filters
            .iter()
            .find(|filter| filter.is(criteria, &change))
            .cloned()
    };
    if let Some(filter) = find_equal(&before) {
        return Ok(MadeFilter {
            filter,
            is_new: false,
        });
    }
    let filter = match writer.create_filter(call, criteria, &change).await {
        Ok(Some(filter)) => filter,
        Ok(None) => find_equal(&reader.filters().await?).ok_or_else(|| {
            Error::invalid("Gmail says that such a filter exists already. list_filters shows it.")
        })?,
        // Only the reply may have been lost, and a filter that stands has to be recorded.
        Err(error) => find_equal(&reader.filters().await.unwrap_or_default()).ok_or(error)?,
    };
    let is_new = before.iter().all(|known| known.id != filter.id);
    // Without this label, another process would restore the mail and leave the filter to act on more.
    if is_new
        && let (Recording::InMailbox(id), Some(rest)) = (recording, writer.rest())
        && let Err(error) = writer
            .create_label(call, &record::filter_name(id, &filter.id), true)
            .await
        && rest.delete_filter(call, &filter.id).await.is_ok()
    {
        return Err(error);
    }
    tracing::info!(tool = call.name, filters = 1, "created");
    Ok(MadeFilter { filter, is_new })
}

/// Takes each filter off the list once it is gone.
pub async fn delete(
    reader: &Reader<'_>,
    writer: &dyn WriteMail,
    filters: &mut Vec<Filter>,
    receipt: &mut Receipt,
) -> Result<()> {
    if filters.is_empty() {
        return Ok(());
    }
    let rest = writer.rest().ok_or_else(|| {
        Error::forbidden("This upstream cannot delete filters. Do it in Gmail's settings.")
    })?;
    let labels = reader.labels().await?;
    while let Some(filter) = filters.last() {
        // Noted first: if the reply is lost, the filter may be gone all the same.
        receipt.filters.push(FilterUndo::Recreate(
            Box::new(filter.clone()),
            Edit::of_filter(filter, &labels),
        ));
        rest.delete_filter(reader.call(), &filter.id).await?;
        tracing::info!(tool = reader.call().name, filters = 1, "deleted");
        filters.pop();
    }
    Ok(())
}
