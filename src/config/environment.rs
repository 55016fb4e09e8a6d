//! A snapshot of the environment, and the ways in which a variable can be read.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, quoted};

/// What the name of each of this program's own variables starts with.
pub const PREFIX: &str = "MAILWARDEN_";

const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

pub(super) const SWITCH_WORDS: &[(&str, bool)] = &[
    ("1", true),
    ("true", true),
    ("yes", true),
    ("on", true),
    ("0", false),
    ("false", false),
    ("no", false),
    ("off", false),
];

#[derive(Clone, Default)]
pub struct Environment(HashMap<OsString, OsString>);

impl Environment {
    pub fn of_process() -> Self {
        let mut variables = HashMap::new();
        for (mut name, value) in std::env::vars_os() {
            // Windows treats names that differ only in case as one variable.
            if cfg!(windows) {
                name.make_ascii_uppercase();
            }
            variables.insert(name, value);
        }
        Self(variables)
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
        match self.0.get(OsStr::new(HOME)) {
            Some(home) if !home.is_empty() => home.into(),
            _ => std::env::home_dir().unwrap_or_default(),
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|name| name.to_str())
    }

    /// The value as it is, even when empty.
    pub fn exact(&self, name: &str) -> Result<Option<&str>> {
        let Some(value) = self.0.get(OsStr::new(name)) else {
            return Ok(None);
        };
        match value.to_str() {
            Some(text) => Ok(Some(text)),
            None => Err(Error::invalid(format!(
                "{name} is not valid UTF-8. Set it again."
            ))),
        }
    }

    /// Whether the variable has a value that is not blank, valid UTF-8 or not.
    pub fn is_set(&self, name: &str) -> bool {
        self.text(name) != Ok(None)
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
        let path = match Path::new(text).strip_prefix("~") {
            Ok(rest) => self.home().join(rest),
            Err(_) => text.into(),
        };
        std::path::absolute(path)
            .map(Some)
            .map_err(|cause| Error::invalid(format!("{name} is not a usable path: {cause}.")))
    }

    /// The folders on `PATH`.
    pub fn search_path(&self) -> Vec<PathBuf> {
        match self.0.get(OsStr::new("PATH")) {
            Some(path) => std::env::split_paths(path).collect(),
            None => Vec::new(),
        }
    }

    pub fn switch(&self, name: &str) -> Result<bool> {
        Ok(self.choice(name, SWITCH_WORDS)?.unwrap_or(false))
    }

    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.text(name)? else {
            return Ok(None);
        };
        match choose(text, choices) {
            Ok(value) => Ok(Some(value)),
            Err(fault) => Err(Error::invalid(format!("{name}: {fault}."))),
        }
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

/// The value that goes with the word, in any case. The error is a clause that lists the words.
pub(super) fn choose<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    for (word, value) in choices {
        if word.eq_ignore_ascii_case(text.trim()) {
            return Ok(*value);
        }
    }
    let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
    Err(format!(
        "{} is not one of {}",
        quoted(text),
        words.join(", ")
    ))
}
