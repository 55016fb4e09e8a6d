//! The only writer of attachments. Every path is resolved by an open handle of the download folder, so neither a
//! symlink nor a race leads out of it.

mod name;
#[cfg(test)]
mod tests;

use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, DirBuilder, File, Metadata, OpenOptions};

pub use self::name::safe_name;
use crate::error::{Error, Result, quoted};

const MAX_PATH_BYTES: usize = 1024;
/// How many numbered names are tried when a name is taken.
const MAX_NAMESAKES: u32 = 100_000;

#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

/// A place inside the folder, which only `Folder::target` can name.
#[derive(Clone, Debug)]
pub struct Target {
    folder: PathBuf,
    subfolder: PathBuf,
    name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saved {
    pub path: PathBuf,
    pub size: u64,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    /// Checks a path that is relative to the folder, or absolute and inside it. Creates nothing.
    pub fn target(&self, dest_path: &str) -> Result<Target> {
        let refuse = |fault: &str| {
            Error::invalid(format!(
                "The path {} {fault}. Give a file name such as bills/march.pdf, which is saved under {} \
                 (MAILWARDEN_DOWNLOAD_DIR).",
                quoted(dest_path),
                self.0.display()
            ))
        };
        let (subfolder, name) = self.split(dest_path).map_err(|fault| refuse(&fault))?;
        let target = Target {
            folder: self.0.clone(),
            subfolder,
            name,
        };
        match target.metadata() {
            Ok(metadata) if metadata.is_dir() => Err(refuse("is a folder")),
            Ok(_) => Ok(target),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(target),
            Err(cause) => Err(target.failure(cause)),
        }
    }

    /// Splits a path into its subfolder and its file name. The error completes the sentence "The path …".
    fn split(&self, dest_path: &str) -> Result<(PathBuf, String), String> {
        if dest_path.len() > MAX_PATH_BYTES {
            return Err(format!("is longer than {MAX_PATH_BYTES} bytes"));
        }
        let relative = self.relative(Path::new(dest_path));
        if relative.starts_with("~") {
            return Err("starts with ~, which is not expanded".into());
        }
        let mut names = Vec::new();
        for component in relative.components() {
            let name = match component {
                Component::Normal(name) => name.to_string_lossy().into_owned(),
                Component::CurDir => continue,
                _ => return Err("leads out of the download folder".into()),
            };
            if let Some(fault) = name::fault(&name) {
                return Err(fault.into());
            }
            names.push(name);
        }
        match names.pop() {
            Some(name) if !dest_path.ends_with(std::path::is_separator) => {
                Ok((names.iter().collect(), name))
            }
            _ => Err("names no file".into()),
        }
    }

    /// Takes the folder's own path off the front. The folder may be a symlink, and a caller may know it by either path.
    fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        if let Ok(relative) = path.strip_prefix(&self.0) {
            return relative;
        }
        if let Ok(resolved) = self.0.canonicalize()
            && let Ok(relative) = path.strip_prefix(resolved)
        {
            return relative;
        }
        path
    }
}

impl Target {
    /// Where the file goes if that name is free.
    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.subfolder).join(&self.name)
    }

    /// It blocks. A name that is taken becomes `name-1.ext`, and a failure leaves no partial file.
    pub fn save(&self, mut data: impl Read) -> Result<Saved> {
        let folder = self.create_folders().map_err(|cause| self.failure(cause))?;
        let (name, mut file) = self
            .create_file(&folder)
            .map_err(|cause| self.failure(cause))?;
        let written = io::copy(&mut data, &mut file);
        // Windows does not remove a file that is open.
        drop(file);
        match written {
            Ok(size) => Ok(Saved {
                path: self.path().with_file_name(name),
                size,
            }),
            Err(cause) => {
                // The write's own error is the one to report, whether or not this works.
                let _ = folder.remove_file(name);
                Err(self.write_failure(cause))
            }
        }
    }

    fn metadata(&self) -> io::Result<Metadata> {
        self.open_folder()?
            .metadata(self.subfolder.join(&self.name))
    }

    fn open_folder(&self) -> io::Result<Dir> {
        Dir::open_ambient_dir(&self.folder, ambient_authority())
    }

    fn create_folders(&self) -> io::Result<Dir> {
        let mut outer = std::fs::DirBuilder::new();
        let mut inner = DirBuilder::new();
        // On Windows a new file or folder takes the permissions of the folder that it is in.
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut outer, 0o700);
            cap_std::fs::DirBuilderExt::mode(&mut inner, 0o700);
        }
        outer.recursive(true).create(&self.folder)?;
        let folder = self.open_folder()?;
        if self.subfolder.as_os_str().is_empty() {
            return Ok(folder);
        }
        folder.create_dir_with(&self.subfolder, inner.recursive(true))?;
        folder.open_dir(&self.subfolder)
    }

    fn create_file(&self, folder: &Dir) -> io::Result<(String, File)> {
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
        for number in 0..MAX_NAMESAKES {
            let name = name::numbered(&self.name, number);
            match folder.open_with(&name, &options) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                opened => return Ok((name, opened?)),
            }
        }
        Err(io::Error::other("too many files have that name"))
    }

    /// The reader of the data may have failed with an error of ours, which is passed on as it is.
    fn write_failure(&self, cause: io::Error) -> Error {
        match cause.downcast::<Error>() {
            Ok(error) => error,
            Err(cause) => Error::internal(format!(
                "{} was not saved: {cause}. Check the disk and try again.",
                self.path().display()
            )),
        }
    }

    fn failure(&self, cause: io::Error) -> Error {
        let path = self.path();
        // cap-std's own refusal is the one that has no system error behind it.
        let cause = if cause.kind() == ErrorKind::PermissionDenied && cause.raw_os_error().is_none()
        {
            "a symbolic link leads out of the download folder".to_owned()
        } else {
            cause.to_string()
        };
        Error::invalid(format!(
            "{} cannot be written: {cause}. Choose another path, or check MAILWARDEN_DOWNLOAD_DIR.",
            path.display()
        ))
    }
}
