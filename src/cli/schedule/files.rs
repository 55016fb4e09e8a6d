//! The files that a schedule is made of.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Stands in a comment in every file that is written to a scheduler's folder. A file without it is
/// the person's own, and is neither replaced nor removed.
pub const MARKER: &str = "Written by mailwarden, which replaces and removes this file.";

/// A file that has been replaced, and what it held before.
pub struct Replaced {
    path: PathBuf,
    before: Option<Vec<u8>>,
}

impl Replaced {
    pub fn roll_back(&self) {
        // The error that led here is the one to report.
        let _ = match &self.before {
            Some(bytes) => write(&self.path, bytes),
            None => fs::remove_file(&self.path),
        };
    }
}

pub fn replace(path: &Path, bytes: &[u8]) -> Result<Replaced> {
    let before = read(path)?;
    write(path, bytes).map_err(|cause| fault(path, "written", &cause))?;
    Ok(Replaced {
        path: path.to_owned(),
        before,
    })
}

/// `None` when there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(fault(path, "read", &cause)),
    }
}

/// Gives whether there was a file.
pub fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(false),
        Err(cause) => Err(fault(path, "removed", &cause)),
    }
}

pub fn is_ours(path: &Path) -> Result<bool> {
    let bytes = read(path)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).contains(MARKER))
}

pub fn check_free_or_ours(path: &Path) -> Result<()> {
    if path.exists() && !is_ours(path)? {
        return Err(Error::invalid(format!(
            "{} was not written by mailwarden, and was left as it is. Rename or remove it, and run this again.",
            path.display()
        )));
    }
    Ok(())
}

/// Atomic, and for the owner's eyes only, since a guard's query may say who their bank or doctor is.
fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

fn fault(path: &Path, verb: &str, cause: &io::Error) -> Error {
    Error::invalid(format!(
        "{} cannot be {verb}: {cause}. Check it and its folder.",
        path.display()
    ))
}
