//! Labels: finding them by id or name, and making, renaming and deleting them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::change::record;
use super::{Mailbox, NoArguments, snooze};
use crate::call::Call;
use crate::error::{Code, Error, Result, quoted};
use crate::id::LabelId;
use crate::mail::invisible;
use crate::mail::query::label_spelling;
use crate::upstream::{Color, Label, LabelUpdate, Listing, Pager};

const LONGEST_NAME: usize = 225;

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
pub struct Listed {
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

/// The mailbox's labels at one moment.
#[derive(Default)]
pub(super) struct Book(Vec<Label>);

impl Book {
    /// By id, or by name in any case.
    pub fn find(&self, text: &str) -> Option<Label> {
        let text = text.trim();
        let by_id = self
            .0
            .iter()
            .find(|label| label.id.as_str() == text)
            .cloned();
        by_id
            .or_else(|| LabelId::system_named(text).map(Label::system))
            .or_else(|| self.named(text).cloned())
    }

    pub fn named(&self, name: &str) -> Option<&Label> {
        // A model knows a name only as the sanitizer let it through.
        let folded = |name: &str| invisible::clean(name).to_lowercase();
        let wanted = folded(name);
        self.0
            .iter()
            .find(|label| label.name == name)
            .or_else(|| self.0.iter().find(|label| folded(&label.name) == wanted))
    }

    pub fn has(&self, id: &LabelId) -> bool {
        LabelId::system_named(id.as_str()).is_some() || self.0.iter().any(|label| label.id == *id)
    }

    /// One that is not listed goes by its id.
    pub fn label(&self, id: &LabelId) -> Label {
        self.0
            .iter()
            .find(|label| label.id == *id)
            .cloned()
            .unwrap_or_else(|| Label::system(id.clone()))
    }

    /// The labels nested under `parent`, each with the rest of its name.
    pub fn under(&self, parent: &str) -> impl Iterator<Item = (&Label, &str)> {
        self.0
            .iter()
            .filter_map(move |label| Some((label, nested_under(&label.name, parent)?)))
    }

    fn own(&self, text: &str) -> Result<Label> {
        let unknown = || {
            Error::not_found(format!(
                "There is no label {}. list_labels shows them all.",
                quoted(text)
            ))
        };
        let label = self.find(text).ok_or_else(unknown)?;
        if !label.is_user_label() {
            return Err(Error::invalid(format!(
                "{} is one of Gmail's own labels, and cannot be changed.",
                quoted(&label.name)
            )));
        }
        Ok(label)
    }
}

pub(super) fn nested_under<'a>(name: &'a str, parent: &str) -> Option<&'a str> {
    let depth = parent.split('/').count();
    let (end, _) = name.match_indices('/').nth(depth - 1)?;
    (name[..end].to_lowercase() == parent.to_lowercase()).then(|| &name[end + 1..])
}

/// A name that Gmail will take, with the spaces around its slashes dropped.
pub(super) fn checked_name(name: &str) -> Result<String> {
    let steps: Vec<_> = name.split('/').map(str::trim).collect();
    let tidy = steps.join("/");
    let fault = if steps.contains(&"") {
        "has an empty part"
    } else if tidy.chars().count() > LONGEST_NAME {
        "is longer than 225 characters"
    } else if tidy.contains(char::is_control) || invisible::clean(&tidy) != tidy {
        "holds control or invisible characters"
    } else if record::is_reserved(&tidy) {
        "is kept for mailwarden's record of changes"
    } else {
        return Ok(tidy);
    };
    Err(Error::invalid(format!(
        "The label name {} {fault}. Choose another.",
        quoted(name)
    )))
}

impl Mailbox {
    pub async fn list_labels(&self, call: &Call, _: NoArguments) -> Result<Listed> {
        let row = |label: Label| Row {
            r#type: label
                .is_system
                .map(|is_system| if is_system { "system" } else { "user" }),
            id: label.id,
            name: label.name,
        };
        Ok(Listed {
            labels: self.book(call).await?.0.into_iter().map(row).collect(),
        })
    }

    pub async fn create_label(&self, call: &Call, request: CreateRequest) -> Result<Named> {
        let name = checked_name(&request.name)?;
        let label = self
            .ensure_label(call, &mut self.book(call).await?, &name)
            .await?;
        Ok(Named {
            id: label.id,
            name: label.name,
        })
    }

