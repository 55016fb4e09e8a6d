//! A snapshot of the environment, and the ways in which a variable can be read.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use crate::error::{Error, Result, quoted};

#[derive(Clone, Default)]
pub struct Environment(HashMap<OsString, OsString>);

impl Environment {
    pub fn of_process() -> Self {
        // Windows treats names that differ only in case as one variable.
        let spelling = |name: OsString| {
            if cfg!(windows) {
                name.to_ascii_uppercase()
            } else {
                name
            }
        };
        Self(
            std::env::vars_os()
                .map(|(name, value)| (spelling(name), value))
                .collect(),
        )
    }

    pub fn of(pairs: &[(&str, &str)]) -> Self {
        Self(
            pairs
                .iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }

    pub fn home(&self) -> PathBuf {
        let named = self.0.get(OsStr::new(if cfg!(windows) {
            "USERPROFILE"
        } else {
            "HOME"
        }));
        named
            .filter(|home| !home.is_empty())
            .map(PathBuf::from)
            .or_else(std::env::home_dir)
            .unwrap_or_default()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|name| name.to_str())
    }

    /// The value as it is, even when empty.
    pub fn exact(&self, name: &str) -> Result<Option<&str>> {
        let unreadable = || Error::invalid(format!("{name} is not valid UTF-8. Set it again."));
        self.0
            .get(OsStr::new(name))
            .map(|value| value.to_str().ok_or_else(unreadable))
            .transpose()
    }

    /// The trimmed value; a blank one counts as unset.
    pub fn text(&self, name: &str) -> Result<Option<&str>> {
        Ok(self
            .exact(name)?
            .map(str::trim)
            .filter(|text| !text.is_empty()))
    }

    /// An absolute path. A client's configuration passes through no shell, so `~` is expanded here.
    pub fn path(&self, name: &str) -> Result<Option<PathBuf>> {
        let Some(text) = self.text(name)? else {
            return Ok(None);
        };
        let path = PathBuf::from(text);
        let path = path
            .strip_prefix("~")
            .map_or_else(|_| path.clone(), |rest| self.home().join(rest));
        let absolute = std::path::absolute(path);
        absolute
            .map(Some)
            .map_err(|cause| Error::invalid(format!("{name} is not a usable path: {cause}.")))
    }

    pub fn switch(&self, name: &str) -> Result<bool> {
        let text = self.text(name)?.unwrap_or("0");
        match text.to_ascii_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Ok(true),
            "0" | "false" | "no" | "off" => Ok(false),
            _ => Err(Error::invalid(format!(
                "{name} is {}. Use 1, true, yes or on, or else 0, false, no or off.",
                quoted(text)
            ))),
        }
    }

    /// One of `choices`, of which the first is the default.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text(name)?;
        let chosen = choices
            .iter()
            .find(|(word, _)| text.is_none_or(|text| word.eq_ignore_ascii_case(text)));
        chosen.map(|(_, value)| *value).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            Error::invalid(format!(
                "{name} is {}. Use one of: {}.",
                quoted(text.unwrap_or_default()),
                words.join(", ")
            ))
        })
    }

    pub fn list(&self, name: &str) -> Result<Vec<String>> {
        let items = self.text(name)?.unwrap_or_default().split(',');
        Ok(items
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect())
    }
}
