//! Makes and deletes filters.

use super::Changes;
use crate::error::{Error, Result};
use crate::id::FilterId;
use crate::reader::Reader;
use crate::upstream::{Criteria, Filter, LabelChange};

impl Changes {
    /// The filter, and whether it was there before.
    pub async fn ensure_filter(
        &self,
        reader: &Reader<'_>,
        criteria: &Criteria,
        change: &LabelChange,
    ) -> Result<(Filter, bool)> {
        let before = reader.filters().await?;
        let same = |filters: Vec<Filter>| {
            filters
                .into_iter()
                .find(|filter| filter.is(criteria, change))
        };
        if let Some(filter) = same(before.clone()) {
            return Ok((filter, true));
        }
        let filter = match self
            .writer
            .create_filter(reader.call(), criteria, change)
            .await?
        {
            Some(filter) => Some(filter),
            None => same(reader.filters().await?),
        };
        let filter = filter.ok_or_else(|| {
            Error::invalid("Gmail says that such a filter exists already. list_filters shows it.")
        })?;
        tracing::info!(tool = reader.call().name, filters = 1, "created");
        let existed = before.iter().any(|known| known.id == filter.id);
        Ok((filter, existed))
    }

    pub async fn remove_filter(&self, reader: &Reader<'_>, id: &FilterId) -> Result<()> {
        self.delete_filter(reader, id).await?;
        tracing::info!(tool = reader.call().name, filters = 1, "deleted");
        Ok(())
    }
}
