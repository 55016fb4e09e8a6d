//! `--install`: adds this server to an MCP client's configuration.

mod client;
mod document;
mod earlier;
mod entry;
mod file;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use self::client::Client;
use self::client::System;
use self::entry::Entry;
use self::file::ConfigFile;
use super::terminal::{aside, deliver};
use crate::config::{Config, Environment};
use crate::error::{Error, Result};
use crate::output;

/// With `print_only`, the entry goes to stdout, advice goes to stderr, and no file is touched.
pub fn run(
    client: Client,
    config: &Config,
    env: &Environment,
    demo: bool,
    mbox: Option<&Path>,
    print_only: bool,
) -> Result<()> {
    let program = std::env::current_exe().map_err(|cause| {
        Error::internal(format!("This program cannot find its own path: {cause}."))
    })?;
    let entry = Entry::new(&program, config, env, demo, mbox)?;
    let path = client.config_path(System::THIS, env)?;
    if print_only {
        aside(&format!("This entry belongs in {}.", path.display()));
        entry.advice.iter().for_each(|advice| aside(advice));
        return deliver(
            &document::merged(client, "", &entry)
                .map_err(Error::internal)?
                .text,
        );
    }
    install(client, &path, &entry)?
        .iter()
        .chain(&entry.advice)
        .try_for_each(|line| deliver(&output::line(line)))
}

/// Gives the sentences that say what was done.
fn install(client: Client, path: &Path, entry: &Entry) -> Result<Vec<String>> {
    let (name, shown) = (&entry.name, path.display());
    let refuse = |fault: String| {
        Error::invalid(format!(
            "{shown} was left as it is: {fault}. Mend that and run this again, or add --print and copy the entry in."
        ))
    };
    let file = ConfigFile::read(path).map_err(|cause| refuse(cause.to_string()))?;
    let merged = document::merged(client, &file.text, entry).map_err(refuse)?;
    let mut said = Vec::new();
    if merged.text == file.text && file.is_plain_utf8() {
        said.push(format!("\"{name}\" is already up to date in {shown}."));
    } else {
        let backup = file
            .replace(&merged.text)
            .map_err(|cause| refuse(cause.to_string()))?;
        said.push(format!(
            "Wrote \"{name}\" to {shown}. Restart the client to load it."
        ));
        said.extend(backup.map(|backup| format!("The file as it was is in {}.", backup.display())));
        if !file.is_plain_utf8() {
            said.push(
                "It is now UTF-8 with no byte order mark, which every client reads.".to_owned(),
            );
        }
    }
    said.extend(merged.notes);
    Ok(said)
}
