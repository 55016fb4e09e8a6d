//! Makes, renames and deletes labels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::changes::{Changes, checked_name, record};
use crate::error::{Error, Result, quoted};
use crate::id::LabelId;
use crate::jobs::snoozes;
use crate::reader::{LabelIndex, Reader, nested_under};
use crate::upstream::{Color, Label, LabelUpdate};

#[derive(Deserialize, JsonSchema)]
pub struct CreateRequest {
    /// A slash nests it, as in Clients/Acme.
    #[schemars(length(min = 1))]
    name: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct UpdateRequest {
    /// Its name or id.
    label: String,
    /// The new name.
    #[schemars(length(min = 1))]
    name: Option<String>,
    color: Option<Color>,
}

#[derive(Deserialize, JsonSchema)]
pub struct DeleteRequest {
    /// Its name or id.
    label: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Named {
    id: LabelId,
    name: String,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Updated {
    id: LabelId,
    name: String,
    previous_name: String,
    color: Option<Color>,
    renamed_children: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    ok: bool,
    #[serde(flatten)]
    label: Named,
}

pub async fn create_label(
    reader: &Reader<'_>,
    changes: &Changes,
    request: CreateRequest,
) -> Result<Named> {
    let name = checked_name(&request.name)?;
    let label = changes
        .ensure_label(reader, &mut reader.labels().await?, &name)
        .await?;
    Ok(Named {
        id: label.id,
        name: label.name,
    })
}

pub async fn update_label(
    reader: &Reader<'_>,
    changes: &Changes,
    request: UpdateRequest,
) -> Result<Updated> {
    if request.name.is_none() && request.color.is_none() {
        return Err(Error::invalid(
            "Nothing to change. Give name, color or both.",
        ));
    }
    let mut labels_now = reader.labels().await?;
    let label = labels_now.user_label(&request.label)?;
    let name = request
        .name
        .as_deref()
        .map(checked_name)
        .transpose()?
        .filter(|name| *name != label.name);
    let children = name.as_ref().map_or(Ok(Vec::new()), |name| {
        plan_rename(changes, &labels_now, &label, name)
    })?;
    // Children go first, so that the same call, repeated after a fault, finishes the job.
    for (done, (child, name)) in children.iter().enumerate() {
        let update = LabelUpdate {
            name: Some(name.clone()),
            ..LabelUpdate::default()
        };
        changes
            .update_label(reader, child, &update)
            .await
            .map_err(|error| part_renamed(error, done))?;
    }
    let update = LabelUpdate {
        name: name.clone(),
        color: request.color,
        hide: false,
    };
    if update.name.is_some() || update.color.is_some() {
        changes
            .update_label(reader, &label.id, &update)
            .await
            .map_err(|error| part_renamed(error, children.len()))?;
    }
    tracing::info!(
        tool = reader.call().name,
        labels = children.len() + 1,
        "changed"
    );
    let name = name.unwrap_or_else(|| label.name.clone());
    changes
        .ensure_parents(reader, &mut labels_now, &name)
        .await?;
    Ok(Updated {
        id: label.id,
        name,
        previous_name: label.name,
        color: request.color,
        renamed_children: children.len(),
    })
}

/// The children's new names, once it is sure that every label involved can take its own.
fn plan_rename(
    changes: &Changes,
    labels_now: &LabelIndex,
    label: &Label,
    name: &str,
) -> Result<Vec<(LabelId, String)>> {
    if nested_under(name, &label.name).is_some() {
        return Err(Error::invalid(
            "A label cannot be moved under itself. Choose another name.",
        ));
    }
    let children = labels_now
        .under(&label.name)
        .map(|(child, rest)| (child, format!("{name}/{rest}")));
    let renames: Vec<_> = children.chain([(label, name.to_owned())]).collect();
    for (label, name) in &renames {
        if [&label.name, name]
            .into_iter()
            .any(|name| record::is_reserved(name) || snoozes::is_reserved(name))
        {
            return Err(Error::invalid(
                "Snoozes and undo depend on the names of mailwarden's own labels, so they cannot be renamed.",
            ));
        }
        if labels_now
            .find(&checked_name(name)?)
            .is_some_and(|other| other.id != label.id)
        {
            return Err(Error::invalid(format!(
                "The label {} exists already. Choose another name.",
                quoted(name)
            )));
        }
        changes.allow_rename(&label.name, name)?;
    }
    Ok(renames
        .into_iter()
        .filter(|(other, _)| other.id != label.id)
        .map(|(child, name)| (child.id.clone(), name))
        .collect())
}

pub async fn delete_label(
    reader: &Reader<'_>,
    changes: &Changes,
    request: DeleteRequest,
) -> Result<Deleted> {
    let label = reader.labels().await?.user_label(&request.label)?;
    if !changes.is_unused(reader, &label.id).await? {
        return Err(Error::invalid(format!(
            "Mail carries the label {}, perhaps in Trash or Spam, and deleting it could not be undone. Take it off \
             with bulk_modify (add in:anywhere to the query) first.",
            quoted(&label.name)
        )));
    }
    changes.delete_label(reader, &label.id).await?;
    tracing::info!(tool = reader.call().name, labels = 1, "changed");
    Ok(Deleted {
        ok: true,
        label: Named {
            id: label.id,
            name: label.name,
        },
    })
}

fn part_renamed(error: Error, done: usize) -> Error {
    if done == 0 {
        return error;
    }
    let message = format!(
        "{} {done} of the label's children have their new names; repeat the call to finish.",
        error.message
    );
    Error { message, ..error }
}
