//! Keeps downloads out of the token's folder, where a file could become a token or the owner's settings.

use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Debug)]
pub struct TokenFolder(pub PathBuf);

impl TokenFolder {
    /// Whether a file at `relative` in `downloads` would be in this folder, or take its place. Neither need exist yet.
    pub fn would_hold(&self, downloads: &Path, relative: &Path) -> bool {
        let own = comparable(&self.0);
        let root = comparable(downloads);
        // The owner may keep the download folder below this one. Nothing down there is ever read as a setting.
        if root != own && root.starts_with(&own) {
            return false;
        }
        comparable(&downloads.join(relative)).starts_with(&own)
    }

    /// Compares the open folder itself, so it holds even if a link was made after its path was checked.
    #[cfg(unix)]
    pub fn is(&self, folder: &Dir) -> std::io::Result<bool> {
        use std::os::unix::fs::MetadataExt as _;

        use cap_std::fs::MetadataExt as _;

        let Ok(own) = self.0.metadata() else {
            return Ok(false);
        };
        let other = folder.dir_metadata()?;
        Ok(own.dev() == other.dev() && own.ino() == other.ino())
    }

    /// Stable Rust cannot identify an open folder on Windows, so there the check of the path stands alone.
    #[cfg(not(unix))]
    pub fn is(&self, _: &Dir) -> std::io::Result<bool> {
        Ok(false)
    }
}

/// One spelling for all that may name the same place, on file systems that ignore case and Unicode form too.
fn comparable(path: &Path) -> PathBuf {
    let resolved = resolve_links(path);
    let composed: String = resolved.to_string_lossy().nfc().collect();
    // Going through upper case also joins letters such as `ſ` and `s`.
    composed.to_uppercase().to_lowercase().into()
}

/// Resolves the longest part of `path` that exists, and keeps the rest as it is.
fn resolve_links(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for ancestor in path.ancestors() {
        if let Ok(mut resolved) = ancestor.canonicalize()
            && let Ok(rest) = path.strip_prefix(ancestor)
        {
            resolved.extend(rest);
            return resolved;
        }
    }
    path
}
