//! Gets the token's passphrase, from the setting or from the command that prints it.

use std::process::Stdio;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use crate::config::Passphrase;
use crate::error::{Code, Error, Result};

/// Long enough to answer a keychain's prompt, and shorter than a client waits for a call.
const PATIENCE: Duration = Duration::from_secs(40);
const LONGEST: usize = 4096;
/// How a POSIX shell ends when there is no such program.
const NOT_FOUND: i32 = 127;

pub async fn obtain(source: &Passphrase) -> Result<SecretString> {
    let line = match source {
        Passphrase::Given(passphrase) => return Ok(passphrase.clone()),
        Passphrase::Command(line) => line.expose_secret(),
    };
    let late = |_| Err(format!("did not finish in {} seconds", PATIENCE.as_secs()));
    tokio::time::timeout(PATIENCE, run(line))
        .await
        .unwrap_or_else(late)
        .map_err(|fault| {
            let fix =
                "Run it in a terminal: it must print the passphrase without reading any input.";
            Error::new(
                Code::NotAuthorized,
                format!("MAILWARDEN_TOKEN_PASSPHRASE_COMMAND {fault}. {fix}"),
            )
        })
}

async fn run(line: &str) -> Result<SecretString, String> {
    let unrunnable = |cause| format!("could not be run ({cause})");
    let mut command = shell(line);
    // Standard input carries the MCP session, and a shell's complaints repeat the command line, secrets and all.
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    let mut child = command.spawn().map_err(unrunnable)?;
    let mut output = Vec::new();
    if let Some(stdout) = child.stdout.take() {
        stdout
            .take(LONGEST as u64 + 1)
            .read_to_end(&mut output)
            .await
            .map_err(unrunnable)?;
    }
    if output.len() > LONGEST {
        return Err(format!("printed more than {LONGEST} bytes"));
    }
    let status = child.wait().await.map_err(unrunnable)?;
    if status.code() == Some(NOT_FOUND) {
        return Err("names a program that was not found (give its full path: a client may have another PATH)".into());
    }
    if !status.success() {
        return Err(format!("failed ({status})"));
    }
    // A guessed encoding would make another key than the same passphrase does when it is set directly.
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&output);
    match text.trim_end_matches(['\r', '\n']) {
        _ if damaged => Err("printed something that is not UTF-8".into()),
        "" => Err("printed nothing".into()),
        passphrase => Ok(passphrase.into()),
    }
}

#[cfg(not(windows))]
fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    // With /S, cmd takes off the outer quotes and leaves the rest as typed.
    command
        .args(["/D", "/S", "/C"])
        .raw_arg(format!("\"{line}\""));
    command
}
