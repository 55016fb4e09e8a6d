//! Reading and writing the small secret files of the settings folder, and what `--check` asks about them.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use self::system::make_private;
use crate::config::{Account, Config};
use crate::mail::charset::saved_text;

/// The real files are under 1 KB.
const LARGEST: u64 = 64 * 1024;

/// A file or folder that other users of the machine can get at.
#[derive(Debug, PartialEq, Eq)]
pub struct Exposed {
    pub path: PathBuf,
    pub mode: u32,
    pub wanted: u32,
}

/// `None` when there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let bytes = fs::metadata(path).and_then(|found| match found.len() {
        _ if found.is_dir() => Err(io::Error::other("it is a folder")),
        _ if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        length if length > LARGEST => {
            Err(io::Error::other("it is far too large to be the right file"))
        }
        _ => fs::read(path),
    });
    match bytes {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// The error says what the file is instead, and repeats nothing from it, since any of it may be a secret.
pub fn parse(bytes: &[u8]) -> Result<Value, String> {
    let text = saved_text(bytes);
    serde_json::from_str(&text).map_err(|cause| match text.trim() {
        "" => "empty".into(),
        text if text.starts_with('{') => format!(
            "damaged JSON (line {}, column {})",
            cause.line(),
            cause.column()
        ),
        text if text.starts_with("AIza") => "an API key".into(),
        text if text.starts_with("GOCSPX-") => "a client secret on its own".into(),
        text if text.ends_with(".apps.googleusercontent.com") => "a client id on its own".into(),
        text if text.starts_with("-----BEGIN") => "a PEM key or certificate".into(),
        text if text.starts_with('<') => "a web page".into(),
        _ => "not JSON".into(),
    })
}

/// What a JSON file is, for saying so when it is not the one wanted.
pub fn describe(file: &Value) -> &'static str {
    let has = |name: &str| file.get(name).is_some();
    match file["type"].as_str() {
        Some("service_account") => "a service account key, which cannot open a personal mailbox",
        Some("external_account" | "impersonated_service_account") => {
            "a workload identity configuration"
        }
        Some("mailwarden-encrypted") => "an encrypted token",
        _ if has("refresh_token") || has("access_token") => "a token from an earlier sign-in",
        _ if has("installed") || has("web") => "an OAuth client's credentials",
        _ if has("apiKey") || has("api_key") || has("keyString") => "an API key",
        _ if has("mcpServers") || has("servers") => "an MCP client's configuration",
        _ => "JSON of another kind",
    }
}

/// A field that is text and not blank.
pub fn text<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object[name]
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

/// A reader sees the old file or the new one, and nobody else can read either at any point.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    system::create_private_folder(folder)?;
    // Made with mode 0600.
    let mut file = tempfile::Builder::new()
        .prefix(".mailwarden-")
        .tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

pub fn exposed_files(config: &Config) -> Vec<Exposed> {
    let wanted = [
        (config.dir.clone(), 0o700),
        (config.token_path(), 0o600),
        (config.credentials.clone(), 0o600),
    ];
    let found = wanted.into_iter().filter_map(|(path, wanted)| {
        Some(Exposed {
            mode: system::mode(&path)?,
            path,
            wanted,
        })
    });
    found.filter(|file| file.mode & 0o077 != 0).collect()
}

/// Those with a token file, by name. `None` is the default account.
pub fn other_accounts(config: &Config) -> Vec<Option<Account>> {
    let files = fs::read_dir(&config.dir).into_iter().flatten().flatten();
    let mut accounts: Vec<_> = files
        .filter_map(|file| account_of(file.file_name().to_str()?))
        .collect();
    accounts.retain(|account| *account != config.account);
    accounts.sort_by_key(|account| account.as_ref().map(|account| account.as_str().to_owned()));
    accounts
}

fn account_of(file_name: &str) -> Option<Option<Account>> {
    if file_name == "token.json" {
        return Some(None);
    }
    let name = file_name.strip_prefix("token.")?.strip_suffix(".json")?;
    Account::parse(name)
        .ok()?
        .filter(|account| account.as_str() == name)
        .map(Some)
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
    use std::path::Path;
    use std::{fs, io};

    pub fn mode(path: &Path) -> Option<u32> {
        Some(fs::metadata(path).ok()?.permissions().mode() & 0o7777)
    }

    pub fn create_private_folder(folder: &Path) -> io::Result<()> {
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)
    }

    /// People make the folder themselves, for credentials.json. A sticky one, such as /tmp, is everyone's.
    pub fn make_private(folder: &Path) {
        const STICKY: u32 = 0o1000;
        if mode(folder).is_some_and(|mode| mode & 0o077 != 0 && mode & STICKY == 0) {
            // Someone else's folder cannot be changed. The file is private all the same, and `--check` reports it.
            let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
        }
    }
}

/// Windows has no modes. A folder in the user's profile inherits an access list that keeps other users out.
#[cfg(not(unix))]
mod system {
    use std::path::Path;

    pub fn mode(_: &Path) -> Option<u32> {
        None
    }

    pub fn create_private_folder(folder: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(folder)
    }

    pub fn make_private(_: &Path) {}
}
