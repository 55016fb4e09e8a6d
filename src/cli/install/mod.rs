//! `--install`: adds this server to an MCP client's configuration.

mod client;
mod document;
mod earlier;
mod entry;
mod file;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use self::client::Client;
use self::entry::Entry;
pub use self::entry::Target;
use self::file::ConfigFile;
use super::system::System;
use super::terminal::{aside, deliver};
use crate::config::{Config, Environment};
use crate::error::{Error, Result};
use crate::output;

pub struct Options<'a> {
    pub client: Client,
    pub target: Target<'a>,
    /// The entry goes to stdout, advice goes to stderr, and no file is touched.
    pub print_only: bool,
}

pub fn run(config: &Config, env: &Environment, options: Options) -> Result<()> {
    let client = options.client;
    let program = std::env::current_exe().map_err(|cause| {
        Error::internal(format!("This program cannot find its own path: {cause}."))
    })?;
    let entry = Entry::new(&program, config, env, options.target)?;
    let path = client.config_path(System::THIS, env)?;
    if options.print_only {
        aside(&format!("This entry belongs in {}.", path.display()));
        for advice in &entry.advice {
            aside(advice);
        }
        let alone = document::merged(client, "", &entry).map_err(Error::internal)?;
        return deliver(&alone.text);
    }
    let report = install(client, &path, &entry)?;
    for line in report.iter().chain(&entry.advice) {
        deliver(&output::line(line))?;
    }
    Ok(())
}

/// Gives the sentences that say what was done.
fn install(client: Client, path: &Path, entry: &Entry) -> Result<Vec<String>> {
    let name = &entry.name;
    let shown = path.display();
    let refuse = |fault: String| {
        Error::invalid(format!(
            "{shown} was left as it is: {fault}. Mend that and run this again, or add --print and copy the entry in."
        ))
    };
    let file = ConfigFile::read(path).map_err(|cause| refuse(cause.to_string()))?;
    let merged = document::merged(client, &file.text, entry).map_err(refuse)?;
    let mut report = Vec::new();
    if merged.text == file.text && file.is_plain_utf8() {
        report.push(format!("\"{name}\" is already up to date in {shown}."));
    } else {
        let backup = file
            .replace(&merged.text)
            .map_err(|cause| refuse(cause.to_string()))?;
        report.push(format!(
            "Wrote \"{name}\" to {shown}. Restart the client to load it."
        ));
        if let Some(backup) = backup {
            report.push(format!("The file as it was is in {}.", backup.display()));
        }
        if !file.is_plain_utf8() {
            report.push(
                "It is now UTF-8 with no byte order mark, which every client reads.".to_owned(),
            );
        }
    }
    report.extend(merged.notes);
    Ok(report)
}