    pub async fn update_label(&self, call: &Call, request: UpdateRequest) -> Result<Updated> {
        if request.name.is_none() && request.color.is_none() {
            return Err(Error::invalid(
                "Nothing to change. Give name, color or both.",
            ));
        }
        let mut book = self.book(call).await?;
        let label = book.own(&request.label)?;
        let name = request
            .name
            .as_deref()
            .map(checked_name)
            .transpose()?
            .filter(|name| *name != label.name);
        let children = name
            .as_ref()
            .map_or(Ok(Vec::new()), |name| self.plan_rename(&book, &label, name))?;
        // Children go first, so that the same call, repeated after a fault, finishes the job.
        for (done, (child, name)) in children.iter().enumerate() {
            let update = LabelUpdate {
                name: Some(name.clone()),
                ..LabelUpdate::default()
            };
            self.upstream
                .update_label(call, child, &update)
                .await
                .map_err(|error| part_renamed(error, done))?;
        }
        let update = LabelUpdate {
            name: name.clone(),
            color: request.color,
            hide: false,
        };
        if update.name.is_some() || update.color.is_some() {
            self.upstream
                .update_label(call, &label.id, &update)
                .await
                .map_err(|error| part_renamed(error, children.len()))?;
        }
        tracing::info!(tool = call.name, labels = children.len() + 1, "changed");
        let name = name.unwrap_or_else(|| label.name.clone());
        self.ensure_parents(call, &mut book, &name).await?;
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
        &self,
        book: &Book,
        label: &Label,
        name: &str,
    ) -> Result<Vec<(LabelId, String)>> {
        if nested_under(name, &label.name).is_some() {
            return Err(Error::invalid(
                "A label cannot be moved under itself. Choose another name.",
            ));
        }
        let children = book
            .under(&label.name)
            .map(|(child, rest)| (child, format!("{name}/{rest}")));
        let renames: Vec<_> = children.chain([(label, name.to_owned())]).collect();
        for (label, name) in &renames {
            if [&label.name, name]
                .into_iter()
                .any(|name| record::is_reserved(name) || snooze::is_reserved(name))
            {
                return Err(Error::invalid(
                    "Snoozes and undo depend on the names of mailwarden's own labels, so they cannot be renamed.",
                ));
            }
            if book
                .find(&checked_name(name)?)
                .is_some_and(|other| other.id != label.id)
            {
                return Err(Error::invalid(format!(
                    "The label {} exists already. Choose another name.",
                    quoted(name)
                )));
            }
            self.guard.allow_rename(&label.name, name)?;
        }
        Ok(renames
            .into_iter()
            .filter(|(other, _)| other.id != label.id)
            .map(|(child, name)| (child.id.clone(), name))
            .collect())
    }

    pub async fn delete_label(&self, call: &Call, request: DeleteRequest) -> Result<Deleted> {
        let label = self.book(call).await?.own(&request.label)?;
        if !self.is_unused(call, &label.id).await? {
            return Err(Error::invalid(format!(
                "Mail carries the label {}, perhaps in Trash or Spam, and deleting it could not be undone. Take it off \
                 with bulk_modify (add in:anywhere to the query) first.",
                quoted(&label.name)
            )));
        }
        self.upstream.delete_label(call, &label.id).await?;
        tracing::info!(tool = call.name, labels = 1, "changed");
        Ok(Deleted {
            ok: true,
            label: Named {
                id: label.id,
                name: label.name,
            },
        })
    }

    pub(super) async fn book(&self, call: &Call) -> Result<Book> {
        Ok(Book(self.upstream.labels(call).await?))
    }

    pub(super) async fn is_unused(&self, call: &Call, label: &LabelId) -> Result<bool> {
        Ok(!Pager::new(Listing::anywhere().with(label))
            .has_any(&*self.upstream, call)
            .await?)
    }

    /// The label of that name, made with its parents if need be. The leaf goes first: a bad name then makes nothing.
    pub(super) async fn ensure_label(
        &self,
        call: &Call,
        book: &mut Book,
        name: &str,
    ) -> Result<Label> {
        let label = self.ensure_one(call, book, name, false).await?;
        self.ensure_parents(call, book, &label.name).await?;
        Ok(label)
    }

    async fn ensure_parents(&self, call: &Call, book: &mut Book, name: &str) -> Result<()> {
        let ends: Vec<_> = name.match_indices('/').map(|(end, _)| end).collect();
        for end in ends {
            match self.ensure_one(call, book, &name[..end], false).await {
                // Gmail reserves names such as "Drafts", and shows their children without them.
                Err(error) if error.code != Code::InvalidInput => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) async fn ensure_one(
        &self,
        call: &Call,
        book: &mut Book,
        name: &str,
        hidden: bool,
    ) -> Result<Label> {
        if let Some(label) = LabelId::system_named(name)
            .map(Label::system)
            .or_else(|| book.named(name).cloned())
        {
            return Ok(label);
        }
        if let Some(label) = self.upstream.create_label(call, name, hidden).await? {
            tracing::info!(tool = call.name, labels = 1, "created");
            book.0.push(label.clone());
            return Ok(label);
        }
        *book = self.book(call).await?;
        let alike = || {
            book.0
                .iter()
                .find(|label| label_spelling(&label.name) == label_spelling(name))
        };
        let taken = || {
            Error::invalid(format!(
                "Gmail says that the name {} is taken. Choose another.",
                quoted(name)
            ))
        };
        book.named(name).or_else(alike).cloned().ok_or_else(taken)
    }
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
