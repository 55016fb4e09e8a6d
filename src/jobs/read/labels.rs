//! Lists the labels.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::error::Result;
use crate::id::LabelId;
use crate::jobs::NoArguments;
use crate::reader::Reader;
use crate::upstream::Label;

#[derive(Serialize, JsonSchema)]
pub struct Report {
    labels: Vec<Row>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Row {
    id: LabelId,
    name: String,
    /// `system` or `user`.
    r#type: Option<&'static str>,
}

pub async fn list_labels(reader: &Reader<'_>, _: NoArguments) -> Result<Report> {
    let row = |label: Label| Row {
        r#type: label
            .is_system
            .map(|is_system| if is_system { "system" } else { "user" }),
        id: label.id,
        name: label.name,
    };
    Ok(Report {
        labels: reader.labels().await?.iter().cloned().map(row).collect(),
    })
}
