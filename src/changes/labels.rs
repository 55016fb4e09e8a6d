//! Makes the labels that a change needs.

use super::{Changes, record};
use crate::error::{Code, Error, Result, quoted};
use crate::id::LabelId;
use crate::mail::invisible;
use crate::mail::query::label_spelling;
use crate::reader::{LabelIndex, Reader};
use crate::upstream::{Label, Listing};

const LONGEST_NAME: usize = 225;

/// A name that Gmail will take, with the spaces around its slashes dropped.
pub fn checked_name(name: &str) -> Result<String> {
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

impl Changes {
    pub async fn is_unused(&self, reader: &Reader<'_>, label: &LabelId) -> Result<bool> {
        let Some(rest) = reader.rest() else {
            return Ok(false);
        };
        Ok(!rest.has_any(Listing::anywhere().with(label)).await?)
    }

    /// The label of that name, made with its parents if need be. The leaf goes first: a bad name then makes nothing.
    pub async fn ensure_label(
        &self,
        reader: &Reader<'_>,
        labels_now: &mut LabelIndex,
        name: &str,
    ) -> Result<Label> {
        let label = self.ensure_one(reader, labels_now, name, false).await?;
        self.ensure_parents(reader, labels_now, &label.name).await?;
        Ok(label)
    }

    pub async fn ensure_parents(
        &self,
        reader: &Reader<'_>,
        labels_now: &mut LabelIndex,
        name: &str,
    ) -> Result<()> {
        let ends: Vec<_> = name.match_indices('/').map(|(end, _)| end).collect();
        for end in ends {
            match self
                .ensure_one(reader, labels_now, &name[..end], false)
                .await
            {
                // Gmail reserves names such as "Drafts", and shows their children without them.
                Err(error) if error.code != Code::InvalidInput => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    pub async fn ensure_one(
        &self,
        reader: &Reader<'_>,
        labels_now: &mut LabelIndex,
        name: &str,
        hidden: bool,
    ) -> Result<Label> {
        if let Some(label) = LabelId::system_named(name)
            .map(Label::system)
            .or_else(|| labels_now.named(name).cloned())
        {
            return Ok(label);
        }
        if let Some(label) = self
            .writer
            .create_label(reader.call(), name, hidden)
            .await?
        {
            tracing::info!(tool = reader.call().name, labels = 1, "created");
            labels_now.insert(label.clone());
            return Ok(label);
        }
        *labels_now = reader.labels().await?;
        let alike = || {
            labels_now
                .iter()
                .find(|label| label_spelling(&label.name) == label_spelling(name))
        };
        let taken = || {
            Error::invalid(format!(
                "Gmail says that the name {} is taken. Choose another.",
                quoted(name)
            ))
        };
        labels_now
            .named(name)
            .or_else(alike)
            .cloned()
            .ok_or_else(taken)
    }
}
