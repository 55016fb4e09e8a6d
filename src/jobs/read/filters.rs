//! Lists the filters.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::error::Result;
use crate::jobs::NoArguments;
use crate::jobs::filters::Row;
use crate::reader::Reader;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Listed {
    filters: Vec<Row>,
    /// Given where forwarding cannot be seen.
    note: Option<&'static str>,
}

pub async fn list_filters(reader: &Reader<'_>, _: NoArguments) -> Result<Listed> {
    Ok(Listed {
        filters: reader.filters().await?.into_iter().map(Row::of).collect(),
        note: reader.filter_caveat(),
    })
}
