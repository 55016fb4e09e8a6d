//! Reads and replaces another program's configuration file without putting it at risk.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const MAX_LINKS: usize = 40;

pub struct ConfigFile {
    /// With symlinks followed, so that a link into someone's dotfiles stays a link.
    path: PathBuf,
    /// `None` when there is no file yet.
    bytes: Option<Vec<u8>>,
    pub text: String,
}

impl ConfigFile {
    pub fn read(path: &Path) -> io::Result<Self> {
        let path = follow_links(path);
        let bytes = contents(&path)?;
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes.as_deref().unwrap_or_default());
        // Writing back a repaired text could change other servers' entries.
        if is_damaged {
            return Err(io::Error::other("it is neither UTF-8 nor UTF-16"));
        }
        let text = text.into_owned();
        Ok(Self { path, bytes, text })
    }

    pub fn is_plain_utf8(&self) -> bool {
        self.bytes.as_deref().unwrap_or_default() == self.text.as_bytes()
    }

    /// Atomic, and keeps the file's permissions. Gives the backup's path if there was a file.
    pub fn replace(&self, text: &str) -> io::Result<Option<PathBuf>> {
        let replacement = self.private_file(text.as_bytes())?;
        let mut backup = None;
        if let Some(bytes) = &self.bytes {
            let permissions = fs::metadata(&self.path)?.permissions();
            if permissions.readonly() {
                return Err(io::Error::other("it is read-only"));
            }
            replacement.as_file().set_permissions(permissions)?;
            backup = Some(self.back_up(bytes)?);
        }
        // Some clients write to this file all the time that they run.
        if contents(&self.path)? != self.bytes {
            return Err(io::Error::other(
                "another program is changing it, and has to be closed",
            ));
        }
        replacement.persist(&self.path)?;
        Ok(backup)
    }

    /// To `NAME.bak`, or else `NAME.bak.1` and so on: an earlier backup may be the only copy of the original.
    fn back_up(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let mut copy = self.private_file(bytes)?;
        let first = self.path.with_added_extension("bak");
        let mut path = first.clone();
        for number in 1_u32.. {
            match copy.persist_noclobber(&path) {
                Ok(_) => break,
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => copy = taken.file,
                Err(failed) => return Err(failed.error),
            }
            path = first.with_added_extension(number.to_string());
        }
        Ok(path)
    }

    /// Beside the real file, and readable only by its owner.
    fn private_file(&self, bytes: &[u8]) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::with_prefix_in(".mailwarden-", folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(file)
    }
}

/// Unlike `canonicalize`, this allows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            break;
        };
        path.pop();
        path.push(target);
    }
    path
}

fn contents(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
        Ok(found) if found.is_file() => fs::read(path).map(Some),
        Ok(_) => Err(io::Error::other("it is not a regular file")),
    }
}
