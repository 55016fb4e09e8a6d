//! `credentials.json`: the OAuth client that the user made in Google Cloud, as Google's console downloads it.

use std::path::Path;

use secrecy::SecretString;

use super::files;
use crate::error::{Code, Error, Result};

const FIX: &str =
    "Download the JSON of a Desktop app client from https://console.cloud.google.com/auth/clients";

#[derive(Clone, Debug)]
pub struct Client {
    pub id: String,
    pub secret: SecretString,
}

#[derive(Clone, Debug)]
pub struct Credentials {
    pub client: Client,
    pub kind: ClientKind,
    pub project: Option<String>,
    pub redirect_uris: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientKind {
    Desktop,
    Web,
}

impl Credentials {
    /// `None` when there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let wrong = |fault: String| {
            Error::new(
                Code::NotAuthorized,
                format!("{} {fault}. {FIX} and save it there.", path.display()),
            )
        };
        let bytes = files::read(path).map_err(|cause| wrong(format!("cannot be read: {cause}")))?;
        bytes
            .map(|bytes| Self::parse(&bytes).map_err(|instead| wrong(format!("is {instead}"))))
            .transpose()
    }

    /// Copies a download into place, readable only by its owner.
    pub fn adopt(download: &Path, path: &Path) -> Result<()> {
        std::fs::read(download)
            .and_then(|bytes| files::write(path, &bytes))
            .map_err(|cause| {
                Error::invalid(format!(
                    "Copying {} to {} failed: {cause}. Copy it yourself.",
                    download.display(),
                    path.display()
                ))
            })
    }

    /// The addresses of Google in the file are ignored: nothing that is configured can move them.
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let file = files::parse(bytes)?;
        let (kind, fields) = match (&file["installed"], &file["web"]) {
            (fields, _) if fields.is_object() => (ClientKind::Desktop, fields),
            (_, fields) if fields.is_object() => (ClientKind::Web, fields),
            _ => return Err(files::describe(&file).into()),
        };
        let id = files::text(fields, "client_id").ok_or("an OAuth client with no client_id")?;
        let secret = files::text(fields, "client_secret").ok_or(
            "an OAuth client with no client_secret, which Google includes only when the client or the secret is new",
        )?;
        let redirect_uris = fields["redirect_uris"].as_array().into_iter().flatten();
        Ok(Self {
            client: Client {
                id: id.into(),
                secret: secret.into(),
            },
            kind,
            project: files::text(fields, "project_id").map(str::to_owned),
            redirect_uris: redirect_uris
                .filter_map(|uri| uri.as_str().map(str::to_owned))
                .collect(),
        })
    }
}
